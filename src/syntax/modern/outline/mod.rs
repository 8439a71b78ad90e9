//! One pass that turns a text into an outline of the same length, which hcl-edit reads rightly.
//!
//! | In the text | In the outline | Since hcl-edit |
//! | --- | --- | --- |
//! | `{ a = 1 }` | `[ a , 1 ]` | rejects a repeated key, and searches for one in quadratic time |
//! | a comment, a line break in brackets | spaces | rejects some, as beside an operator in `{for …}` |
//! | a heredoc | a quoted string | runs past the end of an empty one, and ends others early |
//! | literal text | spaces | resolves no escape inside a directive, and accepts line breaks |
//! | a number | zeros | rejects or wraps large ones |
//! | `a.b.c` | `a_b_c` | is slow to read each step |
//!
//! Lowering takes the structure from the outline and the rest from the text. The pass also reports the
//! errors that the outline would hide, or that hcl-edit would place far from their cause.

mod code;
mod text;

use std::ops::Range;

use self::{code::Code, text::Text};
use super::errors::LEGACY_HELP;
use crate::{
    diagnostic::{Finding, Rule},
    syntax::{MAX_DEPTH, Parsed, Placement},
};

pub(super) struct Outline {
    pub(super) text: String,
    pub(super) comments: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub(super) enum Start {
    File,
    Expression,
    Template,
}

impl Outline {
    pub(super) fn of(text: &str, start: Start, place: Placement) -> Parsed<Self> {
        let outline = text.as_bytes().to_vec();
        let mut scan = Scan { text, place, outline, comments: Vec::new(), at: 0, depth: 0, retries: 0 };
        if text.starts_with('\u{feff}') {
            scan.blank(3);
        }
        match start {
            Start::File => scan.code(Code::Body, None)?,
            Start::Expression => scan.code(Code::Brackets, None)?,
            Start::Template => scan.template(Text::Bare, 0)?,
        }
        // Only whole characters are replaced.
        let text = String::from_utf8(scan.outline).unwrap_or_default();
        Ok(Self { text, comments: scan.comments })
    }
}

/// hcl-edit reads a faulty operand twice where two operators precede it, so each such level doubles its time.
const MAX_RETRIES: usize = 10;

struct Scan<'a> {
    text: &'a str,
    place: Placement<'a>,
    outline: Vec<u8>,
    comments: Vec<Range<usize>>,
    at: usize,
    depth: usize,
    retries: usize,
}

impl<'a> Scan<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn fill(&mut self, length: usize, byte: u8) {
        self.outline[self.at..self.at + length].fill(byte);
        self.at += length;
    }

    fn blank(&mut self, length: usize) {
        self.fill(length, b' ');
    }

    /// Passes over spaces and comments, and over line breaks too where they mean nothing.
    fn skip_space(&mut self, line_breaks: bool) -> Parsed<()> {
        loop {
            let rest = self.rest();
            let comment = match rest.as_bytes() {
                [b' ', ..] => {
                    self.at += rest.bytes().take_while(|&byte| byte == b' ').count();
                    continue;
                }
                [byte @ (b'\t' | b'\n'), ..] | [byte @ b'\r', b'\n', ..] if line_breaks || *byte != b'\n' => {
                    self.blank(1);
                    continue;
                }
                [b'#', ..] | [b'/', b'/', ..] => rest.lines().next().map_or(0, str::len),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(inside) => inside + 4,
                    None => return self.fail(self.at..self.at + 2, "this comment has no closing `*/`"),
                },
                _ => return Ok(()),
            };
            self.comments.push(self.at..self.at + comment);
            self.blank(comment);
        }
    }

    fn nested(&mut self, retried: bool, inside: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.depth += 1;
        self.retries += usize::from(retried);
        if self.depth > MAX_DEPTH || self.retries > MAX_RETRIES {
            let span = (self.place)(self.at..self.at + 1);
            let message = if self.depth > MAX_DEPTH {
                "this is nested too deeply".to_owned()
            } else {
                format!("this lies inside more than {MAX_RETRIES} chains of operators")
            };
            return Err(Finding::error(Rule::Limit, span, message).into());
        }
        inside(self)?;
        self.depth -= 1;
        self.retries -= usize::from(retried);
        Ok(())
    }

    fn error(&self, range: Range<usize>, message: impl Into<String>) -> Finding {
        Finding::error(Rule::Syntax, (self.place)(range), message)
    }

    fn fail<T>(&self, range: Range<usize>, message: impl Into<String>) -> Parsed<T> {
        Err(self.error(range, message).into())
    }

    /// For what only 0.11 accepts.
    fn fail_as_legacy<T>(&self, range: Range<usize>, message: &str) -> Parsed<T> {
        Err(self.error(range, message).help(LEGACY_HELP).into())
    }
}
