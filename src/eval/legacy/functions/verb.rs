//! One directive of `format`, such as `%03d`, applied to one value.

use crate::{
    eval::legacy::{
        bounds::Bounds,
        kind::Kind,
        numeral,
        stop::{Outcome, Stop},
        text::Text,
    },
    value::{Number, Value},
};

#[derive(Clone, Copy)]
pub(super) struct Verb<'a> {
    pub(super) flags: &'a str,
    pub(super) width: Option<usize>,
    pub(super) precision: Option<usize>,
    pub(super) letter: char,
}

impl Verb<'_> {
    pub(super) fn print(self, value: &Value, text: &mut Text) -> Outcome<()> {
        // With `v`, a plus asks for field names and not for a sign.
        let unsigned;
        let verb = if self.letter == 'v' && self.has('+') {
            unsigned = self.flags.replace('+', "");
            Verb { flags: &unsigned, ..self }
        } else {
            self
        };
        match verb.render(value) {
            Err(Stop::Opaque) => {
                let is_copied = matches!(self.letter, 's' | 'v') && self.precision.is_none();
                let is_copied = is_copied && Kind::of(value) == Kind::String;
                text.push_unseen(if is_copied { Bounds::of_length(value).least } else { 0.0 });
                Ok(())
            }
            rendered => text.push_str(&rendered?),
        }
    }

    /// A list or a map would show the insides of Terraform, which we do not work out.
    fn render(self, value: &Value) -> Outcome<String> {
        if self.has('#') && !matches!(value, Value::Number(Number::Integer(_)) if self.letter != 'v') {
            return Err(Stop::Opaque);
        }
        Ok(match (value, self.letter) {
            (_, 'T') => self.padded(self.cut(type_name(value)?)),
            (Value::String(text), 's' | 'v') => self.padded(self.cut(text)),
            (Value::String(text), 'q') => self.padded(&self.quoted(self.cut(text))?),
            (Value::String(text), 'x' | 'X') if !self.has(' ') => {
                let bytes = text.as_bytes();
                let bytes = self.precision.and_then(|most| bytes.get(..most)).unwrap_or(bytes);
                self.padded(&self.cased(hex::encode(bytes)))
            }
            (Value::Bool(bool), 't' | 'v') => self.padded(&bool.to_string()),
            (Value::Number(Number::Integer(integer)), 'd' | 'v' | 'b' | 'o' | 'x' | 'X') => {
                self.integer(*integer)
            }
            (Value::Number(Number::Integer(code)), 'c') => {
                let c = u32::try_from(*code).ok().and_then(char::from_u32);
                self.padded(&c.unwrap_or(char::REPLACEMENT_CHARACTER).to_string())
            }
            (Value::Number(Number::Float(float)), 'v' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G')
                if float.is_finite() =>
            {
                self.float(*float)
            }
            (Value::String(_), 'x' | 'X')
            | (Value::Number(Number::Integer(_)), 'q' | 'U')
            | (Value::Number(Number::Float(_)), 'b' | 'v' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G') => {
                return Err(Stop::Opaque);
            }
            (_, letter) => {
                format!("%!{letter}({}={})", type_name(value)?, Self { letter: 'v', ..self }.render(value)?)
            }
        })
    }

    fn integer(self, integer: i64) -> String {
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
        let digits = format!("{digits:0>least$}");
        let prefix = match self.letter {
            'x' | 'X' if self.has('#') => "0x",
            'o' if self.has('#') && !digits.starts_with('0') => "0",
            _ => "",
        };
        self.filled(&self.cased(format!("{sign}{prefix}{digits}")), ' ')
    }

    fn float(self, float: f64) -> String {
        let digits = match self.letter {
            'e' | 'E' => numeral::scientific(float.abs(), self.precision.unwrap_or(6)),
            'f' | 'F' => numeral::fixed(float.abs(), self.precision.or(Some(6))),
            _ => numeral::general(float.abs(), self.precision),
        };
        let sign = self.sign(float.is_sign_negative());
        let least = self.zero_width(sign);
        self.filled(&self.cased(format!("{sign}{digits:0>least$}")), ' ')
    }

    fn quoted(self, text: &str) -> Outcome<String> {
        let mut quoted = String::from('"');
        for c in text.chars() {
            match c {
                '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
                ' '..='~' => quoted.push(c),
                _ if c.is_alphanumeric() && !self.has('+') => quoted.push(c),
                // What else counts as printable depends on Go's tables.
                _ => return Err(Stop::Opaque),
            }
        }
        quoted.push('"');
        Ok(quoted)
    }

    fn has(self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn pads_with_zeros(self) -> bool {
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

    fn cased(self, text: String) -> String {
        if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    fn cut(self, text: &str) -> &str {
        let end = self.precision.and_then(|most| text.char_indices().nth(most));
        end.map_or(text, |(end, _)| &text[..end])
    }

    fn padded(self, text: &str) -> String {
        self.filled(text, if self.pads_with_zeros() { '0' } else { ' ' })
    }

    fn filled(self, text: &str, fill: char) -> String {
        let missing = self.width.map_or(0, |width| width.saturating_sub(text.chars().count()));
        let padding = String::from_iter(std::iter::repeat_n(fill, missing));
        if self.has('-') { text.to_owned() + &padding } else { padding + text }
    }
}

pub(super) fn type_name(value: &Value) -> Outcome<&'static str> {
    match value {
        Value::String(_) => Ok("string"),
        Value::Bool(_) => Ok("bool"),
        Value::Number(Number::Integer(_)) => Ok("int"),
        Value::Number(Number::Float(_)) => Ok("float64"),
        _ => Err(Stop::Opaque),
    }
}
