//! The only reader of the contents of files, and of the environment.

mod detect;
mod environment;
mod error;
mod files;
mod folder;
mod generated;
mod hints;
mod inherited;
mod installed;
mod listing;
mod options;
mod parse;
mod paths;
mod pins;
mod project;
mod providers;
mod read;
mod repository;
mod request;
mod secrecy;
mod stored;
mod surroundings;
#[cfg(test)]
mod tests;
mod text;
mod tree;
mod variables;
mod vfs;
mod working;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use smol_str::SmolStr;

use self::environment::Environment;
pub(crate) use self::{
    environment::{environment_variable, is_on_path},
    error::LoadError,
    files::Files,
    inherited::{Inherited, Supplier, VariableSource, inherited_arguments},
    listing::{
        folders_below, holds_configuration, is_configuration, is_override, is_variable_file, search_below,
    },
    options::{Options, Refused},
    paths::*,
    pins::{pins_for, terraform_version_file},
    project::*,
    read::{decode, read_named_file, read_own_file},
    repository::*,
    request::*,
    secrecy::is_ignored,
    stored::{read_state, standard_input},
    surroundings::sets_only_old_name,
    vfs::Vfs,
    working::{Input, WorkingFolder},
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    provider::Providers,
    release::{Constraint, Release},
    state::State,
    syntax::Expr,
};

/// Works out each `source` or `version` that holds variables or locals. It is given the
/// project so far and each caller's place in its modules. `None` counts as not installed.
pub(crate) type ResolveSource<'a> = &'a dyn Fn(&Project, &[(usize, &Expr)]) -> Vec<Option<SmolStr>>;

/// Reads all that Terraform would read for `request`.
pub(crate) fn project(request: &Request, resolve_source: ResolveSource) -> Result<Project, LoadError> {
    Loader::new(request, Environment::current(), resolve_source)?.project()
}

/// A root that is on no disk.
#[cfg(test)]
pub(crate) fn in_memory(release: Release, files: &[(&str, &str)]) -> (Request, Project) {
    let folder = Vfs::key(&std::env::temp_dir().join("tfstage-in-memory"));
    let vfs = Vfs::default().with(files.iter().map(|&(name, text)| (folder.join(name), text.into())));
    let request = Request { folder, release: Some(release), vfs, ..Request::default() };
    (request.clone(), project(&request, &|_, _| Vec::new()).unwrap())
}

/// The workspace that Terraform would use for `request`.
pub(crate) fn workspace(request: &Request) -> Result<SmolStr, LoadError> {
    let loader = Loader::new(request, Environment::current(), &|_, _| Vec::new())?;
    Ok(loader.root_terraform_block()?.cloud_workspace().cloned().unwrap_or(loader.workspace))
}

/// Each file of this module adds the methods for what it reads.
struct Loader<'a> {
    request: &'a Request,
    environment: Environment,
    resolve_source: ResolveSource<'a>,
    /// The root module's folder, with every link followed.
    root: PathBuf,
    /// That of the request, with what a wrapper lays over the root.
    vfs: Vfs,
    /// Where `terraform init` keeps what it fetched.
    data_folder: PathBuf,
    workspace: SmolStr,
}

impl<'a> Loader<'a> {
    fn new(
        request: &'a Request,
        mut environment: Environment,
        resolve_source: ResolveSource<'a>,
    ) -> Result<Self, LoadError> {
        let mut root = real_path(&request.folder)
            .or_else(|cause| request.vfs.real_path(&request.folder).or(Err(cause)))?;
        if request.vfs.is_file(&root) {
            return Err(LoadError::NotAFolder(path_clean::clean(&request.folder)));
        }
        let mut vfs = request.vfs.clone();
        if let Some(working) = &request.working {
            environment.variables.extend(working.environment.clone());
            (root, vfs) = working.laid_over(&vfs);
        }
        let name = Path::new(environment.get("TF_DATA_DIR").unwrap_or(".terraform"));
        let data_folder = request.working.as_ref().map_or_else(|| root.join(name), |it| it.run_path(name));
        let workspace = SmolStr::default();
        let loader = Self { request, environment, resolve_source, root, vfs, data_folder, workspace };
        Ok(Self { workspace: loader.selected_workspace()?, ..loader })
    }

