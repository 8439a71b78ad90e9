//! Functions on files and paths.

use globset::GlobBuilder;
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::{
    call::Call,
    encoding::utf8,
    signature::{Function, Returns, STRING, function},
};
use crate::{
    eval::{
        go::{encoding::to_base64, path},
        stop::{OpResult, Stop},
    },
    value::{Contents, Type, Value, convert::set},
};

pub(super) const FUNCTIONS: &[Function] = &[
    function("basename", &[STRING], Returns::FilledString, |call| Ok(path::base(call.text(0)?).into())),
    function("dirname", &[STRING], Returns::FilledString, |call| Ok(path::folder(call.text(0)?).into())),
    function("abspath", &[STRING], Returns::FilledString, abspath),
    function("pathexpand", &[STRING], Returns::String, |call| {
        Ok(path::expand(call.text(0)?, call.scope.files())?.into())
    }),
    function("file", &[STRING], Returns::String, |call| utf8(contents(call)?)),
    function("filebase64", &[STRING], Returns::String, |call| Ok(to_base64(contents(call)?).into())),
    function("fileexists", &[STRING], Returns::Bool, fileexists),
    function("fileset", &[STRING, STRING], Returns::Of(|_| Type::set(Type::String)), fileset),
    function("filemd5", &[STRING], Returns::FilledString, hex_hash::<Md5>),
    function("filesha1", &[STRING], Returns::FilledString, hex_hash::<Sha1>),
    function("filesha256", &[STRING], Returns::FilledString, hex_hash::<Sha256>),
    function("filesha512", &[STRING], Returns::FilledString, hex_hash::<Sha512>),
    function("filebase64sha256", &[STRING], Returns::FilledString, base64_hash::<Sha256>),
    function("filebase64sha512", &[STRING], Returns::FilledString, base64_hash::<Sha512>),
];

fn abspath(call: &Call) -> OpResult {
    Ok(path::clean(call.scope.files().root.join(call.text(0)?)).into())
}

fn read(call: &Call) -> OpResult<Vec<u8>> {
    path::read(call.text(0)?, call.scope.files())
}

/// A file that is too large to hold, even as base64, is no reason to stop.
fn contents(call: &Call) -> OpResult<Vec<u8>> {
    Some(read(call)?).filter(|bytes| bytes.len() < Contents::MAX_SIZE / 2).ok_or(Stop::Opaque)
}

fn hex_hash<Hash: Digest>(call: &Call) -> OpResult {
    Ok(hex::encode(Hash::digest(read(call)?)).into())
}

fn base64_hash<Hash: Digest>(call: &Call) -> OpResult {
    Ok(to_base64(Hash::digest(read(call)?)).into())
}

fn fileexists(call: &Call) -> OpResult {
    match call.scope.files().exists(&path::expand(call.text(0)?, call.scope.files())?) {
        Ok(exists) => Ok(exists.into()),
        Err(error) if error.kind() == std::io::ErrorKind::Other => {
            Err(Stop::Invalid("the path leads to something that is not a regular file"))
        }
        Err(_) => Err(Stop::Opaque),
    }
}

fn fileset(call: &Call) -> OpResult {
    let folder = path::clean(call.text(0)?);
    let whole = path::clean(format!("{folder}/{}", call.text(1)?));
    // The search starts at the last folder that the pattern names outright.
    let plain = whole.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
    let (start, pattern) = whole.split_at(plain.rfind('/').map_or(0, |slash| slash + 1));
    // Releases disagree on whether this negates a class.
    if pattern.contains("[!") {
        return Err(Stop::Opaque);
    }
    let glob = GlobBuilder::new(pattern)
        .literal_separator(true)
        .backslash_escape(true)
        .empty_alternates(true)
        .build();
    let glob = match glob {
        Ok(glob) => glob.compile_matcher(),
        Err(error) if *error.kind() == globset::ErrorKind::UnclosedClass => {
            return Err(Stop::Invalid("a `[` in the pattern is not closed"));
        }
        Err(_) => return Err(Stop::Opaque),
    };
    let depth = if pattern.contains("**") { usize::MAX } else { pattern.split('/').count() };
    // Unlike the other functions, this one takes `~` as a name.
    let below = call
        .scope
        .files()
        .below(&if start.starts_with('/') { start.to_owned() } else { format!("./{start}") }, depth);
    let relative = |name: String| {
        let root = &call.scope.files().root;
        let found =
            pathdiff::diff_paths(path::clean(root.join(start).join(name)), path::clean(root.join(&folder)))?;
        Some(Value::from(found.to_str()?.replace('\\', "/")))
    };
    Ok(set(below.ok_or(Stop::Opaque)?.into_iter().filter(|name| glob.is_match(name)).filter_map(relative)))
}
