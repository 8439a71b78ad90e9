//! `tfstage check`

mod records;
mod selection;

use std::{collections::BTreeSet, path::PathBuf};

use clap::{Args, ValueEnum};
use itertools::Itertools;
use records::{RecordFlags, Records};
use selection::{Callers, Selection};

use super::{
    Error, Status,
    estate::{self, Estate, Member, Roots},
    output,
    shared::Shared,
};
use crate::{
    check::{self, Failure, Pool, Report, Root},
    load::StateSource,
    report::{self, shell::posix, summary},
    rules::Outcome,
    runbook::Audience,
};

/// Say whether each root would apply from nothing, in one go
///
/// Ignores the state. Exits 0 where there are no errors or warnings beyond those recorded, 2 where
/// there are some, and 1 where a folder cannot be read or is invalid.
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  tfstage check
  tfstage check envs/prod envs/test
  tfstage check --recursive --format sarif > tfstage.sarif
  tfstage check --recursive --record")]
pub(super) struct Arguments {
    /// Root modules; a file stands for its folder
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check each folder below PATH that no other calls as a module
    #[arg(long, short)]
    recursive: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Show every warning, cause and hop in full
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    record: RecordFlags,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// Findings with their source, then a summary
    Text,
    /// One object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A GitLab Code Quality report
    Gitlab,
    /// JUnit XML, with a failed test for each error and warning
    Junit,
    /// A comment for a pull request
    Markdown,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Error> {
    let mut selection = Selection::of(&arguments.shared, &arguments.paths, arguments.recursive)?;
    let mut records = Records::find(&arguments.record, &arguments.shared.reader, &mut selection)?;
    let shared = arguments.shared.for_many(arguments.recursive || selection.roots.len() > 1);
    let pool = Pool::default();
    selection.found.folders = selection.roots.keys().cloned().collect();
    let (mut roots, failures) = analyse_all(&selection.found, &shared, &pool);

    if arguments.recursive {
        check::drop_fragments(&mut roots, &pool);
    }
    let checked: BTreeSet<_> = roots.iter().map(|root| root.folder.clone()).collect();
    let mut callers = Callers::default();
    check::report_unused(&mut roots, &pool, |module| callers.has_other(&shared.reader, module, &checked));
    if arguments.record.record {
        records.update(&roots, &selection, &pool.sources)?;
    }
    records.apply(&mut roots, &pool.sources);

    let report = Report::new(pool, roots, selection.failures.into_iter().chain(failures).collect());
    print(&report, arguments)?;
    Ok(if !report.failures.is_empty() || report.roots.iter().any(Root::is_invalid) {
        Status::Failed
    } else if report.roots.iter().any(|root| root.problems().next().is_some()) {
        Status::Findings
    } else {
        Status::Clean
    })
}

fn analyse_all(roots: &Roots, shared: &Shared, pool: &Pool) -> (Vec<Root>, Vec<Failure>) {
    let estate = Estate::of(shared, roots, &StateSource::None, |loaded, analysis| {
        let summary = summary::summary(&loaded.project, &analysis);
        let runbook = loaded.invocation(Audience::Public).stages(&analysis, false);
        let mut root = Root::new(&loaded.project, analysis, loaded.severities, pool);
        (root.summary, root.commands) = (summary, runbook.steps.iter().map(posix::line).collect());
        root
    });
    let members = estate.roots.into_iter().sorted_by(|a, b| a.folder.cmp(&b.folder));
    let results = members.map(|Member { folder, result, .. }| {
        let mut root =
            result.map_err(|it| Failure { path: estate::name(&folder), message: it.to_string() })?;
        for cycle in estate.cycles.iter().filter(|it| it.contains(&folder)) {
            root.add(estate::cycle(cycle));
            (root.analysis.outcome, root.analysis.stages, root.commands) =
                (Outcome::Invalid, None, Vec::new());
            root.summary = "it is in a cycle of roots".into();
        }
        Ok(root)
    });
    results.partition_result()
}

fn print(report: &Report, arguments: &Arguments) -> Result<(), Error> {
    use report::check::{github, gitlab, json, junit, markdown, sarif, text};
    for failure in &report.failures {
        output::failure(&failure.message);
    }
    match arguments.format {
        Format::Text => output::styled(&text::render(report, arguments.verbose)),
        Format::Json => output::exact(&json::render(report)),
        Format::Sarif => output::exact(&sarif::render(report)),
        Format::Github => output::exact(&github::render(report, arguments.verbose)),
        Format::Gitlab => output::exact(&gitlab::render(report)),
        Format::Junit => output::exact(&junit::render(report)),
        Format::Markdown => output::exact(&markdown::render(report, arguments.verbose)),
    }
}
