//! Functions that measure a list, or take parts of it.

use rustc_hash::FxHashSet;

use super::{
    arguments::converted,
    call::{Call, text},
    json::identity,
    members::{expanded, extent, is_filled, members, new_list, opaque_of, open_length, possible_twins},
    signature::{ANY, Function, LIST, NUMBER, ORDERED, Returns, SEQUENCE, STRINGS, function},
};
use crate::{
    eval::{
        Sink,
        modern::refine::{not_null, refined},
        stop::{OpResult, Stop, allow_size, require},
    },
    value::{Number, Opaque, Type, Value},
};

pub(super) const FUNCTIONS: &[Function] = &[
    function("length", &[ANY.or_unknown().with_inner_marks()], Returns::Number, length),
    function(
        "element",
        &[ORDERED.or_partial().with_inner_marks(), NUMBER],
        Returns::Of(element_type),
        element,
    )
    .nullable(),
    function("one", &[SEQUENCE.or_partial()], Returns::Of(element_type), one).nullable(),
    function("slice", &[ORDERED.or_partial().with_inner_marks(), NUMBER, NUMBER], Returns::Of(sliced), slice),
    function("compact", &[STRINGS], Returns::Strings, compact),
    function("distinct", &[LIST], Returns::Same, distinct),
    function("sort", &[SEQUENCE.or_unknown()], Returns::Strings, sort),
];

fn length(call: &Call) -> OpResult {
    let value = expanded(call.value(0));
    let is_measurable =
        matches!(value, Value::List(_) | Value::Map(_)) || !matches!(value.ty(), Type::Number | Type::Bool);
    require(is_measurable, "only a string or a collection has a length")?;
    if let Some(trace) = possible_twins(&value, call.release) {
        call.scope.assumed(Sink::AssumedLength, call.span, &trace);
    }
    let (least, most) = extent(&value);
    let unknown = |trace, range| refined(call.release, Type::Number, trace, not_null(range));
    Ok(match &value {
        // An earlier stage may well leave one element, and then the length is known.
        Value::Opaque(set)
            if least < 2.0
                && let Some(trace) = open_length(&value, call.release) =>
        {
            unknown(trace.doubted(&set.missing), Some((1.0, most)))
        }
        _ if let Some(trace) = open_length(&value, call.release) => unknown(trace, Some((1.0, most))),
        Value::Unknown(value) if !matches!(value.ty, Type::Tuple(_) | Type::Object(_)) => {
            unknown(value.trace.clone(), (value.ty != Type::Any).then_some((least, most)))
        }
        _ if least == most => Value::Number(Number::computed(least)),
        _ => call.opaque(Some((least, most))).into(),
    })
}

fn element_type(call: &Call) -> Type {
    match call.value(0).ty() {
        Type::Tuple(types) => {
            let index = if call.arguments.len() > 1 { call.integer(1).ok() } else { Some(0) };
            let at = index.and_then(|index| index.checked_rem_euclid(types.len() as i64));
            at.and_then(|at| types.get(at as usize)).cloned().unwrap_or_default()
        }
        ty => ty.element(),
    }
}

fn element(call: &Call) -> OpResult {
    const EMPTY: Stop = Stop::Invalid("the list has no elements");
    let list = match (call.value(0), call.value(1)) {
        (Value::Opaque(list), _) => return Ok(list.picked()),
        (Value::List(list), Value::Opaque(index)) => return Value::one_of(index, list.iter()).ok_or(EMPTY),
        _ => call.list(0)?,
    };
    let index = call.integer(1)?;
    let at = index.checked_rem_euclid(list.len() as i64).ok_or(EMPTY)?;
    require(index >= 0 || at == 0 || call.release.element_counts_back(), "the index cannot be negative")?;
    list.get(at as usize).cloned().ok_or(EMPTY)
}

fn one(call: &Call) -> OpResult {
    match call.value(0) {
        Value::Opaque(list) if is_filled(call.value(0)) => Ok(list.picked()),
        Value::Opaque(list) => Ok(Value::either(list, &list.picked(), &Value::NULL)),
        set if let Some(trace) = open_length(set, call.release) => Ok(call.unknown(&trace)),
        _ => match &**call.list(0)? {
            [] => Ok(Value::NULL),
            [only] => Ok(only.clone()),
            _ => Err(Stop::Invalid("the list has more than one element")),
        },
    }
}

