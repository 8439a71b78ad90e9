//! `facts/providers.pack`, read in place.
//!
//! It is a count, then for each entry where it starts and ends, then the entries. Numbers take four bytes,
//! low byte first. An entry is a key, a zero byte and deflated text, and entries are sorted.
//!
//! | Key | Text |
//! | --- | --- |
//! | `hashicorp/aws` | its [`Record`]s in JSON, the oldest first |
//! | `hashicorp/aws Resource aws_vpc` | lines of versions, a tab, and the [`Block`] that they share in JSON |

use std::io::Read;

use flate2::bufread::DeflateDecoder;
use serde::Deserialize;

use super::{ProviderAddr, export::Block, schema::Section};
use crate::release::Version;

static PACK: &[u8] = include_bytes!("../../facts/providers.pack");

#[derive(Deserialize)]
pub(super) struct Record {
    pub(super) version: Version,
    pub(super) runs_on_0_11: bool,
}

pub(super) fn records(provider: &ProviderAddr) -> Vec<Record> {
    text(&provider.to_string()).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

pub(super) fn block(
    provider: &ProviderAddr,
    version: Version,
    section: Section,
    name: &str,
) -> Option<Block> {
    let text = text(&format!("{provider} {section:?} {name}"))?;
    let mut lines = text.lines().filter_map(|line| line.split_once('\t'));
    let (_, json) =
        lines.find(|(versions, _)| versions.split(' ').any(|it| Version::parse(it) == Some(version)))?;
    serde_json::from_str(json).ok()
}

fn text(key: &str) -> Option<String> {
    let index = index()?;
    let at = index.binary_search_by_key(&Some(key.as_bytes()), |place| Some(entry(*place)?.0)).ok()?;
    let mut text = String::new();
    DeflateDecoder::new(entry(index[at])?.1).read_to_string(&mut text).ok().map(|_| text)
}

fn index() -> Option<&'static [[u8; 8]]> {
    let (count, rest) = PACK.split_first_chunk()?;
    rest.as_chunks().0.get(..u32::from_le_bytes(*count) as usize)
}

/// Its key and its deflated text.
fn entry(place: [u8; 8]) -> Option<(&'static [u8], &'static [u8])> {
    let place = u64::from_le_bytes(place);
    let mut parts = PACK.get(place as u32 as usize..(place >> 32) as usize)?.splitn(2, |&byte| byte == 0);
    parts.next().zip(parts.next())
}

#[test]
fn every_entry_is_found_and_read() {
    for &place in index().unwrap() {
        let key = str::from_utf8(entry(place).unwrap().0).unwrap();
        let is_block = |line: &str| serde_json::from_str::<Block>(line.split_once('\t').unwrap().1).is_ok();
        let is_read = text(key).is_some_and(|text| key.contains(' ') && text.lines().all(is_block));
        assert!(is_read || !records(&ProviderAddr::parse(key)).is_empty(), "{key}");
    }
}
