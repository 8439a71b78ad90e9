//! The indents, spaces and columns that `terraform fmt` asks for. No line is added or removed.

use itertools::Itertools;
use unicode_segmentation::UnicodeSegmentation;

use crate::{
    release::Release,
    syntax::modern::{self, Token, TokenKind as Kind},
};

/// The parts of a line that are aligned with those of its neighbours.
struct Line<'a> {
    head: String,
    /// From the `=` of a value that ends on this line.
    value: Option<String>,
    comment: Option<&'a str>,
    ending: &'a str,
}

pub(super) fn tidy(source: &str) -> String {
    tidy_for(source, Release::V0_12)
}

/// Of a file or one expression. What does not parse stays as it is.
pub(crate) fn tidy_for(source: &str, release: Release) -> String {
    let Some(tokens) = modern::tokens(source) else { return source.into() };
    let mut levels = Vec::new();
    let lines = tokens.split_inclusive(|token| token.kind == Kind::LineBreak);
    let mut lines = lines.map(|tokens| line(tokens, &mut levels, release)).collect_vec();
    align(&mut lines, |line| line.value.take());
    align(&mut lines, |line| line.comment.take().map(String::from));
    lines.into_iter().map(|line| line.head + line.ending).collect()
}

/// `levels` holds, for each indent so far, how many brackets its line left open.
fn line<'a>(tokens: &[Token<'a>], levels: &mut Vec<i64>, release: Release) -> Line<'a> {
    let (tokens, ending) = match tokens {
        [before @ .., last] if last.kind == Kind::LineBreak => (before, last.text),
        _ => (tokens, ""),
    };
    let (tokens, comment) = match tokens {
        [before @ .., last] if last.kind == Kind::Comment && !before.is_empty() => (before, Some(last.text)),
        _ => (tokens, None),
    };
    let opened = balance(tokens.iter().take_while(|token| token.kind != Kind::OpenHeredoc));
    let mut to_close = -opened;
    while let Some(level) = levels.last_mut().filter(|_| to_close > 0) {
        let closed = to_close.min(*level);
        (*level, to_close) = (*level - closed, to_close - closed);
        levels.pop_if(|level| *level == 0);
    }
    let indent = if tokens.is_empty() { String::new() } else { "  ".repeat(levels.len()) };
    levels.extend((opened > 0).then_some(opened));
    let equals = tokens.iter().position(|token| token.kind == Kind::Symbol && token.text == "=");
    let (head, value) = match equals.map(|at| tokens.split_at(at)) {
        Some((head, value)) if !head.is_empty() && balance(value) == 0 => {
            (head, Some(spaced(value, release)))
        }
        _ => (tokens, None),
    };
    Line { head: indent + &spaced(head, release), value, comment, ending }
}

/// How many more brackets open than close.
fn balance<'a>(tokens: impl IntoIterator<Item = &'a Token<'a>>) -> i64 {
    let change = |token: &Token| match token.kind {
        Kind::Open | Kind::OpenCode => 1,
        Kind::Close | Kind::CloseCode => -1,
        _ => 0,
    };
    tokens.into_iter().map(change).sum()
}

/// Moves one part of each line to its head, in one column for each run of lines that have it.
fn align<'a>(lines: &mut [Line<'a>], take: impl Fn(&mut Line<'a>) -> Option<String>) {
    let mut parts = lines.iter_mut().map(|line| (take(line), &mut line.head)).collect_vec();
    for run in parts.split_mut(|(part, _)| part.is_none()) {
        let width = |head: &str| head.graphemes(true).count();
        let column = run.iter().map(|(_, head)| width(head)).max().unwrap_or(0) + 1;
        for (part, head) in run {
            **head += &" ".repeat(column - width(head));
            head.extend(part.take());
        }
    }
}

fn spaced(tokens: &[Token], release: Release) -> String {
    let mut text = String::new();
    for (at, token) in tokens.iter().enumerate() {
        text += token.text;
        let before = at.checked_sub(1).and_then(|at| tokens.get(at));
        let is_tight = token.kind == Kind::Symbol && token.text == "!" && release.formats_negation_tightly();
        if !is_tight && tokens.get(at + 1).is_some_and(|next| has_space(before, token, next)) {
            text.push(' ');
        }
    }
    text
}

fn has_space(before: Option<&Token>, token: &Token, next: &Token) -> bool {
    use Kind::{
        Close, CloseCode, CloseText, Name, Number, Open, OpenCode, OpenHeredoc, OpenQuote, Symbol, Text,
    };
    match ((token.kind, token.text), (next.kind, next.text)) {
        ((Name, "in"), (Open, "[")) if before.is_some_and(|before| before.kind == Name) => true,
        ((Text | OpenQuote | OpenHeredoc, _) | (Symbol, "."), _)
        | (_, (Text | CloseText, _) | (Symbol, "." | "," | "..."))
        | ((Name, _), (Open, "("))
        | ((Name | Number | Close | CloseCode, _), (Open, "["))
        | ((CloseCode, _), (OpenCode, _))
        | ((Open, "{"), (Close, "}")) => false,
        // A sign, where no value comes before it.
        ((Symbol, "-"), _) => before.is_some_and(|before| !matches!(before.kind, Open | Symbol)),
        ((Symbol, ",") | (Open, "{"), _)
        | (_, (Close, "}"))
        | ((OpenCode, _), (Open, "{"))
        | ((Close, "}"), (CloseCode, _)) => true,
        ((Open | OpenCode, _), _) | (_, (Close | CloseCode, _)) => false,
        _ => true,
    }
}
