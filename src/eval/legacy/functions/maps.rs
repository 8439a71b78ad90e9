//! Functions that build maps and take them apart.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::call::{Call, new_list, new_map, require_strings, text_of};
use crate::{
    eval::legacy::{
        as_variable,
        bounds::is_empty,
        kind::Kind,
        stop::{OpResult, Stop, require},
    },
    value::{Opaque, Refinements, Type, Value},
};

pub(super) fn map(call: &Call) -> OpResult {
    let (pairs, []) = call.arguments.as_chunks() else {
        return Err(Stop::Invalid("map() takes a value for each key"));
    };
    let has_text_keys = pairs.iter().all(|[key, _]| Kind::of(key).may_be(Kind::String));
    require(has_text_keys, "the keys of map() must be strings")?;
    let values: Vec<Value> = pairs.iter().map(|[_, value]| stored(value)).collect();
    require(Kind::common(&values).is_some(), "the values of map() must all be of one type")?;
    let mut entries = BTreeMap::new();
    for ([key, _], value) in pairs.iter().zip(values) {
        require(entries.insert(text_of(key)?.clone(), value).is_none(), "map() is given the same key twice")?;
    }
    Ok(new_map(entries))
}

fn stored(value: &Value) -> Value {
    match value {
        // 0.11 mistakes an empty list here for an empty map.
        Value::List(list) if list.is_empty() => new_map([]),
        Value::Opaque(list) if Kind::of(value) == Kind::List && is_empty(value) != Some(false) => {
            Opaque { ty: Type::Any, refinements: Refinements::default(), ..Opaque::clone(list) }.into()
        }
        Value::List(_) | Value::Map(_) => value.clone(),
        _ => as_variable(value),
    }
}

pub(super) fn merge(call: &Call) -> OpResult {
    let mut entries = BTreeMap::new();
    for at in 0..call.arguments.len() {
        entries.extend(call.map(at)?.iter().map(|(key, value)| (key.clone(), value.clone())));
    }
    Ok(new_map(entries))
}

pub(super) fn keys(call: &Call) -> OpResult {
    Ok(new_list(call.map(0)?.keys().cloned().map(Value::from)))
}

pub(super) fn values(call: &Call) -> OpResult {
    let map = call.map(0)?;
    require_strings(map.values())?;
    Ok(new_list(map.values().cloned()))
}

pub(super) fn zipmap(call: &Call) -> OpResult {
    let keys = call.strings(0)?;
    let values = match call.list(1) {
        Ok(values) => values.to_vec(),
        Err(_) => keys.iter().map(|_| call.opaque(Kind::Any).into()).collect(),
    };
    require(keys.len() == values.len(), "zipmap() takes as many values as keys")?;
    let entries = keys.iter().zip(values).map(|(key, value)| Ok((text_of(key)?.clone(), value)));
    Ok(new_map(entries.collect::<OpResult<Vec<_>>>()?))
}

pub(super) fn transpose(call: &Call) -> OpResult {
    let mut owners: BTreeMap<&SmolStr, Vec<Value>> = BTreeMap::new();
    for (key, members) in call.map(0)?.iter() {
        require(Kind::of(members).may_be(Kind::List), "transpose() takes a map of lists")?;
        let Value::List(members) = members else { return Err(Stop::Opaque) };
        require_strings(members.iter())?;
        for member in members.iter() {
            owners.entry(text_of(member)?).or_default().push(key.clone().into());
        }
    }
    Ok(new_map(owners.into_iter().map(|(member, keys)| (member.clone(), new_list(keys)))))
}
