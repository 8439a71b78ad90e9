//! One pass that turns a text into a shorter outline, which hcl-edit reads rightly and quickly.
//!
//! | In the text | In the outline | Since hcl-edit |
//! | --- | --- | --- |
//! | `{ a = 1 }` | `[ a , 1 ]` | rejects a repeated key, and searches for one in quadratic time |
//! | a comment, a line break in brackets | a space | rejects some, as beside an operator in `{for …}` |
//! | a heredoc | a quoted string | runs past the end of an empty one, and ends others early |
//! | literal text | a space | resolves no escape inside a directive, accepts line breaks, and is slow |
//! | a number | `0` | rejects or wraps large ones |
//! | `a.b.c` | `a` | is slow to read each step |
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
    /// Where each of its bytes starts in the text, and then where the last one ends.
    offsets: Vec<u32>,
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
        let outline = Self {
            text: String::with_capacity(text.len()),
            offsets: Vec::with_capacity(text.len() + 1),
            comments: Vec::new(),
        };
        let mut scan = Scan { text, place, outline, at: 0, outlined: 0, depth: 0, retries: 0 };
        if text.starts_with('\u{feff}') {
            scan.blank(3);
        }
        match start {
            Start::File => scan.code(Code::Body, None)?,
            Start::Expression => scan.code(Code::Brackets, None)?,
            Start::Template => scan.template(Text::Bare, 0)?,
        }
        scan.catch_up();
        scan.outline.offsets.push(text.len() as u32);
        Ok(scan.outline)
    }

    /// Without the space around it.
    pub(super) fn trimmed(self) -> Self {
        let start = self.text.len() - self.text.trim_start_matches(' ').len();
        let text = self.text.trim_matches(' ').to_owned();
        Self { offsets: self.offsets[start..=start + text.len()].into(), text, ..self }
    }

    /// The part of the text that a part of the outline stands for.
    pub(super) fn source_of(&self, range: Range<usize>) -> Range<usize> {
        let offset = |at: usize| self.offsets[at.min(self.text.len())] as usize;
        offset(range.start)..offset(range.end)
    }
}

/// hcl-edit reads a faulty operand twice where two operators precede it, so each such level doubles its time.
const MAX_RETRIES: usize = 10;

struct Scan<'a> {
    text: &'a str,
    place: Placement<'a>,
    outline: Outline,
    at: usize,
    /// How far the outline has got. The text from there to `at` goes into it as it is.
    outlined: usize,
    depth: usize,
    retries: usize,
}

impl<'a> Scan<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn catch_up(&mut self) {
        if self.outlined < self.at {
            self.outline.text.push_str(&self.text[self.outlined..self.at]);
            self.outline.offsets.extend(self.outlined as u32..self.at as u32);
            self.outlined = self.at;
        }
    }

    /// Leaves the next `length` bytes out, so that they count as part of what came before.
    fn omit(&mut self, length: usize) {
        self.catch_up();
        self.at += length;
        self.outlined = self.at;
    }

    fn replace(&mut self, length: usize, byte: u8) {
        if length == 1 && byte != b' ' && self.text.as_bytes()[self.at] == byte {
            self.at += 1;
            return;
        }
        self.omit(length);
        if length > 0 && !(byte == b' ' && self.outline.text.ends_with(' ')) {
            self.outline.text.push(byte.into());
            self.outline.offsets.push((self.at - length) as u32);
        }
    }

    fn blank(&mut self, length: usize) {
        self.replace(length, b' ');
    }

    /// Passes over spaces and comments, and over line breaks too where they mean nothing.
    fn skip_space(&mut self, line_breaks: bool) -> Parsed<()> {
        loop {
            let comment = match &self.text.as_bytes()[self.at..] {
                rest @ [b' ', b' ', ..] => {
                    self.blank(rest.iter().take_while(|&&byte| byte == b' ').count());
                    continue;
                }
                [b' ', ..] => {
                    self.at += 1;
                    continue;
                }
                [byte @ (b'\t' | b'\n'), ..] | [byte @ b'\r', b'\n', ..] if line_breaks || *byte != b'\n' => {
                    self.blank(1);
                    continue;
                }
                [b'#', ..] | [b'/', b'/', ..] => self.rest().lines().next().map_or(0, str::len),
                [b'/', b'*', ..] => match self.rest()[2..].find("*/") {
                    Some(inside) => inside + 4,
                    None => return self.fail(self.at..self.at + 2, "this comment has no closing `*/`"),
                },
                _ => return Ok(()),
            };
            self.outline.comments.push(self.at..self.at + comment);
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
