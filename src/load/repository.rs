//! What lies around a root module: the files above it, and the folders that call each other.

use std::{
    env,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::{Files, holds_configuration};
use crate::{
    release::Release,
    syntax::{Block, Expr, ExprKind, Part},
};

/// The file of this name in `folder`, or else in the nearest folder above it.
pub(crate) fn nearest_file(folder: &Path, name: &str) -> Option<PathBuf> {
    folder.ancestors().map(|folder| folder.join(name)).find(|path| path.symlink_metadata().is_ok())
}

/// The top of the Git repository that `path` lies in. One that only tracks a home folder does not count.
pub(crate) fn repository_of(path: &Path) -> Option<&Path> {
    let top = path.ancestors().find(|folder| folder.join(".git").exists())?;
    (env::home_dir().as_deref() != Some(top)).then_some(top)
}

/// The folders of a repository that hold configuration, and those that a Terragrunt for 0.12 or later runs.
/// Unlike `--recursive`, this looks into hidden folders.
pub(crate) fn folders_of_repository(top: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let mut walk = ignore::WalkBuilder::new(top);
    walk.hidden(false)
        .require_git(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|it| !is_foreign(it.path()));
    let files = walk.build().flatten().map(ignore::DirEntry::into_path).collect_vec();
    let folders = files
        .iter()
        .filter(|it| super::is_configuration(it))
        .filter_map(|it| Some(it.parent()?.to_owned()))
        .unique()
        .collect_vec();
    let settings = files.iter().filter(|path| path.extension().is_some_and(|it| it == "hcl"));
    let sources = settings.filter_map(|path| terragrunt_source(path)).collect_vec();
    let run =
        folders.iter().filter(|folder| sources.iter().any(|it| folder.ends_with(it))).cloned().collect();
    (folders, run)
}

/// Whether it is a tool's own folder, or a hidden checkout such as a second work tree.
pub(crate) fn is_foreign(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    matches!(&*name, ".git" | ".terraform" | ".terragrunt-cache")
        || (name.starts_with('.') && path.join(".git").exists())
}

/// The folder that the `terraform` block of a Terragrunt file names, or the end of it after a function.
fn terragrunt_source(path: &Path) -> Option<PathBuf> {
    let files = Files::default();
    let tree = files.parse_configuration(files.add(path).ok()?, Release::V1).ok()?;
    let source = tree.body.blocks("terraform").find_map(|it| it.body.attribute("source"))?;
    match &source.kind {
        ExprKind::String(text) => dunce::canonicalize(path.parent()?.join(&**text)).ok(),
        ExprKind::Template(parts)
            if let [Part::Interpolation(..), .., Part::Text(end, _)] = parts.as_slice() =>
        {
            let names = end.split('/').filter(|it| !matches!(*it, "" | "." | ".."));
            Some(names.collect::<PathBuf>()).filter(|it| it.file_name().is_some())
        }
        _ => None,
    }
}

/// The variable files below `top` that lie in no folder with configuration, nor below one, with every
/// link followed. Those that Git ignores are among them, since Terraform is given them all the same.
pub(crate) fn loose_variable_files(top: &Path) -> Vec<PathBuf> {
    let is_module = |folder: &Path| holds_configuration(folder).unwrap_or_default();
    let is_entered = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !(is_foreign(entry.path()) || (entry.file_type().is_dir() && is_module(entry.path())))
    };
    let entries =
        walkdir::WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(is_entered).flatten();
    let named = entries.filter(|it| super::is_variable_file(&it.file_name().to_string_lossy()));
    named.filter_map(|it| dunce::canonicalize(it.path()).ok()).filter(|it| it.is_file()).unique().collect()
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
