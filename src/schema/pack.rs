//! The files that `scripts/facts.py` writes, read in place.
//!
//! A pack is a count, then for each entry where it starts and ends, then the entries. Numbers take
//! four bytes, low byte first. An entry is a letter for its section, its name, a zero byte, and a
//! deflated [`Block`] in JSON. Entries are sorted.

use std::{
    fmt::{self, Debug, Formatter},
    io::Read,
};

use flate2::bufread::DeflateDecoder;

use super::{catalog::Section, export::Block};

pub(super) struct Pack {
    bytes: &'static [u8],
    /// Its types are part of Terraform itself, so a user's schema does not replace them.
    pub(super) overrules_exports: bool,
}

impl Pack {
    pub(super) const BUILT_INTO_0_11: Self =
        Self { bytes: include_bytes!("../../facts/built-in-0.11.pack"), overrules_exports: true };
    pub(super) const LEGACY: Self = Self { bytes: LEGACY_BYTES, overrules_exports: false };
    pub(super) const MODERN: Self = Self { bytes: MODERN_BYTES, overrules_exports: false };

    pub(super) fn contains(&self, section: Section, name: &str) -> bool {
        self.find(section, name).is_some()
    }

    pub(super) fn unpack(&self, section: Section, name: &str) -> Option<Block> {
        let mut json = Vec::new();
        DeflateDecoder::new(self.find(section, name)?).read_to_end(&mut json).ok()?;
        serde_json::from_slice(&json).ok()
    }

    fn find(&self, section: Section, name: &str) -> Option<&'static [u8]> {
        let index = self.index()?;
        let wanted = Some((section.letter(), name.as_bytes()));
        let key = |place: &[u8; 8]| self.entry(*place).map(|entry| (entry.letter, entry.name));
        let at = index.binary_search_by_key(&wanted, key).ok()?;
        Some(self.entry(index[at])?.deflated)
    }

    fn index(&self) -> Option<&'static [[u8; 8]]> {
        let (count, rest) = self.bytes.split_first_chunk()?;
        rest.as_chunks().0.get(..u32::from_le_bytes(*count) as usize)
    }

    fn entry(&self, place: [u8; 8]) -> Option<Entry> {
        let place = u64::from_le_bytes(place);
        let (&letter, rest) = self.bytes.get(place as u32 as usize..(place >> 32) as usize)?.split_first()?;
        let mut parts = rest.splitn(2, |&byte| byte == 0);
        Some(Entry { letter, name: parts.next()?, deflated: parts.next()? })
    }
}

// Statics, so that the binary holds each once however often it is named.
static LEGACY_BYTES: &[u8] = include_bytes!("../../facts/legacy.pack");
static MODERN_BYTES: &[u8] = include_bytes!("../../facts/modern.pack");

struct Entry {
    letter: u8,
    name: &'static [u8],
    deflated: &'static [u8],
}

impl Section {
    fn letter(self) -> u8 {
        match self {
            Self::Resource => b'r',
            Self::Data => b'd',
            Self::Ephemeral => b'e',
            Self::Provider => b'p',
            Self::Provisioner => b'v',
        }
    }
}

impl Debug for Pack {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "Pack({} bytes)", self.bytes.len())
    }
}

#[cfg(test)]
mod tests {
    use super::{Pack, Section};

    #[test]
    fn every_entry_is_found_and_read() {
        use Section::{Data, Ephemeral, Provider, Provisioner, Resource};
        let sections = [Resource, Data, Ephemeral, Provider, Provisioner];
        for pack in [Pack::BUILT_INTO_0_11, Pack::LEGACY, Pack::MODERN] {
            for &place in pack.index().unwrap() {
                let entry = pack.entry(place).unwrap();
                let section = sections.into_iter().find(|section| section.letter() == entry.letter).unwrap();
                let name = str::from_utf8(entry.name).unwrap();
                assert!(pack.unpack(section, name).is_some(), "{section:?} {name}");
            }
        }
    }
}
