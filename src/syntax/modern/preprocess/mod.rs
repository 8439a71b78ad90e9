//! One pass that turns a text into a shorter one, which hcl-edit reads rightly and quickly.
//!
//! | In the text | In the result | Since hcl-edit |
//! | --- | --- | --- |
//! | `{ a = 1 }` | `[ a , 1 ]` | rejects a repeated key, and searches for one in quadratic time |
//! | a comment, a line break in brackets | a space | rejects some, as beside an operator in `{for …}` |
//! | a heredoc | a quoted string | runs past the end of an empty one, and ends others early |
//! | literal text | a space | resolves no escape inside a directive, accepts line breaks, and is slow |
//! | a number | `0` | rejects or wraps large ones |
//! | `a.b.c` | `a` | is slow to read each step |
//! | deep brackets, a long chain of operators | `x`, and is parsed apart | has low limits on both |
//!
//! Lowering takes the structure from the result and the rest from the text. The pass also reports the
//! errors that the result would hide, or that hcl-edit would place far from their cause. A test in `tests.rs`
//! fails for each misreading that hcl-edit no longer has.

mod code;
mod text;

use std::{collections::BTreeMap, ops::Range};

use super::{LEGACY_HELP, Token, TokenKind};
use crate::{
    diagnostic::{Finding, Rule},
    syntax::{MAX_DEPTH, Parsed, Placement},
};

pub(super) struct Preprocessed {
    pub(super) text: String,
    /// Where each of its bytes starts in the text, and then where the last one ends.
    offsets: Vec<u32>,
    pub(super) comments: Vec<Range<usize>>,
    /// By where each starts in the text.
    pub(super) detached: BTreeMap<usize, Detached>,
}

/// An expression that the result leaves out.
pub(super) struct Detached {
    pub(super) extent: Range<usize>,
    /// Where it is a chain, those between its operands.
    pub(super) operators: Vec<Range<usize>>,
    pub(super) depth: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Start {
    File,
    /// Inside this many levels.
    Expression(usize),
    Template,
}

/// Those of a file or of one expression, without the spaces between them.
pub(crate) fn tokens(text: &str) -> Option<Vec<Token<'_>>> {
    let scan = |start| Scan::run(text, start, &|_| crate::source::Span::default(), Some(Vec::new())).ok()?.1;
    scan(Start::File).or_else(|| scan(Start::Expression(0)))
}

impl Preprocessed {
    pub(super) fn of(text: &str, start: Start, place: Placement) -> Parsed<Self> {
        Ok(Scan::run(text, start, place, None)?.0)
    }

    /// Without the space around it.
    pub(super) fn trimmed(self) -> Self {
        let start = self.text.len() - self.text.trim_start_matches(' ').len();
        let text = self.text.trim_matches(' ').to_owned();
        Self { offsets: self.offsets[start..=start + text.len()].into(), text, ..self }
    }

