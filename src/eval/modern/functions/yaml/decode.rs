//! The structure of a YAML document.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use yaml_rust2::{Event, parser::Parser, scanner::TScalarStyle};

use super::scalar;
use crate::{
    eval::stop::{OpResult, Stop, allow_size, require},
    release::Release,
    value::{Contents, ListKind, MapKind, Type, Value, convert::convert},
};

/// A collection whose end has not come yet. A mapping has keys and values in turn, with `None` for `<<`.
struct Open {
    anchor: usize,
    items: Vec<Option<Value>>,
}

pub(super) fn document(text: &str, release: Release) -> OpResult {
    let mut parser = Parser::new_from_str(text.trim_start_matches('\u{feff}'));
    let mut anchors: FxHashMap<usize, Value> = FxHashMap::default();
    let mut open: Vec<Open> = Vec::new();
    let mut result = None;
    let mut size = 0_usize;
    loop {
        // The crate reads YAML 1.2, and refuses some of the 1.1 that Terraform takes.
        let (event, _) = parser.next_token().map_err(|_| Stop::Opaque)?;
        let (anchor, item) = match event {
            Event::StreamEnd => return result.ok_or(Stop::Invalid("the string has no YAML document")),
            Event::DocumentStart if result.is_some() => {
                return Err(Stop::Invalid("the string has more than one YAML document"));
            }
            Event::SequenceStart(_, Some(_)) | Event::MappingStart(_, Some(_)) => return Err(Stop::Opaque),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open { anchor, items: Vec::new() });
                if open.len() > Contents::MAX_DEPTH as usize {
                    return Err(Stop::Limit);
                }
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Open { anchor, items } = open.pop().ok_or(Stop::Opaque)?;
                (anchor, Some(if event == Event::MappingEnd { mapping(items)? } else { sequence(items)? }))
            }
            Event::Scalar(text, TScalarStyle::Plain, anchor, None) if text == "<<" => (anchor, None),
            Event::Scalar(text, style, anchor, tag) => {
                (anchor, Some(scalar::resolve(&text, style, tag.as_ref(), release)?))
            }
            Event::Alias(anchor) => {
                let value = anchors.get(&anchor).ok_or(Stop::Invalid("a YAML value contains itself"))?;
                size = size.saturating_add(value.contents().size);
                allow_size(size)?;
                (0, Some(value.clone()))
            }
            _ => continue,
        };
        if item.as_ref().is_some_and(|value| value.contents().exceeds_limits()) {
            return Err(Stop::Limit);
        }
        anchors.extend(item.clone().filter(|_| anchor != 0).map(|value| (anchor, value)));
        match open.last_mut() {
            Some(parent) => parent.items.push(item),
            None => result = Some(item.ok_or(Stop::Opaque)?),
        }
    }
}

fn sequence(items: Vec<Option<Value>>) -> OpResult {
    Ok(Value::list(ListKind::Tuple, items.into_iter().collect::<Option<Vec<_>>>().ok_or(Stop::Opaque)?))
}

fn mapping(items: Vec<Option<Value>>) -> OpResult {
    let mut entries = BTreeMap::new();
    for (key, value) in items.into_iter().tuples() {
        match (key, value.ok_or(Stop::Opaque)?) {
            (None, Value::Map(merged)) => {
                entries.extend(merged.iter().map(|(key, value)| (key.clone(), value.clone())));
            }
            (None, _) => return Err(Stop::Opaque),
            (Some(key), value) => {
                let key = convert(&key, &Type::String).unwrap_or(Value::NULL);
                require(key != Value::NULL, "a YAML key is null or a collection")?;
                entries.insert(key.as_str().ok_or(Stop::Opaque)?.clone(), value);
            }
        }
    }
    Ok(Value::map(MapKind::Object, entries))
}
