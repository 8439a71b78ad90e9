//! Replaces a file whole or not at all, so that a full disk loses nothing.

use std::{
    fs::{self, File, Metadata},
    io::{self, Write},
    path::Path,
};

use tempfile::Builder;

/// The file need not exist. A link to it stays a link.
pub(super) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(&path);
    let temporary = Builder::new().prefix(".tfstage-").make_in(folder, |it| stage(it, &path, bytes))?;
    Ok(temporary.into_temp_path().persist(&path)?)
}

/// Puts `bytes` on the disk in the new file `staged`, ready to take the place of `path`.
pub(super) fn stage(staged: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let original = fs::metadata(path).ok();
    // A rename would replace it all the same.
    if original.as_ref().is_some_and(|it| it.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let mut file = File::create_new(staged)?;
    let mut write = || {
        if let Some(original) = &original {
            keep_access(&file, path, original)?;
            file.set_permissions(original.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()
    };
    write().inspect_err(|_| drop(fs::remove_file(staged)))
}

/// Gives `file` the owner, the group and the extended attributes of `path`. Those hold its access control list.
#[cfg(unix)]
fn keep_access(file: &File, path: &Path, original: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    let own = file.metadata()?;
    if (own.uid(), own.gid()) != (original.uid(), original.gid()) {
        fchown(file, Some(original.uid()), Some(original.gid())).map_err(|cause| {
            io::Error::new(cause.kind(), "only its owner or root can keep its owner and group")
        })?;
    }
    // Not every file system has them, and some are the system's own to set.
    for name in xattr::list(path).into_iter().flatten() {
        if let Ok(Some(value)) = xattr::get(path, &name) {
            let _ = file.set_xattr(name, &value);
        }
    }
    Ok(())
}

#[cfg(not(unix))]
fn keep_access(_: &File, _: &Path, _: &Metadata) -> io::Result<()> {
    Ok(())
}
