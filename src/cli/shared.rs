//! The flags that commands share, and the reading that they ask for.

use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args, FromArgMatches};
use itertools::Itertools;

use super::Error;
use crate::{
    eval,
    load::{self, Project, Request, StateSource, VariableSource},
    release::Release,
    report::Invocation,
    schema::Catalog,
    settings::{self, SettingsFile, Severities},
};

/// How Terraform would be run.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "How Terraform is run")]
pub(super) struct Shared {
    /// The release: 0.11, 0.12.31, 1.5.7, tofu-1.11.5 [default: found from the folder]
    #[arg(long, value_name = "VERSION")]
    pub(super) terraform: Option<Release>,
    #[command(flatten)]
    variables: Variables,
    /// The workspace [default: the selected one]
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
    /// The output of `terraform providers schema -json`, for providers that tfstage does not know
    #[arg(long, value_name = "FILE")]
    schema: Vec<PathBuf>,
    /// What the printed commands run in place of terraform, such as tofu or terragrunt
    #[arg(long, value_name = "PROGRAM", value_parser = settings::command_words)]
    command: Option<Words>,
    #[arg(skip)]
    is_for_many: bool,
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
    pub(super) catalog: Catalog,
    pub(super) severities: Severities,
    command: Words,
    schemas: Vec<PathBuf>,
}

impl Shared {
    /// Reads the root in `folder` as the flags say, and where they say nothing, as its settings do.
    pub(super) fn load(&self, folder: &Path, state: StateSource) -> Result<Loaded, Error> {
        self.read(folder, state, false)
    }

    /// As 0.11, whatever release the folder is on its way to.
    pub(super) fn load_for_migration(&self, folder: &Path, state: StateSource) -> Result<Loaded, Error> {
        let terraform = self.terraform.filter(|release| release.is_legacy()).or(Some(Release::V0_11));
        Self { terraform, ..self.clone() }.read(folder, state, true)
    }

    fn read(&self, folder: &Path, state: StateSource, is_half_migrated: bool) -> Result<Loaded, Error> {
        let real = load::real_path(folder)?;
        let settings = SettingsFile::find(&real)?.settings_for(&real);
        let command = self.command.clone().or(settings.command).unwrap_or_default();
        let (release, release_file) = settings.release.filter(|_| self.terraform.is_none()).unzip();
        let mut request = Request {
            folder: folder.to_owned(),
            release: self.terraform.or(release),
            release_file: release_file.map(|file| file.display().to_string()),
            runs_opentofu: command
                .iter()
                .any(|word| Path::new(word).file_stem().is_some_and(|it| it == "tofu")),
            variables: self.variables.or_files(settings.variable_files.unwrap_or_default()),
            shares_variables: self.is_for_many,
            workspace: self.workspace.clone(),
            state,
            is_half_migrated,
            edited: std::sync::Arc::default(),
        };
        let project = load::project(&request, &eval::constant_text)?;
        if self.is_for_many {
            // Terraform would refuse a printed command that held the others.
            request.variables.retain(|source| is_for(&project, source));
        }
        let schemas =
            if self.schema.is_empty() { settings.schemas.unwrap_or_default() } else { self.schema.clone() };
        let mut catalog = Catalog::new(project.release);
        for path in &schemas {
            let bytes = load::read_named_file(path)?;
            catalog.add_json(&load::decode(&bytes)).map_err(|cause| Error::Schema(path.clone(), cause))?;
        }
        Ok(Loaded { request, project, catalog, severities: settings.severities, command, schemas })
    }

    /// The same flags for many roots, each of which takes the variables that it declares.
    pub(super) fn for_many(&self, is_for_many: bool) -> Self {
        Self { is_for_many, ..self.clone() }
    }
}

impl Loaded {
    pub(super) fn invocation(&self) -> Invocation<'_> {
        Invocation {
            request: &self.request,
            project: &self.project,
            wrapper: &self.command,
            schemas: &self.schemas,
            saved_plans: false,
        }
    }
}

/// Loads `start`, or each folder below it. Among several, one that cannot be read does not stop the rest.
pub(super) fn load_each<T>(
    start: &Path,
    is_recursive: bool,
    load: impl Fn(&Path) -> Result<T, Error>,
) -> Result<(Vec<T>, super::Status), Error> {
    let mut folders = if is_recursive { folders_below(start)? } else { Vec::new() };
    if folders.is_empty() {
        folders.push(start.into());
    }
    let (mut roots, mut status) = (Vec::new(), super::Status::Clean);
    for folder in &folders {
        match load(folder) {
            Ok(root) => roots.push(root),
            Err(error) if folders.len() > 1 => {
                super::output::failure(&error);
                status = super::Status::Failed;
            }
            Err(error) => return Err(error),
        }
    }
    Ok((roots, status))
}

/// What `--recursive` covers: the folders with configuration files, but for those that the settings exclude.
pub(super) fn folders_below(start: &Path) -> Result<Vec<PathBuf>, Error> {
    without_excluded(start, load::folders_below(start))
}

/// An exclusion does not hold against the folder that the user named.
pub(super) fn without_excluded(start: &Path, folders: Vec<PathBuf>) -> Result<Vec<PathBuf>, Error> {
    let start = load::real_path(start)?;
    let outer = SettingsFile::find(&start)?;
    let mut kept = Vec::new();
    for folder in folders {
        let real = load::real_path(&folder)?;
        if outer.excludes(&start) || !(outer.excludes(&real) || SettingsFile::find(&real)?.excludes(&real)) {
            kept.push(folder);
        }
    }
    Ok(kept)
}

fn is_for(project: &Project, source: &VariableSource) -> bool {
    let VariableSource::Assignment(text) = source else { return true };
    let name = text.split('=').next().unwrap_or_default().trim();
    project.modules.iter().take(1).flat_map(|root| &root.config.variables).any(|it| it.name == name)
}

/// An alias, so that clap takes it for one value.
type Words = Vec<String>;

/// `--var` and `--var-file` in the order given, since the last one wins.
#[derive(Clone, Debug)]
struct Variables(Vec<VariableSource>);

impl Variables {
    /// `files` come first, unless a flag names any.
    fn or_files(&self, files: Vec<PathBuf>) -> Vec<VariableSource> {
        let has_file = self.0.iter().any(|source| matches!(source, VariableSource::File(_)));
        files.into_iter().filter(|_| !has_file).map(VariableSource::File).chain(self.0.clone()).collect()
    }
}

#[derive(Args)]
struct VariableFlags {
    /// A value for a root variable; -var works too
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
    /// A file of such values; -var-file works too
    #[arg(long, value_name = "FILE")]
    var_file: Vec<PathBuf>,
}

impl FromArgMatches for Variables {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = VariableFlags::from_arg_matches(matches)?;
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let assignments = places("var").zip(flags.var.into_iter().map(VariableSource::Assignment));
        let files = places("var_file").zip(flags.var_file.into_iter().map(VariableSource::File));
        Ok(Self(assignments.merge_by(files, |a, b| a.0 < b.0).map(|(_, source)| source).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|variables| *self = variables)
    }
}

impl Args for Variables {
    fn augment_args(command: clap::Command) -> clap::Command {
        VariableFlags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        VariableFlags::augment_args_for_update(command)
    }
}
