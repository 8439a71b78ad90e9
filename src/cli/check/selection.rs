//! From the paths on the command line to the roots to check.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use crate::{
    check::{Failure, Layout, slashed},
    cli::{Error, estate::Roots, folders, shared::Shared},
    load::{self, LoadError},
    settings::{self, SettingsFile},
    terragrunt::{self, Reader, Unit},
};

/// Every path is absolute, with its links followed.
#[derive(Default)]
pub(super) struct Selection {
    /// Each root, with the folder on the command line that led to it.
    pub(super) roots: BTreeMap<PathBuf, PathBuf>,
    /// With the units that the search has read.
    pub(super) found: Roots,
    /// The folders that were searched for roots to the end.
    searched: Vec<PathBuf>,
    pub(super) failures: Vec<Failure>,
}

impl Selection {
    pub(super) fn of(shared: &Shared, paths: &[PathBuf], recursive: bool) -> Result<Self, Error> {
        let mut selection = Self::default();
        for path in paths {
            match folder_of(path) {
                Ok(folder) if !path.is_dir() => selection.add_for_file(&folder)?,
                Ok(folder) if recursive => selection.add_below(shared, &folder)?,
                Ok(folder) => drop(selection.roots.insert(folder.clone(), folder)),
                Err(error) => selection.fail(path, &error),
            }
        }
        if recursive {
            selection.found.folders.extend(selection.roots.keys().cloned());
            selection.found.drop_modules();
            selection.roots.retain(|folder, _| selection.found.folders.contains(folder));
        }
        Ok(selection)
    }

    pub(super) fn was_searched(&self, folder: &Path) -> bool {
        self.searched.iter().any(|start| folder.starts_with(start))
    }

    /// pre-commit passes whatever changed, in excluded folders and in those of variable files too.
    fn add_for_file(&mut self, folder: &Path) -> Result<(), Error> {
        let is_module = load::holds_configuration(folder).unwrap_or(true) || terragrunt::is_unit(folder);
        if is_module && !self.roots.contains_key(folder) && !SettingsFile::find(folder)?.excludes(folder) {
            self.roots.insert(folder.into(), folder.into());
        }
        Ok(())
    }

    fn add_below(&mut self, shared: &Shared, start: &Path) -> Result<(), Error> {
        let (folders, unreadable) = self.found.add_below(shared, start)?;
        let shown = load::from_working_folder(start);
        if folders.is_empty() && unreadable.is_empty() && load::folders_below(start).is_empty() {
            self.fail(&shown, &LoadError::NoConfiguration(shown.clone()));
        }
        if unreadable.is_empty() {
            self.searched.push(start.into());
        }
        for (path, cause) in unreadable {
            let path = load::from_working_folder(&path);
            self.fail(&path, &LoadError::Unreadable(path.clone(), cause));
        }
        self.roots.extend(folders.into_iter().map(|it| (it, start.into())));
        Ok(())
    }

    fn fail(&mut self, path: &Path, error: &LoadError) {
        self.failures.push(Failure { path: slashed(path), message: error.to_string() });
    }
}

/// A link to a file stands for the folder that holds the link.
fn folder_of(path: &Path) -> Result<PathBuf, LoadError> {
    let real = load::real_path(path)?;
    if real.is_dir() { Ok(real) } else { load::real_path(path.parent().unwrap_or(path)) }
}

/// The calls in each repository, read only when they are asked for.
#[derive(Default)]
pub(super) struct Callers(BTreeMap<PathBuf, (Layout, BTreeSet<PathBuf>)>);

impl Callers {
    /// Whether the repository has a root that calls `module`, and is not among those `checked`.
    pub(super) fn has_other(&mut self, reader: &Reader, module: &Path, checked: &BTreeSet<PathBuf>) -> bool {
        let marked = [".git", settings::FILE_NAME].iter().find_map(|name| load::nearest_file(module, name));
        let here = || {
            load::real_path(".".as_ref()).ok().filter(|it| it.parent().is_some() && module.starts_with(it))
        };
        let Some(top) = marked.and_then(|mark| Some(mark.parent()?.to_owned())).or_else(here) else {
            return false;
        };
        let (layout, roots) = self.0.entry(top).or_insert_with_key(|top| {
            let plain = folders::below(top).unwrap_or_default();
            let units = reader.tree(top).units;
            let source = |it: &Path| units.get(it).map_or_else(|| reader.source_of(it), Unit::source);
            let layout = Layout::of(plain.into_iter().chain(units.keys().cloned()), source);
            let roots = layout.roots();
            (layout, roots)
        });
        layout.callers(module).any(|caller| roots.contains(caller) && !checked.contains(caller))
    }
}
