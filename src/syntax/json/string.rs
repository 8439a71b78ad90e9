use std::{borrow::Cow, ops::Range};

use crate::{
    diagnostic::{Finding, Rule},
    source::{FileId, Span},
    syntax::Parsed,
};

/// The text of a JSON string, which remembers where each part of it was written.
pub(super) struct Unescaped<'a> {
    pub(super) text: Cow<'a, str>,
    /// With the quotes.
    pub(super) span: Span,
    /// For the end of each escape, its offset in `text` and in the file.
    escapes: Vec<(usize, usize)>,
}

impl<'a> Unescaped<'a> {
    /// Reads the string whose opening quote is at `start`.
    pub(super) fn read(source: &'a str, file: FileId, start: usize) -> Parsed<Self> {
        let error =
            |at: usize, message| Box::new(Finding::error(Rule::Syntax, Span::new(file, at..at + 1), message));
        let mut text = Cow::Borrowed("");
        let mut escapes = Vec::new();
        let mut at = start + 1;
        loop {
            let rest = source.get(at..).unwrap_or_default();
            let length = rest.find(|c| matches!(c, '"' | '\\' | ..' ')).unwrap_or(rest.len());
            let (plain, rest) = rest.split_at(length);
            text += plain;
            at += length;
            match rest.bytes().next() {
                Some(b'"') => return Ok(Self { text, span: Span::new(file, start..at + 1), escapes }),
                Some(b'\\') => {
                    let (character, length) =
                        escape(rest).ok_or_else(|| error(at, "JSON has no such escape"))?;
                    text.to_mut().push(character);
                    at += length;
                    escapes.push((text.len(), at));
                }
                None | Some(b'\n' | b'\r') => return Err(error(start, "this string is not closed")),
                Some(_) => return Err(error(at, "a control character in a JSON string needs an escape")),
            }
        }
    }

    pub(super) fn place(&self, range: Range<usize>) -> Span {
        let in_file = |offset: usize| {
            let before = self.escapes.partition_point(|&(end, _)| end <= offset);
            let first = (0, self.span.start as usize + 1);
            let (in_text, in_file) = self.escapes[..before].last().unwrap_or(&first);
            in_file + offset - in_text
        };
        Span::new(self.span.file, in_file(range.start)..in_file(range.end))
    }
}

/// The character that the escape at the start of `text` stands for, and the length of the escape.
fn escape(text: &str) -> Option<(char, usize)> {
    let character = match text.as_bytes().get(1)? {
        b'"' => '"',
        b'\\' => '\\',
        b'/' => '/',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => {
            let units = [Some(code_unit(text)?), text.get(6..).and_then(code_unit)];
            let character = char::decode_utf16(units.into_iter().flatten()).next()?;
            let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((character, 6 * character.len_utf16()));
        }
    };
    Some((character, 2))
}

fn code_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix("\\u")?.get(..4).filter(|digits| !digits.starts_with('+'))?;
    u16::from_str_radix(digits, 16).ok()
}
