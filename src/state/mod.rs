//! What a state file holds, in one form for versions 3 and 4.

mod file;
mod flat;
mod json;
mod location;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub(crate) use file::StateError;
pub(crate) use json::Json;
pub(crate) use location::Location;
use smol_str::SmolStr;

use crate::{
    address::{Address, Key, ModuleInstance, ResourceName},
    release::Release,
    value::{Map, Value},
};

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    /// The `terraform_version` that wrote it.
    pub(crate) written_by: Option<String>,
    /// Its providers come from OpenTofu's registry, so `written_by` is a version of OpenTofu.
    pub(crate) by_opentofu: bool,
    /// What all snapshots of one state share, and which of them this is.
    pub(crate) lineage: Option<String>,
    pub(crate) serial: u64,
    /// Version 4 can list a resource that has no instances.
    pub(crate) resources: BTreeMap<(ModuleInstance, ResourceName), BTreeMap<Key, Stored>>,
    /// The outputs that version 3 holds for each module.
    pub(crate) outputs: BTreeSet<(ModuleInstance, SmolStr)>,
    /// The values of those that version 4 holds.
    pub(crate) root_outputs: BTreeMap<SmolStr, Value>,
    /// The instances that have an old object, which `create_before_destroy` has yet to destroy.
    pub(crate) deposed: BTreeSet<Address>,
    pub(crate) format: Format,
}

/// What an upgrade changes in a state, besides the release that wrote it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Format {
    /// The names of the providers that have no source address.
    pub(crate) legacy_providers: BTreeSet<SmolStr>,
    /// An object is still as 0.11 stored it.
    pub(crate) is_flat: bool,
    /// The attributes in which some instance of a resource has something marked as sensitive.
    pub(crate) marked: BTreeSet<(Address, SmolStr)>,
    /// The root outputs that are not sensitive.
    pub(crate) plain_outputs: BTreeSet<SmolStr>,
}

impl State {
    /// Whether a release of that series has written it.
    pub(crate) fn is_by(&self, release: Release) -> bool {
        let is_opentofu = if self.has_resources() { self.by_opentofu } else { release.is_opentofu() };
        let writer = self.written_by.as_ref().and_then(|it| Release::named(it, is_opentofu));
        writer.is_some_and(|it| it.series() == release.series())
    }

    /// A plan replaces a tainted instance just as one that `-replace` names.
    pub(crate) fn taint(&mut self, instances: &[Address]) {
        for Address { module, resource } in instances {
            let stored = resource.as_ref().and_then(|(name, key)| {
                self.resources.get_mut(&(module.clone(), name.clone()))?.get_mut(key)
            });
            if let Some(it) = stored {
                it.tainted = true;
            }
        }
    }

    pub(crate) fn holds(&self, Address { module, resource }: &Address) -> bool {
        resource.as_ref().is_some_and(|(name, key)| {
            self.resources.get(&(module.clone(), name.clone())).is_some_and(|it| it.contains_key(key))
        })
    }

    pub(crate) fn is_applied(&self) -> bool {
        self.has_resources() || !self.outputs.is_empty() || !self.format.plain_outputs.is_empty()
    }

    /// As in Terraform, an entry with no instances counts.
    pub(crate) fn has_resources(&self) -> bool {
        !self.resources.is_empty()
    }

    pub(crate) fn has_instances(&self) -> bool {
        self.resources.values().any(|instances| !instances.is_empty())
    }
}

/// The current object of one instance.
#[derive(Clone, Debug)]
pub(crate) struct Stored {
    pub(crate) tainted: bool,
    /// Nested, with `id` among them. From the flat form of version 3, every scalar is a string.
    pub(crate) attributes: Map,
    /// The resources and modules that it depended on when it was applied, with no instance keys.
    pub(crate) dependencies: Arc<[SmolStr]>,
    pub(crate) create_before_destroy: bool,
}

#[cfg(test)]
mod tests;
