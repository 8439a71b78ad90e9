//! Bytes to text, and back for a file that is rewritten.

use std::{
    io,
    path::{Path, PathBuf},
    sync::PoisonError,
};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{Files, LoadError, Vfs, decode, files::Original};
use crate::source::FileId;

impl Files {
    /// Adds the file at `path` to the sources.
    pub(crate) fn add(&self, path: &Path) -> Result<FileId, LoadError> {
        let path = &self.vfs.stored(path);
        let shown = self.shown_path(path);
        let bytes = self.vfs.read(path).map_err(|cause| LoadError::Unreadable(shown.clone(), cause))?;
        Ok(self.add_bytes(path, shown, &bytes))
    }

    /// The same for a path that an expression names, if it leads to a file.
    pub(crate) fn add_named(&self, path: &str) -> Option<FileId> {
        self.add(&self.resolve(path)).ok()
    }

    pub(super) fn add_bytes(&self, path: &Path, shown: PathBuf, bytes: &[u8]) -> FileId {
        let (text, _, is_malformed) = UTF_8.decode(bytes);
        let file = self.sources.add(shown, text.into_owned());
        let mark = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        let original = Original { path: path.to_owned(), mark, is_malformed };
        self.originals.lock().unwrap_or_else(PoisonError::into_inner).insert(file, original);
        file
    }

    /// The text of a file that need not exist.
    pub(super) fn optional_text(&self, path: &Path) -> Result<Option<String>, LoadError> {
        match self.vfs.read(path) {
            Ok(bytes) => Ok(Some(decode(&bytes))),
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Ok(None)
            }
            Err(cause) => Err(LoadError::Unreadable(self.shown_path(path), cause)),
        }
    }

    /// Where a source is stored, with every link followed. `None` for text that is no file, such as a `--var`.
    pub(crate) fn real_path(&self, file: FileId) -> Option<PathBuf> {
        dunce::canonicalize(self.path(file)).ok()
    }

    pub(super) fn path(&self, file: FileId) -> PathBuf {
        self.original(file).map_or_else(|| self.sources.file(file).path.clone(), |it| it.path)
    }

    pub(crate) fn is_linked(&self, file: FileId) -> bool {
        self.original(file).is_some_and(|original| original.path.is_symlink())
    }

    /// What a [`Vfs`] knows a source by, even one that was a pipe.
    pub(crate) fn key(&self, file: FileId) -> PathBuf {
        Vfs::key(&self.path(file))
    }

    /// New text for `file`, in its encoding and with its byte order mark.
    pub(crate) fn encode(&self, file: FileId, text: &str) -> Result<Vec<u8>, LoadError> {
        let original = self.original(file);
        let mark = original.as_ref().and_then(|original| original.mark);
        if original.is_some_and(|original| original.is_malformed) {
            let shown = self.sources.file(file).path.clone();
            return Err(LoadError::Malformed(shown, mark.unwrap_or(UTF_8).name()));
        }
        let marked = || format!("\u{feff}{text}");
        // encoding_rs has no encoder for UTF-16.
        Ok(match mark {
            Some(mark) if mark == UTF_16LE => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(mark) if mark == UTF_16BE => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Some(_) => marked().into_bytes(),
            None => text.into(),
        })
    }

    fn original(&self, file: FileId) -> Option<Original> {
        self.originals.lock().unwrap_or_else(PoisonError::into_inner).get(&file).cloned()
    }
}
