//! `tfstage check`

mod records;
mod selection;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use clap::{Args, ValueEnum};
use rayon::{iter::Either, prelude::*};
use records::{RecordFlags, Records};
use selection::{Callers, Selection};

use super::{Error, Status, output, shared::Shared};
use crate::{
    check::{self, Failure, Pool, Report, Root, slashed},
    load::{self, StateSource},
    report::{self, shell::posix, summary},
    rules,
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
    let mut selection = Selection::of(&arguments.paths, arguments.recursive)?;
    let mut records = Records::find(&arguments.record, &mut selection)?;
    let shared = arguments.shared.for_many(arguments.recursive || selection.roots.len() > 1);
    let pool = Pool::default();
    let (mut roots, failures) = analyse_all(&selection.roots.keys().collect::<Vec<_>>(), &shared, &pool);

    if arguments.recursive {
        check::drop_fragments(&mut roots, &pool);
    }
    let checked: BTreeSet<_> = roots.iter().map(|root| root.folder.clone()).collect();
    let mut callers = Callers::default();
    check::report_unused(&mut roots, &pool, |module| callers.has_other(module, &checked));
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

fn analyse_all(folders: &[&PathBuf], shared: &Shared, pool: &Pool) -> (Vec<Root>, Vec<Failure>) {
    let progress = output::progress(folders.len());
    folders.par_iter().with_max_len(1).partition_map(|folder| {
        let folder = load::from_working_folder(folder);
        let result = analyse(&folder, shared, pool);
        progress.inc(1);
        match result {
            Ok(root) => Either::Left(root),
            Err(error) => Either::Right(Failure { path: slashed(&folder), message: error.to_string() }),
        }
    })
}

fn analyse(folder: &Path, shared: &Shared, pool: &Pool) -> Result<Root, Error> {
    let loaded = shared.load(folder, StateSource::None)?;
    let analysis = rules::analyse(&loaded.project);
    let summary = summary::summary(&loaded.project, &analysis);
    let commands =
        loaded.invocation(Audience::Public).stages(&analysis, false).steps.iter().map(posix::line).collect();
    let mut root = Root::new(&loaded.project, analysis, loaded.severities, pool);
    (root.summary, root.commands) = (summary, commands);
    Ok(root)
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
