//! The providers of a root, each with its address and version, and all that we know of them.

mod address;
mod export;
mod facts;
mod inherit;
mod pack;
mod schema;
#[cfg(test)]
mod tests;

use std::sync::{Arc, PoisonError, RwLock};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

pub(crate) use self::{
    address::ProviderAddr,
    export::Exports,
    facts::{Effect, Facts, Tags, holds, is_logical, source_of},
    schema::*,
};
use crate::{
    address::{Mode, ResourceName},
    config::Module,
    release::{Constraint, Release, Version},
};

#[derive(Debug, Default)]
pub(crate) struct Providers(FxHashMap<ProviderAddr, Provider>);

impl Providers {
    /// Those that `modules` name. `locked` holds the versions that `terraform init` chose.
    pub(crate) fn new<'m>(
        modules: impl Iterator<Item = &'m Module>,
        locked: &[(ProviderAddr, Version)],
        exports: &Arc<Exports>,
        release: Release,
    ) -> Self {
        let mut wanted = FxHashMap::from_iter([(ProviderAddr::of_provisioners(), Vec::new())]);
        for module in modules {
            let required =
                module.terraform.required_providers.iter().map(|it| (&it.name, it.version.as_ref()));
            let blocks = module.providers.iter().map(|it| (&it.name.name, it.version.as_ref()));
            let used = module.resources.iter().map(|it| (&it.provider.name, None)).dedup();
            for (name, version) in required.chain(blocks).chain(used) {
                let constraints = wanted.entry(ProviderAddr::named(module, name, release)).or_default();
                constraints.extend(version.and_then(|text| Constraint::parse(text)));
            }
        }
        let provider = |(address, constraints): (ProviderAddr, Vec<Constraint>)| {
            let locked = locked.iter().filter(|(it, _)| {
                *it == address || (release.predates_provider_sources() && it.stands_for(&address))
            });
            let locked = locked
                .map(|(_, version)| *version)
                .find(|it| constraints.iter().all(|bound| bound.allows(*it)));
            let provider = Provider::new(&address, &constraints, locked, release);
            (address, Provider { exports: Arc::clone(exports), ..provider })
        };
        Self(wanted.into_iter().map(provider).collect())
    }

    pub(crate) fn get(&self, address: &ProviderAddr) -> Option<&Provider> {
        self.0.get(address)
    }

    /// Those whose version bears on the answer, by address.
    pub(crate) fn in_use(&self) -> impl Iterator<Item = &Provider> {
        self.0.values().filter(|it| !it.facts.utility).sorted_by_key(|it| it.address.to_string())
    }

    /// Only those of 0.11 are recorded.
    pub(crate) fn provisioner(&self, kind: &str) -> Option<Arc<Schema>> {
        self.get(&ProviderAddr::of_provisioners())?.schema(Section::Provisioner, kind)
    }
}

#[derive(Debug)]
pub(crate) struct Provider {
    pub(crate) address: ProviderAddr,
    /// The locked version, or else the newest that its constraints allow, if it has any.
    pub(crate) pinned: Option<Version>,
    pub(crate) is_locked: bool,
    /// The version that the written facts are chosen by.
    assumed: Version,
    /// The shipped record that stands for that version, or else the two around it.
    pub(crate) records: Vec<Version>,
    /// Whose they are.
    pub(crate) owner: ProviderAddr,
    /// The version in use is of a later major version than any record, or of a fork.
    pub(crate) is_past_records: bool,
    pub(crate) facts: &'static Facts,
    exports: Arc<Exports>,
    built: RwLock<Schemas>,
}

type Schemas = FxHashMap<(Section, SmolStr), Option<Arc<Schema>>>;

impl Provider {
    pub(crate) fn new(
        address: &ProviderAddr,
        constraints: &[Constraint],
        locked: Option<Version>,
        release: Release,
    ) -> Self {
        let is_allowed = |version: &Version| constraints.iter().all(|it| it.allows(*version));
        let (locked, facts) = (locked.filter(is_allowed), Facts::of(address));
        let pinned = locked.or_else(|| Constraint::newest(constraints));
        // A provider with no record of its own goes by that of its twin, as google-beta by google's.
        let owners = [address.clone()]
            .into_iter()
            .chain(facts.addresses.iter().chain(&facts.schemas_of).map(|it| ProviderAddr::parse(it)));
        let found = owners.into_iter().find_map(|owner| {
            let records = pack::records(&owner);
            // Code for 0.11 and 0.12 was written for the providers of that time.
            let of_its_time =
                records.iter().filter(|it| it.runs_on_0_11 && release.predates_provider_sources());
            let wanted = locked.or(of_its_time.map(|it| it.version).rfind(is_allowed)).or(pinned);
            let versions = records.iter().map(|it| it.version).collect_vec();
            let latest = facts.latest_major.unwrap_or(versions.last()?.0[0]);
            let major = wanted.filter(|it| !it.is_open_ended()).map_or(latest, |it| it.0[0]);
            let is_past = (major > versions.last()?.0[0] && !facts.utility) || facts.schemas_of.is_some();
            Some((owner, wanted, wanted.unwrap_or(Version::NEWEST).nearest(&versions), is_past))
        });
        let (owner, wanted, mut records, is_past_records) =
            found.unwrap_or_else(|| (address.clone(), pinned, Vec::new(), false));
        let assumed = wanted.unwrap_or(Version::NEWEST);
        // These plan alike in every version.
        records.truncate(if facts.utility { 1 } else { 2 });
        let (exports, built) = Default::default();
        Self {
            address: address.clone(),
            pinned,
            is_locked: locked.is_some(),
            assumed,
            records,
            owner,
            is_past_records,
            facts,
            exports,
            built,
        }
    }

    /// Whether the user has passed a schema or a record of it.
    pub(crate) fn is_exported(&self) -> bool {
        self.exports.has(&self.address)
    }

    /// Whether the version in use is `first` or later.
    pub(crate) fn is_since(&self, [major, minor]: [u32; 2]) -> bool {
        self.assumed >= Version([major, minor, 0])
    }

    pub(crate) fn resource(&self, ResourceName { mode, kind, .. }: &ResourceName) -> Option<Arc<Schema>> {
        let section = match mode {
            Mode::Managed => Section::Resource,
            Mode::Data => Section::Data,
            Mode::Action => return None,
            Mode::Ephemeral => Section::Ephemeral,
        };
        self.schema(section, kind)
    }

    /// That of its own block.
    pub(crate) fn settings(&self) -> Option<Arc<Schema>> {
        self.schema(Section::Provider, "")
    }

    fn schema(&self, section: Section, name: &str) -> Option<Arc<Schema>> {
        let key = (section, SmolStr::from(name));
        if let Some(found) = self.built.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return found.clone();
        }
        let recorded = self.records.iter().filter_map(|&it| pack::block(&self.owner, it, section, name));
        let mut shipped = recorded.map(|block| block.to_schema(section)).reduce(|mut first, second| {
            first.agree_with(second);
            first
        });
        shipped.iter_mut().filter(|_| self.is_past_records).for_each(Schema::forget_plans);
        let schema = match (self.exports.schema(&self.address, section, name), shipped) {
            (Some(given), Some(shipped)) => Some(given.inheriting(shipped)),
            (given, shipped) => given.or(shipped),
        };
        let mut built = self.built.write().unwrap_or_else(PoisonError::into_inner);
        built.entry(key).or_insert(schema.map(Arc::new)).clone()
    }
}
