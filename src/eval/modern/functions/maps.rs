//! Functions on maps and objects.

use std::collections::BTreeMap;

use itertools::Itertools;
use smol_str::SmolStr;

use super::{
    call::{Call, text},
    members::{expanded, extent, harmonized, members, new_list, opaque_of, outermost_unknowns},
    signature::{ANY, Function, MAPPING, ORDERED, Parameter, Returns, STRING, STRINGS, function},
};
use crate::{
    eval::stop::{OpResult, Stop, require},
    value::{ListKind, Map, MapKind, Opaque, Trace, Type, Value, convert::convert},
};

const PARTIAL: Parameter = MAPPING.or_partial().with_inner_marks();
const LISTS: Parameter = Parameter::converted(|| Type::map(Type::list(Type::String)));

pub(super) const FUNCTIONS: &[Function] = &[
    function("keys", &[PARTIAL.or_unknown()], Returns::Of(keys_type), keys),
    function("values", &[PARTIAL], Returns::Of(values_type), values),
    function("lookup", &[PARTIAL, STRING], Returns::Of(entry_type), lookup)
        .then_any(ANY.or_unknown().or_null().with_marks())
        .nullable(),
    function("merge", &[], Returns::Of(merged_type), merge)
        .then_any(ANY.or_unknown().or_null().with_inner_marks()),
    function("zipmap", &[STRINGS, ORDERED.or_partial().with_inner_marks()], Returns::Of(zipped_type), zipmap),
    function("transpose", &[LISTS], Returns::Same, transpose),
    function("map", &[ANY, ANY.or_null()], Returns::Of(|_| Type::map(Type::Any)), map)
        .then_any(ANY.or_null()),
];

fn keys_type(call: &Call) -> Type {
    if call.value(0).ty() == Type::Any { Type::Any } else { Type::list(Type::String) }
}

fn keys(call: &Call) -> OpResult {
    let map = expanded(call.value(0));
    Ok(match &map {
        Value::Map(map) => Value::list(list_kind(map), map.keys().cloned().map(Value::from)),
        Value::Unknown(unknown) => match &unknown.ty {
            Type::Object(fields) => Value::list(ListKind::Tuple, fields.keys().cloned().map(Value::from)),
            _ => call.unknown(&unknown.trace),
        },
        _ => Opaque { ty: Type::list(Type::String), ..call.opaque(Some(extent(&map))) }.into(),
    })
}

fn values_type(call: &Call) -> Type {
    match call.value(0).ty() {
        Type::Object(fields) => Type::Tuple(fields.values().map(|field| field.ty.clone()).collect()),
        Type::Map(element) => Type::List(element),
        _ => Type::Any,
    }
}

fn values(call: &Call) -> OpResult {
    Ok(match expanded(call.value(0)) {
        Value::Map(map) => Value::list(list_kind(&map), map.values().cloned()),
        map => {
            let mut list = opaque_of(call, Type::list(map.ty().element()), &members(&map), extent(&map));
            list.chosen |= matches!(&map, Value::Opaque(map) if map.entries.is_some());
            list.into()
        }
    })
}

fn list_kind(map: &Map) -> ListKind {
    if map.kind == MapKind::Object { ListKind::Tuple } else { ListKind::List }
}

fn entry_type(call: &Call) -> Type {
    match (call.value(0).ty(), call.text(1)) {
        (Type::Object(fields), Ok(key)) => {
            fields.get(key).map_or_else(|| call.value(2).ty(), |field| field.ty.clone())
        }
        (ty, _) => ty.element(),
    }
}

fn lookup(call: &Call) -> OpResult {
    require(call.arguments.len() <= 3, "it takes a map, a key and at most one default")?;
    let map = call.value(0);
    let default = call.arguments.get(2).map(|default| fitted(default, map)).transpose()?;
    if !call.release.looks_up_by_key()
        && let Some(trace) = map.trace()
    {
        return Ok(call.unknown(&trace));
    }
    let found = match (map, call.value(1)) {
        (Value::Map(map), Value::String(key)) => map.get(key).cloned().or(default),
        (Value::Resource(resource), Value::String(key)) => resource.get(key).or(default),
        (Value::Opaque(map), key) => {
            let entry = key.as_str().and_then(|key| map.entry(key)).unwrap_or_else(|| map.picked());
            Value::one_of(&call.reason(), [entry].iter().chain(&default))
        }
        _ => Value::one_of(&call.reason(), members(&expanded(map)).iter().chain(&default)),
    };
    found.ok_or(Stop::Invalid("the map has no such key, and there is no default"))
}

