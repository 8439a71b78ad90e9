//! What `fix` and `migrate` share.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use clap::Args;

use super::{
    Error, Status, folders, journal, output,
    shared::{Loaded, Shared},
};
use crate::{load, release::Release, rewrite::Repository, settings};

#[derive(Debug, Args)]
pub(super) struct Extent {
    /// The root module, which is covered with the local modules that it calls
    #[arg(default_value = ".", value_name = "DIR")]
    pub(super) folder: PathBuf,
    /// Change the files
    #[arg(long)]
    pub(super) write: bool,
    /// Cover every folder below DIR
    #[arg(long, short, conflicts_with = "state")]
    pub(super) recursive: bool,
}

impl Extent {
    /// Loads DIR, or each folder below it and each of `units`. Among several, one that cannot be read does not stop the rest.
    ///
    /// A write that was killed there is undone first, with `--write`.
    pub(super) fn load_each(
        &self,
        units: &[PathBuf],
        load: impl Fn(&Path) -> Result<Loaded, Error>,
    ) -> Result<(Vec<Loaded>, Status), Error> {
        let mut folders = if self.recursive { folders::below(&self.folder)? } else { Vec::new() };
        let found: BTreeSet<_> = folders.iter().filter_map(|it| load::real_path(it).ok()).collect();
        let units = units.iter().filter(|it| !found.contains(*it)).map(|it| load::from_working_folder(it));
        folders.extend(folders::without_excluded(&self.folder, units.collect())?);
        if folders.is_empty() {
            folders.push(self.folder.clone());
        }
        journal::recover(&folders, self.write)?;
        let (mut roots, mut status) = (Vec::new(), Status::Clean);
        let progress = output::progress(folders.len());
        for folder in &folders {
            progress.inc(1);
            match load(folder) {
                Ok(root) => roots.push(root),
                Err(error) if folders.len() > 1 => {
                    progress.suspend(|| output::failure(&error));
                    status = Status::Failed;
                }
                Err(error) => return Err(error),
            }
        }
        Ok((roots, status))
    }

    pub(super) fn repository(&self, shared: &Shared, roots: &[Loaded]) -> Result<Repository, Error> {
        let is_declared_legacy = !self.recursive && shared.terraform.is_some_and(Release::needs_migration);
        let projects: Vec<_> = roots.iter().map(|it| &it.project).collect();
        Ok(Repository::around(&self.folder, &projects, is_declared_legacy, settings::request_for)?)
    }
}
