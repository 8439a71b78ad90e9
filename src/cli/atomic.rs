//! Replaces a file whole or not at all, so that a full disk loses nothing.

use std::{
    fs::{self, File, Permissions},
    io::{self, Write},
    path::Path,
};

use tempfile::{Builder, TempPath};

/// The file need not exist. A link to it stays a link.
pub(super) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    Ok(stage(&path, bytes)?.persist(path)?)
}

/// Puts `bytes` on the disk beside `path`, with its mode, ready to take its place.
pub(super) fn stage(path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let permissions = fs::metadata(path).ok().map(|it| it.permissions());
    // A rename would replace it all the same.
    if permissions.as_ref().is_some_and(Permissions::readonly) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    // tempfile's own files are private, and a new one should follow the umask.
    let folder = path.parent().unwrap_or(path);
    let (mut file, temporary) =
        Builder::new().prefix(".tfstage-").make_in(folder, |it| File::create_new(it))?.into_parts();
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    Ok(temporary)
}
