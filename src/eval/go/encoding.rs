//! Base64, and the escapes of queries and of JSON.

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, GeneralPurposeConfig},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{
    eval::stop::{OpResult, Stop},
    release::Release,
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub(crate) fn to_base64(bytes: impl AsRef<[u8]>) -> String {
    BASE64.encode(bytes)
}

pub(crate) fn from_base64(text: &str) -> OpResult<Vec<u8>> {
    BASE64.decode(text.replace(['\r', '\n'], "")).map_err(|_| Stop::Invalid("this string is not base64"))
}

pub(crate) fn escape_query(text: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    utf8_percent_encode(text, ESCAPED).to_string().replace(' ', "+")
}

/// Go also escapes what is unsafe in HTML.
pub(crate) fn write_json_string(text: &str, json: &mut String, release: Release) {
    json.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => json.extend(c.escape_default()),
            '\u{8}' if release.has_every_json_escape() => json.push_str(r"\b"),
            '\u{c}' if release.has_every_json_escape() => json.push_str(r"\f"),
            '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                json.extend(["\\u", &hex::encode((c as u16).to_be_bytes())]);
            }
            _ => json.push(c),
        }
    }
    json.push('"');
}
