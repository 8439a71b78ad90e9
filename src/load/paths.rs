//! A path as the file system has it, and as the user would name it.

use std::{
    env,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use super::LoadError;

/// `path` with every link followed.
pub(crate) fn real_path(path: &Path) -> Result<PathBuf, LoadError> {
    let given = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    dunce::canonicalize(given).map_err(|cause| LoadError::Unreadable(path_clean::clean(path), cause))
}

/// An absolute `path` as the user would name it.
pub(crate) fn from_working_folder(path: &Path) -> PathBuf {
    static HERE: LazyLock<Option<PathBuf>> =
        LazyLock::new(|| dunce::canonicalize(env::current_dir().ok()?).ok());
    let relative = HERE.as_ref().and_then(|here| pathdiff::diff_paths(path, here));
    path_clean::clean(relative.as_deref().unwrap_or(path))
}
