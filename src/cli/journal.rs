//! Replaces many files, all or none, even where the process is killed on the way.
//!
//! The journal is written first, in the folder that the command covers. Then the old and the new text
//! of each file are staged near it, and only then are the new ones renamed into place. A run that
//! finds a journal puts the old ones back, so that it starts from the code as it was.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Error, atomic, output};
use crate::{load, report::counted};

/// There is one beside each file, since a rename does not cross file systems.
const STAGING: &str = ".tfstage-write";
const JOURNAL: &str = "journal";

pub(super) struct Replacement {
    /// With every link followed.
    pub(super) path: PathBuf,
    pub(super) old: Vec<u8>,
    pub(super) new: Vec<u8>,
}

struct Journal {
    folder: PathBuf,
    entries: Vec<Entry>,
    /// Locked, so that a write which is still going on is not taken for a killed one.
    file: File,
}

/// A file, with the digests of its two texts.
#[derive(Deserialize, Serialize)]
struct Entry {
    /// From the journal's folder, which may be moved.
    path: PathBuf,
    old: String,
    new: String,
}

/// `folder` has every link followed.
pub(super) fn replace_all(folder: &Path, replacements: &[&Replacement]) -> Result<(), Error> {
    if replacements.is_empty() {
        return Ok(());
    }
    let journal = Journal::begin(folder, replacements).map_err(unwritable(&folder.join(STAGING)))?;
    let replaced =
        replacements.iter().try_for_each(|it| stage(it).map_err(unwritable(&it.path))).and_then(|()| {
            let mut paths = replacements.iter().map(|it| &it.path);
            paths.try_for_each(|path| fs::rename(staged(path, "new"), path).map_err(unwritable(path)))
        });
    if replaced.is_err() {
        journal.restore(&journal.holding(|entry| &entry.new))?;
    }
    replaced.and(journal.end())
}

/// Undoes each killed write that covered one of `folders`. Unless it `may_write`, it refuses to go on.
pub(super) fn recover(folders: &[PathBuf], may_write: bool) -> Result<(), Error> {
    let real = folders.iter().filter_map(|folder| load::real_path(folder).ok()).collect_vec();
    let around: BTreeSet<_> = real.iter().flat_map(|folder| folder.ancestors()).collect();
    let staging = around.into_iter().filter(|folder| folder.join(STAGING).is_dir());
    for folder in staging {
        let shown = load::from_working_folder(&folder.join(STAGING));
        let Some(journal) = Journal::open(folder).map_err(unwritable(&folder.join(STAGING)))? else {
            // A kill just before or after the journal's time leaves the bare folder.
            if may_write && fs::read_dir(folder.join(STAGING)).is_ok_and(|it| it.count() <= 1) {
                let _ = fs::remove_file(folder.join(STAGING).join(".gitignore"));
                let _ = fs::remove_dir(folder.join(STAGING));
            }
            continue;
        };
        if !may_write {
            return Err(Error::Interrupted(shown));
        }
        let (untouched, replaced) =
            (journal.holding(|entry| &entry.old), journal.holding(|entry| &entry.new));
        let is_unfinished = |path: &PathBuf| staged(path, "new").exists();
        if !replaced.is_empty() && journal.paths().any(|path| is_unfinished(&path)) {
            if let Some(edited) = journal.paths().find(|it| !untouched.contains(it) && !replaced.contains(it))
            {
                return Err(Error::EditedSince(load::from_working_folder(&edited), shown));
            }
            journal.restore(&replaced)?;
            output::aside(&format!(
                "Put back {} after an interrupted write.\n",
                counted(replaced.len(), "file")
            ));
        }
        journal.end()?;
    }
    Ok(())
}

