//! A position in a text, and the errors that point at it.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::{
    diagnostic::{Finding, Rule},
    source::{FileId, Span},
    syntax::{MAX_DEPTH, Parsed, Placement},
};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    /// On a character boundary whenever text or a span is taken from it.
    pub(super) at: usize,
    origin: Origin<'a>,
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    File(FileId),
    Placed(Placement<'a>),
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, place: Placement<'a>) -> Self {
        Self { text, at: 0, origin: Origin::Placed(place) }
    }

    pub(super) fn in_file(text: &'a str, file: FileId) -> Self {
        Self { text, at: 0, origin: Origin::File(file) }
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.ahead(0)
    }

    pub(super) fn ahead(&self, distance: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + distance).copied()
    }

    pub(super) fn next_char(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub(super) fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub(super) fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    pub(super) fn since(&self, start: usize) -> &'a str {
        self.slice(start..self.at)
    }

    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    pub(super) fn skip_bytes(&mut self, skips: impl Fn(u8) -> bool) {
        let rest = self.text.as_bytes().get(self.at..).unwrap_or_default();
        self.at += rest.iter().position(|&byte| !skips(byte)).unwrap_or(rest.len());
    }

    pub(super) fn skip_chars(&mut self, skips: impl Fn(char) -> bool) {
        let rest = self.rest();
        self.at += rest.find(|character| !skips(character)).unwrap_or(rest.len());
    }

    pub(super) fn skip_space(&mut self) {
        self.skip_bytes(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
    }

    pub(super) fn span(&self, range: Range<usize>) -> Span {
        match self.origin {
            Origin::File(file) => Span::new(file, range),
            Origin::Placed(place) => place(range),
        }
    }

    pub(super) fn span_since(&self, start: usize) -> Span {
        self.span(start..self.at)
    }

    /// The word or the one character that comes next.
    pub(super) fn next_token(&self) -> &'a str {
        let mut end = *self;
        match self.next_char() {
            Some(first) if is_letter(first) || is_digit(first) => end.skip_chars(continues_name),
            first => end.at += first.map_or(0, char::len_utf8),
        }
        end.since(self.at)
    }

    pub(super) fn error(&self, range: Range<usize>, message: impl Into<String>) -> Finding {
        Finding::error(Rule::Syntax, self.span(range), message)
    }

    pub(super) fn expected(&self, wanted: &str) -> Finding {
        let token = self.next_token();
        let found = match self.next_char() {
            None => "the end of the text".to_owned(),
            Some('\n' | '\r') => "the end of the line".to_owned(),
            Some(' ' | '\t') => "a space".to_owned(),
            Some('"') => "a string".to_owned(),
            Some(odd) if !odd.is_ascii() && !is_letter(odd) && !is_curly_quote(odd) || odd.is_control() => {
                format!("the character U+{:04X}", u32::from(odd))
            }
            Some(_) => format!("`{token}`"),
        };
        self.error(self.at..self.at + token.len(), format!("expected {wanted}, found {found}"))
    }

    pub(super) fn check_depth(&self, depth: usize) -> Parsed<()> {
        if depth <= MAX_DEPTH {
            return Ok(());
        }
        let span = self.span(self.at..self.at + self.next_token().len());
        let message = format!("this is nested more than {MAX_DEPTH} levels deep");
        Err(Finding::error(Rule::Limit, span, message).help("move a part of it into a local value").into())
    }
}

/// `_`, or Unicode's category L, which is narrower than what Rust calls alphabetic.
pub(super) fn is_letter(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphabetic() || character == '_';
    }
    character.is_alphabetic() && !character.is_numeric() && !is_combining_mark(character)
}

/// A decimal digit of any script.
pub(super) fn is_digit(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_digit();
    }
    character.is_numeric() && !character.is_alphabetic() && unicode_ident::is_xid_continue(character)
}

/// Whether an unquoted key goes on with this character.
pub(super) fn continues_name(character: char) -> bool {
    is_letter(character) || is_digit(character) || matches!(character, '-' | '.')
}

pub(super) fn is_curly_quote(character: char) -> bool {
    matches!(character, '\u{2018}'..='\u{201F}')
}
