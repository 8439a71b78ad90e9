//! Functions that give the first of their arguments that is not empty.

use super::{
    call::{Call, FILLED},
    members::{extent, harmonized, is_filled},
    signature::{ANY, Function, ORDERED, Parameter, Returns, function},
};
use crate::{
    eval::{
        modern::refine::not_null,
        stop::{OpResult, Stop},
    },
    value::{Opaque, Refinements, Type, Value, convert::unify},
};

const CANDIDATE: Parameter = ANY.or_unknown().or_null();
const LIST: Parameter = ORDERED.or_unknown().or_null();

pub(super) const FUNCTIONS: &[Function] = &[
    function("coalesce", &[CANDIDATE], Returns::Of(shared_type), coalesce).then_any(CANDIDATE),
    function("coalescelist", &[LIST], Returns::Any, coalescelist).then_any(LIST),
];

fn shared_type(call: &Call) -> Type {
    unify(&call.arguments.iter().map(Value::ty).collect::<Vec<_>>()).unwrap_or_default()
}

fn coalesce(call: &Call) -> OpResult {
    let is_taken = |value: &Value| match value {
        Value::Null(_) => Some(false),
        Value::String(text) => Some(!text.is_empty()),
        Value::Opaque(opaque) => {
            let may_be_empty = matches!(opaque.ty, Type::String | Type::Any) && !is_filled(value);
            (opaque.refinements.not_null && !may_be_empty).then_some(true)
        }
        _ => Some(true),
    };
    let result = first(call, &harmonized(call.arguments.clone())?, is_taken);
    let result = result.ok_or(Stop::Invalid("every argument is null or an empty string"))?;
    Ok(if result.ty() == Type::String { filled(result) } else { result })
}

fn coalescelist(call: &Call) -> OpResult {
    let is_taken = |value: &Value| match extent(value) {
        (1.0.., _) => Some(true),
        (_, 0.0) => Some(false),
        _ => None,
    };
    first(call, &call.arguments, is_taken).map(filled).ok_or(Stop::Invalid("every list is empty"))
}

/// `is_taken` gives `None` where that hinges on something opaque.
fn first(call: &Call, candidates: &[Value], is_taken: impl Fn(&Value) -> Option<bool>) -> Option<Value> {
    let mut possible = Vec::new();
    for candidate in candidates {
        if let Value::Unknown(unknown) = candidate {
            possible.push(call.unknown(&unknown.trace));
            break;
        }
        let taken = is_taken(candidate);
        possible.extend((taken != Some(false)).then(|| candidate.clone()));
        if taken == Some(true) {
            break;
        }
    }
    let result = match Opaque::derived(Type::Any, possible.iter().rev().skip(1)) {
        Some(reason) => Value::one_of(&reason, &possible)?,
        None => possible.pop()?,
    };
    Some(narrowed(result, |known| Refinements { not_null: true, ..known }))
}

fn filled(value: Value) -> Value {
    narrowed(value, |known| {
        let (least, most) = known.range.unwrap_or(FILLED);
        Refinements { prefix: known.prefix, ..not_null(Some((least.max(1.0), most))) }
    })
}

fn narrowed(value: Value, narrow: impl Fn(Refinements) -> Refinements) -> Value {
    match value {
        Value::Opaque(opaque) => {
            Opaque { refinements: narrow(opaque.refinements.clone()), ..Opaque::clone(&opaque) }.into()
        }
        _ => value,
    }
}
