//! Functions that change the type or the mark of a value.

use super::{
    arguments::converted,
    call::Call,
    signature::{ANY, Function, Parameter, Returns, function},
};
use crate::{
    eval::stop::{OpResult, Stop},
    value::{MissingInput, Type, Value},
};

const MARKED: Parameter = ANY.or_unknown().or_null().with_marks();

pub(super) const FUNCTIONS: &[Function] = &[
    to("tostring", Returns::String),
    to("tonumber", Returns::Number),
    to("tobool", Returns::Bool),
    to("tolist", Returns::Of(|_| Type::list(Type::Any))),
    to("toset", Returns::Of(|_| Type::set(Type::Any))),
    to("tomap", Returns::Of(|_| Type::map(Type::Any))),
    function("sensitive", &[MARKED], Returns::Same, |call| Ok(call.value(0).clone().sensitive_if(true))),
    function("nonsensitive", &[MARKED], Returns::Same, |call| Ok(call.value(0).unmarked().0.clone())),
    function("issensitive", &[MARKED], Returns::Bool, issensitive).nullable(),
    function("ephemeralasnull", &[MARKED], Returns::Same, ephemeralasnull),
];

/// An ephemeral value has the same mark here as a sensitive one, so a marked value may or may not be null.
fn ephemeralasnull(call: &Call) -> OpResult {
    let value = call.value(0);
    let is_open = value.contents().sensitive && value.is_wholly_known();
    Ok(if is_open {
        Value::opaque(value.ty(), MissingInput::Function("ephemeralasnull".into()))
    } else {
        value.clone()
    })
}

const fn to(name: &'static str, ty: Returns) -> Function {
    function(name, const { &[MARKED.with_inner_marks()] }, ty, convert).nullable()
}

fn convert(call: &Call) -> OpResult {
    let ty = call.result_type();
    let result = converted(call.value(0), &ty, call.release).map_err(|_| {
        Stop::Invalid(match ty {
            Type::String => "only a number or a bool converts to a string",
            Type::Number => "only a string that spells a number converts to one",
            Type::Bool => "only the strings \"true\" and \"false\" convert to a bool",
            Type::Map(_) => "it takes a map or an object whose elements have a type in common",
            _ => "it takes a list, a set or a tuple whose elements have a type in common",
        })
    })?;
    let Value::Unknown(unknown) = call.value(0) else { return Ok(result) };
    // An unknown loses all that was certain of it.
    let stays_untyped = unknown.ty == Type::Any && !call.release.expects_untyped_lists();
    Ok(Value::unknown(if stays_untyped { Type::Any } else { ty }, unknown.trace.clone()))
}

fn issensitive(call: &Call) -> OpResult {
    Ok(match call.value(0) {
        Value::Sensitive(_) => true.into(),
        Value::Unknown(unknown) if call.release.doubts_marks_of_unknowns() => call.unknown(&unknown.trace),
        // It may come from an attribute that its provider marks.
        Value::Opaque(_) => call.opaque(None).into(),
        _ => false.into(),
    })
}
