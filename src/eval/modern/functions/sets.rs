//! Functions on sets.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    arguments::converted,
    call::Call,
    json::identity,
    members::{
        extent, harmonized, members, new_list, opaque_of, open_length, outermost_unknowns, total_extent,
    },
    signature::{Function, Parameter, Returns, SEQUENCE, function},
};
use crate::{
    eval::{
        modern::refine::not_null,
        stop::{OpResult, Stop, allow_size},
    },
    value::{
        Contents, ListKind, Trace, Type, Value,
        convert::{convert, set, unify},
    },
};

const SET: Parameter = Parameter::converted(|| Type::set(Type::Any)).or_partial();
const FACTOR: Parameter = SEQUENCE.or_unknown().with_inner_marks();

pub(super) const FUNCTIONS: &[Function] = &[
    function("setunion", &[SET], Returns::Of(shared_type), setunion).then_any(SET),
    function("setintersection", &[SET], Returns::Of(shared_type), |call| keep(call, true)).then_any(SET),
    function("setsubtract", &[SET, SET], Returns::Of(shared_type), |call| keep(call, false)),
    function("setproduct", &[FACTOR, FACTOR], Returns::Of(product_type), setproduct).then_any(FACTOR),
];

fn shared_type(call: &Call) -> Type {
    let elements = call.arguments.iter().map(|set| set.ty().element()).collect_vec();
    Type::set(unify(&elements).unwrap_or_default())
}

fn has_opaque_set(call: &Call) -> bool {
    call.arguments.iter().any(|set| matches!(set, Value::Opaque(_)))
}

/// The elements of each argument, all of one type.
fn operands(call: &Call) -> OpResult<Vec<Vec<Value>>> {
    allow_size(Contents::of(&call.arguments).size)?;
    let sets = call.arguments.iter().map(members).collect_vec();
    // An empty set has a say in the type too.
    let ty = shared_type(call).element();
    let as_shared = |it: Value| if ty == Type::String { convert(&it, &ty).unwrap_or(it) } else { it };
    let mut all = harmonized(sets.concat())?.into_iter().map(as_shared);
    Ok(sets.iter().map(|set| all.by_ref().take(set.len()).collect()).collect())
}

fn setunion(call: &Call) -> OpResult {
    let all = operands(call)?.concat();
    if !has_opaque_set(call) {
        return Ok(set(all));
    }
    let (least, most) = total_extent(&call.arguments);
    Ok(opaque_of(call, call.result_type(), &all, (least.min(1.0), most)).into())
}

/// The elements of the first set that are in all the others, or else in none.
fn keep(call: &Call, shared: bool) -> OpResult {
    let sets = operands(call)?;
    if call.release.doubts_set_length()
        && let Some(trace) = Trace::join(call.arguments.iter().filter_map(Value::trace))
    {
        return Ok(call.unknown(&trace));
    }
    let Some((first, others)) = sets.split_first() else { return Ok(set([])) };
    // An element with an unknown in it differs from every other.
    let identities = |set: &Vec<Value>| -> Option<FxHashSet<String>> {
        set.iter().filter(|element| element.is_wholly_known()).map(identity).collect()
    };
    let others: Option<Vec<_>> = others.iter().map(identities).collect();
    match others.filter(|_| !has_opaque_set(call) && identities(first).is_some()) {
        Some(others) => {
            let is_kept = |element: &&Value| {
                let identity = identity(element);
                others.iter().all(|other| identity.as_ref().is_some_and(|own| other.contains(own)) == shared)
            };
            Ok(set(first.iter().filter(is_kept).cloned()))
        }
        None if first.is_empty() => Ok(set([])),
        None => Ok(opaque_of(call, call.result_type(), first, (0.0, extent(call.value(0)).1)).into()),
    }
}

fn product_type(call: &Call) -> Type {
    let types = call.arguments.iter().map(Value::ty).collect_vec();
    let element = |ty: &Type| match ty {
        Type::Tuple(types) => unify(types).unwrap_or_default(),
        _ => ty.element(),
    };
    let row = Type::Tuple(types.iter().map(element).collect());
    if types.iter().any(|ty| matches!(ty, Type::Set(_))) { Type::set(row) } else { Type::list(row) }
}

fn setproduct(call: &Call) -> OpResult {
    let open = call.arguments.iter().filter_map(|factor| open_length(factor, call.release));
    let (least, most) = call.arguments.iter().map(extent).fold((1.0, 1.0), |all: (f64, f64), one| {
        (all.0 * one.0, if all.1 == 0.0 || one.1 == 0.0 { 0.0 } else { all.1 * one.1 })
    });
    if let Some(trace) = Trace::join(outermost_unknowns(&call.arguments).into_iter().chain(open)) {
        // Terraform bounds the length only where that is small.
        let is_bounded = |factor| extent(factor).1 <= 1024.0 && open_length(factor, call.release).is_none();
        let is_small = most <= 2048.0 && call.arguments.iter().all(is_bounded);
        return Ok(
            call.unknown_with(call.followed(&trace), not_null(is_small.then_some((most.min(1.0), most))))
        );
    }
    let factor = |given: &Value| match given {
        Value::List(list) if list.kind == ListKind::Tuple => {
            let list = converted(given, &Type::list(Type::Any), call.release);
            list.map(|list| members(&list)).map_err(|_| Stop::Invalid("the elements have no type in common"))
        }
        _ => Ok(members(given)),
    };
    let factors: Vec<Vec<Value>> = call.arguments.iter().map(factor).collect::<OpResult<_>>()?;
    let count = factors.iter().fold(1_usize, |count, factor| count.saturating_mul(factor.len()));
    // A row takes far more memory than a byte of text.
    let row_size = factors.iter().map(|factor| 8 + Contents::of(factor).size / factor.len().max(1)).sum();
    allow_size(count.saturating_mul(row_size))?;
    let rows = factors.into_iter().multi_cartesian_product().map(|row| Value::list(ListKind::Tuple, row));
    Ok(match call.result_type() {
        ty if count > 0 && has_opaque_set(call) => {
            opaque_of(call, ty, &rows.collect_vec(), (least, most)).into()
        }
        Type::Set(_) => set(rows),
        _ => new_list(rows),
    })
}
