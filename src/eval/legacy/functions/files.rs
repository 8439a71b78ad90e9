//! Functions on files and paths.

use sha2::Digest;

use super::call::{Call, new_text};
use crate::{
    eval::{
        go::{encoding::to_base64, path},
        stop::{OpResult, Stop},
    },
    value::Contents,
};

pub(super) fn file(call: &Call) -> OpResult {
    let bytes = read(call)?;
    if bytes.len() < Contents::MAX_SIZE { new_text(&bytes) } else { Err(Stop::Opaque) }
}

pub(super) fn hex_hash<Hash: Digest>(call: &Call) -> OpResult {
    Ok(hex::encode(Hash::digest(read(call)?)).into())
}

pub(super) fn base64_hash<Hash: Digest>(call: &Call) -> OpResult {
    Ok(to_base64(Hash::digest(read(call)?)).into())
}

fn read(call: &Call) -> OpResult<Vec<u8>> {
    path::read(call.text(0)?, call.files)
}

pub(super) fn pathexpand(call: &Call) -> OpResult {
    Ok(path::expand(call.text(0)?, call.files)?.into())
}

pub(super) fn basename(call: &Call) -> OpResult {
    Ok(path::base(call.text(0)?).into())
}

pub(super) fn dirname(call: &Call) -> OpResult {
    Ok(path::folder(call.text(0)?).into())
}
