//! A root module with everything that Terraform would read beside it.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{Files, hints::VersionHints};
use crate::{
    config::Module,
    diagnostic::Finding,
    provider::Providers,
    release::Release,
    source::FileId,
    state::{Location, State},
    syntax::Expr,
    value::{Map, Value},
};

#[derive(Debug)]
pub(crate) struct Project {
    pub(crate) files: Files,
    /// Where `terraform init` keeps what it fetched.
    pub(crate) data_folder: PathBuf,
    pub(crate) release: Release,
    /// Completes "from …": `--terraform`, `.terraform-version`, `the syntax`.
    pub(crate) release_origin: String,
    pub(crate) workspace: SmolStr,
    /// It is `default` only because nothing chose one, and no state shows that this is in use.
    pub(crate) is_workspace_assumed: bool,
    /// The root, then each call after its caller. A call whose code is not at hand is left out.
    pub(crate) modules: Vec<LoadedModule>,
    pub(crate) providers: Providers,
    /// For each root variable that was given a value: literals, weakest first, without the default.
    /// Only 0.11 has more than one, and merges those that are maps over the default.
    pub(crate) variables: BTreeMap<SmolStr, Vec<Expr>>,
    /// What a wrapper gives to root variables, which is weaker than all of those.
    pub(crate) inputs: BTreeMap<SmolStr, Value>,
    pub(crate) remote_outputs: super::RemoteOutputs,
    /// Where its own state is, if we can tell.
    pub(crate) state_location: Option<Location>,
    /// Errors that are no fault of the configuration, and with which no command may be printed.
    pub(crate) objections: Vec<Finding>,
    /// The variable files that were read, weakest first.
    pub(crate) variable_files: Vec<FileId>,
    /// One of them is encrypted, and may set any variable.
    pub(crate) has_unseen_values: bool,
    pub(crate) state: State,
    pub(crate) options: super::Options,
    /// The file that the state came from, or `-`.
    pub(crate) state_origin: Option<String>,
    pub(crate) state_layout: StateLayout,
    /// The environment variables that Terraform would act on, with their values. `TF_VAR_` ones stand
    /// here only where no stronger source hides them.
    pub(crate) environment: BTreeMap<String, String>,
    /// What was met on the way. After an error the modules are incomplete.
    pub(crate) findings: Vec<Finding>,
}

/// Where Terraform keeps the states of a root.
#[derive(Debug, Default)]
pub(crate) struct StateLayout {
    /// The file of each workspace that has one, and of the current one. Empty where a backend keeps them.
    pub(crate) local: BTreeMap<SmolStr, PathBuf>,
    /// `terraform workspace select` has been used here.
    pub(crate) has_selection: bool,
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
    pub(crate) fn is_given(&self, variable: &str) -> bool {
        self.variables.contains_key(variable) || self.inputs.contains_key(variable)
    }

    /// The state that a `terraform_remote_state` with these arguments reads.
    pub(crate) fn state_read_by(&self, arguments: &Map) -> Option<Location> {
        Location::read_by(arguments, |path| self.files.state_key(path))
    }

    /// Gives each finding in a downloaded module the call that the user can edit.
    pub(crate) fn add_own_calls(&self, findings: &mut [Finding]) {
        let downloads = self.modules.iter().filter(|it| it.downloaded);
        let files: FxHashSet<FileId> = downloads.flat_map(|it| it.files.iter().copied()).collect();
        if files.is_empty() {
            return;
        }
        let call_of = |(caller, at): (usize, usize)| &self.modules[caller].config.calls[at];
        let each = self.modules.iter().enumerate();
        let called: FxHashMap<_, _> = each
            .filter_map(|(at, it)| Some(((it.caller?.0, call_of(it.caller?).name.as_str()), at)))
            .collect();
        for finding in findings {
            let Some(span) = finding.span.filter(|it| files.contains(&it.file)) else { continue };
            let steps = finding
                .address
                .iter()
                .flat_map(|it| it.split('.').tuples())
                .take_while(|(word, _)| *word == "module");
            let mut modules =
                steps.scan(0, |module, (_, name)| called.get(&(*module, name)).inspect(|it| *module = **it));
            let by_address = modules.find(|it| self.modules[**it].downloaded).copied();
            let mut module =
                by_address.or_else(|| self.modules.iter().position(|it| it.files.contains(&span.file)));
            while let Some(caller) = module.and_then(|it| self.modules[it].caller) {
                finding.call = Some(call_of(caller).span);
                module = Some(caller.0).filter(|it| self.modules[*it].downloaded);
            }
        }
    }

    /// The file of configuration with this real path.
    pub(crate) fn code_file(&self, path: &std::path::Path) -> Option<FileId> {
        let (files, code) = (&self.files, self.modules.iter().flat_map(|it| it.files.iter().copied()));
        let is_alike =
            |&it: &FileId| files.sources.file(it).path.file_name() == path.file_name() || files.is_linked(it);
        code.filter(is_alike).find(|&it| files.key(it) == path)
    }

    /// The variable of the root that a `--var` sets.
    pub(crate) fn variable_set_by(&self, assignment: &str) -> Option<&crate::config::Variable> {
        let name = assignment.split('=').next()?.trim();
        self.modules.first()?.config.variables.iter().find(|variable| variable.name == name)
    }
}
