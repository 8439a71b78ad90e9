//! The roots of a repository, and the files that each of them reads.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    dialect::{self, Later},
    named_files::NamedFiles,
    unchecked,
};
use crate::{
    diagnostic::Finding,
    eval,
    load::{self, LoadError, Project, Request, StateSource},
    release::Release,
    source::{FileId, Span},
};

pub(crate) struct Repository {
    /// With every link followed.
    pub(crate) top: PathBuf,
    /// Git says where it ends. Otherwise `top` is a guess, and the roots below it may have nothing to do with each other.
    pub(crate) is_git: bool,
    pub(crate) roots: Vec<Reader>,
    /// The variable files that no root has beside it, links to or names in its settings.
    loose: Vec<PathBuf>,
    /// A warning for each folder outside the run that could not be read.
    pub(crate) unread: Vec<Finding>,
}

/// A root, read as its own settings and surroundings say.
pub(crate) struct Reader {
    pub(crate) request: Request,
    pub(crate) project: Project,
    /// The real paths of its configuration files and variable files.
    pub(crate) paths: FxHashSet<PathBuf>,
    /// The release that something outside Terraform names for it, and what that is.
    setting: Option<(Release, &'static str)>,
    /// The user says that it runs on 0.11.
    is_declared_legacy: bool,
    later: OnceLock<Option<Later>>,
    named_files: OnceLock<NamedFiles>,
}

impl Repository {
    /// Around the roots of a run that covers `start`, which `is_declared_legacy` may hold for.
    ///
    /// `request_for` says how a root is read by itself. Outside Git it reaches as far as the code of those roots does.
    pub(crate) fn around(
        start: &Path,
        run: &[&Project],
        is_declared_legacy: bool,
        request_for: fn(&Path) -> Request,
    ) -> Result<Self, LoadError> {
        let start = load::real_path(start)?;
        let git = load::repository_of(&start);
        let top = git.unwrap_or_else(|| common_folder(&start, run)).to_owned();
        let own = run.iter().map(|it| it.files.root.clone());
        let (folders, run_by_terragrunt) = load::folders_of_repository(&top);
        let folders = folders.into_iter().chain(own).unique().collect_vec();
        let reader = |folder: &PathBuf| {
            let mut reader = Reader::new(request_for(folder))?;
            reader.is_declared_legacy = is_declared_legacy && *folder == start;
            // The run may have been given another state.
            if let Some(given) = run.iter().find(|it| it.files.root == *folder && it.state_origin.is_some()) {
                reader.project.state = given.state.clone();
            }
            if run_by_terragrunt.contains(folder) {
                reader.setting.get_or_insert((Release::V1, "the Terragrunt file that names it"));
            }
            Ok::<_, LoadError>(reader)
        };
        let read: Vec<_> = folders.par_iter().map(reader).collect();
        let (mut roots, mut unread) = (Vec::new(), Vec::new());
        for (folder, reader) in folders.iter().zip(read) {
            match reader {
                Ok(reader) => roots.push(reader),
                Err(cause) => unread.push(unchecked(format!(
                    "nothing shows whether {} reads a file that changes: {cause}",
                    load::from_working_folder(folder).display()
                ))),
            }
        }
        let called = called_folders(roots.iter().map(|it| &it.project));
        roots.retain(|Reader { project, .. }| {
            !called.contains(&project.files.root)
                || is_run(project)
                || run_by_terragrunt.contains(&project.files.root)
        });
        let mut loose = load::loose_variable_files(git.unwrap_or(&start));
        loose.retain(|path| !roots.iter().any(|root| root.paths.contains(path)));
        roots.par_iter_mut().for_each(|root| {
            let files = root.project.variable_files_among(&loose);
            root.paths.extend(files.into_iter().filter_map(|file| root.project.files.real_path(file)));
        });
        Ok(Self { top, is_git: git.is_some(), roots, loose, unread })
    }

    /// Present where the folder runs on 0.12 or later, by itself or under each root that calls it.
    pub(crate) fn later(&self, project: &Project) -> Option<&Later> {
        if let Some(root) = self.root(project) {
            return root.later();
        }
        let callers =
            self.roots.iter().filter(|it| called_folders([&it.project]).contains(&project.files.root));
        callers.map(Reader::later).min_by_key(Option::is_some)?
    }

