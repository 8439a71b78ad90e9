//! The roots below a folder: Terragrunt's units, and the plain folders that are no part of another root.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use crate::{
    check::Layout,
    cli::{
        Error, folders,
        shared::{Loaded, Shared, Upstream},
    },
    load::{self, LoadError, StateSource},
    settings::SettingsFile,
    terragrunt::Unit,
};

/// Every path is absolute, with its links followed.
#[derive(Default)]
pub(in crate::cli) struct Roots {
    pub(in crate::cli) folders: BTreeSet<PathBuf>,
    /// Those among them that have been read as units, or as stacks that are not generated.
    pub(in crate::cli) units: BTreeMap<PathBuf, Unit>,
    /// The folders that are only a part of some unit.
    pub(super) parts: BTreeSet<PathBuf>,
}

impl Roots {
    pub(in crate::cli) fn below(shared: &Shared, start: &Path) -> Result<Self, Error> {
        let mut roots = Self::default();
        let (_, unreadable) = roots.add_below(shared, &load::real_path(start)?)?;
        if let Some((path, cause)) = unreadable.into_iter().next() {
            return Err(LoadError::Unreadable(load::from_working_folder(&path), cause).into());
        }
        roots.drop_modules();
        if roots.folders.is_empty() {
            Err(LoadError::NoConfiguration(start.into()).into())
        } else {
            Ok(roots)
        }
    }

    /// Gives the folders that it has found, and those that cannot be searched.
    pub(in crate::cli) fn add_below(
        &mut self,
        shared: &Shared,
        start: &Path,
    ) -> Result<(Vec<PathBuf>, Unreadable), Error> {
        let ((plain, mut unreadable), mut tree) =
            rayon::join(|| load::search_below(start), || shared.reader.tree(start));
        let settings = SettingsFile::find(start)?;
        unreadable.retain(|(path, _)| !settings.excludes(path));
        let all: BTreeSet<_> = plain.into_iter().chain(tree.units.keys().cloned()).collect();
        let found = folders::without_excluded(start, all.into_iter().collect())?;
        self.folders.extend(found.iter().cloned());
        self.units.append(&mut tree.units);
        self.parts.append(&mut tree.parts);
        Ok((found, unreadable))
    }

    /// Leaves each unit, and each plain folder that nothing calls or takes as its source.
    pub(in crate::cli) fn drop_modules(&mut self) {
        if self.folders.iter().all(|it| self.units.contains_key(it)) {
            return;
        }
        let uncalled = Layout::of(self.folders.union(&self.parts).cloned(), |_| None).roots();
        self.folders
            .retain(|it| self.units.contains_key(it) || (uncalled.contains(it) && !self.parts.contains(it)));
    }
}

type Unreadable = Vec<(PathBuf, io::Error)>;

/// Every unit of the repository that holds `folder`, with unseen outputs.
pub(in crate::cli) fn units_around(shared: &Shared, folder: &Path) -> Result<BTreeMap<PathBuf, Unit>, Error> {
    let (folder, here) = (load::real_path(folder)?, load::real_path(".".as_ref())?);
    let top = load::repository_of(&folder).unwrap_or(if folder.starts_with(&here) { &here } else { &folder });
    Ok(shared.reader.tree(top).units)
}

/// The same as roots, with no state.
pub(in crate::cli) fn load_units_around(shared: &Shared, folder: &Path) -> Result<Vec<Loaded>, Error> {
    let (units, shared) = (units_around(shared, folder)?, shared.for_many(true).after(Upstream::default()));
    units
        .into_par_iter()
        .map(|(it, _)| shared.load(&load::from_working_folder(&it), StateSource::None))
        .collect()
}
