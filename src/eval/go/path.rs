//! Paths, and the files that they lead to.

use std::path::Path;

use crate::{
    eval::stop::{OpResult, Stop, require},
    load::Files,
};

/// A file that we cannot read may be there by the time, or on the machine, that Terraform runs.
pub(crate) fn read(path: &str, files: &Files) -> OpResult<Vec<u8>> {
    require(!path.is_empty(), "the path of the file is empty")?;
    below_home(path)?;
    files.read(path).map_err(|_| Stop::Opaque)
}

pub(crate) fn expand(path: &str, files: &Files) -> OpResult<String> {
    let Some(rest) = below_home(path)? else { return Ok(path.to_owned()) };
    let home = files.home.as_ref().and_then(|home| home.to_str()).ok_or(Stop::Opaque)?;
    Ok(clean(format!("{home}/{rest}")))
}

/// What follows a leading `~`.
fn below_home(path: &str) -> OpResult<Option<&str>> {
    let rest = path.strip_prefix('~');
    let is_own = rest.is_none_or(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
    require(is_own, "a path cannot start with the home folder of another user")?;
    Ok(rest)
}

pub(crate) fn base(path: &str) -> &str {
    let last = path.rsplit('/').find(|name| !name.is_empty());
    last.unwrap_or(if path.is_empty() { "." } else { "/" })
}

pub(crate) fn folder(path: &str) -> String {
    clean(path.trim_end_matches(|c| c != '/'))
}

pub(crate) fn clean(path: impl AsRef<Path>) -> String {
    path_clean::clean(path).to_string_lossy().into_owned()
}
