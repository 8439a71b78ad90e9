use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use itertools::Itertools;
use smol_str::SmolStr;

use super::{Inherited, VariableSource, Vfs};
use crate::{provider::Exports, release::Release, state::Location, value::Map};

/// What the states of other roots will hold by the time this one is applied.
pub(crate) type RemoteOutputs = Arc<BTreeMap<Location, Map>>;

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
    pub(crate) options: super::Options,
    /// The provider schemas that the user gave.
    pub(crate) exports: Arc<Exports>,
    /// A file that only 0.12 parses is read as 0.12, since a migration may have got that far.
    pub(crate) is_half_migrated: bool,
    /// The root has yet to leave this release, and keeps the providers that it has there.
    pub(crate) upgraded_from: Option<Release>,
    pub(crate) vfs: Vfs,
    /// Present where a wrapper puts the working directory together.
    pub(crate) working: Option<Arc<super::WorkingFolder>>,
    pub(crate) remote_outputs: RemoteOutputs,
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

#[derive(Clone, Debug, Default)]
pub(crate) enum StateSource {
    /// The workspace's local state, if there is one.
    #[default]
    Local,
    File(PathBuf),
    StandardInput,
    /// What Terraform has just printed.
    Pulled(Arc<crate::state::State>),
    None,
}
