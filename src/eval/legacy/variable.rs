//! What a value becomes when an expression reads it.

use smol_str::ToSmolStr;

use super::numeral;
use crate::value::{ListKind, MapKind, Number, Opaque, Type, Value};

/// 0.11 passes on only strings, lists and maps: `true` arrives as "1", and `1.50` as "1.5".
pub(crate) fn as_variable(value: &Value) -> Value {
    match value {
        _ if is_settled(value) => value.clone(),
        Value::Null(_) => "".into(),
        Value::Bool(bool) => if *bool { "1" } else { "0" }.into(),
        Value::Number(Number::Integer(integer)) => integer.to_smolstr().into(),
        Value::Number(Number::Float(float)) => numeral::fixed(*float, None).into(),
        Value::List(list) => Value::list(ListKind::Tuple, list.iter().map(as_variable)),
        Value::Map(map) => {
            Value::map(MapKind::Object, map.iter().map(|(key, value)| (key.clone(), as_variable(value))))
        }
        Value::Resource(resource) => as_variable(&resource.expand()),
        Value::Marked(_, inner) => as_variable(inner),
        Value::Opaque(opaque) if is_converted(&opaque.ty) => opaque.like(Type::String).into(),
        Value::Opaque(opaque) => {
            Opaque { element: opaque.element.as_ref().map(as_variable), ..Opaque::clone(opaque) }.into()
        }
        Value::Unknown(unknown) => Value::unknown(Type::String, unknown.trace.clone()),
        Value::String(_) => value.clone(),
    }
}

fn is_settled(value: &Value) -> bool {
    match value {
        Value::String(_) => true,
        Value::List(list) => list.iter().all(is_settled),
        Value::Map(map) => map.values().all(is_settled),
        Value::Opaque(opaque) => !is_converted(&opaque.ty) && opaque.element.iter().all(is_settled),
        Value::Unknown(unknown) => !is_converted(&unknown.ty),
        _ => false,
    }
}

fn is_converted(ty: &Type) -> bool {
    matches!(ty, Type::Number | Type::Bool)
}
