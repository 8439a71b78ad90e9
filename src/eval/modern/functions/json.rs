//! To and from JSON.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use super::{
    call::Call,
    signature::{ANY, Function, Returns, STRING, function},
};
use crate::{
    eval::{
        go::encoding::write_json_string,
        modern::refine::not_null,
        stop::{OpResult, Stop, allow_size, require},
    },
    release::Release,
    syntax::text::normalized,
    value::{ListKind, MapKind, Number, Refinements, Type, Value},
};

pub(super) const FUNCTIONS: &[Function] = &[
    function("jsonencode", &[ANY.or_unknown().or_null()], Returns::FilledString, jsonencode),
    function("jsondecode", &[STRING], Returns::Any, jsondecode).nullable(),
];

fn jsonencode(call: &Call) -> OpResult {
    let value = call.value(0);
    crate::eval::stop::require(
        !matches!(value, Value::Null(_)) || call.release.encodes_null(),
        "the value is null",
    )?;
    let Some(trace) = value.trace() else { return Ok(encode(value, call.release)?.into()) };
    let prefix = match (value, value.ty()) {
        _ if !value.refinements().not_null => "",
        (Value::Resource(_), _) | (_, Type::Map(_) | Type::Object(_)) => "{",
        (_, Type::String) => "\"",
        (_, ty) if ty.is_sequence() => "[",
        _ => "",
    };
    Ok(call.unknown_with(trace, Refinements { prefix: prefix.into(), ..not_null(None) }))
}

pub(super) fn encode(value: &Value, release: Release) -> OpResult<String> {
    let mut json = String::new();
    write(value, &mut json, release)?;
    Ok(json)
}

/// A text that two concrete values of one type share only if they are equal.
pub(super) fn identity(value: &Value) -> Option<String> {
    encode(value, Release::V1).ok()
}

fn write(value: &Value, json: &mut String, release: Release) -> OpResult<()> {
    match value {
        Value::Null(_) => json.push_str("null"),
        Value::Bool(flag) => json.push_str(if *flag { "true" } else { "false" }),
        Value::Number(number) => {
            require(number.as_float().is_finite(), "JSON has no infinity")?;
            json.push_str(&number.to_string());
        }
        Value::String(text) => write_json_string(text, json, release),
        Value::List(list) => {
            json.push('[');
            for (at, element) in list.iter().enumerate() {
                json.extend((at > 0).then_some(','));
                write(element, json, release)?;
            }
            json.push(']');
        }
        Value::Map(map) => {
            json.push('{');
            for (at, (key, element)) in map.iter().enumerate() {
                json.extend((at > 0).then_some(','));
                write_json_string(key, json, release);
                json.push(':');
                write(element, json, release)?;
            }
            json.push('}');
        }
        Value::Resource(resource) => write(&resource.expand(), json, release)?,
        // The result would have to be sensitive, and only a resource has marks left at this point.
        Value::Opaque(_) | Value::Unknown(_) | Value::Marked(..) => return Err(Stop::Opaque),
    }
    allow_size(json.len())
}

fn jsondecode(call: &Call) -> OpResult {
    static STRING_OR_LONG_NUMBER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|[0-9][0-9.]{16}|[0-9][eE][+-]?[0-9]{2}"#).ok());
    let text = call.text(0)?;
    require(serde_json::from_str::<IgnoredAny>(text).is_ok(), "the string is not JSON")?;
    // Go also takes half a surrogate pair, any depth and any exponent.
    let json = serde_json::from_str(text).map_err(|_| Stop::Opaque)?;
    let may_round = STRING_OR_LONG_NUMBER
        .as_ref()
        .is_none_or(|pattern| pattern.find_iter(text).any(|found| !found.as_str().starts_with('"')));
    let fraction = |float: Option<f64>| match float.filter(|_| !may_round) {
        Some(float) => Value::Number(Number::computed(float)),
        None => call.reason().like(Type::Number).into(),
    };
    Ok(decoded(&json, &fraction))
}

fn decoded(json: &Json, fraction: &impl Fn(Option<f64>) -> Value) -> Value {
    match json {
        Json::Null => Value::NULL,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.as_i64().map_or_else(|| fraction(number.as_f64()), Value::from),
        Json::String(text) => normalized(text).into(),
        Json::Array(elements) => {
            Value::list(ListKind::Tuple, elements.iter().map(|each| decoded(each, fraction)))
        }
        Json::Object(entries) => Value::map(
            MapKind::Object,
            entries.iter().map(|(key, each)| (normalized(key), decoded(each, fraction))),
        ),
    }
}
