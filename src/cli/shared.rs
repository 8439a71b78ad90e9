//! The flags that commands share, and the reading that they ask for.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::Args;

use super::{Error, estate, variables::Variables};
use crate::{
    estate::stored_outputs,
    eval,
    load::{self, Options, Project, RemoteOutputs, Request, StateSource, VariableSource, WorkingFolder},
    provider::Exports,
    release::Release,
    runbook::{Audience, Invocation},
    settings::{self, AtlantisProject, SettingsFile, Severities},
    terragrunt::{self, Outputs, Reader, Unit},
};

/// How Terraform would be run.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "How Terraform is run")]
pub(super) struct Shared {
    /// The release: 0.11, 0.12.31, 1.5.7, tofu-1.11.5 [default: found from the folder]
    #[arg(long, value_name = "VERSION")]
    pub(super) terraform: Option<Release>,
    /// What has named it, if not the flag.
    #[arg(skip)]
    pub(super) release_origin: Option<String>,
    #[command(flatten)]
    variables: Variables,
    /// The workspace [default: the selected one]
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
    /// A record of a provider that tfstage does not know, or the output of `terraform providers schema -json`
    #[arg(long, value_name = "FILE")]
    schema: Vec<PathBuf>,
    /// What the printed commands run in place of terraform, such as tofu or terragrunt
    #[arg(long, value_name = "PROGRAM", value_parser = settings::command_words)]
    command: Option<Words>,
    #[arg(skip)]
    is_for_many: bool,
    #[arg(skip)]
    pub(super) reader: Arc<Reader>,
    /// `None` where a unit has to find that out for itself.
    #[arg(skip)]
    upstream: Option<Arc<Upstream>>,
}

/// What the roots before this one give it.
#[derive(Debug, Default)]
pub(super) struct Upstream {
    /// By their folders. Those of any other are unseen.
    pub(super) units: BTreeMap<PathBuf, Outputs>,
    pub(super) states: RemoteOutputs,
    /// The units that are sure to be applied by then.
    pub(super) applied: BTreeSet<PathBuf>,
}

/// Which state to start from.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "State")]
pub(super) struct StateFlags {
    /// A state file, or - for standard input [default: the local state, if there is one]
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Start from nothing
    #[arg(long, conflicts_with = "state")]
    no_state: bool,
}

impl StateFlags {
    pub(super) fn source(&self) -> StateSource {
        match &self.state {
            Some(path) if path == Path::new("-") => StateSource::StandardInput,
            Some(path) => StateSource::File(path.clone()),
            None if self.no_state => StateSource::None,
            None => StateSource::Local,
        }
    }
}

/// A root module, with all that its analysis needs.
pub(super) struct Loaded {
    pub(super) request: Request,
    pub(super) project: Project,
    pub(super) severities: Severities,
    /// The units whose outputs it reads.
    pub(super) dependencies: Vec<PathBuf>,
    command: Words,
    schemas: Vec<PathBuf>,
}

impl Shared {
    /// Reads the root in `folder` as the flags say, and where they say nothing, as its settings do.
    pub(super) fn load(&self, folder: &Path, state: StateSource) -> Result<Loaded, Error> {
        self.read(folder, state, false, |_| Ok(()))
    }

    pub(super) fn load_with(
        &self,
        folder: &Path,
        state: StateSource,
        options: Options,
    ) -> Result<Loaded, Error> {
        self.read(folder, state, false, |request| {
            request.options = options;
            Ok(())
        })
    }

    /// As 0.11, whatever release the folder is on its way to.
    pub(super) fn load_for_migration(&self, folder: &Path, state: StateSource) -> Result<Loaded, Error> {
        let terraform = self.terraform.filter(|release| release.needs_migration()).or(Some(Release::V0_11));
        Self { terraform, ..self.clone() }.read(folder, state, true, |_| Ok(()))
    }

    /// With what the server adds to a plan. `name` picks one of the projects that have this folder.
    pub(super) fn load_for_atlantis(
        &self,
        folder: &Path,
        state: StateSource,
        name: Option<&str>,
        options: Options,
    ) -> Result<(Loaded, AtlantisProject), Error> {
        let mut project = AtlantisProject::default();
        let loaded = self.read(folder, state, false, |request| {
            project = AtlantisProject::find(request, name)?;
            project.add_to(request);
            request.options = options;
            Ok(())
        })?;
        Ok((loaded, project))
    }

