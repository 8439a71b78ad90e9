//! Functions that find or pick a value.

use rustc_hash::FxHashSet;

use super::call::{Call, new_list, require_strings, text_of};
use crate::{
    eval::legacy::{
        bounds::{Bounds, is_empty, same_text},
        index::any_of,
        kind::Kind,
        stop::{OpResult, Stop, require},
    },
    value::Value,
};

/// Also `coalescelist`.
pub(super) fn coalesce(call: &Call) -> OpResult {
    require(call.arguments.len() >= 2, "this function takes at least 2 arguments")?;
    let mut candidates = call.arguments.iter().filter(|argument| is_empty(argument) != Some(true)).peekable();
    let Some(first) = candidates.next() else { return call.value(0).cloned() };
    if is_empty(first) == Some(false) || candidates.peek().is_none() {
        return Ok(first.clone());
    }
    let is_filled = candidates.any(|candidate| is_empty(candidate) == Some(false));
    Ok(Bounds::at_least(f64::from(is_filled)).refine(call.opaque(Kind::of(first))))
}

pub(super) fn element(call: &Call) -> OpResult {
    let list = call.value(0)?;
    require(is_empty(list) != Some(true), "element() cannot take an empty list")?;
    // The position is passed as a string and read as decimal, so 1.5 fails and "010" is ten.
    let position = call.text(1).ok().map(|text| {
        let position = text.parse::<i64>().ok().and_then(|position| usize::try_from(position).ok());
        position.ok_or(Stop::Invalid("the index of element() must be a whole number, and not negative"))
    });
    match (list, position.transpose()?, call.value(1)?) {
        (Value::List(list), Some(position), _) => {
            let element = &list[position % list.len()];
            require_strings([element])?;
            Ok(element.clone())
        }
        (Value::List(list), None, Value::Opaque(position)) => any_of(position, strings_among(list.iter())),
        (Value::Opaque(list), ..) => strings_among(list.element.iter()).next().cloned().ok_or(Stop::Opaque),
        _ => Err(Stop::Opaque),
    }
}

pub(super) fn lookup(call: &Call) -> OpResult {
    require(call.arguments.len() <= 3, "lookup() takes at most 3 arguments")?;
    let (map, default) = (call.map(0)?, call.arguments.get(2));
    if let Value::Opaque(key) = call.value(1)? {
        return any_of(key, strings_among(map.values().chain(default)));
    }
    let found = map.get(call.text(1)?).or(default);
    let found = found.ok_or(Stop::Invalid("the map has no such key, and lookup() is given no default"))?;
    require_strings([found])?;
    Ok(found.clone())
}

fn strings_among<'a>(values: impl Iterator<Item = &'a Value>) -> impl Iterator<Item = &'a Value> {
    values.filter(|value| Kind::of(value).may_be(Kind::String))
}

pub(super) fn contains(call: &Call) -> OpResult {
    let (list, wanted) = (call.list(0)?, call.value(1)?);
    let mut answer = Ok(false.into());
    for element in list {
        match same_text(element, wanted) {
            Some(true) => return Ok(true.into()),
            Some(false) => {}
            None => answer = Err(Stop::Opaque),
        }
    }
    answer
}

pub(super) fn index(call: &Call) -> OpResult {
    let (list, wanted) = (call.list(0)?, call.value(1)?);
    for (at, element) in list.iter().enumerate() {
        if same_text(element, wanted).ok_or(Stop::Opaque)? {
            return Ok(at.into());
        }
    }
    Err(Stop::Invalid("the list does not hold what index() looks for"))
}

pub(super) fn matchkeys(call: &Call) -> OpResult {
    let (values, keys) = (call.list(0)?, call.list(1)?);
    require(values.len() == keys.len(), "matchkeys() takes as many keys as values")?;
    if keys.is_empty() || call.list(2)?.is_empty() {
        return Ok(new_list([]));
    }
    let (keys, searched) = (call.strings(1)?, call.list(2)?);
    // Only a search that gets as far as a list or a map fails on it.
    let flat = searched.iter().take_while(|element| Kind::of(element).may_be(Kind::String)).count();
    let wanted = searched[..flat].iter().map(text_of).collect::<OpResult<FxHashSet<_>>>()?;
    let mut matches = Vec::new();
    for (key, value) in keys.iter().zip(values) {
        if wanted.contains(text_of(key)?) {
            matches.push(value.clone());
        } else {
            require_strings(&searched[flat..])?;
        }
    }
    Ok(new_list(matches))
}
