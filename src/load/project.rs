//! A root module with everything that Terraform would read beside it.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use itertools::Itertools;
use smol_str::SmolStr;

use super::{Files, Inherited, StateLayout, hints::VersionHints};
use crate::{
    config::Module, diagnostic::Finding, release::Release, source::FileId, state::State, syntax::Expr,
};

/// What the user asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    /// As the user gave it. Paths in findings start with it, without a leading `./`.
    pub(crate) folder: PathBuf,
    pub(crate) release: Option<Release>,
    /// The settings file that named the release, where no flag did.
    pub(crate) release_file: Option<String>,
    /// The user's command is `tofu`.
    pub(crate) runs_opentofu: bool,
    /// In the order in which Terraform gets them, the inherited ones too.
    pub(crate) variables: Vec<VariableSource>,
    /// The arguments that Terraform gets although no command line has them.
    pub(crate) inherited: Vec<Inherited>,
    /// The same values go to other roots, so this one need not declare them all.
    pub(crate) shares_variables: bool,
    pub(crate) workspace: Option<String>,
    pub(crate) state: StateSource,
    /// A file that only 0.12 parses is read as 0.12, since a migration may have got that far.
    pub(crate) is_half_migrated: bool,
    /// Text that is not written yet, to read in place of the file with this real path.
    pub(crate) edited: Arc<rustc_hash::FxHashMap<PathBuf, String>>,
    /// By its new name, the name under which `TF_VAR_` still sets a variable that a migration renames.
    pub(crate) former_names: BTreeMap<SmolStr, SmolStr>,
}

impl Request {
    /// Puts what `suppliers` give before the command line, as Terraform does.
    pub(crate) fn inherit(&mut self, mut suppliers: Vec<Inherited>) {
        for supplier in &mut suppliers {
            // Among many roots, a file is for those that have it.
            let is_absent = |it: &VariableSource| matches!(it, VariableSource::File(path) if !path.exists());
            supplier.variables.retain(|it| !(self.shares_variables && is_absent(it)));
        }
        // A plan and an apply that get the same arguments get them once.
        let variables = suppliers.iter().map(|it| &it.variables).dedup().flatten().cloned();
        self.variables.splice(..0, variables);
        if let (Some(file), StateSource::Local) =
            (suppliers.iter().rev().find_map(|it| it.state.clone()), &self.state)
        {
            self.state = if file.exists() { StateSource::File(file) } else { StateSource::None };
        }
        self.inherited.append(&mut suppliers);
    }

    /// The same values, for code in which each variable has the second name of its pair.
    pub(crate) fn after_renaming(&self, variables: &[[SmolStr; 2]]) -> Self {
        let renamed = |source: &VariableSource| {
            let VariableSource::Assignment(text) = source else { return None };
            let (name, value) = text.split_once('=')?;
            let [_, new] = variables.iter().find(|[old, _]| old == name.trim())?;
            Some(VariableSource::Assignment(format!("{new}={value}")))
        };
        let all = |sources: &[VariableSource]| {
            sources.iter().map(|it| renamed(it).unwrap_or_else(|| it.clone())).collect()
        };
        let inherited = |it: &Inherited| Inherited { variables: all(&it.variables), ..it.clone() };
        Self {
            variables: all(&self.variables),
            inherited: self.inherited.iter().map(inherited).collect(),
            former_names: variables.iter().map(|[old, new]| (new.clone(), old.clone())).collect(),
            ..self.clone()
        }
    }
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum VariableSource {
    /// The text of a `--var`: `name=value`.
    Assignment(String),
    /// Relative to the working directory.
    File(PathBuf),
}

#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) enum StateSource {
    /// The workspace's local state, if there is one.
    #[default]
    Local,
    File(PathBuf),
    StandardInput,
    None,
}

#[derive(Debug)]
pub(crate) struct Project {
    pub(crate) files: Files,
    pub(crate) release: Release,
    /// Completes "from …": `--terraform`, `.terraform-version`, `the syntax`.
    pub(crate) release_origin: String,
    pub(crate) workspace: SmolStr,
    /// The root, then each call after its caller. A call whose code is not at hand is left out.
    pub(crate) modules: Vec<LoadedModule>,
    /// For each root variable that was given a value: literals, weakest first, without the default.
    /// Only 0.11 has more than one, and merges those that are maps over the default.
    pub(crate) variables: BTreeMap<SmolStr, Vec<Expr>>,
    /// The variable files that were read, weakest first.
    pub(crate) variable_files: Vec<FileId>,
    pub(crate) state: State,
    /// The file that the state came from, or `-`.
    pub(crate) state_origin: Option<String>,
    pub(crate) state_layout: StateLayout,
    /// The environment variables that Terraform would act on, with their values. `TF_VAR_` ones stand
    /// here only where no stronger source hides them.
    pub(crate) environment: BTreeMap<String, String>,
    /// What was met on the way. After an error the modules are incomplete, and are not analysed.
    pub(crate) findings: Vec<Finding>,
}

/// A module under one call. Calls of one folder share its `config`.
#[derive(Debug)]
pub(crate) struct LoadedModule {
    pub(crate) config: Arc<Module>,
    /// The configuration files that it was read from, override files too.
    pub(crate) files: Arc<[FileId]>,
    /// The caller's place in `Project::modules`, and the call's place in the caller's `calls`.
    pub(crate) caller: Option<(usize, usize)>,
    /// The value of `path.module`.
    pub(crate) path: SmolStr,
    /// It is, or lies in, a package that `terraform init` fetched, so it is never edited.
    pub(crate) downloaded: bool,
    /// Taken while the code is still in the processor's cache.
    pub(super) hints: VersionHints,
}

impl Project {
    /// The variable of the root that a `--var` sets.
    pub(crate) fn variable_set_by(&self, assignment: &str) -> Option<&crate::config::Variable> {
        let name = assignment.split('=').next()?.trim();
        self.modules.first()?.config.variables.iter().find(|variable| variable.name == name)
    }
}
