//! OpenTofu's functions that say what an unknown value will turn out to be.

use super::{
    arguments::converted,
    call::Call,
    signature::{ANY, Function, NUMBER, Parameter, Returns, STRING, function},
};
use crate::{
    eval::stop::{OpResult, Stop},
    value::{Refinements, Type, Unknown, Value},
};

const VALUE: Parameter = ANY.or_unknown().or_null();

macro_rules! lengths {
    ($name:expr, $ty:expr, $bounds:expr, $($parameter:expr),+) => {
        function($name, &[VALUE, $($parameter),+], Returns::Of(|_| $ty(Type::Any)), |call| within(call, $bounds(call)?)).nullable()
    };
}

pub(super) const FUNCTIONS: &[Function] = &[
    function("assumeequal", &[VALUE, VALUE], Returns::Any, |call| Ok(call.value(1).clone())).nullable(),
    function("assumenotnull", &[VALUE], Returns::Same, |call| refined(call, |it| it.not_null = true)),
    function("assumestringprefix", &[VALUE, STRING], Returns::String, with_prefix).nullable(),
    lengths!("assumelistlength", Type::list, between, NUMBER, NUMBER),
    lengths!("assumelistlengthmin", Type::list, at_least, NUMBER),
    lengths!("assumelistlengthmax", Type::list, at_most, NUMBER),
    lengths!("assumesetlength", Type::set, between, NUMBER, NUMBER),
    lengths!("assumesetlengthmin", Type::set, at_least, NUMBER),
    lengths!("assumesetlengthmax", Type::set, at_most, NUMBER),
    lengths!("assumemaplength", Type::map, between, NUMBER, NUMBER),
    lengths!("assumemaplengthmin", Type::map, at_least, NUMBER),
    lengths!("assumemaplengthmax", Type::map, at_most, NUMBER),
];

fn between(call: &Call) -> OpResult<(f64, f64)> {
    Ok((call.number(1)?.as_float(), call.number(2)?.as_float()))
}

fn at_least(call: &Call) -> OpResult<(f64, f64)> {
    Ok((call.number(1)?.as_float(), f64::INFINITY))
}

fn at_most(call: &Call) -> OpResult<(f64, f64)> {
    Ok((0.0, call.number(1)?.as_float()))
}

fn within(call: &Call, (least, most): (f64, f64)) -> OpResult {
    crate::eval::stop::allow_size(least as usize)?;
    refined(call, |it| {
        it.range = Some(it.range.map_or((least, most), |it| (it.0.max(least), it.1.min(most))));
    })
}

fn with_prefix(call: &Call) -> OpResult {
    let prefix = call.text(1)?;
    refined(call, |it| it.prefix = prefix.into())
}

fn refined(call: &Call, refine: impl FnOnce(&mut Refinements)) -> OpResult {
    let value = converted(call.value(0), &call.result_type(), call.release)
        .map_err(|_| Stop::Invalid("the value is of another type"))?;
    let Value::Unknown(unknown) = &value else { return Ok(value) };
    let mut unknown = Unknown::clone(unknown);
    refine(&mut unknown.refinements);
    Ok(unknown.narrowed())
}
