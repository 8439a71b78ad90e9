//! Reading bytes, up to the limit on the size of a file.

use std::{
    fs::File,
    io::{self, Read},
    ops::Range,
    path::Path,
};

use super::{LoadError, from_working_folder};
use crate::source::{Sources, Span};

const MAX_FILE_SIZE: u64 = 256 << 20;

/// UTF-8, unless a byte order mark says otherwise.
pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Refuses devices and pipes, which may never end.
pub(super) fn read_regular_file(path: &Path) -> io::Result<Vec<u8>> {
    allow_size(regular_file_size(path)?)?;
    std::fs::read(path)
}

/// A file on the command line. It may be a pipe, such as `<(terraform state pull)`.
pub(crate) fn read_named_file(path: &Path) -> Result<Vec<u8>, LoadError> {
    File::open(path).and_then(read_stream).map_err(|cause| LoadError::Unreadable(path.to_owned(), cause))
}

/// Reads one of tfstage's own files with `parse`, which fails with a range of the text and a message.
pub(crate) fn read_own_file<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, (Range<usize>, String)>,
) -> Result<T, LoadError> {
    let shown = from_working_folder(path);
    let bytes = read_regular_file(path).map_err(|cause| LoadError::Unreadable(shown.clone(), cause))?;
    let sources = Sources::default();
    let file = sources.add(shown, decode(&bytes));
    parse(&sources.file(file).text).map_err(|(range, message)| {
        LoadError::Invalid(sources.locate(Span::new(file, range)).to_string(), message)
    })
}

pub(super) fn read_stream(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    allow_size(stream.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

fn allow_size(size: u64) -> io::Result<()> {
    if size > MAX_FILE_SIZE {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 256 MiB"));
    }
    Ok(())
}

pub(super) fn regular_file_size(path: &Path) -> io::Result<u64> {
    let metadata = path.metadata()?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(io::Error::other("it is not a regular file")) }
}
