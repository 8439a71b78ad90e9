//! `tfstage migrate`

use std::{collections::BTreeSet, path::Path};

use clap::{Args, ValueEnum};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    Error, Status,
    changes::Changes,
    output,
    rewriting::Extent,
    shared::{Loaded, Shared, StateFlags},
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    graph::Graph,
    migrate::{self, Migration, Root, Upgrade},
    release::Release,
    report::{counted, findings, json, migration, shell::posix},
    rewrite,
    rules::{self, Analysis},
    runbook::{Audience, Phase},
};

/// Rewrite Terraform 0.11 as 0.12, without changing a value
///
/// Prints a diff, and changes files only with --write. It ends with the commands of the upgrade. Exits
/// 0 where nothing is left, 2 where edits are pending or a person is needed, and 1 where a file does
/// not parse or the configuration is invalid.
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  tfstage migrate
  tfstage migrate envs/prod --write
  tfstage migrate --recursive --write")]
pub(super) struct Arguments {
    #[command(flatten)]
    extent: Extent,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Show every finding with its source
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    state: StateFlags,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, ValueEnum)]
enum Format {
    /// The diff, with the findings and the commands on standard error
    Text,
    /// One object
    Json,
}

/// What there is to say of one root.
struct RootReport<'a> {
    loaded: &'a Loaded,
    findings: Vec<Finding>,
    phases: Vec<Phase>,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Error> {
    let (loaded, mut status) = load_roots(arguments)?;
    if let Some(refusal) = loaded.iter().find_map(|it| it.invocation(Audience::Operator).refusal()) {
        return Err(refusal.into());
    }
    let repository = arguments.extent.repository(&arguments.shared, &loaded)?;
    let graphs = loaded.iter().map(|it| Graph::new(&it.project)).collect_vec();
    let roots = loaded.iter().zip(&graphs).map(|(Loaded { project, .. }, graph)| {
        let later = repository.later(project);
        let elsewhere = if later.is_none() { repository.variable_files(project) } else { Vec::new() };
        let all = [project.variable_files.clone(), project.other_variable_files()?, elsewhere].concat();
        let variable_files = all.into_iter().unique_by(|&file| project.files.key(file)).collect();
        Ok(Root {
            graph,
            destination: Release::V0_12,
            variable_files,
            later,
            is_named: !arguments.extent.recursive,
        })
    });
    let roots = roots.collect::<Result<Vec<_>, Error>>()?;
    let requests = loaded.iter().map(|it| &it.request).collect_vec();
    let Migration { files, mut upgrades } = migrate::migrate(&roots, &requests, &repository);
    let mut changes = Changes::default();
    for rewritten in &files {
        changes.add(&loaded[rewritten.root].project.files, rewritten.file, &rewritten.text)?;
    }
    if let Some(upgrade) = upgrades.first_mut().filter(|_| !changes.is_empty()) {
        upgrade.findings.extend(repository.unread.iter().cloned());
    }
    for (root, upgrade) in roots.iter().zip(&mut upgrades) {
        upgrade.sort_findings(&root.files().sources);
    }
    if arguments.extent.write {
        changes.write(&arguments.extent.folder)?;
    }
    let is_pending = !arguments.extent.write && !changes.is_empty();
    let mut rewrites = is_pending;
    let reports = loaded.iter().zip(upgrades).map(|(loaded, upgrade)| {
        let report = report(arguments, loaded, upgrade, rewrites);
        rewrites &= report.phases.is_empty();
        report
    });
    let mut reports = reports.collect_vec();
    // Roots that share a module meet the same faults in it.
    let mut said = BTreeSet::new();
    for RootReport { loaded, findings, .. } in &mut reports {
        loaded.project.conceal_private(findings);
        let sources = &loaded.project.files.sources;
        findings.retain(|it| {
            said.insert((it.span.map(|span| sources.locate(span).to_string()), it.message.clone()))
        });
    }
    for finding in reports.iter().flat_map(|report| &report.findings) {
        status = status.max(match finding.severity {
            Severity::Error if finding.rule == Rule::Syntax || !arguments.extent.recursive => Status::Failed,
            Severity::Error | Severity::Warning => Status::Findings,
            Severity::Note => Status::Clean,
        });
    }
    match arguments.format {
        Format::Json => output::exact(&document(&reports, &changes, arguments.extent.write))?,
        Format::Text => {
            output::diff(&changes.diff())?;
            output::aside(&text(arguments, &reports, &changes));
        }
    }
    Ok(if is_pending { status.max(Status::Findings) } else { status })
}