    /// The variable files that a root may be given from outside its folder.
    pub(crate) fn variable_files(&self, project: &Project) -> Vec<FileId> {
        let named = self.root(project).into_iter().flat_map(|Reader { project, .. }| {
            project.variable_files.iter().filter_map(|&file| project.files.real_path(file))
        });
        project.variable_files_among(&named.chain(self.loose.iter().cloned()).collect_vec())
    }

    /// The release that its own settings and surroundings give.
    pub(crate) fn release_of(&self, project: &Project) -> Option<Release> {
        self.root(project).map(|it| it.project.release)
    }

    fn root(&self, project: &Project) -> Option<&Reader> {
        self.roots.iter().find(|it| it.project.files.root == project.files.root)
    }

    /// The roots for which the file with this real path is configuration or a variable file.
    pub(crate) fn readers(&self, path: &Path) -> impl Iterator<Item = &Reader> {
        self.roots.iter().filter(move |root| root.paths.contains(path))
    }
}

impl Reader {
    /// A state that cannot be read does not change which code it reads.
    fn new(request: Request) -> Result<Self, LoadError> {
        let setting = request.release.map(|release| (release, ".tfstage.toml"));
        let load = |request: &Request| load::project(request, &eval::constant_texts);
        let project =
            load(&request).or_else(|_| load(&Request { state: StateSource::None, ..request.clone() }))?;
        let code = project.modules.iter().flat_map(|module| module.files.iter().copied());
        let files = code
            .chain(project.variable_files.iter().copied())
            .chain(project.other_variable_files().unwrap_or_default());
        let paths = files.unique().filter_map(|file| project.files.real_path(file)).collect();
        let (later, named_files) = Default::default();
        Ok(Self { request, project, paths, setting, is_declared_legacy: false, later, named_files })
    }

    pub(crate) fn name(&self) -> String {
        super::name(&self.project.files)
    }

    /// `None` where it runs on 0.11, or nothing says otherwise.
    pub(crate) fn later(&self) -> Option<&Later> {
        let later = self.later.get_or_init(|| dialect::later(&self.project, self.setting));
        later.as_ref().filter(|it| it.is_certain || !self.is_declared_legacy)
    }

    /// The places where its expressions name the file with this real path.
    pub(crate) fn names(&self, path: &Path) -> Vec<Span> {
        self.named_files.get_or_init(|| NamedFiles::of(&self.project)).places(&self.project, path)
    }
}

/// The folders that these roots call as modules.
pub(crate) fn called_folders<'a>(roots: impl IntoIterator<Item = &'a Project>) -> BTreeSet<PathBuf> {
    let called = |root: &'a Project| {
        let local = root.modules.iter().skip(1).filter(|module| !module.downloaded);
        local.map(|module| path_clean::clean(root.files.resolve(&module.path)))
    };
    roots.into_iter().flat_map(called).collect()
}

/// A folder that another calls is no root, unless it has a state, a backend or a variable file.
pub(crate) fn is_run(project: &Project) -> bool {
    project.state_origin.is_some()
        || !project.variable_files.is_empty()
        || project.modules[0].config.terraform.backend.is_some()
        || project.other_variable_files().is_ok_and(|files| !files.is_empty())
}

/// The lowest folder around `start` that holds the code of these roots and what they link to, short of the
/// whole file system.
fn common_folder<'a>(start: &'a Path, run: &[&Project]) -> &'a Path {
    let paths = run.iter().flat_map(|Project { modules, files, variable_files, .. }| {
        let code = modules.iter().filter(|it| !it.downloaded).flat_map(|it| it.files.iter());
        let linked = variable_files.iter().filter(|&&it| files.is_linked(it));
        code.chain(linked).unique().filter_map(|&file| files.real_path(file))
    });
    let paths = paths.collect_vec();
    let common = start.ancestors().find(|folder| paths.iter().all(|path| path.starts_with(folder)));
    common.filter(|folder| folder.parent().is_some()).unwrap_or(start)
}
