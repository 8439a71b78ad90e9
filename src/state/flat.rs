//! Nests flat attributes again: `x.#` and `x.0` are a list, `x.%` and `x.key` are a map.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use crate::value::{ListKind, Map, MapKind, Value};

/// Below this depth the rest of a name is kept whole, so that no name exhausts the stack.
const MAX_DEPTH: usize = 100;

/// The rest of each name, with its text.
type Entries<'a> = Vec<(&'a str, &'a str)>;

pub(super) fn nest(attributes: &BTreeMap<String, String>) -> Map {
    let entries = attributes.iter().map(|(name, text)| (name.as_str(), text.as_str()));
    Map::new(MapKind::Object, members(entries.collect(), false, 0))
}

fn collection(entries: Entries, depth: usize) -> Value {
    let marker = entries.iter().copied().find(|(name, _)| is_marker(name));
    // Terraform can leave the elements of a collection behind when it empties it.
    let entries = if marker.is_some_and(|(_, count)| count == "0") { Vec::new() } else { entries };
    let marker = marker.map(|(name, _)| name);
    // Before 0.7 a map had `#` too.
    let is_list = marker == Some("#")
        && entries
            .iter()
            .all(|(name, _)| is_marker(name) || name.split('.').next().and_then(position).is_some());
    let members = members(entries, marker.is_some() && !is_list, depth);
    if !is_list {
        return Value::Map(Map::new(MapKind::Object, members));
    }
    let mut elements: Vec<_> = members.into_iter().map(|(name, value)| (position(&name), value)).collect();
    elements.sort_by_key(|(position, _)| *position);
    Value::list(ListKind::Tuple, elements.into_iter().map(|(_, value)| value))
}

/// In a map, a dot belongs to the key (`kubernetes.io/role`) unless a collection starts there.
fn members(entries: Entries, is_map: bool, depth: usize) -> BTreeMap<SmolStr, Value> {
    let mut members = BTreeMap::new();
    let mut groups = BTreeMap::<&str, Entries>::new();
    for (name, text) in entries {
        match name.split_once('.') {
            Some((first, rest)) if depth < MAX_DEPTH => groups.entry(first).or_default().push((rest, text)),
            _ if is_marker(name) => {}
            _ => drop(members.insert(name.into(), text.into())),
        }
    }
    for (first, inner) in groups {
        if is_map && !inner.iter().any(|(name, _)| is_marker(name)) {
            members.extend(
                inner.into_iter().map(|(rest, text)| (format!("{first}.{rest}").into(), text.into())),
            );
        } else {
            members.entry(first.into()).or_insert_with(|| collection(inner, depth + 1));
        }
    }
    members
}

fn is_marker(name: &str) -> bool {
    name == "#" || name == "%"
}

/// An index, or the hash of a set's element, which starts with `~` if it was computed.
fn position(name: &str) -> Option<i64> {
    name.trim_start_matches('~').parse().ok()
}
