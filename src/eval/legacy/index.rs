//! `list[position]` and `map[key]`.

use super::{
    kind::Kind,
    stop::{OpResult, Stop},
};
use crate::value::{Number, Opaque, Trace, Type, Value};

/// The type check: what kind an element of `target` has.
pub(super) fn element_kind(target: &Value) -> Result<Kind, &'static str> {
    let mixed = "this cannot be indexed, since its elements are not all of one type";
    match target {
        Value::List(list) if list.is_empty() => Err("an empty list cannot be indexed"),
        Value::Map(map) if map.is_empty() => Err("an empty map cannot be indexed"),
        // Each instance may index a long splat, so a flat list is not searched to its end.
        Value::List(list) if list.contents().depth == 1 && Kind::of(&list[0]) == Kind::String => {
            Ok(Kind::String)
        }
        Value::List(list) => Kind::common(list.iter()).ok_or(mixed),
        Value::Map(map) => Kind::common(map.values()).ok_or(mixed),
        Value::Opaque(opaque) if !opaque.ty.is_primitive() => Ok(match &opaque.element {
            Some(Value::Unknown(_)) => Kind::Unknown,
            _ => Kind::Any,
        }),
        _ => Err("only a list or a map can be indexed"),
    }
}

pub(super) fn element(target: &Value, key: &Value, is_spliced: bool) -> OpResult {
    match (target, key) {
        (Value::List(list), Value::Number(Number::Integer(position))) => {
            let found = usize::try_from(*position).ok().and_then(|position| list.get(position));
            found.cloned().ok_or_else(|| out_of_range(list, is_spliced && *position >= 0))
        }
        (Value::Map(map), Value::String(key)) => {
            map.get(key).cloned().ok_or(Stop::Invalid("the map has no such key"))
        }
        (Value::List(list), Value::Opaque(key)) => any_of(key, list.iter()),
        (Value::Map(map), Value::Opaque(key)) => any_of(key, map.values()),
        (Value::Opaque(opaque), _) => opaque.element().map_or_else(
            || {
                let ty = opaque.ty.element();
                let ty = if ty.is_primitive() { Type::String } else { ty };
                Opaque::derived(ty, [target, key]).map(Value::from).ok_or(Stop::Opaque)
            },
            Ok,
        ),
        _ => Err(Stop::Opaque),
    }
}

/// What is true of whichever of the `candidates` an opaque `key` picks.
pub(super) fn any_of<'a>(key: &Opaque, candidates: impl Iterator<Item = &'a Value>) -> OpResult {
    Value::one_of(key, candidates).ok_or(Stop::Opaque)
}

fn out_of_range(list: &[Value], may_grow: bool) -> Stop {
    let unspliced = list.iter().filter(|element| {
        may_grow && Kind::of(element) == Kind::Unknown && Kind::eventual(element).may_be(Kind::List)
    });
    Trace::join(unspliced.filter_map(Value::trace))
        .map_or(Stop::Invalid("the list has no element at this index"), Stop::ShortenedList)
}
