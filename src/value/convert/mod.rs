//! Type conversion, from 0.12 on.
//!
//! A null or an empty collection may have lost its type on the way. Where that leaves us unsure, a conversion succeeds.

mod equality;
mod set;
#[cfg(test)]
mod tests;
mod types;

pub(crate) use equality::equals;
pub(crate) use set::set;
use smol_str::SmolStr;
pub(crate) use types::{describe, unify};

use super::{Field, List, ListKind, Map, MapKind, Number, Opaque, Refinements, Type, Unknown, Value};

/// `value` as a `ty`, or why it cannot be one. The reason never quotes the value.
pub(crate) fn convert(value: &Value, ty: &Type) -> Result<Value, String> {
    if conforms(value, ty) {
        return Ok(value.clone());
    }
    match (value, ty) {
        (Value::Marked(marks, inner), _) => Ok(convert(inner, ty)?.marked(*marks)),
        (Value::Null(_), _) => {
            Ok(Value::null(&types::converted(&value.ty(), ty).unwrap_or_else(|| ty.clone())))
        }
        (Value::List(list), Type::List(element) | Type::Set(element)) if list.is_empty() => {
            let kind = if matches!(ty, Type::Set(_)) { ListKind::Set } else { ListKind::List };
            let kept =
                list.element_type().filter(|_| **element == Type::Any).map(|it| Type::list(it.clone()));
            Ok(Value::list(kind, []).typed(kept.as_ref().unwrap_or(ty)))
        }
        (Value::Map(map), Type::Map(_)) if map.is_empty() => Ok(Value::map(MapKind::Map, []).typed(ty)),
        (Value::Unknown(unknown), _) => convert_unknown(unknown, ty),
        (Value::Opaque(opaque), _) => convert_opaque(opaque, ty),
        (Value::Bool(flag), Type::String) => Ok(if *flag { "true" } else { "false" }.into()),
        (Value::Number(number), Type::String) => Ok(smol_str::format_smolstr!("{number}").into()),
        (Value::String(text), Type::Number) => {
            parse_number(text).ok_or_else(|| "this string does not spell a number".into())
        }
        (Value::String(text), Type::Bool) => match text.as_str() {
            "true" | "1" => Ok(true.into()),
            "false" | "0" => Ok(false.into()),
            _ => Err("only the strings \"true\" and \"false\" convert to a bool".into()),
        },
        (Value::List(list), Type::List(element)) => Ok(Value::list(ListKind::List, elements(list, element)?)),
        (Value::List(list), Type::Set(element)) => Ok(set(elements(list, element)?)),
        (Value::List(list), Type::Tuple(types)) => tuple(list, types),
        (Value::Map(map), Type::Map(element)) => entries(map, element),
        (Value::Map(map), Type::Object(fields)) => object(fields.iter(), |name| map.get(name).cloned()),
        (Value::Resource(resource), Type::Object(fields)) => object(fields.iter(), |name| resource.get(name)),
        (Value::Resource(resource), Type::Map(_)) => convert(&resource.expand(), ty),
        (Value::Resource(_), _) => Err(mismatch(&Type::object([]), ty)),
        _ => Err(mismatch(&value.ty(), ty)),
    }
}

/// `values`, all converted to the one type that they can share.
pub(crate) fn harmonize(values: Vec<Value>) -> Result<Vec<Value>, String> {
    match types::shared_by(&values).ok_or("the elements have no type in common")? {
        Type::Any => Ok(values),
        ty => values.iter().map(|value| convert(value, &ty)).collect(),
    }
}