    fn read(
        &self,
        folder: &Path,
        state: StateSource,
        is_half_migrated: bool,
        adjust: impl FnOnce(&mut Request) -> Result<(), Error>,
    ) -> Result<Loaded, Error> {
        let real = load::real_path(folder)?;
        let settings = SettingsFile::find(&real)?.settings_for(&real);
        // An upgrade rewrites modules, and takes each as it is on the disk.
        let unit = (!is_half_migrated && terragrunt::is_unit(&real)).then(|| self.unit(&real, &state));
        let (working, dependencies) = unit.map(|it| (Arc::new(it.working), it.dependencies)).unzip();
        let is_plain = |words: &Words| matches!(&**words, [it] if it == "terraform" || it == "tofu");
        let named = self.command.clone().or(settings.command).filter(|it| working.is_none() || !is_plain(it));
        let command =
            named.or(working.as_ref().map(|_| vec![WorkingFolder::PROGRAM.into()])).unwrap_or_default();
        let (release, release_file) = settings.release.filter(|_| self.terraform.is_none()).unzip();
        let schemas =
            if self.schema.is_empty() { settings.schemas.unwrap_or_default() } else { self.schema.clone() };
        let mut exports = Exports::default();
        for path in &schemas {
            let bytes = load::read_named_file(path)?;
            exports.add(&load::decode(&bytes)).map_err(|cause| Error::Schema(path.clone(), cause))?;
        }
        let mut request = Request {
            folder: folder.to_owned(),
            release: self.terraform.or(release),
            release_file: release_file
                .map(|file| file.display().to_string())
                .or_else(|| self.release_origin.clone()),
            runs_opentofu: command
                .iter()
                .any(|word| Path::new(word).file_stem().is_some_and(|it| it == "tofu")),
            variables: self.variables.or_files(settings.variable_files.unwrap_or_default()),
            shares_variables: self.is_for_many,
            workspace: self.workspace.clone(),
            state,
            exports: exports.into(),
            is_half_migrated,
            working,
            remote_outputs: self.upstream.as_ref().map(|it| it.states.clone()).unwrap_or_default(),
            ..Request::default()
        };
        request.inherit(load::inherited_arguments(folder)?);
        adjust(&mut request)?;
        let project = load::project(&request, &eval::constant_texts)?;
        if self.is_for_many {
            // Terraform would refuse a printed command that held the others.
            for variables in
                request.inherited.iter_mut().map(|it| &mut it.variables).chain([&mut request.variables])
            {
                variables.retain(|source| is_for(&project, source));
            }
        }
        let dependencies = dependencies.unwrap_or_default();
        Ok(Loaded { request, project, severities: settings.severities, dependencies, command, schemas })
    }

    /// With no state its dependencies are taken as applied first, and otherwise as their states have them.
    fn unit(&self, folder: &Path, state: &StateSource) -> Unit {
        let upstream = self.upstream.clone().unwrap_or_else(|| {
            let (all, shared) =
                (self.reader.unit(folder, &|_| Outputs::Unseen).dependencies, self.for_many(true));
            if matches!(state, StateSource::None) {
                return Upstream { units: estate::outputs_of(&shared, &all), ..Upstream::default() }.into();
            }
            let units: BTreeMap<_, _> =
                all.into_iter().map(|it| (it.clone(), self.stored_outputs(&it))).collect();
            let applied =
                units.iter().filter(|(_, it)| matches!(it, Outputs::Known(_))).map(|(it, _)| it.clone());
            Upstream { applied: applied.collect(), units, ..Upstream::default() }.into()
        });
        let mut unit =
            self.reader.unit(folder, &|it| upstream.units.get(it).cloned().unwrap_or(Outputs::Unseen));
        unit.working.awaited.retain(|it| !upstream.applied.contains(it));
        unit
    }

    /// What the local state of a unit holds.
    pub(super) fn stored_outputs(&self, folder: &Path) -> Outputs {
        let shared = self.for_many(true).after(Upstream::default());
        let Ok(Loaded { project, .. }) = shared.load(folder, StateSource::Local) else {
            return Outputs::Unread;
        };
        match stored_outputs(&project, &project.state) {
            Some(outputs) => Outputs::Known(outputs),
            _ if project.state_layout.local.is_empty() || project.has_unseen_code() => Outputs::Unread,
            _ => Outputs::NotApplied,
        }
    }

    pub(super) fn after(&self, upstream: Upstream) -> Self {
        Self { upstream: Some(upstream.into()), ..self.clone() }
    }

    /// Only what the flags say, for a command that repeats them.
    pub(super) fn request_for(&self, folder: &Path) -> Request {
        let (variables, workspace) = (self.variables.or_files(Vec::new()), self.workspace.clone());
        Request { folder: folder.into(), release: self.terraform, variables, workspace, ..Request::default() }
    }

    /// The same flags for many roots, each of which takes the variables that it declares.
    pub(super) fn for_many(&self, is_for_many: bool) -> Self {
        Self { is_for_many, ..self.clone() }
    }
}

impl Loaded {
    pub(super) fn invocation(&self, audience: Audience) -> Invocation<'_> {
        self.invocation_as(&self.request, &self.project, audience)
    }

    /// For the same root, as another release reads it.
    pub(super) fn invocation_as<'a>(
        &'a self,
        request: &'a Request,
        project: &'a Project,
        audience: Audience,
    ) -> Invocation<'a> {
        Invocation::new(request, project, (&self.command, &self.schemas), audience)
    }
}

fn is_for(project: &Project, source: &VariableSource) -> bool {
    let VariableSource::Assignment(text) = source else { return true };
    project.variable_set_by(text).is_some()
}

/// An alias, so that clap takes it for one value.
type Words = Vec<String>;
