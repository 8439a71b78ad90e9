//! A directive of a format, such as `%03d`, and how it prints a number.

use super::numeral;

#[derive(Clone, Copy)]
pub(crate) struct Verb<'a> {
    pub(crate) flags: &'a str,
    pub(crate) width: Option<usize>,
    pub(crate) precision: Option<usize>,
    pub(crate) letter: char,
}

impl Verb<'_> {
    pub(crate) fn integer(self, integer: i64) -> String {
        let size = integer.unsigned_abs();
        let digits = match self.letter {
            _ if size == 0 && self.precision == Some(0) => return " ".repeat(self.width.unwrap_or(0)),
            'b' => format!("{size:b}"),
            'o' => format!("{size:o}"),
            'x' | 'X' => format!("{size:x}"),
            _ => size.to_string(),
        };
        let sign = self.sign(integer < 0);
        let least = self.precision.unwrap_or_else(|| self.zero_width(sign));
        let digits = with_zeros(&digits, least);
        let prefix = match self.letter {
            'x' | 'X' if self.has('#') => "0x",
            'o' if self.has('#') && !digits.starts_with('0') => "0",
            _ => "",
        };
        self.filled(&self.cased([sign, prefix, &digits].concat()), ' ')
    }

    pub(crate) fn float(self, float: f64) -> String {
        let digits = match self.letter {
            'e' | 'E' => numeral::scientific(float.abs(), self.precision.unwrap_or(6)),
            'f' | 'F' => numeral::fixed(float.abs(), self.precision.or(Some(6))),
            _ => numeral::general(float.abs(), self.precision),
        };
        let sign = self.sign(float.is_sign_negative());
        let least = self.zero_width(sign);
        self.filled(&self.cased(format!("{sign}{}", with_zeros(&digits, least))), ' ')
    }

    pub(crate) fn has(self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    pub(crate) fn pads_with_zeros(self) -> bool {
        self.has('0') && !self.has('-')
    }

    /// How many digits a number is filled to with zeros, which go after its sign.
    fn zero_width(self, sign: &str) -> usize {
        self.width.filter(|_| self.pads_with_zeros()).map_or(0, |width| width.saturating_sub(sign.len()))
    }

    fn sign(self, is_negative: bool) -> &'static str {
        match () {
            () if is_negative => "-",
            () if self.has('+') => "+",
            () if self.has(' ') => " ",
            () => "",
        }
    }

    pub(crate) fn cased(self, text: String) -> String {
        if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    pub(crate) fn filled(self, text: &str, fill: char) -> String {
        let Some(width) = self.width else { return text.to_owned() };
        let missing = width.saturating_sub(text.chars().count());
        let padding: String = std::iter::repeat_n(fill, missing).collect();
        if self.has('-') { text.to_owned() + &padding } else { padding + text }
    }
}

/// `format!` panics at a width beyond 16 bits.
fn with_zeros(digits: &str, least: usize) -> String {
    "0".repeat(least.saturating_sub(digits.len())) + digits
}
