//! Numbers and literal text.

use std::borrow::Cow;

use crate::syntax::ExprKind;

/// The bytes that a number at the start of `text` takes up.
pub(super) fn number_length(text: &[u8]) -> usize {
    let digits_end = |from: usize| from + text.iter().skip(from).take_while(|b| b.is_ascii_digit()).count();
    let mut end = digits_end(0);
    if let [b'.', b'0'..=b'9', ..] = text[end..] {
        end = digits_end(end + 1);
    }
    match text[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_end(end + 2),
        _ => end,
    }
}

pub(super) fn number(digits: &str, negative: bool) -> ExprKind {
    let sign = if negative { -1 } else { 1 };
    match (digits.parse::<i64>(), digits.parse::<f64>().unwrap_or_default()) {
        (Ok(integer), _) => ExprKind::Integer(sign * integer),
        (_, float) if float.fract() == 0.0 && float < 9e18 => ExprKind::Integer(sign * float as i64),
        (_, float) => ExprKind::Float(sign as f64 * float),
    }
}

/// The character that a backslash at the start of `text` stands for, and the length of the sequence.
pub(super) fn escape(text: &str) -> Option<(char, usize)> {
    let code = |end: usize| {
        let digits = text.get(2..end).filter(|digits| !digits.starts_with('+'))?;
        Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, end))
    };
    match text.as_bytes().get(1)? {
        b'n' => Some(('\n', 2)),
        b'r' => Some(('\r', 2)),
        b't' => Some(('\t', 2)),
        b'"' => Some(('"', 2)),
        b'\\' => Some(('\\', 2)),
        b'u' => code(6),
        b'U' => code(10),
        _ => None,
    }
}

/// Resolves `$${` and `%%{`, and between quotes backslashes too.
pub(super) fn unescape(text: &str, quoted: bool) -> Cow<'_, str> {
    if !text.bytes().any(|byte| byte == b'{' || (quoted && byte == b'\\')) {
        return text.into();
    }
    let mut result = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (character, length) = match rest.as_bytes() {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => (first, 2),
            [b'\\', ..] if quoted => escape(rest).unwrap_or((first, 1)),
            _ => (first, first.len_utf8()),
        };
        result.push(character);
        rest = &rest[length..];
    }
    result.into()
}
