//! Numbers, which HCL1 and HIL write differently.

use super::cursor::Cursor;
use crate::syntax::{ExprKind, Parsed};

/// Outside a string: `-1`, `0644`, `0xFF`, `1.`, `.5` or `1e3`.
pub(super) fn read_bare(cursor: &mut Cursor) -> Parsed<ExprKind> {
    let start = cursor.at;
    let is_negative = cursor.eat(b'-');
    let digits_start = cursor.at;
    if cursor.peek() == Some(b'0') && matches!(cursor.ahead(1), Some(b'x' | b'X')) {
        cursor.at += 2;
        cursor.skip_bytes(|byte| byte.is_ascii_hexdigit());
        if cursor.at == digits_start + 2 {
            return Err(cursor.expected("a hexadecimal digit").into());
        }
        return integer(cursor, start, cursor.since(digits_start + 2), 16, is_negative);
    }

    skip_digits(cursor);
    let digits = cursor.since(digits_start);
    let has_fraction = cursor.eat(b'.');
    skip_digits(cursor);
    // 0.11 refuses `.5e3`.
    let has_exponent = !digits.is_empty() && (cursor.eat(b'e') || cursor.eat(b'E'));
    if has_exponent {
        cursor.at += usize::from(matches!(cursor.peek(), Some(b'+' | b'-')));
        if !skip_digits(cursor) {
            return Err(cursor.expected("the digits of an exponent").into());
        }
    }

    if has_fraction || has_exponent {
        float(cursor, start)
    } else if !digits.starts_with('0') {
        integer(cursor, start, digits, 10, is_negative)
    } else if digits.contains(['8', '9']) {
        let error = cursor.error(start..cursor.at, format!("expected octal digits, found `{digits}`"));
        Err(error.help("a leading zero makes a number octal: drop it, or put the number in quotes").into())
    } else {
        integer(cursor, start, digits, 8, is_negative)
    }
}

/// Inside `${ }`: decimal digits, and maybe a fraction.
pub(super) fn read_interpolated(cursor: &mut Cursor) -> Parsed<ExprKind> {
    let start = cursor.at;
    skip_digits(cursor);
    if cursor.peek() == Some(b'.') && cursor.ahead(1).is_some_and(|byte| byte.is_ascii_digit()) {
        cursor.at += 1;
        skip_digits(cursor);
        return float(cursor, start);
    }
    integer(cursor, start, cursor.since(start), 10, false)
}

fn skip_digits(cursor: &mut Cursor) -> bool {
    let start = cursor.at;
    cursor.skip_bytes(|byte| byte.is_ascii_digit());
    cursor.at > start
}

fn integer(cursor: &Cursor, start: usize, digits: &str, radix: u32, is_negative: bool) -> Parsed<ExprKind> {
    let size = u64::from_str_radix(digits, radix).ok().map(i128::from);
    let value = size.and_then(|size| i64::try_from(if is_negative { -size } else { size }).ok());
    within_range(cursor, start, value.map(ExprKind::Integer))
}

fn float(cursor: &Cursor, start: usize) -> Parsed<ExprKind> {
    let value = cursor.since(start).parse::<f64>().ok().filter(|value| value.is_finite());
    within_range(cursor, start, value.map(ExprKind::Float))
}

fn within_range(cursor: &Cursor, start: usize, number: Option<ExprKind>) -> Parsed<ExprKind> {
    number.ok_or_else(|| {
        let error = cursor.error(start..cursor.at, "this number does not fit in 64 bits");
        error.help("put it in quotes to keep it as a string").into()
    })
}
