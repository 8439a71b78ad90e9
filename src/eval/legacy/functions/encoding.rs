//! Encodings, hashes, and the functions whose results we never have.

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, GeneralPurposeConfig},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::Digest;

use super::{
    call::{Call, new_text},
    lists::is_storable,
};
use crate::{
    eval::legacy::{
        bounds::Bounds,
        kind::Kind,
        stop::{Outcome, Stop, require},
    },
    value::{Opaque, Value},
};

pub(super) const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub(super) fn base64encode(call: &Call) -> Outcome {
    Ok(BASE64.encode(call.text(0)?).into())
}

pub(super) fn base64decode(call: &Call) -> Outcome {
    let bytes = BASE64.decode(call.text(0)?.replace(['\r', '\n'], ""));
    new_text(&bytes.map_err(|_| Stop::Invalid("this string is not base64"))?)
}

pub(super) fn hex_hash<Hash: Digest>(call: &Call) -> Outcome {
    Ok(hex::encode(Hash::digest(call.text(0)?)).into())
}

pub(super) fn base64_hash<Hash: Digest>(call: &Call) -> Outcome {
    Ok(BASE64.encode(Hash::digest(call.text(0)?)).into())
}

pub(super) fn urlencode(call: &Call) -> Outcome {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    Ok(utf8_percent_encode(call.text(0)?, ESCAPED).to_string().replace(' ', "+").into())
}

pub(super) fn jsonencode(call: &Call) -> Outcome {
    require(is_storable(call.value(0)?), "jsonencode() takes a string, a list or a map")?;
    let mut json = String::new();
    write_json(call.value(0)?, &mut json)?;
    Ok(json.into())
}

fn write_json(value: &Value, json: &mut String) -> Outcome<()> {
    match value {
        Value::String(text) => write_json_string(text, json),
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
                write_json_string(key, json);
                json.push(':');
                write_json(element, json)?;
            }
            json.push('}');
        }
        _ => return Err(Stop::Opaque),
    }
    Ok(())
}

/// Go also escapes what is unsafe in HTML, and has no `\b` or `\f`.
fn write_json_string(text: &str, json: &mut String) {
    json.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => json.extend(c.escape_default()),
            '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                json.extend(["\\u", &hex::encode((c as u16).to_be_bytes())]);
            }
            _ => json.push(c),
        }
    }
    json.push('"');
}

pub(super) fn bcrypt(call: &Call) -> Outcome {
    require(call.arguments.len() <= 2, "bcrypt() takes at most 2 arguments")?;
    if let Ok(cost) = call.text(1) {
        require(cost.parse().is_ok_and(|cost: i64| cost <= 31), "the cost must be a whole number up to 31")?;
    }
    volatile(call)
}

/// A string that Terraform knows at plan time, and that differs in every run.
pub(super) fn volatile(call: &Call) -> Outcome {
    Ok(Bounds::at_least(1.0).refine(Opaque { volatile: true, ..call.opaque(Kind::String) }))
}

pub(super) fn not_worked_out(_: &Call) -> Outcome {
    Err(Stop::Opaque)
}