/// The default takes the type of the elements of a map, though not of an object.
fn fitted(default: &Value, map: &Value) -> OpResult {
    let element = match map {
        Value::Map(entries) if entries.kind == MapKind::Map => map.ty().element(),
        Value::Opaque(map) if map.ty.element().is_primitive() => map.ty.element(),
        _ => Type::Any,
    };
    match convert(default, &element) {
        Err(_) if map.is_concrete() => {
            Err(Stop::Invalid("the default does not have the type of the map's elements"))
        }
        converted => Ok(converted.unwrap_or_else(|_| default.clone())),
    }
}

fn merged_type(call: &Call) -> Type {
    if !call.release.merges_by_key() {
        return Type::Any;
    }
    let maps = call.arguments.iter().map(expanded).collect_vec();
    if let Ok(ty) = maps.iter().map(Value::ty).all_equal_value() {
        return ty;
    }
    let mut all = BTreeMap::new();
    for map in &maps {
        match (map, map.ty()) {
            (Value::Map(map), _) => all.extend(map.iter().map(|(key, value)| (key.clone(), value.ty()))),
            (_, Type::Object(fields)) => {
                all.extend(fields.iter().map(|(key, field)| (key.clone(), field.ty.clone())));
            }
            _ => return Type::Any,
        }
    }
    Type::object(all)
}

fn merge(call: &Call) -> OpResult {
    let by_key = call.release.merges_by_key();
    require(by_key || !call.arguments.contains(&Value::NULL), "an argument is null")?;
    let awaited = if by_key {
        outermost_unknowns(&call.arguments)
    } else {
        Trace::join(call.arguments.iter().filter_map(Value::trace))
    };
    if let Some(trace) = awaited {
        return Ok(call.unknown(&trace));
    }
    let mut maps = Vec::new();
    // Terraform stops checking types at an argument that has none.
    let mut is_checked = true;
    for argument in call.arguments.iter().map(expanded) {
        let is_of_other_type = !matches!(argument.ty(), Type::Any | Type::Map(_) | Type::Object(_));
        is_checked &= is_of_other_type || !matches!(argument, Value::Null(_) | Value::Opaque(_));
        match &argument {
            Value::Map(_) | Value::Opaque(_) => maps.push(argument),
            Value::Null(_) if !(is_checked && is_of_other_type) => {}
            Value::List(list) if list.is_empty() && !is_checked => {}
            _ => return Err(Stop::Invalid("only maps and objects can be merged")),
        }
    }
    if maps.iter().any(|map| matches!(map, Value::Opaque(_))) {
        return Ok(merge_opaque(call, &maps));
    }
    let maps =
        maps.iter().filter_map(|map| if let Value::Map(map) = map { Some(map) } else { None }).collect_vec();
    let is_map = by_key
        && !maps.is_empty()
        && maps.iter().all(|map| map.kind == MapKind::Map)
        && maps.iter().filter_map(|map| map.values().next()).map(Value::ty).all_equal();
    let entries = maps.iter().flat_map(|map| map.iter().map(owned));
    Ok(Value::map(if is_map { MapKind::Map } else { MapKind::Object }, entries))
}

fn owned((key, value): (&SmolStr, &Value)) -> (SmolStr, Value) {
    (key.clone(), value.clone())
}

