//! `--var` and `--var-file`, in the order given, since the last one wins.

use std::path::PathBuf;

use clap::{ArgMatches, Args, FromArgMatches};
use itertools::Itertools;

use crate::load::VariableSource;

#[derive(Clone, Debug)]
pub(super) struct Variables(Vec<VariableSource>);

impl Variables {
    /// `files` come first, unless a flag names any.
    pub(super) fn or_files(&self, files: Vec<PathBuf>) -> Vec<VariableSource> {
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
