//! `tfstage fix`

mod edits;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use itertools::Itertools;
use serde_json::{Value, json};

use self::edits::Edits;
use super::{
    Error, Status,
    changes::Changes,
    folders, output,
    shared::{Loaded, Shared, StateFlags},
};
use crate::{
    diagnostic::Finding,
    release::Release,
    report::{counted, findings, json},
    rewrite::Repository,
    rules::{self, Analysis},
};

/// Make the edits that need no judgement, on the same release
///
/// Prints a diff, and changes files only with --write. Exits 0 where nothing is left, 2 where edits
/// are pending or a person is needed, and 1 where the configuration is invalid.
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  tfstage fix
  tfstage fix envs/prod --write
  tfstage fix --recursive | git apply")]
pub(super) struct Arguments {
    /// The root module, which is covered with the local modules that it calls
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// Change the files
    #[arg(long)]
    write: bool,
    /// Cover every folder below DIR
    #[arg(long, short, conflicts_with = "state")]
    recursive: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    state: StateFlags,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, ValueEnum)]
enum Format {
    /// The diff, with what is left on standard error
    Text,
    /// One object
    Json,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Error> {
    let (mut roots, status) =
        folders::load_each(&arguments.folder, arguments.recursive, arguments.write, |folder| {
            let loaded =
                arguments.shared.for_many(arguments.recursive).load(folder, arguments.state.source())?;
            let analysis = rules::analyse(&loaded.project, &loaded.catalog);
            Ok((loaded, analysis))
        })?;
    let repository = repository(arguments, &roots)?;
    if let Some(repository) = repository.as_ref().filter(|_| arguments.recursive) {
        // Such a folder was read as 0.11 only for its looks.
        roots.retain(|(it, _)| !it.project.release.is_legacy() || repository.later(&it.project).is_none());
    }
    let Edits { changes, count, mut refusals } = edits::edits(&roots, repository.as_ref())?;
    if arguments.write {
        changes.write(&arguments.folder)?;
    }
    let is_pending = !arguments.write && !changes.is_empty();
    let mut statuses = Vec::from_iter(is_pending.then_some(Status::Findings));
    let mut unread = repository.map(|it| it.unread).filter(|_| !changes.is_empty()).unwrap_or_default();
    let mut left = Vec::new();
    for ((loaded, analysis), refusals) in roots.iter_mut().zip(&mut refusals) {
        loaded.project.conceal_private(refusals);
        statuses.push(status_after(analysis, arguments.write && refusals.is_empty()));
        refusals.append(&mut unread);
        statuses.extend((!refusals.is_empty()).then_some(Status::Findings));
        left.push([left_over(analysis), refusals.clone()].concat());
        analysis.findings.append(refusals);
    }
    match arguments.format {
        Format::Json => output::exact(&document(&roots, &changes, arguments.write))?,
        Format::Text => {
            output::diff(&changes.diff())?;
            let sources = roots.iter().map(|(loaded, _)| &loaded.project.files.sources);
            let texts = sources.zip(&left).map(|(sources, left)| findings::text(sources, left, false));
            output::aside(&texts.unique().collect::<String>());
            let errors = left.iter().flatten().filter(|it| it.is_error()).count();
            output::aside(&summary(count, &changes, arguments.write, errors));
        }
    }
    Ok(statuses.into_iter().fold(status, Status::max))
}

/// `None` where there is nothing to edit, and so no need to read it.
fn repository(arguments: &Arguments, roots: &[(Loaded, Analysis)]) -> Result<Option<Repository>, Error> {
    if roots.iter().flat_map(|(_, analysis)| &analysis.findings).all(|finding| finding.fix.is_empty()) {
        return Ok(None);
    }
    let is_declared_legacy =
        !arguments.recursive && arguments.shared.terraform.is_some_and(Release::is_legacy);
    let projects = roots.iter().map(|(loaded, _)| &loaded.project).collect_vec();
    Ok(Some(Repository::around(&arguments.folder, &projects, is_declared_legacy)?))
}

/// The errors that no edit of ours clears.
fn left_over(analysis: &Analysis) -> Vec<Finding> {
    let is_left = |finding: &&Finding| finding.is_error() && finding.fix.is_empty();
    let needs_person = analysis.stages.is_none();
    analysis.findings.iter().filter(is_left).filter(|_| needs_person).cloned().collect()
}

fn status_after(analysis: &Analysis, written: bool) -> Status {
    let is_cleared = written && left_over(analysis).is_empty();
    if is_cleared { Status::Clean } else { analysis.outcome.into() }
}

fn summary(edits: usize, changes: &Changes, written: bool, left: usize) -> String {
    let made = format!("{} in {}", counted(edits, "edit"), counted(changes.paths().len(), "file"));
    let made = match (edits, written) {
        (0, _) => "Nothing to edit.".into(),
        (_, true) => format!("Made {made}."),
        (_, false) => format!("Found {made}; --write makes the change."),
    };
    if left == 0 { made + "\n" } else { format!("{made} Left for a person: {}.\n", counted(left, "error")) }
}

fn document(roots: &[(Loaded, Analysis)], changes: &Changes, written: bool) -> String {
    let findings = roots.iter().flat_map(|(loaded, analysis)| {
        analysis.findings.iter().map(|finding| json::finding(&loaded.project.files.sources, finding))
    });
    json::document(&json!({
        "format_version": json::FORMAT_VERSION,
        "written": written,
        "files": changes.paths().map(|path| path.to_string_lossy()).collect::<Value>(),
        "diff": changes.diff(),
        "findings": findings.collect::<Value>(),
    }))
}