fn sliced(call: &Call) -> Type {
    match call.value(0).ty() {
        Type::Tuple(types) => {
            let part = bounds(call).ok().and_then(|bounds| types.get(bounds));
            part.map_or(Type::Any, |part| Type::Tuple(part.into()))
        }
        ty => ty,
    }
}

fn slice(call: &Call) -> OpResult {
    let whole = call.value(0);
    match (whole, bounds(call)) {
        (Value::List(list), Ok(bounds)) => {
            let part = list.get(bounds).ok_or(Stop::Invalid("the end lies beyond the end of the list"))?;
            Ok(Value::list(list.kind, part.iter().cloned()))
        }
        (Value::Opaque(list), Ok(bounds)) if allow_size(bounds.len().saturating_mul(1024)).is_ok() => {
            Ok(new_list(bounds.map(|_| list.picked())))
        }
        (_, Err(Stop::Invalid(why))) => Err(Stop::Invalid(why)),
        _ => {
            let part =
                opaque_of(call, Type::list(whole.ty().element()), &members(whole), (0.0, extent(whole).1));
            // The part may leave out each unknown, unless all the elements are alike.
            let is_mixed = part.chosen && !whole.is_wholly_known();
            let element =
                part.element.as_ref().map(|each| if is_mixed { each.only_if(&part) } else { each.clone() });
            Ok(Opaque { element, ..part }.into())
        }
    }
}

fn bounds(call: &Call) -> OpResult<std::ops::Range<usize>> {
    let (start, end) = (call.integer(1)?, call.integer(2)?);
    require(start >= 0, "the start cannot be negative")?;
    require(start <= end, "the start lies after the end")?;
    Ok(start as usize..end as usize)
}

fn compact(call: &Call) -> OpResult {
    let list = call.value(0);
    let mut kept = members(list);
    kept.retain(|element| *element != Value::NULL && *element != Value::from(""));
    let certain = kept.iter().filter(|each| is_filled(each) && each.refinements().not_null).count();
    let range = match list {
        Value::List(_) if certain == kept.len() => return Ok(new_list(kept)),
        Value::List(_) => (certain as f64, kept.len() as f64),
        _ if kept.is_empty() => return Ok(new_list([])),
        _ => (extent(list).0 * certain as f64, extent(list).1),
    };
    Ok(opaque_of(call, call.result_type(), &kept, range).into())
}

fn distinct(call: &Call) -> OpResult {
    let list = call.value(0);
    let (least, most) = extent(list);
    if most <= 1.0 {
        return Ok(list.clone());
    }
    let mut kept = members(list);
    let mut seen = FxHashSet::default();
    kept.retain(|element| identity(element).is_none_or(|identity| seen.insert(identity)));
    let range = match list {
        Value::List(_) if seen.len() == kept.len() => return Ok(new_list(kept)),
        Value::List(_) => (seen.len().max(1) as f64, kept.len() as f64),
        _ => (least.min(1.0), most),
    };
    Ok(opaque_of(call, call.result_type(), &kept, range).into())
}

fn sort(call: &Call) -> OpResult {
    let given = call.value(0);
    let list = converted(given, &call.result_type(), call.release)
        .map_err(|_| Stop::Invalid("only strings, numbers and bools can be sorted"))?;
    let (least, most) = extent(given);
    let opaque = |members: &[Value]| opaque_of(call, call.result_type(), members, (least, most));
    Ok(match (&list, list.trace()) {
        (Value::Opaque(_), Some(trace)) if call.release.refines_results() => {
            opaque(&[Value::unknown(Type::String, trace)]).into()
        }
        (_, Some(trace)) => {
            let range = open_length(given, call.release).is_none().then_some((least, most));
            call.unknown_with(trace, not_null(range))
        }
        (Value::List(list), None) if list.contents().opaque => {
            new_list(opaque(list).element.into_iter().cycle().take(list.len()))
        }
        (Value::List(list), None) => {
            let mut texts: Vec<&str> = list.iter().map(text).collect::<OpResult<_>>()?;
            texts.sort_unstable();
            new_list(texts.into_iter().map(Value::from))
        }
        _ => opaque(&members(&list)).into(),
    })
}