impl Journal {
    fn begin(folder: &Path, replacements: &[&Replacement]) -> io::Result<Self> {
        let entry = |Replacement { path, old, new }: &&Replacement| Entry {
            path: pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.clone()),
            old: digest(old),
            new: digest(new),
        };
        let entries = replacements.iter().map(entry).collect_vec();
        let text = serde_json::to_vec(&entries)?;
        make_staging(folder)?;
        let mut file = File::create_new(folder.join(STAGING).join(JOURNAL))?;
        file.try_lock()?;
        file.write_all(&text)?;
        file.sync_all()?;
        Ok(Self { folder: folder.into(), entries, file })
    }

    fn open(folder: &Path) -> io::Result<Option<Self>> {
        let mut file = match File::open(folder.join(STAGING).join(JOURNAL)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        file.try_lock().map_err(|_| io::Error::other("another run of tfstage is writing there"))?;
        let mut text = Vec::new();
        file.read_to_end(&mut text)?;
        // No file is touched until the journal is whole.
        let entries = serde_json::from_slice(&text).unwrap_or_default();
        Ok(Some(Self { folder: folder.into(), entries, file }))
    }

    fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.entries.iter().map(|entry| path_clean::clean(self.folder.join(&entry.path)))
    }

    /// The files that now have one of their two texts.
    fn holding(&self, text: fn(&Entry) -> &String) -> BTreeSet<PathBuf> {
        let holds =
            |(path, entry): &(PathBuf, &Entry)| fs::read(path).is_ok_and(|it| digest(&it) == *text(entry));
        self.paths().zip(&self.entries).filter(holds).map(|(path, _)| path).collect()
    }

    fn restore(&self, replaced: &BTreeSet<PathBuf>) -> Result<(), Error> {
        let mut paths = self.paths().filter(|path| replaced.contains(path));
        paths.try_for_each(|path| fs::rename(staged(&path, "old"), &path).map_err(unwritable(&path)))
    }

    /// The journal goes last, since it leads to the rest.
    fn end(self) -> Result<(), Error> {
        let others: BTreeSet<_> = self.paths().filter_map(|path| Some(path.parent()?.to_owned())).collect();
        let own = self.paths().filter(|path| path.parent() == Some(&self.folder));
        for file in own.flat_map(|path| ["new", "old"].map(|it| staged(&path, it))).filter(|it| it.exists()) {
            fs::remove_file(&file).map_err(unwritable(&file))?;
        }
        drop(self.file);
        let folders = others.iter().filter(|it| **it != self.folder).chain([&self.folder]);
        let mut staging = folders.map(|folder| folder.join(STAGING)).filter(|it| it.exists());
        staging.try_for_each(|it| fs::remove_dir_all(&it).map_err(unwritable(&it)))
    }
}

fn stage(Replacement { path, old, new }: &Replacement) -> io::Result<()> {
    if fs::read(path)? != *old {
        return Err(io::Error::other("it has changed since it was read"));
    }
    make_staging(path.parent().unwrap_or(path))?;
    atomic::stage(&staged(path, "old"), path, old)?;
    atomic::stage(&staged(path, "new"), path, new)
}

/// What is staged may be a secret, so Git is to pass over it.
fn make_staging(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder.join(STAGING))?;
    fs::write(folder.join(STAGING).join(".gitignore"), "*\n")
}

fn staged(path: &Path, ending: &str) -> PathBuf {
    path.with_file_name(STAGING).join(path.file_name().unwrap_or_default()).with_added_extension(ending)
}

fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error + use<> {
    let path = path.to_owned();
    move |cause| Error::Unwritable(load::from_working_folder(&path), cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A write of `a` and `m/b` that was killed after so many renames.
    fn killed(renames: usize) -> (tempfile::TempDir, PathBuf) {
        let temporary = tempfile::tempdir().unwrap();
        let folder = load::real_path(temporary.path()).unwrap();
        fs::create_dir(folder.join("m")).unwrap();
        let all = ["a", "m/b"].map(|it| Replacement {
            path: folder.join(it),
            old: "old".into(),
            new: "new".into(),
        });
        Journal::begin(&folder, &all.each_ref()).unwrap();
        for replacement in &all {
            fs::write(&replacement.path, "old").unwrap();
            stage(replacement).unwrap();
        }
        for Replacement { path, .. } in &all[..renames] {
            fs::rename(staged(path, "new"), path).unwrap();
        }
        (temporary, folder)
    }

    fn texts(folder: &Path) -> Vec<String> {
        let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
        entries.filter_map(|it| fs::read_to_string(it.unwrap().path()).ok()).collect()
    }

    #[test]
    fn a_killed_write_is_undone_unless_it_was_complete() {
        for (renames, text) in [(0, "old"), (1, "old"), (2, "new")] {
            let (_temporary, folder) = killed(renames);
            assert!(matches!(recover(&[folder.join("m")], false), Err(Error::Interrupted(_))));
            recover(&[folder.join("m")], true).unwrap();
            assert_eq!(texts(&folder), [text; 2]);
        }
    }

    #[test]
    fn an_edit_after_the_kill_is_not_lost() {
        let (_temporary, folder) = killed(1);
        fs::write(folder.join("m/b"), "mine").unwrap();
        assert!(matches!(recover(std::slice::from_ref(&folder), true), Err(Error::EditedSince(..))));
        assert_eq!(fs::read_to_string(folder.join("m/b")).unwrap(), "mine");
    }

    #[test]
    fn a_file_that_changed_since_it_was_read_stops_the_write() {
        let (_temporary, folder) = killed(2);
        recover(std::slice::from_ref(&folder), true).unwrap();
        let replacement =
            |name, old: &str| Replacement { path: folder.join(name), old: old.into(), new: "x".into() };
        assert!(replace_all(&folder, &[&replacement("a", "new"), &replacement("m/b", "stale")]).is_err());
        assert_eq!(texts(&folder), ["new"; 2]);
    }
}
