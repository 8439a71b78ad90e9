//! Functions on files and paths.

use base64::Engine;
use sha2::Digest;

use super::{
    call::{Call, new_text},
    encoding::BASE64,
};
use crate::{
    eval::legacy::stop::{Outcome, Stop, require},
    value::Contents,
};

pub(super) fn file(call: &Call) -> Outcome {
    let bytes = read(call)?;
    if bytes.len() < Contents::MAX_SIZE { new_text(&bytes) } else { Err(Stop::Opaque) }
}

pub(super) fn hex_hash<Hash: Digest>(call: &Call) -> Outcome {
    Ok(hex::encode(Hash::digest(read(call)?)).into())
}

pub(super) fn base64_hash<Hash: Digest>(call: &Call) -> Outcome {
    Ok(BASE64.encode(Hash::digest(read(call)?)).into())
}

/// A file that we cannot read may be there by the time, or on the machine, that Terraform runs.
fn read(call: &Call) -> Outcome<Vec<u8>> {
    let path = call.text(0)?;
    require(!path.is_empty(), "the path of the file is empty")?;
    below_home(path)?;
    call.files.read(path).map_err(|_| Stop::Opaque)
}

pub(super) fn pathexpand(call: &Call) -> Outcome {
    let Some(rest) = below_home(call.text(0)?)? else { return call.value(0).cloned() };
    let home = call.files.home.as_ref().and_then(|home| home.to_str()).ok_or(Stop::Opaque)?;
    Ok(clean(&format!("{home}/{rest}")).into())
}

/// What follows a leading `~`.
fn below_home(path: &str) -> Outcome<Option<&str>> {
    let rest = path.strip_prefix('~');
    let is_own = rest.is_none_or(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
    require(is_own, "a path cannot start with the home folder of another user")?;
    Ok(rest)
}

pub(super) fn basename(call: &Call) -> Outcome {
    let path = call.text(0)?;
    let last = path.rsplit('/').find(|name| !name.is_empty());
    Ok(last.unwrap_or(if path.is_empty() { "." } else { "/" }).into())
}

pub(super) fn dirname(call: &Call) -> Outcome {
    Ok(clean(call.text(0)?.trim_end_matches(|c| c != '/')).into())
}

fn clean(path: &str) -> String {
    path_clean::clean(path).to_string_lossy().into_owned()
}
