//! Encodings, hashes, and the functions whose results we never have.

use sha2::Digest;

use super::{
    call::{Call, new_text},
    lists::is_storable,
};
use crate::{
    eval::{
        go::encoding::{escape_query, from_base64, to_base64, write_json_string},
        legacy::{
            bounds::Bounds,
            kind::Kind,
            stop::{OpResult, Stop, require},
        },
    },
    release::Release,
    value::{Opaque, Value},
};

pub(super) fn base64encode(call: &Call) -> OpResult {
    Ok(to_base64(call.text(0)?).into())
}

pub(super) fn base64decode(call: &Call) -> OpResult {
    new_text(&from_base64(call.text(0)?)?)
}

pub(super) fn hex_hash<Hash: Digest>(call: &Call) -> OpResult {
    Ok(hex::encode(Hash::digest(call.text(0)?)).into())
}

pub(super) fn base64_hash<Hash: Digest>(call: &Call) -> OpResult {
    Ok(to_base64(Hash::digest(call.text(0)?)).into())
}

pub(super) fn urlencode(call: &Call) -> OpResult {
    Ok(escape_query(call.text(0)?).into())
}

pub(super) fn jsonencode(call: &Call) -> OpResult {
    require(is_storable(call.value(0)?), "jsonencode() takes a string, a list or a map")?;
    let mut json = String::new();
    write_json(call.value(0)?, &mut json)?;
    Ok(json.into())
}

fn write_json(value: &Value, json: &mut String) -> OpResult<()> {
    match value {
        Value::String(text) => write_json_string(text, json, Release::V0_11),
        Value::List(list) => {
            json.push('[');
            for (at, element) in list.iter().enumerate() {
                json.extend((at > 0).then_some(','));
                write_json(element, json)?;
            }
            json.push(']');
        }
        Value::Map(map) => {
            json.push('{');
            for (at, (key, element)) in map.iter().enumerate() {
                json.extend((at > 0).then_some(','));
                write_json_string(key, json, Release::V0_11);
                json.push(':');
                write_json(element, json)?;
            }
            json.push('}');
        }
        _ => return Err(Stop::Opaque),
    }
    Ok(())
}

pub(super) fn bcrypt(call: &Call) -> OpResult {
    require(call.arguments.len() <= 2, "bcrypt() takes at most 2 arguments")?;
    if let Ok(cost) = call.text(1) {
        require(cost.parse().is_ok_and(|cost: i64| cost <= 31), "the cost must be a whole number up to 31")?;
    }
    volatile(call)
}

/// A string that Terraform knows at plan time, and that differs in every run.
pub(super) fn volatile(call: &Call) -> OpResult {
    Ok(Bounds::at_least(1.0).refine(Opaque { volatile: true, ..call.opaque(Kind::String) }))
}

pub(super) fn not_worked_out(_: &Call) -> OpResult {
    Err(Stop::Opaque)
}
