//! The content of a string or heredoc, and the way back from it to the bytes of the file.

use std::{borrow::Cow, ops::Range};

use super::cursor::Cursor;

pub(super) struct Decoded<'a> {
    pub(super) text: Cow<'a, str>,
    start: usize,
    changes: Vec<Change>,
}

/// An escape, a CRLF or an indent, and what it became.
struct Change {
    decoded: Range<usize>,
    written_end: usize,
}

impl Decoded<'_> {
    /// Where a range of the text was written. An indent at either edge is left out.
    pub(super) fn written(&self, range: Range<usize>) -> Range<usize> {
        let after_changes = |count: usize, offset: usize| match self.changes[..count].last() {
            Some(change) => change.written_end + offset.saturating_sub(change.decoded.end),
            None => self.start + offset,
        };
        let before_start = self.changes.partition_point(|change| change.decoded.end <= range.start);
        let before_end = self.changes.partition_point(|change| change.decoded.start < range.end);
        let start = after_changes(before_start, range.start);
        start..after_changes(before_end, range.end).max(start)
    }
}

/// Builds a [`Decoded`] from replacements in rising order, and copies nothing if there are none.
pub(super) struct Decoder<'a> {
    source: Cursor<'a>,
    copied_to: usize,
    text: String,
    changes: Vec<Change>,
}

impl<'a> Decoder<'a> {
    /// The content starts at the cursor.
    pub(super) fn new(source: Cursor<'a>) -> Self {
        Self { source, copied_to: source.at, text: String::new(), changes: Vec::new() }
    }

    pub(super) fn replace(&mut self, written: Range<usize>, replacement: &str) {
        self.text.push_str(self.source.slice(self.copied_to..written.start));
        let start = self.text.len();
        self.text.push_str(replacement);
        self.changes.push(Change { decoded: start..self.text.len(), written_end: written.end });
        self.copied_to = written.end;
    }

    pub(super) fn finish(self, end: usize) -> Decoded<'a> {
        let tail = self.source.slice(self.copied_to..end);
        let text = if self.changes.is_empty() { Cow::Borrowed(tail) } else { Cow::Owned(self.text + tail) };
        Decoded { text, start: self.source.at, changes: self.changes }
    }
}
