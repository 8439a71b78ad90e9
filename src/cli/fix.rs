//! `tfstage fix`

use clap::{Args, ValueEnum};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    Error, Status,
    changes::Changes,
    estate, output,
    rekey::{self, RekeyFlags},
    rewriting::Extent,
    shared::{Loaded, Shared, StateFlags},
};
use crate::{
    diagnostic::Finding,
    fix::{self, Edits},
    report::{counted, findings, json},
    rewrite,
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
  tfstage fix --rekey --write
  tfstage fix --recursive | git apply")]
pub(super) struct Arguments {
    #[command(flatten)]
    extent: Extent,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    keys: RekeyFlags,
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
    let Arguments { extent, shared, state, .. } = arguments;
    let start = crate::load::real_path(&extent.folder)?;
    let units =
        if extent.recursive { shared.reader.tree(&start).units.into_keys().collect() } else { Vec::new() };
    let (loaded, status) =
        extent.load_each(&units, |it| shared.for_many(extent.recursive).load(it, state.source()))?;
    if arguments.keys.rekey {
        return Ok(with_new_keys(arguments, &loaded)?.max(status));
    }
    let mut roots = loaded.iter().map(|it| (it, rules::analyse(&it.project))).collect_vec();
    let has_edits = roots.iter().flat_map(|(_, analysis)| &analysis.findings).any(Finding::is_fixable);
    let repository = has_edits.then(|| extent.repository(shared, &loaded)).transpose()?;
    if let Some(repository) = repository.as_ref().filter(|_| extent.recursive) {
        // Such a folder was read as 0.11 only for its looks.
        roots.retain(|(it, _)| {
            !it.project.release.needs_migration() || repository.later(&it.project).is_none()
        });
    }
    let asking =
        roots.iter().map(|(it, analysis)| (&it.request, &it.project, &*analysis.findings)).collect_vec();
    let Edits { texts, count, mut refusals } =
        fix::edits(&asking, repository.as_ref()).map_err(Error::Overlap)?;
    let mut changes = Changes::default();
    for (root, file, text) in &texts {
        changes.add(&roots[*root].0.project.files, *file, text)?;
    }
    if arguments.extent.write {
        changes.write(&arguments.extent.folder)?;
    }
    let is_pending = !arguments.extent.write && !changes.is_empty();
    let mut statuses = Vec::from_iter(is_pending.then_some(Status::Findings));
    let mut unread = repository.map(|it| it.unread).filter(|_| !changes.is_empty()).unwrap_or_default();
    let mut left = Vec::new();
    for ((loaded, analysis), refusals) in roots.iter_mut().zip(&mut refusals) {
        loaded.project.conceal_private(refusals);
        statuses.push(status_after(analysis, arguments.extent.write && refusals.is_empty()));
        refusals.append(&mut unread);
        statuses.extend((!refusals.is_empty()).then_some(Status::Findings));
        left.push([left_over(analysis), refusals.clone()].concat());
        analysis.findings.append(refusals);
    }
    match arguments.format {
        Format::Json => output::exact(&document(&roots, &changes, arguments.extent.write))?,
        Format::Text => {
            output::diff(&changes.diff())?;
            let sources = roots.iter().map(|(loaded, _)| &loaded.project.files.sources);
            let texts = sources.zip(&left).map(|(sources, left)| findings::text(sources, left, false));
            output::aside(&texts.unique().collect::<String>());
            let errors = left.iter().flatten().filter(|it| it.is_error()).count();
            output::aside(&summary(count, &changes, arguments.extent.write, errors));
        }
    }
    Ok(statuses.into_iter().fold(status, Status::max))
}

/// What blocks a new environment counts here, whatever the state holds.
fn with_new_keys(arguments: &Arguments, loaded: &[Loaded]) -> Result<Status, Error> {
    let Arguments { extent, shared, keys, .. } = arguments;
    let called = rewrite::called_folders(loaded.iter().map(|it| &it.project));
    let units = estate::load_units_around(shared, &extent.folder)?;
    let is_source = |it: &Loaded| {
        extent.recursive && units.iter().any(|unit| unit.project.files.root == it.project.files.root)
    };
    let is_root = |it: &&Loaded| {
        it.project.files.working.is_some()
            || (!is_source(it) && (!called.contains(&it.project.files.root) || rewrite::is_run(&it.project)))
    };
    let roots = loaded.iter().filter(is_root).collect_vec();
    let mut changes = Changes::default();
    let (rekeyed, left) = keys.rekey(&roots, (&extent.repository(shared, loaded)?, &units), &mut changes)?;
    if extent.write {
        changes.write(&extent.folder)?;
    }
    let status = left.iter().map(|it| {
        if it.findings.iter().any(rekey::is_blocked) { Status::Findings } else { it.outcome.into() }
    });
    let status = status.chain((!extent.write && !changes.is_empty()).then_some(Status::Findings)).max();
    let roots = roots.into_iter().zip(left).collect_vec();
    if arguments.format == Format::Json {
        output::exact(&document(&roots, &changes, extent.write))?;
    } else {
        output::diff(&changes.diff())?;
        let errors =
            |analysis: &Analysis| analysis.findings.iter().filter(|it| it.is_error()).cloned().collect_vec();
        output::aside(
            &roots
                .iter()
                .map(|(it, left)| findings::text(&it.project.files.sources, &errors(left), false))
                .collect::<String>(),
        );
        let left = roots.iter().map(|(_, it)| errors(it).len()).sum();
        output::aside(&summary(rekeyed.cured.len(), &changes, extent.write, left));
        if rekeyed.moves > 0 {
            output::aside(&format!(
                "Keep its {} until every workspace has been applied.\n",
                counted(rekeyed.moves, "`moved` block")
            ));
        }
    }
    Ok(status.unwrap_or(Status::Clean))
}

/// The errors that no edit of ours clears.
fn left_over(analysis: &Analysis) -> Vec<Finding> {
    let is_left = |finding: &&Finding| finding.is_error() && !finding.is_fixable();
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

fn document(roots: &[(&Loaded, Analysis)], changes: &Changes, written: bool) -> String {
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
