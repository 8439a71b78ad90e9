//! What a state file holds, in one form for versions 3 and 4.

mod file;
mod flat;
mod json;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use file::StateError;
use smol_str::SmolStr;

use crate::{
    address::{Key, ModuleInstance, ResourceName},
    value::Map,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    /// The `terraform_version` that wrote it.
    pub(crate) written_by: Option<String>,
    /// Its providers come from OpenTofu's registry, so `written_by` is a version of OpenTofu.
    pub(crate) by_opentofu: bool,
    /// Version 4 can list a resource that has no instances.
    pub(crate) resources: BTreeMap<(ModuleInstance, ResourceName), BTreeMap<Key, Stored>>,
    /// The outputs that version 3 holds for each module.
    pub(crate) outputs: BTreeSet<(ModuleInstance, SmolStr)>,
}

impl State {
    /// As in Terraform, an entry with no instances counts.
    pub(crate) fn has_resources(&self) -> bool {
        !self.resources.is_empty()
    }
}

/// The current object of one instance. Deposed objects are left out.
#[derive(Clone, Debug)]
pub(crate) struct Stored {
    pub(crate) tainted: bool,
    /// Nested, with `id` among them. From the flat form of version 3, every scalar is a string.
    pub(crate) attributes: Map,
}

#[cfg(test)]
mod tests;
