//! Encodings, hashes and identifiers.

use std::io::Read;

use encoding_rs::Encoding;
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use uuid::Uuid;

use super::{
    call::Call,
    signature::{Function, NUMBER, Returns, STRING, function},
};
use crate::{
    eval::{
        go::encoding::{escape_query, from_base64, to_base64},
        stop::{OpResult, Stop, allow_size, require},
    },
    value::Contents,
};

pub(super) const FUNCTIONS: &[Function] = &[
    function("base64encode", &[STRING], Returns::String, |call| Ok(to_base64(call.text(0)?).into())),
    function("base64decode", &[STRING], Returns::String, |call| utf8(from_base64(call.text(0)?)?)),
    // Only Go's compressor gives Go's bytes.
    function("base64gzip", &[STRING], Returns::FilledString, |_| Err(Stop::Opaque)),
    function("base64gunzip", &[STRING], Returns::String, base64gunzip),
    function("urlencode", &[STRING], Returns::String, |call| Ok(escape_query(call.text(0)?).into())),
    function("urldecode", &[STRING], Returns::String, urldecode),
    function("textencodebase64", &[STRING, STRING], Returns::String, textencodebase64),
    function("textdecodebase64", &[STRING, STRING], Returns::String, textdecodebase64),
    function("md5", &[STRING], Returns::FilledString, hex_hash::<Md5>),
    function("sha1", &[STRING], Returns::FilledString, hex_hash::<Sha1>),
    function("sha256", &[STRING], Returns::FilledString, hex_hash::<Sha256>),
    function("sha512", &[STRING], Returns::FilledString, hex_hash::<Sha512>),
    function("base64sha256", &[STRING], Returns::FilledString, base64_hash::<Sha256>),
    function("base64sha512", &[STRING], Returns::FilledString, base64_hash::<Sha512>),
    function("rsadecrypt", &[STRING, STRING], Returns::String, |_| Err(Stop::Opaque)),
    function("bcrypt", &[STRING.or_unknown()], Returns::String, |call| Ok(call.unpredictable()))
        .then_any(NUMBER),
    function("uuid", &[], Returns::String, |call| Ok(call.unpredictable())),
    function("uuidv5", &[STRING, STRING], Returns::FilledString, uuidv5),
];

pub(super) fn utf8(bytes: Vec<u8>) -> OpResult {
    Ok(String::from_utf8(bytes).map_err(|_| Stop::Invalid("the result is not UTF-8 text"))?.into())
}

fn hex_hash<Hash: Digest>(call: &Call) -> OpResult {
    Ok(hex::encode(Hash::digest(call.text(0)?)).into())
}

fn base64_hash<Hash: Digest>(call: &Call) -> OpResult {
    Ok(to_base64(Hash::digest(call.text(0)?)).into())
}

fn base64gunzip(call: &Call) -> OpResult {
    let packed = from_base64(call.text(0)?)?;
    let mut bytes = Vec::new();
    let mut reader = flate2::read::MultiGzDecoder::new(packed.as_slice()).take(Contents::MAX_SIZE as u64 + 1);
    require(reader.read_to_end(&mut bytes).is_ok(), "the bytes are not gzip")?;
    allow_size(bytes.len())?;
    utf8(bytes).or(Err(Stop::Opaque))
}

fn urldecode(call: &Call) -> OpResult {
    let text = call.text(0)?.replace('+', " ");
    let is_escape = |after: &str| after.get(..2).is_some_and(|digits| hex::decode(digits).is_ok());
    require(text.split('%').skip(1).all(is_escape), "a `%` has no two hexadecimal digits after it")?;
    utf8(percent_encoding::percent_decode_str(&text).collect()).or(Err(Stop::Opaque))
}

enum Charset {
    Latin1,
    Utf16 { big_endian: bool, marked: bool },
    Other(&'static Encoding),
}

/// The crate follows the web's labels and Terraform those of IANA, so an alias may mean something else.
fn charset(name: &str) -> OpResult<Charset> {
    Ok(match name.to_ascii_uppercase().as_str() {
        "ISO-8859-1" | "LATIN1" => Charset::Latin1,
        "UTF-16" => Charset::Utf16 { big_endian: true, marked: true },
        "UTF-16BE" => Charset::Utf16 { big_endian: true, marked: false },
        "UTF-16LE" => Charset::Utf16 { big_endian: false, marked: false },
        _ => {
            let found = Encoding::for_label_no_replacement(name.as_bytes());
            Charset::Other(found.filter(|found| found.name().eq_ignore_ascii_case(name)).ok_or(Stop::Opaque)?)
        }
    })
}

fn textencodebase64(call: &Call) -> OpResult {
    const UNFIT: Stop = Stop::Invalid("the encoding lacks a character of the string");
    let text = call.text(0)?;
    let bytes: Vec<u8> = match charset(call.text(1)?)? {
        Charset::Latin1 => text.chars().map(u8::try_from).collect::<Result<_, _>>().or(Err(UNFIT))?,
        Charset::Utf16 { big_endian, marked } => {
            let units = marked.then_some(0xFEFF).into_iter().chain(text.encode_utf16());
            units.flat_map(if big_endian { u16::to_be_bytes } else { u16::to_le_bytes }).collect()
        }
        Charset::Other(encoding) => match encoding.encode(text) {
            (bytes, _, false) => bytes.into_owned(),
            _ => return Err(UNFIT),
        },
    };
    Ok(to_base64(bytes).into())
}

fn textdecodebase64(call: &Call) -> OpResult {
    let bytes = from_base64(call.text(0)?)?;
    let text = match charset(call.text(1)?)? {
        Charset::Latin1 => encoding_rs::mem::decode_latin1(&bytes),
        Charset::Utf16 { marked: true, .. } => encoding_rs::UTF_16BE.decode(&bytes).0,
        Charset::Utf16 { big_endian: true, .. } => {
            encoding_rs::UTF_16BE.decode_without_bom_handling(&bytes).0
        }
        Charset::Utf16 { .. } => encoding_rs::UTF_16LE.decode_without_bom_handling(&bytes).0,
        Charset::Other(encoding) => encoding.decode_without_bom_handling(&bytes).0,
    };
    require(!text.contains(char::REPLACEMENT_CHARACTER), "the bytes are not text in this encoding")?;
    Ok(text.into_owned().into())
}

fn uuidv5(call: &Call) -> OpResult {
    let namespace = match call.text(0)? {
        "dns" => Uuid::NAMESPACE_DNS,
        "url" => Uuid::NAMESPACE_URL,
        "oid" => Uuid::NAMESPACE_OID,
        "x500" => Uuid::NAMESPACE_X500,
        other => {
            other.parse().or(Err(Stop::Invalid("the namespace is none of dns, url, oid, x500 or a UUID")))?
        }
    };
    Ok(Uuid::new_v5(&namespace, call.text(1)?.as_bytes()).to_string().into())
}
