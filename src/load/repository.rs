//! What lies around a root module: the files above it, and the folders that call each other.

use std::path::{Path, PathBuf};

use super::Files;
use crate::{
    release::Release,
    syntax::{Block, Expr},
};

/// The file of this name in `folder`, or else in the nearest folder above it.
pub(crate) fn nearest_file(folder: &Path, name: &str) -> Option<PathBuf> {
    folder.ancestors().map(|folder| folder.join(name)).find(|path| path.symlink_metadata().is_ok())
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
        let source = call.body.meta_argument("source").and_then(Expr::as_str)?.replace('\\', "/");
        let path = path_clean::clean(folder.join(source.split('?').next()?));
        dunce::canonicalize(path).ok().filter(|called| called != folder)
    };
    parsed.flat_map(|file| file.body.blocks("module").filter_map(called).collect::<Vec<_>>()).collect()
}
