//! What a collection holds, and how many, whether or not it is at hand.

use itertools::Itertools;
use unicode_segmentation::UnicodeSegmentation;

use super::call::Call;
use crate::{
    eval::{
        modern::refine::not_null,
        stop::{OpResult, Stop},
    },
    release::Release,
    value::{
        Cause, ListKind, MapKind, MissingInput, Opaque, Reason, Trace, Type, Unknown, Value,
        convert::harmonize,
    },
};

/// The elements of a list or a map. An opaque one gives a single value that stands for them all.
pub(super) fn members(collection: &Value) -> Vec<Value> {
    match collection {
        Value::List(list) => list.to_vec(),
        Value::Map(map) => map.values().cloned().collect(),
        Value::Opaque(opaque) => vec![opaque.representative()],
        _ => Vec::new(),
    }
}

/// An opaque result whose elements are among `members`, and whose length is in `range`.
pub(super) fn opaque_of(call: &Call, ty: Type, members: &[Value], range: (f64, f64)) -> Opaque {
    let mut reason = call.reason();
    reason.chosen |= !members.iter().map(Value::is_wholly_known).all_equal();
    Opaque { ty, element: Value::any_of(&reason, members), refinements: not_null(Some(range)), ..reason }
}

/// The least and the most that `length` may give.
pub(super) fn extent(value: &Value) -> (f64, f64) {
    let exactly = |count: usize| (count as f64, count as f64);
    match value {
        Value::Null(_) => exactly(0),
        Value::String(text) => exactly(text.graphemes(true).count()),
        Value::List(list) => exactly(list.len()),
        Value::Map(map) => exactly(map.len()),
        _ => match value.ty() {
            Type::Tuple(types) => exactly(types.len()),
            Type::Object(fields) => exactly(fields.len()),
            _ => {
                let refinements = value.refinements();
                let (least, most) = refinements.range.unwrap_or((0.0, f64::INFINITY));
                (least.max(exactly(refinements.prefix.graphemes(true).count()).0), most)
            }
        },
    }
}

/// The extent of all of `values`, one after the other.
pub(super) fn total_extent<'a>(values: impl IntoIterator<Item = &'a Value>) -> (f64, f64) {
    values.into_iter().map(extent).fold((0.0, 0.0), |all, one| (all.0 + one.0, all.1 + one.1))
}

/// Whether a string or a collection is certainly not empty.
pub(super) fn is_filled(value: &Value) -> bool {
    value.as_str().map_or_else(|| extent(value).0 >= 1.0, |text| !text.is_empty())
}

/// For a set: the unknown elements that leave its length unknown, since they may equal others.
pub(super) fn open_length(value: &Value, release: Release) -> Option<Trace> {
    match value {
        _ if !release.doubts_set_length() => None,
        Value::List(list) if list.kind == ListKind::Set && list.len() > 1 => value.trace(),
        Value::Opaque(opaque) if matches!(opaque.ty, Type::Set(_)) && extent(value).1 > 1.0 => {
            let trace = value.trace()?;
            Some(if extent(value).0 < 2.0 {
                trace.and(&opaque.certainty().after_earlier_stages())
            } else {
                trace
            })
        }
        _ => None,
    }
}

/// The unknown elements of a set that each count as one, although they may well equal another.
///
/// An element with a cause of its own in a managed instance, such as its id, is taken for distinct.
pub(super) fn possible_twins(value: &Value, release: Release) -> Option<Trace> {
    let set = match value {
        Value::List(list) if list.kind == ListKind::Set && list.len() > 1 && !release.doubts_set_length() => {
            list
        }
        _ => return None,
    };
    let created = |trace: &Trace| {
        let causes = trace.routes().into_iter().filter_map(|route| match route.cause {
            Cause::Attribute {
                reason: Reason::StaleCount | Reason::DependsOn | Reason::Untargeted, ..
            }
            | Cause::Function { .. } => None,
            Cause::Attribute { object, module, key, name, .. } => Some((object, module, key, name)),
        });
        causes.unique().collect_vec()
    };
    let unknown = set.iter().filter_map(Value::trace).map(|trace| (created(&trace), trace)).collect_vec();
    let uses = unknown.iter().flat_map(|(causes, _)| causes).counts();
    let twins = unknown.iter().filter(|(causes, _)| causes.iter().all(|cause| uses[cause] > 1));
    Trace::join(twins.map(|(_, trace)| trace.clone()))
}

/// The causes of an unknown that Terraform takes for a list, or for something that may be one.
pub(super) fn as_unknown_list(unknown: &Unknown, expects_untyped: bool) -> Option<Trace> {
    let trace = unknown.trace.clone();
    match (&unknown.ty, unknown.refinements.typed_by) {
        (Type::Any, Some(resource)) => Some(trace.doubted(&MissingInput::Provider(resource))),
        (Type::Any, None) => expects_untyped.then_some(trace),
        (ty, _) => ty.is_sequence().then_some(trace),
    }
}

/// An opaque tuple or object as one of opaque members, since its type gives its shape.
pub(super) fn spelled_out(value: Value) -> Value {
    let Value::Opaque(opaque) = &value else { return value };
    let member = |ty: &Type| Value::from(opaque.like(ty.clone()));
    match &opaque.ty {
        _ if opaque.element.is_some() => value,
        Type::Tuple(types) => Value::list(ListKind::Tuple, types.iter().map(member)),
        Type::Object(fields) => {
            Value::map(MapKind::Object, fields.iter().map(|(name, field)| (name.clone(), member(&field.ty))))
        }
        _ => value,
    }
}

/// A resource as the object of its attributes.
pub(super) fn expanded(value: &Value) -> Value {
    match value {
        Value::Resource(resource) => resource.expand(),
        _ => spelled_out(value.clone()),
    }
}

pub(super) fn harmonized(values: Vec<Value>) -> OpResult<Vec<Value>> {
    harmonize(values).map_err(|_| Stop::Invalid("the values have no type in common"))
}

/// The unknowns among `values` themselves, leaving aside those inside them.
pub(super) fn outermost_unknowns<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Trace> {
    Trace::join(
        values.into_iter().filter(|value| matches!(value, Value::Unknown(_))).filter_map(Value::trace),
    )
}

pub(super) fn new_list(elements: impl IntoIterator<Item = Value>) -> Value {
    Value::list(ListKind::List, elements)
}