    /// The part of the text that a part of the result stands for.
    pub(super) fn source_of(&self, range: Range<usize>) -> Range<usize> {
        let offset = |at: usize| self.offsets[at.min(self.text.len())] as usize;
        offset(range.start)..offset(range.end)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Code {
    Body,
    Object,
    For,
    /// Any other place where line breaks mean nothing.
    Brackets,
}

#[derive(Clone, Copy, PartialEq)]
enum Text<'a> {
    Quoted,
    /// With its marker.
    Heredoc(&'a str),
    Bare,
}

/// hcl-edit reads a faulty operand twice where two operators precede it, so each such level doubles its time.
const MAX_RETRIES: usize = 10;

struct Scan<'a, 'p> {
    text: &'a str,
    place: Placement<'p>,
    /// Present where they are wanted, and where the last one ends.
    tokens: Option<Vec<Token<'a>>>,
    marked: usize,
    result: Preprocessed,
    at: usize,
    /// How far the result has got. The text from there to `at` goes into it as it is.
    copied: usize,
    depth: usize,
    retries: usize,
    /// How many of the levels lie inside the innermost expression that is detached.
    attached: usize,
    /// Those of each chain that is being scanned.
    operators: Vec<Range<usize>>,
}

impl<'a, 'p> Scan<'a, 'p> {
    fn run(
        text: &'a str,
        start: Start,
        place: Placement<'p>,
        tokens: Option<Vec<Token<'a>>>,
    ) -> Parsed<(Preprocessed, Option<Vec<Token<'a>>>)> {
        let (shorter, offsets) = (String::with_capacity(text.len()), Vec::with_capacity(text.len() + 1));
        let result = Preprocessed { text: shorter, offsets, comments: Vec::new(), detached: BTreeMap::new() };
        let mut scan = Scan {
            text,
            place,
            tokens,
            marked: 0,
            result,
            at: 0,
            copied: 0,
            depth: 0,
            retries: 0,
            attached: 0,
            operators: Vec::new(),
        };
        if text.starts_with('\u{feff}') {
            scan.blank(3);
        }
        match start {
            Start::File => scan.code(Code::Body, None)?,
            Start::Expression(depth) => {
                scan.depth = depth;
                scan.code(Code::Brackets, None)?;
            }
            Start::Template => scan.template(Text::Bare, 0)?,
        }
        scan.catch_up();
        scan.result.offsets.push(text.len() as u32);
        Ok((scan.result, scan.tokens))
    }

    /// Ends the token that began at `start`.
    fn mark(&mut self, kind: TokenKind, start: usize) {
        if let Some(tokens) = &mut self.tokens {
            let has_return = kind == TokenKind::LineBreak && self.text[..start].ends_with('\r');
            tokens.push(Token { kind, text: &self.text[start - usize::from(has_return)..self.at] });
            self.marked = self.at;
        }
    }

    /// Passes a token that goes into the result as it is.
    fn pass(&mut self, kind: TokenKind, length: usize) {
        self.at += length;
        self.mark(kind, self.at - length);
    }

    /// The same for one byte, which another stands for.
    fn pass_as(&mut self, kind: TokenKind, byte: u8) {
        self.replace(1, byte);
        self.mark(kind, self.at - 1);
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn catch_up(&mut self) {
        if self.copied < self.at {
            self.result.text.push_str(&self.text[self.copied..self.at]);
            self.result.offsets.extend(self.copied as u32..self.at as u32);
            self.copied = self.at;
        }
    }

    /// Leaves the next `length` bytes out, so that they count as part of what came before.
    fn omit(&mut self, length: usize) {
        self.catch_up();
        self.at += length;
        self.copied = self.at;
    }

    fn replace(&mut self, length: usize, byte: u8) {
        if length == 1 && byte != b' ' && self.text.as_bytes()[self.at] == byte {
            self.at += 1;
            return;
        }
        self.omit(length);
        if length > 0 && !(byte == b' ' && self.result.text.ends_with(' ')) {
            self.result.text.push(byte.into());
            self.result.offsets.push((self.at - length) as u32);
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
                [b'\n', ..] if line_breaks => {
                    self.pass_as(TokenKind::LineBreak, b' ');
                    continue;
                }
                [b'\t', ..] | [b'\r', b'\n', ..] => {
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
            self.result.comments.push(self.at..self.at + comment);
            self.blank(comment);
            self.mark(TokenKind::Comment, self.at - comment);
        }
    }

    fn nested(&mut self, retried: bool, inside: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.depth += 1;
        self.attached += 1;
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
        self.attached -= 1;
        self.retries -= usize::from(retried);
        Ok(())
    }

    /// Where the next byte of the text would go.
    fn written(&self) -> usize {
        self.result.text.len() + self.at - self.copied
    }

    /// Puts a name in the place of all that the result has from `written` on.
    fn detach(&mut self, written: usize, extent: Range<usize>, operators: Vec<Range<usize>>) {
        self.catch_up();
        self.result.text.truncate(written);
        self.result.offsets.truncate(written);
        self.result.text.push_str("x ");
        self.result.offsets.extend([extent.start as u32, extent.end as u32]);
        self.result.detached.insert(extent.start, Detached { extent, operators, depth: self.depth });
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
