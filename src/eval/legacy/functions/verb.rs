//! One directive of `format`, such as `%03d`, applied to one value.

pub(super) use crate::eval::go::verb::Verb;
use crate::{
    eval::legacy::{
        bounds::Bounds,
        kind::Kind,
        stop::{OpResult, Stop},
        text::Text,
    },
    value::{Number, Value},
};

impl Verb<'_> {
    pub(super) fn print(self, value: &Value, text: &mut Text) -> OpResult<()> {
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
    fn render(self, value: &Value) -> OpResult<String> {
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

    fn quoted(self, text: &str) -> OpResult<String> {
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

    fn cut(self, text: &str) -> &str {
        let end = self.precision.and_then(|most| text.char_indices().nth(most));
        end.map_or(text, |(end, _)| &text[..end])
    }

    fn padded(self, text: &str) -> String {
        self.filled(text, if self.pads_with_zeros() { '0' } else { ' ' })
    }
}

pub(super) fn type_name(value: &Value) -> OpResult<&'static str> {
    match value {
        Value::String(_) => Ok("string"),
        Value::Bool(_) => Ok("bool"),
        Value::Number(Number::Integer(_)) => Ok("int"),
        Value::Number(Number::Float(_)) => Ok("float64"),
        _ => Err(Stop::Opaque),
    }
}
