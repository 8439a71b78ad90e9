//! The folders that `--recursive` covers.

use std::path::{Path, PathBuf};

use super::Error;
use crate::{load, settings::SettingsFile};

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