fn load_roots(arguments: &Arguments) -> Result<(Vec<Loaded>, Status), Error> {
    let shared = arguments.shared.for_many(arguments.extent.recursive);
    let (mut all, status) =
        arguments.extent.load_each(|folder| shared.load_for_migration(folder, arguments.state.source()))?;
    let called = rewrite::called_folders(all.iter().map(|it| &it.project));
    all.retain(|it| !called.contains(&it.project.files.root) || rewrite::is_run(&it.project));
    // A folder has its variable files only where it is read as a root, so that has to come first.
    all.sort_by_key(|it| !called.contains(&it.project.files.root));
    Ok((all, status))
}

/// `rewrites` where the command that writes the files is to be among those of this root.
fn report<'a>(arguments: &Arguments, loaded: &'a Loaded, upgrade: Upgrade, rewrites: bool) -> RootReport<'a> {
    let analysis = upgrade.is_whole.then(|| rules::analyse(&loaded.project));
    let invocation = loaded.invocation(Audience::Operator);
    let rewrite = rewrites.then(|| invocation.rewrite(&arguments.extent.folder, arguments.extent.recursive));
    let is_stopped = upgrade.findings.iter().any(Finding::is_error);
    let phases = if is_stopped {
        Vec::new()
    } else {
        invocation.upgrade(&upgrade, analysis.as_ref(), rewrite, arguments.extent.write)
    };
    let mut findings = analysis.map(lasting_faults).unwrap_or_default();
    findings.extend(upgrade.findings);
    RootReport { loaded, findings, phases }
}

/// What is wrong on 0.11 whatever its variables are, and so stays wrong.
fn lasting_faults(analysis: Analysis) -> Vec<Finding> {
    let lasts = |it: &Finding| it.is_error() && matches!(it.rule, Rule::UndeclaredReference | Rule::Cycle);
    analysis.findings.into_iter().filter(lasts).collect()
}

/// With several roots, all that needs 0.11 comes before the one rewrite.
fn in_order<'a>(reports: &'a [RootReport]) -> impl Iterator<Item = (&'a Loaded, &'a Phase)> {
    (0..2).flat_map(|at| reports.iter().filter_map(move |it| Some((it.loaded, it.phases.get(at)?))))
}

fn text(arguments: &Arguments, reports: &[RootReport], changes: &Changes) -> String {
    let findings = reports
        .iter()
        .map(|it| findings::text(&it.loaded.project.files.sources, &it.findings, arguments.verbose));
    let count = counted(changes.paths().len(), "file");
    let made = match (changes.is_empty(), arguments.extent.write) {
        (true, _) if reports.iter().flat_map(|it| &it.findings).any(Finding::is_error) => {
            "Nothing is rewritten.".into()
        }
        (true, _) => "Nothing to rewrite.".into(),
        (_, true) => format!("Rewrote {count}."),
        (_, false) => format!("Found {count} to rewrite; --write makes the change."),
    };
    let left = reports.iter().flat_map(|it| &it.findings).filter(|it| it.is_problem()).count();
    let left =
        if left == 0 { String::new() } else { format!(" Left for a person: {}.", counted(left, "place")) };
    let commands = in_order(reports).map(|(loaded, phase)| {
        let folder = path_clean::clean(&loaded.request.folder);
        migration::text(phase, (reports.len() > 1).then(|| folder.to_string_lossy()).as_deref())
    });
    format!("{}{made}{left}\n{}", findings.format(""), commands.format(""))
}

fn document(reports: &[RootReport], changes: &Changes, written: bool) -> String {
    let findings = reports.iter().flat_map(|RootReport { loaded, findings, .. }| {
        findings.iter().map(|finding| json::finding(&loaded.project.files.sources, finding))
    });
    let commands = in_order(reports).flat_map(|(_, phase)| &phase.steps).map(posix::line);
    json::document(&json!({
        "format_version": json::FORMAT_VERSION,
        "written": written,
        "files": changes.paths().map(Path::to_string_lossy).collect::<Value>(),
        "diff": changes.diff(),
        "findings": findings.collect::<Value>(),
        "commands": commands.collect::<Value>(),
    }))
}
