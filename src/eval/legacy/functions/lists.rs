//! Functions that build and reshape lists.

use itertools::Itertools;

use super::call::{Call, new_list, text_of};
use crate::{
    eval::legacy::{
        bounds::{Bounds, is_empty},
        kind::Kind,
        stop::{OpResult, Stop, require},
    },
    value::Value,
};

const MIXED: &str = "the elements of a list must all be of one type";

pub(super) fn length(call: &Call) -> OpResult {
    let subject = call.value(0)?;
    require(is_storable(subject), "length() takes a string, a list or a map")?;
    let length = Bounds::of_length(subject);
    Ok(match subject {
        Value::Opaque(opaque) => length.integer(opaque.like(Kind::Integer.ty())),
        _ => (length.least as i64).into(),
    })
}

pub(super) fn list(call: &Call) -> OpResult {
    require(call.arguments.iter().all(is_storable), "list() takes no number or boolean: put it in quotes")?;
    require(Kind::common(call.arguments).is_some(), MIXED)?;
    Ok(new_list(call.arguments.iter().cloned()))
}

pub(super) fn is_storable(value: &Value) -> bool {
    !matches!(Kind::of(value), Kind::Integer | Kind::Float | Kind::Bool)
}

pub(super) fn concat(call: &Call) -> OpResult {
    call.allow_total_size()?;
    let seen = || (0..call.arguments.len()).filter_map(|at| call.list(at).ok()).flatten();
    require(Kind::common(seen()).is_some(), MIXED)?;
    if let Ok(only) = call.arguments.iter().filter(|list| is_empty(list) != Some(true)).exactly_one() {
        return Ok(only.clone());
    }
    if call.arguments.iter().all(|list| matches!(list, Value::List(_))) {
        return Ok(new_list(seen().cloned()));
    }
    let length = call.arguments.iter().map(Bounds::of_length).fold(Bounds::exactly(0.0), Bounds::plus);
    Ok(length.refine(call.opaque(Kind::List)))
}

pub(super) fn compact(call: &Call) -> OpResult {
    let list = call.strings(0)?;
    let kept = list.iter().filter(|element| is_empty(element) == Some(false));
    let in_doubt = list.iter().filter(|element| is_empty(element).is_none()).count();
    if in_doubt == 0 {
        return Ok(new_list(kept.cloned()));
    }
    let least = kept.count() as f64;
    Ok(Bounds { least, most: least + in_doubt as f64 }.refine(call.opaque(Kind::List)))
}

pub(super) fn distinct(call: &Call) -> OpResult {
    require(call.arguments.len() == 1, "distinct() takes one argument")?;
    match call.strings(0)? {
        [_] => call.value(0).cloned(),
        list => {
            let texts: Vec<_> = list.iter().map(text_of).try_collect()?;
            Ok(new_list(texts.into_iter().unique().cloned().map(Value::from)))
        }
    }
}

pub(super) fn sort(call: &Call) -> OpResult {
    let list = call.strings(0)?;
    match list.iter().map(text_of).collect::<OpResult<Vec<_>>>() {
        Ok(texts) => Ok(new_list(texts.into_iter().sorted().cloned().map(Value::from))),
        Err(_) if list.len() == 1 => call.value(0).cloned(),
        Err(_) => {
            let shortest =
                list.iter().map(|element| Bounds::of_length(element).least).fold(f64::MAX, f64::min);
            let opaque = call.opaque(Kind::String);
            Ok(new_list(list.iter().map(|_| Bounds::at_least(shortest).refine(opaque.clone()))))
        }
    }
}

pub(super) fn slice(call: &Call) -> OpResult {
    let outside = || Stop::Invalid("slice() needs 0 <= start <= end <= the length of the list");
    let start = usize::try_from(call.integer(1)?).map_err(|_| outside())?;
    let end = usize::try_from(call.integer(2)?).ok().filter(|end| start <= *end).ok_or_else(outside)?;
    match call.list(0) {
        Ok(list) => Ok(new_list(list.get(start..end).ok_or_else(outside)?.iter().cloned())),
        Err(_) if start == end => Ok(new_list([])),
        Err(_) => Ok(Bounds::exactly((end - start) as f64).refine(call.opaque(Kind::List))),
    }
}

pub(super) fn chunklist(call: &Call) -> OpResult {
    match usize::try_from(call.integer(1)?) {
        Err(_) => Err(Stop::Invalid("the size of a chunk cannot be negative")),
        Ok(0) => Ok(new_list([call.value(0)?.clone()])),
        Ok(size) => Ok(new_list(call.list(0)?.chunks(size).map(|chunk| new_list(chunk.iter().cloned())))),
    }
}

pub(super) fn flatten(call: &Call) -> OpResult {
    fn gather(value: &Value, leaves: &mut Vec<Value>, is_whole: &mut bool) {
        match value {
            Value::List(list) => list.iter().for_each(|element| gather(element, leaves, is_whole)),
            _ if Kind::of(value).may_be(Kind::List) => *is_whole = false,
            _ => leaves.push(value.clone()),
        }
    }
    let (mut leaves, mut is_whole) = (Vec::new(), true);
    gather(call.value(0)?, &mut leaves, &mut is_whole);
    Ok(if is_whole {
        new_list(leaves)
    } else {
        Bounds::at_least(leaves.len() as f64).refine(call.opaque(Kind::List))
    })
}
