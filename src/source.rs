//! The text that was read, and places in it.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use line_index::{LineIndex, WideEncoding};

/// Every text that a finding can point into. It only grows, and can do so from several threads.
#[derive(Debug, Default)]
pub(crate) struct Sources {
    files: boxcar::Vec<SourceFile>,
}

impl Sources {
    /// `path` is shown to the user as it is given here.
    pub(crate) fn add(&self, path: impl Into<PathBuf>, text: String) -> FileId {
        let file = SourceFile { path: path.into(), text, lines: OnceLock::new(), is_concealed: false.into() };
        FileId(self.files.push(file) as u32)
    }

    /// Keeps the text out of every report, since it gives variables their values, and any may be a secret.
    pub(crate) fn conceal(&self, id: FileId) {
        self.file(id).is_concealed.store(true, Ordering::Relaxed);
    }

    pub(crate) fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        self.file(span.file).text.get(span.range()).unwrap_or_default()
    }

    pub(crate) fn locate(&self, span: Span) -> Location<'_> {
        let file = self.file(span.file);
        let (line, column) = file.position(span.start as usize);
        Location { path: &file.path, line, column }
    }
}

/// The order of ids means nothing, since files are read in parallel. Sort by [`Location`].
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub(crate) struct FileId(u32);

#[derive(Debug)]
pub(crate) struct SourceFile {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    lines: OnceLock<LineIndex>,
    is_concealed: AtomicBool,
}

impl SourceFile {
    pub(crate) fn is_concealed(&self) -> bool {
        self.is_concealed.load(Ordering::Relaxed)
    }

    /// The line and the column in characters, both from 1.
    pub(crate) fn position(&self, offset: usize) -> (usize, usize) {
        let lines = self.lines.get_or_init(|| LineIndex::new(&self.text));
        let at = lines.line_col((self.text.floor_char_boundary(offset) as u32).into());
        (at.line as usize + 1, lines.to_wide(WideEncoding::Utf32, at).map_or(0, |it| it.col) as usize + 1)
    }
}

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub(crate) struct Span {
    pub(crate) file: FileId,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    pub(crate) fn contains(self, inner: Self) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Location<'a> {
    pub(crate) path: &'a Path,
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl Location<'_> {
    /// `main.tf:3`
    pub(crate) fn without_column(&self) -> String {
        format!("{}:{}", self.path.display(), self.line)
    }
}

impl std::fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.path.display(), self.line, self.column)
    }
}
