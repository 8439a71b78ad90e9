//! Code of 0.12 as tokens, told apart no further than its layout needs.

use crate::syntax::text::{starts_name, word_length};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Kind {
    LineBreak,
    Comment,
    Name,
    Number,
    /// `(`, `[` or `{`
    Open,
    Close,
    /// `${`
    OpenCode,
    CloseCode,
    OpenQuote,
    OpenHeredoc,
    Text,
    /// A closing quote or marker.
    CloseText,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
}

enum Mode<'a> {
    Braces,
    Interpolation,
    Quoted,
    Heredoc(&'a str),
}

const LONG_SYMBOLS: [&str; 8] = ["...", "==", "!=", "<=", ">=", "&&", "||", "=>"];

/// Without the spaces between them.
pub(super) fn tokens(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut modes, mut rest) = (Vec::new(), Vec::new(), source);
    loop {
        if !matches!(modes.last(), Some(Mode::Quoted | Mode::Heredoc(_))) {
            rest = rest.trim_start_matches([' ', '\t']);
        }
        if rest.is_empty() {
            return tokens;
        }
        let starts_line = source[..source.len() - rest.len()].ends_with('\n');
        let (kind, length) = match modes.last() {
            Some(Mode::Heredoc(marker)) if starts_line && first_line(rest).trim() == *marker => {
                modes.pop();
                (Kind::CloseText, first_line(rest).len())
            }
            Some(Mode::Quoted) if rest.starts_with('"') => {
                modes.pop();
                (Kind::CloseText, 1)
            }
            Some(Mode::Quoted | Mode::Heredoc(_)) if rest.starts_with("${") || rest.starts_with("%{") => {
                modes.push(Mode::Interpolation);
                (Kind::OpenCode, 2)
            }
            Some(Mode::Quoted) => (Kind::Text, text_length(rest, true)),
            Some(Mode::Heredoc(_)) => (Kind::Text, text_length(rest, false)),
            _ => in_code(rest, &mut modes),
        };
        let (text, after) = rest.split_at(rest.ceil_char_boundary(length.max(1)));
        tokens.push(Token { kind, text });
        rest = after;
    }
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// Up to an interpolation, the closing quote, or past the end of a heredoc's line.
fn text_length(text: &str, is_quoted: bool) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 0);
    loop {
        at += match bytes.get(at..).unwrap_or_default() {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
            [b'\\', _, ..] if is_quoted => 2,
            [b'"', ..] if is_quoted => return at,
            [] | [b'$' | b'%', b'{', ..] => return at,
            [b'\n', ..] => return at + 1,
            _ => 1,
        };
    }
}

fn in_code<'a>(rest: &'a str, modes: &mut Vec<Mode<'a>>) -> (Kind, usize) {
    let word = |continues: fn(char) -> bool| rest.find(|it| !continues(it)).unwrap_or(rest.len());
    match rest.as_bytes() {
        [b'\n', ..] => (Kind::LineBreak, 1),
        [b'\r', b'\n', ..] => (Kind::LineBreak, 2),
        [b'#', ..] | [b'/', b'/', ..] => (Kind::Comment, first_line(rest).len()),
        [b'/', b'*', ..] => (Kind::Comment, rest[2..].find("*/").map_or(rest.len(), |at| at + 4)),
        [b'"', ..] => {
            modes.push(Mode::Quoted);
            (Kind::OpenQuote, 1)
        }
        [b'<', b'<', ..] => {
            modes.push(Mode::Heredoc(first_line(rest).trim_start_matches(['<', '-'])));
            (Kind::OpenHeredoc, rest.find('\n').map_or(rest.len(), |at| at + 1))
        }
        [b'{', ..] => {
            modes.push(Mode::Braces);
            (Kind::Open, 1)
        }
        [b'}', ..] => {
            (if matches!(modes.pop(), Some(Mode::Interpolation)) { Kind::CloseCode } else { Kind::Close }, 1)
        }
        [b'(' | b'[', ..] => (Kind::Open, 1),
        [b')' | b']', ..] => (Kind::Close, 1),
        [b'0'..=b'9', ..] => {
            let digits = word(|it| it.is_ascii_digit());
            let signed = matches!(&rest.as_bytes()[digits..], [b'e' | b'E', b'+' | b'-', ..]);
            let start = digits + if signed { 2 } else { 0 };
            (
                Kind::Number,
                rest[start..]
                    .find(|it: char| !it.is_ascii_alphanumeric())
                    .map_or(rest.len(), |at| start + at),
            )
        }
        _ if starts_name(rest) => (Kind::Name, word_length(rest)),
        _ => (Kind::Symbol, LONG_SYMBOLS.iter().find(|it| rest.starts_with(**it)).map_or(1, |it| it.len())),
    }
}