/// The number that `text` spells, if any.
pub(crate) fn parse_number(text: &str) -> Option<Value> {
    if let Ok(integer) = text.parse::<i64>() {
        return Some(integer.into());
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if matches!(unsigned, "Inf" | "inf") {
        return text.parse().ok().map(|it| Value::Number(Number::computed(it)));
    }
    if unsigned.starts_with(char::is_alphabetic) {
        return None;
    }
    let float: f64 = text.parse().ok()?;
    let mantissa = unsigned.split(['e', 'E']).next().unwrap_or_default().replace('.', "");
    let digits = mantissa.trim_matches('0');
    // Terraform keeps some 150 digits, so a number that loses any on the way is one we do not know.
    let shortest = format!("{:e}", float.abs()).replace('.', "");
    let exact = digits.is_empty() || shortest.split('e').next() == Some(digits);
    Some(if exact { Value::Number(Number::computed(float)) } else { Value::opaque(Type::Number, inexact()) })
}

fn inexact() -> super::MissingInput {
    super::MissingInput::Function(SmolStr::new_static("tonumber"))
}

/// `value` with no mark at any depth. Resources inside it are left as they are.
pub(crate) fn without_marks(value: &Value) -> Value {
    match value {
        _ if !value.contents().marks.any() => value.clone(),
        Value::Marked(_, inner) => without_marks(inner),
        Value::List(list) => Value::list(list.kind, list.iter().map(without_marks)),
        Value::Map(map) => {
            Value::map(map.kind, map.iter().map(|(key, value)| (key.clone(), without_marks(value))))
        }
        Value::Opaque(opaque) => opaque.map_members(without_marks).into(),
        _ => value.clone(),
    }
}

/// Whether conversion would change nothing.
fn conforms(value: &Value, ty: &Type) -> bool {
    match (value, ty) {
        (_, Type::Any)
        | (Value::String(_), Type::String)
        | (Value::Number(_), Type::Number)
        | (Value::Bool(_), Type::Bool) => true,
        (Value::Null(own), _) => own.as_deref().is_some_and(|own| types::is_instance_of(own, ty)),
        (Value::Marked(_, inner), _) => conforms(inner, ty),
        (Value::Unknown(unknown), _) => unknown.ty == *ty,
        (Value::Opaque(opaque), _) => opaque.ty == *ty && opaque.element.is_none(),
        (Value::List(list @ List { kind: ListKind::List, .. }), Type::List(element))
        | (Value::List(list @ List { kind: ListKind::Set, .. }), Type::Set(element)) => {
            !list.lacks_type(element) && list.iter().all(|value| conforms(value, element))
        }
        (Value::List(list @ List { kind: ListKind::Tuple, .. }), Type::Tuple(types)) => {
            list.len() == types.len() && list.iter().zip(types.iter()).all(|(value, ty)| conforms(value, ty))
        }
        (Value::Map(map @ Map { kind: MapKind::Map, .. }), Type::Map(element)) => {
            !map.lacks_type(element) && map.values().all(|value| conforms(value, element))
        }
        (Value::Map(map @ Map { kind: MapKind::Object, .. }), Type::Object(fields)) => {
            map.len() == fields.len()
                && map.iter().zip(fields.iter()).all(|((key, value), (name, field))| {
                    key == name && default_for(value, field).is_none() && conforms(value, &field.ty)
                })
        }
        _ => false,
    }
}

fn elements(list: &List, ty: &Type) -> Result<Vec<Value>, String> {
    let convert = |(index, value)| convert(value, ty).map_err(|why| format!("element {index}: {why}"));
    let values = list.iter().enumerate().map(convert).collect::<Result<_, _>>()?;
    if ty.has_any() { harmonize(values) } else { Ok(values) }
}

fn tuple(list: &List, types: &[Type]) -> Result<Value, String> {
    if list.len() != types.len() {
        return Err(format!("a tuple of length {} is needed, and this has {}", types.len(), list.len()));
    }
    let convert = |(index, (value, ty))| convert(value, ty).map_err(|why| format!("element {index}: {why}"));
    let values = list.iter().zip(types).enumerate().map(convert).collect::<Result<_, _>>()?;
    Ok(Value::List(List::new(ListKind::Tuple, values)))
}

fn entries(map: &Map, ty: &Type) -> Result<Value, String> {
    let convert = |value| convert(value, ty).map_err(|why| format!("an element: {why}"));
    let values = map.values().map(convert).collect::<Result<_, _>>()?;
    let values = if ty.has_any() { harmonize(values)? } else { values };
    Ok(Value::map(MapKind::Map, map.keys().cloned().zip(values)))
}

fn object<'a>(
    fields: impl Iterator<Item = (&'a SmolStr, &'a Field)>,
    get: impl Fn(&str) -> Option<Value>,
) -> Result<Value, String> {
    let attribute = |(name, field): (&SmolStr, &Field)| {
        let given = get(name).or_else(|| field.default.clone());
        let given = given.ok_or_else(|| format!("the attribute `{name}` is missing"))?;
        let value = convert(default_for(&given, field).unwrap_or(&given), &field.ty);
        Ok((name.clone(), value.map_err(|why| format!("attribute `{name}`: {why}"))?))
    };
    Ok(Value::map(MapKind::Object, fields.map(attribute).collect::<Result<Vec<_>, String>>()?))
}

/// What `optional()` puts in the place of `value`.
fn default_for<'a>(value: &Value, field: &'a Field) -> Option<&'a Value> {
    let is_null = |value: &Value| matches!(value.unmarked().0, Value::Null(_));
    field.default.as_ref().filter(|default| is_null(value) && !is_null(default))
}

fn convert_unknown(unknown: &Unknown, to: &Type) -> Result<Value, String> {
    let ty = types::converted(&unknown.ty, to).ok_or_else(|| mismatch(&unknown.ty, to))?;
    let refinements = carried(&unknown.refinements, &unknown.ty, &ty);
    Ok(Unknown { ty, refinements, trace: unknown.trace.clone() }.narrowed())
}

fn convert_opaque(opaque: &Opaque, to: &Type) -> Result<Value, String> {
    let ty = types::converted(&opaque.ty, to).ok_or_else(|| mismatch(&opaque.ty, to))?;
    // There may be no element at all, so one that does not fit is no error.
    let fitted = |element: &Value| convert(element, &to.element()).unwrap_or_else(|_| element.clone());
    let refinements = carried(&opaque.refinements, &opaque.ty, &ty);
    Ok(Opaque { ty, refinements, ..opaque.map_members(fitted) }.into())
}

/// What stays certain of a value that changes its type. A release without refinements must overlook it.
fn carried(refinements: &Refinements, from: &Type, to: &Type) -> Refinements {
    if from == to {
        return refinements.clone();
    }
    let length = match from {
        Type::Tuple(types) => Some((types.len() as f64, types.len() as f64)),
        Type::Object(fields) => Some((fields.len() as f64, fields.len() as f64)),
        _ => refinements.range.filter(|_| !from.is_primitive()),
    };
    let range = match to {
        Type::Set(_) => length.map(|(least, most)| (least.min(1.0), most)),
        Type::List(_) | Type::Map(_) => length,
        _ => None,
    };
    Refinements { not_null: refinements.not_null, range, ..Refinements::default() }
}

fn mismatch(from: &Type, to: &Type) -> String {
    match (describe(from), describe(to)) {
        (from, to) if from == to => format!("{to} of another type is needed"),
        (from, to) => format!("{to} is needed, and this is {from}"),
    }
}
