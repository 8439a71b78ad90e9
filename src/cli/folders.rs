//! The folders that `--recursive` covers.

use std::path::{Path, PathBuf};

use super::{Error, Status, journal, output};
use crate::{load, settings::SettingsFile};

/// Loads `start`, or each folder below it. Among several, one that cannot be read does not stop the rest.
///
/// A write that was killed there is undone first, where the command `may_write`.
pub(super) fn load_each<T>(
    start: &Path,
    is_recursive: bool,
    may_write: bool,
    load: impl Fn(&Path) -> Result<T, Error>,
) -> Result<(Vec<T>, Status), Error> {
    let mut folders = if is_recursive { below(start)? } else { Vec::new() };
    if folders.is_empty() {
        folders.push(start.into());
    }
    journal::recover(&folders, may_write)?;
    let (mut roots, mut status) = (Vec::new(), Status::Clean);
    for folder in &folders {
        match load(folder) {
            Ok(root) => roots.push(root),
            Err(error) if folders.len() > 1 => {
                output::failure(&error);
                status = Status::Failed;
            }
            Err(error) => return Err(error),
        }
    }
    Ok((roots, status))
}

/// The folders with configuration files, but for those that the settings exclude.
pub(super) fn below(start: &Path) -> Result<Vec<PathBuf>, Error> {
    without_excluded(start, load::folders_below(start))
}

/// An exclusion does not hold against the folder that the user named.
pub(super) fn without_excluded(start: &Path, folders: Vec<PathBuf>) -> Result<Vec<PathBuf>, Error> {
    let start = load::real_path(start)?;
    let outer = SettingsFile::find(&start)?;
    let mut kept = Vec::new();
    for folder in folders {
        let real = load::real_path(&folder)?;
        if outer.excludes(&start) || !(outer.excludes(&real) || SettingsFile::find(&real)?.excludes(&real)) {
            kept.push(folder);
        }
    }
    Ok(kept)
}
