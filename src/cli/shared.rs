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
    #[arg(long, value_name = "PROGRAM", value_parser = words)]
    command: Option<Words>,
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
}

impl Shared {
    pub(super) fn load(&self, folder: &Path, state: StateSource) -> Result<Loaded, Error> {
        let request = Request {
            folder: folder.to_owned(),
            release: self.terraform,
            variables: self.variables.0.clone(),
            workspace: self.workspace.clone(),
            state,
        };
        let project = load::project(&request, &eval::constant_text)?;
        let mut catalog = Catalog::new(project.release);
        for path in &self.schema {
            let bytes = load::read_named_file(path)?;
            catalog.add_json(&load::decode(&bytes)).map_err(|cause| Error::Schema(path.clone(), cause))?;
        }
        Ok(Loaded { request, project, catalog })
    }

    pub(super) fn invocation<'a>(&'a self, loaded: &'a Loaded) -> Invocation<'a> {
        Invocation {
            request: &loaded.request,
            project: &loaded.project,
            wrapper: self.command.as_deref().unwrap_or_default(),
            schemas: &self.schema,
            saved_plans: false,
        }
    }
}

/// An alias, so that clap takes it for one value.
type Words = Vec<String>;

fn words(text: &str) -> Result<Words, &'static str> {
    shlex::split(text).filter(|words| !words.is_empty()).ok_or("name a program, with its quotes closed")
}

/// `--var` and `--var-file` in the order given, since the last one wins.
#[derive(Clone, Debug)]
struct Variables(Vec<VariableSource>);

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
