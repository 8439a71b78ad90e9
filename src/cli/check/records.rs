//! Which record speaks for each root, and the writing of records.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use clap::Args;
use itertools::Itertools;

use super::Selection;
use crate::{
    check::{Layout, Root},
    cli::{Error, atomic, output},
    load,
    record::{self, Record},
    report::{counted, inert},
    settings,
    source::Sources,
    terragrunt::Reader,
};

#[derive(Debug, Args)]
#[command(next_help_heading = "Accepted findings")]
pub(super) struct RecordFlags {
    /// Accept today's findings and stages, in a file to commit
    #[arg(long)]
    pub(super) record: bool,
    /// The record to read or write [default: the nearest .tfstage-record.toml]
    #[arg(long, value_name = "FILE")]
    record_file: Option<PathBuf>,
    /// Report the recorded findings too
    #[arg(long, conflicts_with_all = ["record", "record_file"])]
    no_record: bool,
}

/// Each record by its path, with the folders that it speaks for.
#[derive(Default)]
pub(super) struct Records(BTreeMap<PathBuf, (Record, Vec<PathBuf>)>);

impl Records {
    /// A module that only recorded roots call has no entry, so those roots take its place in `selection`.
    pub(super) fn find(
        flags: &RecordFlags,
        reader: &Reader,
        selection: &mut Selection,
    ) -> Result<Self, Error> {
        let named = flags.record_file.as_deref().map(absolute).transpose()?;
        let path_for = |(root, start): (&PathBuf, &PathBuf)| {
            let nearest = || load::nearest_file(root, record::FILE_NAME);
            let path = named.clone().or_else(nearest).or_else(|| flags.record.then(|| new_path(root, start)));
            Some((path.filter(|_| !flags.no_record)?, root.clone()))
        };
        let mut records = Self::default();
        for (path, folders) in
            selection.roots.iter().filter_map(path_for).into_group_map().into_iter().sorted()
        {
            let is_new = flags.record && !path.exists();
            let record = if is_new { Record::empty(path.clone()) } else { Record::read(path.clone())? };
            let folders = through_callers(&record, reader, folders, selection);
            records.0.insert(path, (record, folders));
        }
        Ok(records)
    }

    /// A root that is invalid, or cannot be read, keeps the entry that it has.
    pub(super) fn update(
        &mut self,
        roots: &[Root],
        selection: &Selection,
        sources: &Sources,
    ) -> Result<(), Error> {
        for (path, (record, folders)) in &mut self.0 {
            let is_gone = |folder: &PathBuf| {
                !folder.is_dir() || (selection.was_searched(folder) && !folders.contains(folder))
            };
            for folder in record.roots().filter(is_gone).collect_vec() {
                record.remove(&folder);
            }
            let own = roots
                .iter()
                .filter(|root| folders.contains(&root.folder) && !root.is_invalid())
                .collect_vec();
            if own.is_empty() {
                continue;
            }
            for root in &own {
                record.insert(root, sources);
            }
            let shown = load::from_working_folder(path);
            atomic::write(path, record.text().as_bytes())
                .map_err(|cause| Error::Unwritable(shown.clone(), cause))?;
            let line = format!("Recorded {} in {}.", counted(own.len(), "root"), shown.display());
            output::aside(&format!("{}\n", inert(&line)));
        }
        Ok(())
    }

    pub(super) fn apply(&self, roots: &mut [Root], sources: &Sources) {
        for root in roots {
            if let Some((record, _)) = self.0.values().find(|(_, folders)| folders.contains(&root.folder)) {
                record.apply(root, sources);
            }
        }
    }
}

fn through_callers(
    record: &Record,
    reader: &Reader,
    folders: Vec<PathBuf>,
    selection: &mut Selection,
) -> Vec<PathBuf> {
    let (mut roots, others): (Vec<_>, Vec<_>) = folders.into_iter().partition(|it| record.holds(it));
    // The search has found those of its own folders that are still roots.
    let layout =
        Layout::of(record.roots().filter(|root| !others.is_empty() && !selection.was_searched(root)), |it| {
            reader.source_of(it)
        });
    for folder in others {
        let callers = layout.callers(&folder).filter(|caller| record.holds(caller)).cloned().collect_vec();
        if callers.is_empty() {
            roots.push(folder);
        } else {
            selection.roots.remove(&folder);
            selection.roots.extend(callers.iter().map(|caller| (caller.clone(), caller.clone())));
            roots.extend(callers);
        }
    }
    roots
}

/// Beside the settings, or else at the top of the repository, or else in the folder that the user named.
fn new_path(root: &Path, start: &Path) -> PathBuf {
    let marks = [settings::FILE_NAME, ".git"].into_iter().filter_map(|name| load::nearest_file(root, name));
    let nearest = marks.max_by_key(|mark| mark.components().count());
    nearest.map_or_else(|| start.join(record::FILE_NAME), |mark| mark.with_file_name(record::FILE_NAME))
}

/// The file itself need not exist.
fn absolute(file: &Path) -> Result<PathBuf, Error> {
    let folder = load::real_path(file.parent().unwrap_or(file))?;
    Ok(folder.join(file.file_name().unwrap_or_default()))
}
