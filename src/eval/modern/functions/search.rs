//! Functions that look through a list for an element.

use rustc_hash::FxHashSet;

use super::{
    call::Call,
    json::identity,
    members::{extent, harmonized, members, new_list, opaque_of, outermost_unknowns},
    signature::{ANY, Function, LIST, ORDERED, Parameter, Returns, SEQUENCE, function},
};
use crate::{
    eval::{
        Sink,
        stop::{OpResult, Stop, require},
    },
    value::{Certainty, Opaque, Trace, Type, Value, convert::equals},
};

const FLAGS: Parameter = Parameter::converted(|| Type::list(Type::Bool)).or_partial();
const PARTIAL: Parameter = LIST.or_partial();

pub(super) const FUNCTIONS: &[Function] = &[
    function("contains", &[SEQUENCE.or_partial(), ANY.or_partial().or_null()], Returns::Bool, contains),
    function("index", &[ORDERED.or_partial(), ANY.or_partial()], Returns::Number, index),
    function("anytrue", &[FLAGS], Returns::Bool, |call| Ok(any(call, &hits(call, |flag| is(flag, true))))),
    function("alltrue", &[FLAGS], Returns::Bool, alltrue),
    function("matchkeys", &[PARTIAL, PARTIAL, PARTIAL], Returns::Same, matchkeys),
];

const HIT: Value = Value::Bool(true);
const MISS: Value = Value::Bool(false);

fn contains(call: &Call) -> OpResult {
    if *call.value(1) == Value::NULL && !call.release.contains_takes_null() {
        return Err(Stop::Invalid("argument 2: it cannot be null"));
    }
    let hits = matches(call);
    if call.release.contains_takes_unknown_for_hit()
        && let Some(trace) = outermost_unknowns(&hits)
    {
        return Ok(if hits.contains(&HIT) {
            HIT
        } else if trace.is_certain() {
            call.scope.assumed(Sink::AssumedMatch, call.span, &trace);
            HIT
        } else {
            undecided(call, &hits, &trace)
        });
    }
    Ok(any(call, &hits))
}

/// An opaque result that hinges on whether an element is unknown.
fn undecided(call: &Call, hits: &[Value], trace: &Trace) -> Value {
    let mut result = call.opaque(None);
    if Opaque::derived(Type::Any, hits).is_none()
        && let Certainty::HingesOn(missing) = trace.certainty()
    {
        result.missing = missing;
    }
    result.into()
}

fn index(call: &Call) -> OpResult {
    let hits = matches(call);
    require(hits.iter().any(|hit| *hit != MISS), "the list has no such element")?;
    Ok(match (first(call, &hits), hits.iter().position(|hit| *hit != MISS)) {
        (unknown @ Value::Unknown(_), _) => unknown,
        (_, Some(at)) if hits.get(at) == Some(&HIT) => at.into(),
        _ => call.opaque(Some((0.0, (extent(call.value(0)).1 - 1.0).max(0.0)))).into(),
    })
}

fn alltrue(call: &Call) -> OpResult {
    Ok(match first(call, &hits(call, |flag| is(flag, false))) {
        Value::Bool(found_false) => (!found_false).into(),
        undetermined => undetermined,
    })
}

/// A null counts as false.
fn is(flag: &Value, wanted: bool) -> Value {
    match flag {
        Value::Null(_) => (!wanted).into(),
        Value::Bool(flag) => (*flag == wanted).into(),
        _ => flag.clone(),
    }
}

fn matches(call: &Call) -> Vec<Value> {
    let wanted = call.value(1);
    hits(call, |element| {
        let hit = equals(element, wanted, call.release).unmarked().0.clone();
        // An opaque part may differ before the comparison reaches an unknown part.
        let is_partial = matches!(hit, Value::Unknown(_)) && !matches!(element, Value::Unknown(_));
        match is_partial.then(|| Opaque::derived(Type::Any, [element, wanted])).flatten() {
            Some(reason) => hit.only_if(&reason),
            None => hit,
        }
    })
}

/// What `test` says of each element of the first argument.
fn hits(call: &Call, test: impl Fn(&Value) -> Value) -> Vec<Value> {
    let Value::Opaque(list) = call.value(0) else { return members(call.value(0)).iter().map(test).collect() };
    let unsure = Value::from(list.like(Type::Bool));
    match test(&list.representative()) {
        Value::Bool(false) => Vec::new(),
        // Known elements may stand beside the unknown ones.
        unknown @ Value::Unknown(_) if list.chosen => vec![unsure, unknown],
        unknown @ Value::Unknown(_) => vec![unknown],
        _ => vec![unsure],
    }
}

/// Whether there is a hit, where one counts even after an unknown.
fn any(call: &Call, hits: &[Value]) -> Value {
    if hits.contains(&HIT) {
        return HIT;
    }
    let opaque = Opaque::derived(Type::Any, hits);
    match (outermost_unknowns(hits), opaque) {
        (Some(trace), opaque) => {
            let trace = trace.and(&opaque.as_ref().map(Opaque::certainty).unwrap_or_default());
            call.unknown(&trace)
        }
        (None, Some(_)) => call.opaque(None).into(),
        (None, None) => MISS,
    }
}

/// Whether there is a hit, where the search ends at the first unknown.
fn first(call: &Call, hits: &[Value]) -> Value {
    let end = hits.iter().position(|hit| matches!(hit, Value::Unknown(_) | Value::Bool(true)));
    any(call, end.and_then(|end| hits.get(..=end)).unwrap_or(hits))
}

fn matchkeys(call: &Call) -> OpResult {
    let (values, keys, wanted) = (call.value(0), call.value(1), call.value(2));
    let mut all = members(keys);
    let count = all.len();
    all.extend(members(wanted));
    let all = harmonized(all)?;
    let (key_list, wanted_list) = all.split_at(count);
    if let (Value::List(values), Value::List(keys)) = (values, keys) {
        require(values.len() == keys.len(), "there are not as many keys as values")?;
    }
    if wanted_list.is_empty() {
        return Ok(new_list([]));
    }
    if let Some(trace) = Trace::join([values, keys].into_iter().filter_map(Value::trace)) {
        let certainty =
            if let Value::Opaque(wanted) = wanted { wanted.has_some() } else { Certainty::Certain };
        return Ok(call.unknown(&trace.and(&certainty)));
    }
    // Terraform gives an empty list as soon as it compares a key with an unknown.
    let known = wanted_list.iter().take_while(|each| each.is_wholly_known());
    let identities = known.clone().map(identity).collect::<Option<FxHashSet<_>>>();
    let found: Option<Vec<bool>> = identities
        .filter(|_| call.arguments.iter().all(|list| matches!(list, Value::List(_))))
        .and_then(|wanted| key_list.iter().map(|key| Some(wanted.contains(&identity(key)?))).collect());
    let Some(found) = found else {
        return Ok(opaque_of(call, call.result_type(), &members(values), (0.0, extent(values).1)).into());
    };
    if known.count() < wanted_list.len() && found.contains(&false) {
        return Ok(new_list([]));
    }
    let values = call.list(0)?;
    Ok(new_list(values.iter().zip(found).filter(|(_, found)| *found).map(|(value, _)| value.clone())))
}
