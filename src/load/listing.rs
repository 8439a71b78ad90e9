//! Which files of a folder Terraform reads.

use std::{
    io,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::{Files, LoadError};

const TERRAFORM_ENDINGS: [&str; 2] = [".tf", ".tf.json"];

/// Each hides the file of the same name with the Terraform ending in the same place.
const OPENTOFU_ENDINGS: [&str; 2] = [".tofu", ".tofu.json"];

/// The folders that hold configuration files, `folder` included, in order. Hidden folders and
/// those that Git ignores are left out.
pub(crate) fn folders_below(folder: &Path) -> Vec<PathBuf> {
    search_below(folder).0
}

/// The same, with the folders that could not be searched.
pub(crate) fn search_below(folder: &Path) -> (Vec<PathBuf>, Vec<(PathBuf, io::Error)>) {
    let entries = ignore::WalkBuilder::new(folder).require_git(false).sort_by_file_name(Ord::cmp).build();
    let (entries, faults): (Vec<_>, Vec<_>) = entries.partition_result();
    let folders = (entries.iter())
        .filter(|entry| stem(&entry.file_name().to_string_lossy()).is_some() && entry.path().is_file())
        .filter_map(|entry| Some(entry.path().parent()?.to_owned()));
    let unreadable = faults.into_iter().filter_map(|fault| match fault {
        ignore::Error::WithPath { path, err } => Some((path, err.io_error()?.kind().into())),
        _ => None,
    });
    (folders.sorted().dedup().collect(), unreadable.collect())
}

pub(crate) fn holds_configuration(folder: &Path) -> Result<bool, LoadError> {
    Ok(!Files::default().configuration_names(folder, true)?.is_empty())
}

pub(crate) fn is_variable_file(name: &str) -> bool {
    name.trim_end_matches(".json").ends_with(".tfvars")
}

/// Whether Terraform or OpenTofu reads a file of this name.
pub(crate) fn is_configuration(name: &Path) -> bool {
    name.file_name().is_some_and(|it| stem(&it.to_string_lossy()).is_some())
}

impl Files {
    /// The names of all but the subfolders, in order.
    pub(super) fn names(&self, folder: &Path) -> Result<Vec<String>, LoadError> {
        self.vfs.names(folder).map_err(|cause| LoadError::Unreadable(self.shown_path(folder), cause))
    }

    /// The configuration files of a module, in order.
    pub(super) fn configuration_names(
        &self,
        folder: &Path,
        with_tofu: bool,
    ) -> Result<Vec<String>, LoadError> {
        let names = self.names(folder)?;
        let is_hidden_by_tofu = |name: &str| {
            TERRAFORM_ENDINGS.iter().zip(OPENTOFU_ENDINGS).any(|(ending, other)| {
                name.strip_suffix(ending)
                    .is_some_and(|stem| names.binary_search(&format!("{stem}{other}")).is_ok())
            })
        };
        let is_read = |name: &&String| {
            stem(name).is_some() && !if with_tofu { is_hidden_by_tofu(name) } else { is_for_opentofu(name) }
        };
        Ok(names.iter().filter(is_read).cloned().collect())
    }
}

pub(super) fn is_for_opentofu(name: &str) -> bool {
    OPENTOFU_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

pub(crate) fn is_override(name: &str) -> bool {
    stem(name).is_some_and(|stem| stem == "override" || stem.ends_with("_override"))
}

/// `None` for any other file than a configuration. An editor's `x.tf~` and `#x.tf#` end differently.
pub(super) fn stem(name: &str) -> Option<&str> {
    let mut endings = TERRAFORM_ENDINGS.iter().chain(&OPENTOFU_ENDINGS);
    endings.find_map(|ending| name.strip_suffix(ending)).filter(|_| !name.starts_with('.'))
}