/// We do not have all the keys, but can still say what each of those that we have leads to.
fn merge_opaque(call: &Call, maps: &[Value]) -> Value {
    let mut entries: BTreeMap<SmolStr, Value> = BTreeMap::new();
    let mut others = Vec::new();
    let mut is_told_apart = true;
    let mut least: f64 = 0.0;
    for map in maps {
        least = least.max(extent(map).0);
        match map {
            Value::Map(map) => entries.extend(map.iter().map(owned)),
            Value::Opaque(opaque) => {
                for (key, earlier) in &mut entries {
                    *earlier =
                        Value::either(opaque, &opaque.entry(key).unwrap_or_else(|| opaque.picked()), earlier);
                }
                for (key, value) in opaque.entries.iter().flat_map(Map::iter) {
                    let earlier = Value::any_of(opaque, &others);
                    let joined = || {
                        earlier.map_or_else(|| value.clone(), |other| Value::either(opaque, value, &other))
                    };
                    entries.entry(key.clone()).or_insert_with(joined);
                }
                is_told_apart &= opaque.entries.is_some() || map.is_wholly_known();
                others.push(opaque.representative());
            }
            _ => {}
        }
    }
    others.extend(entries.values().cloned());
    let merged = opaque_of(call, Type::map(Type::Any), &others, (least, f64::INFINITY));
    Opaque { entries: is_told_apart.then(|| Map::new(MapKind::Object, entries)), ..merged }.into()
}

fn zipped_type(call: &Call) -> Type {
    match (call.list(0), call.value(1).ty()) {
        (_, Type::List(element)) => Type::Map(element),
        (Ok(keys), Type::Tuple(types)) if call.value(0).is_concrete() => {
            Type::object(keys.iter().filter_map(Value::as_str).cloned().zip(types.iter().cloned()))
        }
        _ => Type::Any,
    }
}

fn zipmap(call: &Call) -> OpResult {
    let (kind, values) = match (call.value(0), call.value(1)) {
        (Value::List(keys), Value::List(values)) => {
            require(keys.len() == values.len(), "there are not as many keys as values")?;
            (if values.kind == ListKind::Tuple { MapKind::Object } else { MapKind::Map }, values.to_vec())
        }
        (Value::List(keys), Value::Opaque(values)) => {
            (MapKind::Map, keys.iter().map(|_| values.picked()).collect())
        }
        (keys, values) => return Ok(with_opaque_keys(call, &members(values), extent(keys), extent(values))),
    };
    paired(call, kind, call.list(0)?, values)
}

fn paired(call: &Call, kind: MapKind, keys: &[Value], values: Vec<Value>) -> OpResult {
    let count = (keys.len() as f64, keys.len() as f64);
    match keys.iter().map(text).collect::<OpResult<Vec<_>>>() {
        Err(Stop::Opaque) => Ok(with_opaque_keys(call, &values, count, count)),
        keys => Ok(Value::map(kind, keys?.into_iter().map(SmolStr::from).zip(values))),
    }
}

fn with_opaque_keys(call: &Call, values: &[Value], keys: (f64, f64), count: (f64, f64)) -> Value {
    let range = (keys.0.max(count.0).min(1.0), keys.1.min(count.1));
    opaque_of(call, Type::map(Type::Any), values, range).into()
}

fn transpose(call: &Call) -> OpResult {
    let Value::Map(map) = call.value(0) else { return Err(Stop::Opaque) };
    let mut owners: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for (key, list) in map.iter() {
        require(*list != Value::NULL, "one of the lists is null")?;
        let Value::List(list) = list else { return Err(Stop::Opaque) };
        for element in list.iter() {
            owners.entry(text(element)?).or_default().push(key.clone().into());
        }
    }
    Ok(Value::map(MapKind::Map, owners.into_iter().map(|(element, keys)| (element.into(), new_list(keys)))))
}

fn map(call: &Call) -> OpResult {
    require(call.arguments.len().is_multiple_of(2), "the last key has no value")?;
    let (keys, values): (Vec<Value>, Vec<Value>) = call.arguments.iter().cloned().tuples::<(_, _)>().unzip();
    require(
        keys.iter().all(|key| matches!(key, Value::String(_) | Value::Opaque(_))),
        "a key is not a string",
    )?;
    require(keys.iter().filter_map(Value::as_str).all_unique(), "a key occurs twice")?;
    paired(call, MapKind::Map, &keys, harmonized(values)?)
}
