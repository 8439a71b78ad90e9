//! HIL's text with `${ }` in it: a whole string, or a quoted one inside an expression.

use std::borrow::Cow;

use super::{cursor::Cursor, expression::Hil};
use crate::syntax::{ExprKind, Parsed, Part, Placement};

/// `depth` is how deeply the string itself is nested.
pub(super) fn parse(text: &str, place: Placement, depth: usize) -> Parsed<ExprKind> {
    if is_plain(text) {
        return Ok(ExprKind::String(text.into()));
    }
    Hil::new(Cursor::new(text, place), depth).parts(false)
}

/// Whether HIL reads the text as itself.
pub(super) fn is_plain(text: &str) -> bool {
    !text.as_bytes().windows(2).any(|pair| matches!(pair, [b'$', b'$' | b'{']))
}

impl<'a> Hil<'a> {
    /// Reads from the opening quote to past the closing one.
    pub(super) fn quoted(&mut self) -> Parsed<ExprKind> {
        let quote = self.cursor.at;
        self.cursor.at += 1;
        let kind = self.parts(true)?;
        if !self.cursor.eat(b'"') {
            return Err(self.cursor.error(quote..quote + 1, "expected `\"` to close this string").into());
        }
        Ok(kind)
    }

    fn parts(&mut self, is_quoted: bool) -> Parsed<ExprKind> {
        let mut parts = Vec::new();
        loop {
            let start = self.cursor.at;
            let text = self.text(is_quoted)?;
            let is_last = self.cursor.peek() != Some(b'$');
            if is_last && parts.is_empty() {
                return Ok(ExprKind::String(text.into()));
            }
            if !text.is_empty() {
                parts.push(Part::Text(text.into(), self.cursor.span_since(start)));
            }
            if is_last {
                return Ok(ExprKind::Template(parts));
            }
            let start = self.cursor.at;
            self.cursor.at += 2;
            let inner = self.enclosed(b'}')?;
            if parts.is_empty() {
                // Most templates are one interpolation, and a part is large.
                parts.reserve_exact(1);
            }
            parts.push(Part::Interpolation(inner, self.cursor.span_since(start)));
        }
    }

    /// Literal text, up to `${` or the end of the string.
    fn text(&mut self, is_quoted: bool) -> Parsed<Cow<'a, str>> {
        let cursor = &mut self.cursor;
        let mut unescaped = String::new();
        let mut start = cursor.at;
        loop {
            cursor.skip_bytes(|byte| byte != b'$' && !(is_quoted && matches!(byte, b'"' | b'\\')));
            let character = match (cursor.peek(), cursor.ahead(1)) {
                (None | Some(b'"'), _) | (Some(b'$'), Some(b'{')) => break,
                (Some(b'$'), Some(b'$')) => '$',
                (Some(b'\\'), Some(b'n')) => '\n',
                (Some(b'\\'), Some(itself @ (b'\\' | b'"'))) => itself.into(),
                (Some(b'\\'), _) => {
                    let length = cursor.rest().chars().take(2).map(char::len_utf8).sum::<usize>();
                    let message = "expected `\\n`, `\\\"` or `\\\\`, the only escapes inside `${ }`";
                    let error = cursor.error(cursor.at..cursor.at + length, message);
                    return Err(error.help("write `\\\\` for a backslash").into());
                }
                _ => {
                    cursor.at += 1;
                    continue;
                }
            };
            unescaped.push_str(cursor.since(start));
            unescaped.push(character);
            cursor.at += 2;
            start = cursor.at;
        }
        let tail = cursor.since(start);
        Ok(if unescaped.is_empty() { Cow::Borrowed(tail) } else { Cow::Owned(unescaped + tail) })
    }
}
