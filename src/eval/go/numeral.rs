//! Numbers to and from text, as Go reads and writes them.

/// `0x` makes it hexadecimal and a leading `0` octal, so "08" is no number.
pub(crate) fn parse_integer(text: &str) -> Option<i64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, radix) = match unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None => (unsigned, if unsigned.starts_with('0') { 8 } else { 10 }),
    };
    if digits.starts_with('+') {
        return None;
    }
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    i64::try_from(if text.starts_with('-') { -size } else { size }).ok()
}

pub(crate) fn parse_float(text: &str) -> Option<f64> {
    let float: f64 = text.parse().ok()?;
    let overflows = float.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
    let is_signed_nan = float.is_nan() && text.starts_with(['+', '-']);
    (!overflows && !is_signed_nan).then_some(float)
}

/// What does not fit becomes the least integer, as it does on x86-64.
pub(crate) fn truncate(float: f64) -> i64 {
    if float.abs() < i64::MAX as f64 { float as i64 } else { i64::MIN }
}

/// `%f`, with the fewest decimals that read back the same unless told how many.
pub(crate) fn fixed(float: f64, decimals: Option<usize>) -> String {
    match decimals {
        _ if float.is_infinite() => if float > 0.0 { "+Inf" } else { "-Inf" }.to_owned(),
        Some(decimals) => format!("{float:.decimals$}"),
        None => float.to_string(),
    }
}

/// `%e`
pub(crate) fn scientific(float: f64, decimals: usize) -> String {
    match split_exponent(float, Some(decimals)) {
        Some((mantissa, exponent)) => format!("{mantissa}e{exponent:+03}"),
        None => fixed(float, None),
    }
}

/// `%g`, which is also how a float becomes a string: a million is `1e+06`.
pub(crate) fn general(float: f64, digits: Option<usize>) -> String {
    let digits = digits.map(|digits| digits.max(1));
    let Some((mantissa, exponent)) = split_exponent(float, digits.map(|digits| digits - 1)) else {
        return fixed(float, None);
    };
    let mantissa = if mantissa.contains('.') { mantissa.trim_end_matches('0') } else { &mantissa };
    let mantissa = mantissa.trim_end_matches('.');
    if exponent < -4 || exponent >= digits.unwrap_or(6) as i64 {
        return format!("{mantissa}e{exponent:+03}");
    }
    let significant = mantissa.bytes().filter(u8::is_ascii_digit).count() as i64;
    fixed(float, digits.map(|_| (significant - 1 - exponent).max(0) as usize))
}

/// `None` where it is not finite.
fn split_exponent(float: f64, decimals: Option<usize>) -> Option<(String, i64)> {
    let text = decimals.map_or_else(|| format!("{float:e}"), |decimals| format!("{float:.decimals$e}"));
    let (mantissa, exponent) = text.split_once('e')?;
    Some((mantissa.to_owned(), exponent.parse().ok()?))
}
