//! Functions that change the type or the mark of a value.

use super::{
    arguments::converted,
    call::Call,
    signature::{ANY, Function, Parameter, Returns, function},
};
use crate::{
    eval::stop::{OpResult, Stop},
    value::{Marks, Type, Value},
};

const MARKED: Parameter = ANY.or_unknown().or_null().with_marks();

pub(super) const FUNCTIONS: &[Function] = &[
    to("tostring", Returns::String),
    to("tonumber", Returns::Number),
    to("tobool", Returns::Bool),
    to("tolist", Returns::Of(|_| Type::list(Type::Any))),
    to("toset", Returns::Of(|_| Type::set(Type::Any))),
    to("tomap", Returns::Of(|_| Type::map(Type::Any))),
    function("sensitive", &[MARKED], Returns::Same, |call| {
        Ok(call.value(0).clone().marked(Marks::SENSITIVE))
    }),
    function("nonsensitive", &[MARKED], Returns::Same, nonsensitive),
    function("issensitive", &[MARKED], Returns::Bool, issensitive).nullable(),
    function("ephemeralasnull", &[MARKED], Returns::Same, |call| Ok(ephemeral_as_null(call.value(0))))
        .nullable(),
];

fn nonsensitive(call: &Call) -> OpResult {
    let (value, marks) = call.value(0).unmarked();
    Ok(value.clone().marked(Marks { sensitive: false, ..marks }))
}

fn ephemeral_as_null(value: &Value) -> Value {
    match value {
        _ if !value.contents().marks.ephemeral => value.clone(),
        Value::Marked(marks, inner) if marks.ephemeral => {
            let bare = if matches!(**inner, Value::Unknown(_)) { Value::clone(inner) } else { Value::NULL };
            bare.marked(Marks { ephemeral: false, ..*marks })
        }
        Value::Marked(marks, inner) => ephemeral_as_null(inner).marked(*marks),
        Value::List(list) => Value::list(list.kind, list.iter().map(ephemeral_as_null)),
        Value::Map(map) => {
            Value::map(map.kind, map.iter().map(|(key, it)| (key.clone(), ephemeral_as_null(it))))
        }
        Value::Opaque(opaque) => opaque.map_members(ephemeral_as_null).into(),
        _ => value.clone(),
    }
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
        Value::Marked(marks, _) => marks.sensitive.into(),
        Value::Unknown(unknown) if call.release.doubts_marks_of_unknowns() => call.unknown(&unknown.trace),
        // It may come from an attribute that its provider marks.
        Value::Opaque(_) => call.opaque(None).into(),
        _ => false.into(),
    })
}
