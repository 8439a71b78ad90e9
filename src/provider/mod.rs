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
    facts::{Effect, Facts, is_logical},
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
            let locked = locked.iter().find(|(it, _)| *it == address).map(|(_, version)| *version);
            let provider = Provider::new(&address, &constraints, locked, release);
            (address, Provider { exports: Arc::clone(exports), ..provider })
        };
        Self(wanted.into_iter().map(provider).collect())
    }

    pub(crate) fn get(&self, address: &ProviderAddr) -> Option<&Provider> {
        self.0.get(address)
    }

    /// Only those of 0.11 are recorded.
    pub(crate) fn provisioner(&self, kind: &str) -> Option<Arc<Schema>> {
        self.get(&ProviderAddr::of_provisioners())?.schema(Section::Provisioner, kind)
    }
}

#[derive(Debug)]
pub(crate) struct Provider {
    address: ProviderAddr,
    /// The locked version, or else the newest that its constraints allow, if it has any.
    pub(crate) pinned: Option<Version>,
    /// The shipped record that stands for that version, and whose it is.
    record: Option<(ProviderAddr, Version)>,
    pub(crate) facts: &'static Facts,
    exports: Arc<Exports>,
    built: RwLock<FxHashMap<(Section, SmolStr), Option<Arc<Schema>>>>,
}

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
        let owners =
            [address.clone()].into_iter().chain(facts.addresses.iter().map(|it| ProviderAddr::parse(it)));
        let record = owners.into_iter().find_map(|owner| {
            let records = pack::records(&owner);
            // Code for 0.11 and 0.12 was written for the providers of that time.
            let of_its_time =
                records.iter().filter(|it| it.runs_on_0_11 && release.predates_provider_sources());
            let wanted = locked.or(of_its_time.map(|it| it.version).rfind(is_allowed)).or(pinned);
            let versions = records.iter().map(|it| it.version).collect_vec();
            Some((owner, *wanted.unwrap_or(Version::NEWEST).nearest(&versions).first()?))
        });
        let (exports, built) = Default::default();
        Self { address: address.clone(), pinned, record, facts, exports, built }
    }

    pub(crate) fn resource(&self, ResourceName { mode, kind, .. }: &ResourceName) -> Option<Arc<Schema>> {
        let section = match mode {
            Mode::Managed => Section::Resource,
            Mode::Data => Section::Data,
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
        let shipped =
            self.record.as_ref().and_then(|(owner, version)| pack::block(owner, *version, section, name));
        let shipped = shipped.map(|block| block.to_schema(section));
        let schema = match (self.exports.schema(&self.address, section, name), shipped) {
            (Some(given), Some(shipped)) => Some(given.inheriting(shipped)),
            (given, shipped) => given.or(shipped),
        };
        let mut built = self.built.write().unwrap_or_else(PoisonError::into_inner);
        built.entry(key).or_insert(schema.map(Arc::new)).clone()
    }
}
