//! Fits the arguments of a call to the parameters of its function.

use super::{
    members::{open_length, spelled_out},
    signature::{Function, Needs, Parameter, Shape, Unmarking},
};
use crate::{
    release::Release,
    value::{
        ListKind, Marks, Trace, Type, Value,
        convert::{convert, describe, without_marks},
    },
};

pub(super) struct Prepared {
    pub(super) values: Vec<Value>,
    /// Whether a mark moves to the result.
    pub(super) marks: Marks,
    /// The unknowns that the function cannot do without.
    pub(super) awaited: Option<Trace>,
}

pub(super) fn prepare(function: &Function, given: Vec<Value>, release: Release) -> Result<Prepared, String> {
    let (needed, count) = (function.parameters.len(), given.len());
    if count < needed || (count > needed && function.rest.is_none()) {
        let least = if function.rest.is_some() { "at least " } else { "" };
        let plural = if needed == 1 { "" } else { "s" };
        return Err(format!("it takes {least}{needed} argument{plural}, and this call has {count}"));
    }
    let parameters = function.parameters.iter().chain(function.rest.iter().cycle());
    let (mut values, mut marks, mut awaited) = (Vec::with_capacity(count), Marks::NONE, Vec::new());
    for (at, (value, parameter)) in given.into_iter().zip(parameters).enumerate() {
        let (value, marked) = match parameter.marks {
            Unmarking::All => (without_marks(&value), value.contents().marks),
            Unmarking::Outermost => (value.unmarked().0.clone(), value.marks()),
            Unmarking::None => (value, Marks::NONE),
        };
        marks |= marked;
        let value = fit(value, *parameter, release).map_err(|why| format!("argument {}: {why}", at + 1))?;
        if matches!((parameter.needs, &value), (Needs::WhollyKnown, _) | (Needs::Known, Value::Unknown(_))) {
            awaited.extend(value.trace());
        }
        values.push(value);
    }
    Ok(Prepared { values, marks, awaited: Trace::join(awaited) })
}

fn fit(value: Value, parameter: Parameter, release: Release) -> Result<Value, String> {
    let (fits, needed): (fn(&Type) -> bool, _) = match (parameter.shape, &value) {
        (_, Value::Null(_)) if !parameter.takes_null => return Err("it cannot be null".into()),
        (Shape::Any, _) | (_, Value::Null(_)) | (Shape::Mapping, Value::Map(_) | Value::Resource(_)) => {
            return Ok(value);
        }
        (Shape::Converted(ty), _) => return converted(&value, &ty(), release),
        (_, Value::Resource(_)) => return Err("a list is needed, and this is an object".into()),
        (Shape::Ordered, Value::List(list)) if list.kind == ListKind::Set => {
            return Err("a set has no order: convert it with tolist() first".into());
        }
        (Shape::Sequence | Shape::Ordered, Value::List(_)) => return Ok(value),
        // What one version of a provider calls a set, another may call a list, so that alone is no error.
        (Shape::Sequence | Shape::Ordered, _) => (Type::is_sequence, "a list"),
        (Shape::Mapping, _) => (Type::is_mapping, "a map"),
    };
    match value.ty() {
        ty if ty == Type::Any || fits(&ty) => Ok(spelled_out(value)),
        ty => Err(format!("{needed} is needed, and this is {}", describe(&ty))),
    }
}

/// As [`convert`], but a set whose length is unknown makes an unknown list.
pub(super) fn converted(value: &Value, ty: &Type, release: Release) -> Result<Value, String> {
    let result = match convert(value, ty)? {
        Value::Unknown(unknown) if release.forgets_element_types() && *ty == Type::list(Type::Any) => {
            Value::unknown(ty.clone(), unknown.trace.clone())
        }
        result => result,
    };
    Ok(match open_length(value, release).filter(|_| matches!(ty, Type::List(_))) {
        Some(trace) => Value::unknown(result.ty(), trace),
        None => result,
    })
}