    fn project(&self) -> Result<Project, LoadError> {
        let settings = self.root_terraform_block()?;
        let (state_origin, state) = self.state(&settings)?.unzip();
        let mut state = state.unwrap_or_default();
        state.taint(&self.request.options.replace);
        let mut project = match self.request.release {
            Some(release) => {
                self.read_as(release, self.request.release_file.as_deref().unwrap_or("--terraform"))?
            }
            None => self.detect(&settings, &state)?,
        };
        if let Some(working) = &self.request.working {
            project.findings.extend(project.files.adopted(&working.findings));
            project.objections = project.files.adopted(&working.objections);
        }
        if project.modules.iter().all(|module| module.files.is_empty()) && !project.has_unseen_code() {
            return Err(LoadError::NoConfiguration(project.files.shown_path(&self.root)));
        }
        self.add_providers(&mut project)?;
        project.findings.extend(unmet_requirement(&project));
        project.findings.extend(self.state_not_read(&project));
        let workspace = settings.cloud_workspace().unwrap_or(&self.workspace).clone();
        let state_layout = self.state_layout(&settings)?;
        let is_chosen =
            self.named_workspace().is_some() || state_layout.has_selection || state_origin.is_some();
        let is_workspace_assumed = workspace == "default" && !is_chosen;
        let state_location = self.state_location(&settings, &workspace)?;
        Ok(Project {
            workspace,
            is_workspace_assumed,
            state_location,
            state,
            state_origin,
            state_layout,
            ..project
        })
    }

    /// The modules and variables as `release` reads them, with no state.
    fn read_as(&self, release: Release, origin: &str) -> Result<Project, LoadError> {
        let mut project = Project {
            files: self.files(),
            release,
            release_origin: origin.to_owned(),
            workspace: self.workspace.clone(),
            data_folder: self.data_folder.clone(),
            is_workspace_assumed: false,
            modules: Vec::new(),
            providers: Providers::default(),
            variables: BTreeMap::new(),
            inputs: BTreeMap::new(),
            remote_outputs: self.request.remote_outputs.clone(),
            state_location: None,
            objections: Vec::new(),
            variable_files: Vec::new(),
            has_unseen_values: false,
            state: State::default(),
            options: self.request.options.clone(),
            state_origin: None,
            state_layout: StateLayout::default(),
            environment: self.environment.settings(),
            findings: Vec::new(),
        };
        let root = folder::read(&project.files, &self.root, release)?;
        project.findings = root.findings;
        project.modules.push(LoadedModule {
            config: root.config,
            files: root.files,
            caller: None,
            path: tree::module_path(&self.root, &self.root, release),
            downloaded: self.request.working.as_ref().is_some_and(|it| it.is_downloaded),
            hints: root.hints,
        });
        self.add_variables(&mut project)?;
        self.add_called_modules(&mut project)?;
        Ok(project)
    }

    fn files(&self) -> Files {
        Files {
            root: self.root.clone(),
            shown_root: self.request.folder.clone(),
            home: self.environment.home.clone(),
            is_half_migrated: self.request.is_half_migrated,
            vfs: self.vfs.clone(),
            working: self.request.working.clone(),
            ..Files::default()
        }
    }
}

/// Only a note, since asking about another release than the one required is a fair question.
fn unmet_requirement(project: &Project) -> Option<Finding> {
    let required = &project.modules.first()?.config.terraform.required_versions;
    let unmet = required
        .iter()
        .filter(|text| {
            let path = project.files.sources.file(text.span.file).path.to_string_lossy();
            !project.release.leaves_required_version_to_terraform() || listing::is_for_opentofu(&path)
        })
        .find(|text| Constraint::parse(&text.text).is_some_and(|wanted| !project.release.meets(&wanted)))?;
    let message = format!("{} does not meet this `required_version`", project.release.title());
    Some(Finding::new(Rule::InvalidConfiguration, Severity::Note, message).at(unmet.span))
}
