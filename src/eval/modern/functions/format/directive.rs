//! One directive of a format, such as `%03d`, applied to one value.

use unicode_segmentation::UnicodeSegmentation;

use crate::{
    eval::{
        go::{numeral, verb::Verb},
        modern::functions::{
            call::{number, text},
            json::encode,
        },
        stop::{OpResult, Stop, allow_size, require},
    },
    release::Release,
    value::{Number, Type, Value, convert::convert},
};

pub(super) struct Directive<'a> {
    verb: Verb<'a>,
    /// Counted from 0.
    pub(super) operand: Option<usize>,
}

const MALFORMED: Stop =
    Stop::Invalid("a `%` in the format starts no directive: write `%%` for the sign itself");

impl<'a> Directive<'a> {
    /// Reads what follows a `%`, and gives the rest of the format too.
    pub(super) fn parse(text: &'a str) -> OpResult<(Self, &'a str)> {
        let rest = text.trim_start_matches(['0', '#', '-', '+', ' ']);
        let flags = text.strip_suffix(rest).unwrap_or_default();
        let (width, rest) = count(rest)?;
        let (precision, rest) = match rest.strip_prefix('.') {
            Some(rest) => count(rest).map(|(digits, rest)| (digits.or(Some(0)), rest))?,
            None => (None, rest),
        };
        let (operand, rest) = match rest.strip_prefix('[').map(count).transpose()? {
            Some((Some(position @ 1..), rest)) => {
                (Some(position - 1), rest.strip_prefix(']').ok_or(MALFORMED)?)
            }
            Some(_) => return Err(MALFORMED),
            None => (None, rest),
        };
        let mut rest = rest.chars();
        let letter = rest.next().filter(|letter| "vtbdoxXeEfgGsq".contains(*letter)).ok_or(MALFORMED)?;
        Ok((Self { verb: Verb { flags, width, precision, letter }, operand }, rest.as_str()))
    }

    pub(super) fn print(&self, value: &Value, release: Release) -> OpResult<String> {
        let verb = self.verb;
        require(verb.letter == 'v' || *value != Value::NULL, "only `%v` prints a null")?;
        let as_a = |ty, otherwise| convert(value, &ty).map_err(|_| Stop::Invalid(otherwise));
        let as_number =
            || number(&as_a(Type::Number, "a directive needs a number, and gets something else")?);
        match (verb.letter, value) {
            ('v', Value::String(text)) if !verb.has('#') => Ok(self.padded(text)),
            ('v', Value::Number(number)) if !verb.has('#') => {
                Ok(self.padded(&numeral::general(exact(*number)?, None)))
            }
            ('v', _) => Ok(self.padded(&encode(value, release)?)),
            ('t', _) => encode(&as_a(Type::Bool, "`%t` needs a bool, and gets something else")?, release),
            ('s' | 'q', _) => {
                let string = as_a(Type::String, "a directive needs a string, and gets a collection")?;
                let most = verb.precision.filter(|most| *most > 0).unwrap_or(usize::MAX);
                let text = text(&string)?;
                let cut: String =
                    if text.len() > most { text.graphemes(true).take(most).collect() } else { text.into() };
                Ok(self.padded(&if verb.letter == 'q' { encode(&cut.into(), release)? } else { cut }))
            }
            ('b' | 'd' | 'o' | 'x' | 'X', _) => self.integer(as_number()?),
            _ => self.float(exact(as_number()?)?),
        }
    }

    fn integer(&self, number: Number) -> OpResult<String> {
        require(number.as_float().fract() == 0.0, "a directive needs a whole number, and gets a fraction")?;
        let prefix = match self.verb.letter {
            _ if !self.verb.has('#') => "",
            'b' => "0b",
            'o' => "0",
            'x' => "0x",
            'X' => "0X",
            _ => "",
        };
        // Unlike Go's own integers, these count the prefix towards the width.
        let width = self.verb.width.map(|width| width.saturating_sub(prefix.len()));
        let flags = &self.verb.flags.replace('#', "");
        let mut text = Verb { flags, width, ..self.verb }.integer(number.as_integer().ok_or(Stop::Opaque)?);
        if let Some(first_digit) = text.find(|c: char| c.is_ascii_alphanumeric()) {
            text.insert_str(first_digit, prefix);
        }
        Ok(text)
    }

    fn float(&self, float: f64) -> OpResult<String> {
        let shortest = format!("{:e}", float.abs()).replace('.', "");
        let (digits, exponent) = shortest.split_once('e').ok_or(Stop::Opaque)?;
        let decimals = self.verb.precision.unwrap_or(6) as i64;
        let shown = match self.verb.letter {
            'f' => decimals + 1 + exponent.parse::<i64>().unwrap_or(0),
            'e' | 'E' => decimals + 1,
            _ => self.verb.precision.map_or(0, |digits| digits.max(1) as i64),
        };
        // Beyond 15 digits, and halfway between two roundings, Terraform's 512 bits decide.
        let is_halfway = digits.len() as i64 == shown + 1 && digits.ends_with('5');
        let is_exact = (float * 1024.0).fract() == 0.0 && float.abs() < 1e12;
        if (!is_exact && (shown > 15 || is_halfway)) || shown > 1000 {
            return Err(Stop::Opaque);
        }
        Ok(self.verb.float(float))
    }

    fn padded(&self, text: &str) -> String {
        let Some(width) = self.verb.width else { return text.to_owned() };
        let missing = width.saturating_sub(text.graphemes(true).count());
        let padding = if self.verb.has('0') { "0" } else { " " }.repeat(missing);
        if self.verb.has('-') { text.to_owned() + &padding } else { padding + text }
    }
}

fn count(text: &str) -> OpResult<(Option<usize>, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = text.strip_suffix(rest).filter(|digits| !digits.is_empty());
    let count = digits.map(|digits| digits.parse().unwrap_or(usize::MAX));
    allow_size(count.unwrap_or(0))?;
    Ok((count, rest))
}

fn exact(number: Number) -> OpResult<f64> {
    match number {
        Number::Integer(integer) if integer.unsigned_abs() > 1 << 53 => Err(Stop::Opaque),
        _ => Ok(number.as_float()),
    }
}
