//! HCL1's quoted strings.

use super::{
    cursor::Cursor,
    decoded::{Decoded, Decoder},
};
use crate::{diagnostic::Finding, syntax::Parsed};

/// Reads from the opening quote to past the closing one.
pub(super) fn read<'a>(cursor: &mut Cursor<'a>) -> Parsed<Decoded<'a>> {
    let quote = cursor.at;
    cursor.at += 1;
    let mut decoder = Decoder::new(*cursor);
    loop {
        cursor.skip_bytes(|byte| !matches!(byte, b'"' | b'\\' | b'$' | b'\n'));
        match cursor.peek() {
            Some(b'"') => {
                cursor.at += 1;
                return Ok(decoder.finish(cursor.at - 1));
            }
            Some(b'\\') => decode_escape(cursor, &mut decoder)?,
            Some(b'$') if cursor.ahead(1) == Some(b'{') => skip_braces(cursor, &mut decoder)?,
            Some(b'$') => cursor.at += 1,
            _ => return Err(unclosed(cursor, quote).into()),
        }
    }
}

/// Between `${` and its `}`, quotes and line breaks are free, and escapes are checked but kept.
///
/// HCL1 only counts braces: it does so after `$${` too, and inside nested strings.
fn skip_braces(cursor: &mut Cursor, decoder: &mut Decoder) -> Parsed<()> {
    let start = cursor.at;
    cursor.at += 2;
    let mut open = 1_usize;
    while open > 0 {
        cursor.skip_bytes(|byte| !matches!(byte, b'{' | b'}' | b'\\' | b'\r'));
        match cursor.peek() {
            Some(b'{') => open += 1,
            Some(b'}') => open -= 1,
            Some(b'\\') => {
                escape(cursor)?;
                continue;
            }
            Some(_) if cursor.ahead(1) == Some(b'\n') => decoder.replace(cursor.at..cursor.at + 2, "\n"),
            Some(_) => {}
            None => return Err(cursor.error(start..start + 2, "expected `}` to close this `${`").into()),
        }
        cursor.at += 1;
    }
    if let Some(offset) = cursor.since(start).find(char::REPLACEMENT_CHARACTER) {
        let range = start + offset..start + offset + char::REPLACEMENT_CHARACTER.len_utf8();
        let error = cursor.error(range, "0.11 crashes on the character U+FFFD inside `${ }`");
        return Err(error.help("it stands for text that was lost in a change of encoding").into());
    }
    Ok(())
}

enum Escape {
    Byte(u32),
    CodePoint(u32),
}

fn decode_escape(cursor: &mut Cursor, decoder: &mut Decoder) -> Parsed<()> {
    let start = cursor.at;
    let character = match escape(cursor)? {
        Escape::Byte(first @ 0x80..=0xFF) => {
            // `\xc3\xa9` is one character.
            let mut bytes = vec![first as u8];
            let mut ahead = *cursor;
            while ahead.peek() == Some(b'\\')
                && let Escape::Byte(next @ 0x80..=0xBF) = escape(&mut ahead)?
            {
                bytes.push(next as u8);
                *cursor = ahead;
            }
            decoder.replace(start..cursor.at, &String::from_utf8_lossy(&bytes));
            return Ok(());
        }
        Escape::Byte(code @ ..0x80) | Escape::CodePoint(code @ ..=0x10_FFFF) => {
            char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        _ => {
            let message = format!("the escape `{}` is out of range", cursor.since(start));
            return Err(cursor.error(start..cursor.at, message).into());
        }
    };
    decoder.replace(start..cursor.at, character.encode_utf8(&mut [0; 4]));
    Ok(())
}

fn escape(cursor: &mut Cursor) -> Parsed<Escape> {
    let start = cursor.at;
    cursor.at += 1;
    let letter = cursor.next_char().filter(|letter| !letter.is_control());
    cursor.at += letter.map_or(0, char::len_utf8);
    let byte = match letter {
        Some('a') => 0x07,
        Some('b') => 0x08,
        Some('f') => 0x0C,
        Some('n') => 0x0A,
        Some('r') => 0x0D,
        Some('t') => 0x09,
        Some('v') => 0x0B,
        Some(itself @ ('\\' | '"')) => itself.into(),
        Some('x') => digits(cursor, start, 2, 16)?,
        Some('u') => return digits(cursor, start, 4, 16).map(Escape::CodePoint),
        Some('U') => return digits(cursor, start, 8, 16).map(Escape::CodePoint),
        Some('0'..='7') => {
            cursor.at -= 1;
            digits(cursor, start, 3, 8)?
        }
        _ => {
            let message = format!("expected an escape such as `\\n`, found `{}`", cursor.since(start));
            let help = if letter == Some('$') {
                "write `$${` for a literal `${`"
            } else {
                "write `\\\\` for a backslash"
            };
            return Err(cursor.error(start..cursor.at, message).help(help).into());
        }
    };
    Ok(Escape::Byte(byte))
}

fn digits(cursor: &mut Cursor, escape_start: usize, count: usize, radix: u32) -> Parsed<u32> {
    let mut code = 0;
    for _ in 0..count {
        let Some(digit) = cursor.peek().and_then(|byte| char::from(byte).to_digit(radix)) else {
            let base = if radix == 8 { "octal" } else { "hexadecimal" };
            let message = format!("expected {count} {base} digits in this escape");
            let error = cursor.error(escape_start..cursor.at, message);
            return Err(error.help("write `\\\\` for a backslash").into());
        };
        code = code * radix + digit;
        cursor.at += 1;
    }
    Ok(code)
}

fn unclosed(cursor: &Cursor, quote: usize) -> Finding {
    let written = cursor.since(quote);
    let first_line = written.lines().next().unwrap_or_default().trim_end();
    let help = if written.contains('\n') {
        "check that each `${` in it has its `}`"
    } else {
        "a string ends on the line where it starts: write `\\n` for a line break, or use a heredoc"
    };
    cursor.error(quote..quote + first_line.len(), "expected `\"` to close this string").help(help)
}
