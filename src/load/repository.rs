//! What lies around a root module: the files above it, and the folders that call each other.

use std::{
    env,
    ops::Range,
    path::{Path, PathBuf},
};

use super::{Files, LoadError, decode, files::read_regular_file};
use crate::{
    release::Release,
    source::{Sources, Span},
    syntax::{Block, Expr},
};

/// `path` with every link followed.
pub(crate) fn real_path(path: &Path) -> Result<PathBuf, LoadError> {
    let given = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    dunce::canonicalize(given).map_err(|cause| LoadError::Unreadable(path_clean::clean(path), cause))
}

/// An absolute `path` as the user would name it.
pub(crate) fn from_working_folder(path: &Path) -> PathBuf {
    let here = env::current_dir().and_then(dunce::canonicalize);
    let relative = here.ok().and_then(|here| pathdiff::diff_paths(path, here));
    path_clean::clean(relative.as_deref().unwrap_or(path))
}

/// The file of this name in `folder`, or else in the nearest folder above it.
pub(crate) fn nearest_file(folder: &Path, name: &str) -> Option<PathBuf> {
    folder.ancestors().map(|folder| folder.join(name)).find(|path| path.symlink_metadata().is_ok())
}

/// Reads one of tfstage's own files with `parse`, which fails with a range of the text and a message.
pub(crate) fn parse_file<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, (Range<usize>, String)>,
) -> Result<T, LoadError> {
    let shown = from_working_folder(path);
    let bytes = read_regular_file(path).map_err(|cause| LoadError::Unreadable(shown.clone(), cause))?;
    let sources = Sources::default();
    let file = sources.add(shown, decode(&bytes));
    parse(&sources.file(file).text).map_err(|(range, message)| {
        LoadError::Invalid(sources.locate(Span::new(file, range)).to_string(), message)
    })
}

/// The folders that `folder` calls as modules, with every link followed, whatever its release.
///
/// A file that cannot be read calls nothing here. Loading its folder reports it.
pub(crate) fn local_calls(folder: &Path) -> Vec<PathBuf> {
    let files = Files::default();
    let names = files.configuration_names(folder, true).unwrap_or_default();
    let read = names.iter().filter_map(|name| files.add(&folder.join(name)).ok());
    let parsed = read.filter(|&file| files.sources.file(file).text.contains("module")).filter_map(|file| {
        [Release::V1, Release::V0_11].into_iter().find_map(|it| files.parse_configuration(file, it).ok())
    });
    let called = |call: &Block| {
        let source = call.body.attribute("source").and_then(Expr::as_str)?.replace('\\', "/");
        let path = path_clean::clean(folder.join(source.split('?').next()?));
        dunce::canonicalize(path).ok().filter(|called| called != folder)
    };
    parsed.flat_map(|file| file.body.blocks("module").filter_map(called).collect::<Vec<_>>()).collect()
}
