//! `tfstage fix`

use std::{collections::BTreeMap, path::PathBuf};

use clap::{Args, ValueEnum};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    Error, Status,
    changes::Changes,
    folders, output,
    shared::{Loaded, Shared, StateFlags},
};
use crate::{
    diagnostic::{Edit, Finding, apply_edits},
    report::{counted, findings, json},
    rules::{self, Analysis},
    source::{FileId, Span},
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
    let (roots, status) = folders::load_each(&arguments.folder, arguments.recursive, |folder| {
        let loaded = arguments.shared.for_many(arguments.recursive).load(folder, arguments.state.source())?;
        let analysis = rules::analyse(&loaded.project, &loaded.catalog);
        Ok((loaded, analysis))
    })?;
    let (changes, edits) = changes(&roots)?;
    if arguments.write {
        changes.write()?;
    }
    let is_pending = !arguments.write && !changes.is_empty();
    let left = roots.iter().map(|(loaded, analysis)| (loaded, left_over(analysis))).collect_vec();
    let statuses = roots.iter().map(|(_, analysis)| status_after(analysis, arguments.write));
    let status = statuses.chain(is_pending.then_some(Status::Findings)).fold(status, Status::max);
    match arguments.format {
        Format::Json => output::exact(&document(&roots, &changes, arguments.write))?,
        Format::Text => {
            output::diff(&changes.diff())?;
            let texts = left.iter().map(|(it, left)| findings::text(&it.project.files.sources, left, false));
            output::aside(&texts.unique().collect::<String>());
            output::aside(&summary(edits, &changes, arguments.write, left.iter().map(|it| it.1.len()).sum()));
        }
    }
    Ok(status)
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

/// The new texts, and how many places they mend. Roots that share a file each add their edits to it.
fn changes(roots: &[(Loaded, Analysis)]) -> Result<(Changes, usize), Error> {
    let mut by_path: BTreeMap<PathBuf, (&Loaded, FileId, Vec<Vec<Edit>>)> = BTreeMap::new();
    for (loaded, analysis) in roots {
        for fix in analysis.findings.iter().map(|finding| &finding.fix) {
            let Some(own) = fix.first().map(|edit| edit.span.file) else { continue };
            let Some(path) = loaded.project.files.real_path(own) else { continue };
            let (_, file, fixes) = by_path.entry(path).or_insert((loaded, own, Vec::new()));
            let moved = |edit: &Edit| Edit::replace(Span { file: *file, ..edit.span }, &edit.text);
            fixes.push(fix.iter().map(moved).collect());
        }
    }
    let (mut changes, mut count) = (Changes::default(), 0);
    for (loaded, file, offered) in by_path.into_values() {
        let (files, release) = (&loaded.project.files, loaded.project.release);
        let source = files.sources.file(file);
        let broken = |cause: &str| Error::BrokenEdit(source.path.clone(), cause.into());
        let distinct = offered.into_iter().unique().collect_vec();
        let text =
            apply_edits(&source.text, distinct.iter().flatten()).map_err(|_| broken("two edits overlap"))?;
        files.check_edited(file, &text, release).map_err(|fault| broken(&fault.message))?;
        changes.add(files, file, &text)?;
        count += distinct.len();
    }
    Ok((changes, count))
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
