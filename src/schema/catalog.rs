//! Finds the schema of a type: in what the user gave, or else in what ships in the binary.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{
    Schema,
    export::{Block, Export},
    pack::Pack,
};
use crate::{address::Mode, release::Release};

#[derive(Debug)]
pub(crate) struct Catalog {
    /// Searched in order.
    packs: &'static [Pack],
    sections: [Types; 5],
}

/// What a name is the name of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Section {
    Resource,
    Data,
    Ephemeral,
    Provider,
    Provisioner,
}

/// The types of one [`Section`].
#[derive(Debug, Default)]
struct Types {
    given: FxHashMap<SmolStr, Block>,
    built: RwLock<FxHashMap<SmolStr, Option<Arc<Schema>>>>,
}

impl Catalog {
    pub(crate) fn new(release: Release) -> Self {
        let packs: &[Pack] = if release.is_legacy() {
            &[Pack::BUILT_INTO_0_11, Pack::LEGACY]
        } else if release.predates_provider_sources() {
            &[Pack::LEGACY]
        } else {
            &[Pack::MODERN]
        };
        Self { packs, sections: Default::default() }
    }

    /// Takes the output of `terraform providers schema -json`. Its types beat those known so far.
    pub(crate) fn add_json(&mut self, text: &str) -> Result<(), String> {
        for (section, name, block) in Export::parse(text)?.into_entries() {
            // An export comes from 0.12 or later, whose built-in provider is not that of 0.11.
            if self.packs.iter().any(|pack| pack.overrules_exports && pack.contains(section, &name)) {
                continue;
            }
            let types = &mut self.sections[section as usize];
            types.built.get_mut().unwrap_or_else(PoisonError::into_inner).remove(&name);
            types.given.insert(name, block);
        }
        Ok(())
    }

    pub(crate) fn resource(&self, mode: Mode, kind: &str) -> Option<Arc<Schema>> {
        let section = match mode {
            Mode::Managed => Section::Resource,
            Mode::Data => Section::Data,
            Mode::Ephemeral => Section::Ephemeral,
        };
        self.find(section, kind)
    }

    /// The settings of a provider, by the last part of its source address.
    pub(crate) fn provider(&self, name: &str) -> Option<Arc<Schema>> {
        self.find(Section::Provider, name)
    }

    /// Only those of 0.11 are recorded.
    pub(crate) fn provisioner(&self, kind: &str) -> Option<Arc<Schema>> {
        self.find(Section::Provisioner, kind)
    }

    fn find(&self, section: Section, name: &str) -> Option<Arc<Schema>> {
        let types = &self.sections[section as usize];
        if let Some(found) = types.built.read().unwrap_or_else(PoisonError::into_inner).get(name) {
            return found.clone();
        }
        let shipped = self.packs.iter().find_map(|pack| pack.unpack(section, name));
        let shipped = shipped.map(|block| block.to_schema(section));
        let schema = match (types.given.get(name).map(|block| block.to_schema(section)), shipped) {
            (Some(mut given), Some(shipped)) => {
                given.inherit(shipped);
                Some(given)
            }
            (given, shipped) => given.or(shipped),
        };
        let mut built = types.built.write().unwrap_or_else(PoisonError::into_inner);
        built.entry(name.into()).or_insert(schema.map(Arc::new)).clone()
    }
}
