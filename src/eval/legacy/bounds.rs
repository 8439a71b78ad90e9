//! What can be told about a value without having it.

use crate::value::{Opaque, Value};

/// The least and the most, inclusive, of a number or a length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub(super) least: f64,
    pub(super) most: f64,
}

impl Bounds {
    const ANY_NUMBER: Self = Self::at_least(f64::NEG_INFINITY);

    pub(super) const fn at_least(least: f64) -> Self {
        Self { least, most: f64::INFINITY }
    }

    pub(super) const fn exactly(number: f64) -> Self {
        Self { least: number, most: number }
    }

    pub(super) fn of_number(value: &Value) -> Self {
        match value {
            Value::Number(number) => Self::exactly(number.as_float()),
            _ => Self::refined(value).unwrap_or(Self::ANY_NUMBER),
        }
    }

    pub(super) fn of_length(value: &Value) -> Self {
        match value {
            Value::String(text) => Self::exactly(text.len() as f64),
            Value::List(list) => Self::exactly(list.len() as f64),
            Value::Map(map) => Self::exactly(map.len() as f64),
            _ => Self::refined(value).unwrap_or(Self::at_least(0.0)),
        }
    }

    fn refined(value: &Value) -> Option<Self> {
        let Value::Opaque(opaque) = value else { return None };
        opaque.refinements.range.map(|(least, most)| Self { least, most })
    }

    /// `rising` must never give less for more.
    pub(super) fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        Self { least: rising(self.least), most: rising(self.most) }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self { least: self.least + other.least, most: self.most + other.most }
    }

    pub(super) fn is_below(self, other: Self) -> bool {
        self.most < other.least
    }

    pub(super) fn excludes(self, other: Self) -> bool {
        self.is_below(other) || other.is_below(self)
    }

    pub(super) fn refine(self, mut opaque: Opaque) -> Value {
        opaque.refinements.range = Some((self.least, self.most));
        opaque.into()
    }

    /// The whole number within these bounds where there is just one, and otherwise `opaque`.
    pub(super) fn integer(self, opaque: Opaque) -> Value {
        if self.least == self.most && self.least.abs() < 1e15 {
            (self.least as i64).into()
        } else {
            self.refine(opaque)
        }
    }
}

/// Whether a string, list or map is empty, where that is certain.
pub(super) fn is_empty(value: &Value) -> Option<bool> {
    let Bounds { least, most } = Bounds::of_length(value);
    if least >= 1.0 { Some(false) } else { (most < 1.0).then_some(true) }
}

/// Whether two strings are the same, where that is certain. A list or a map equals no string.
pub(super) fn same_text(first: &Value, second: &Value) -> Option<bool> {
    match (first, second) {
        (Value::String(first), Value::String(second)) => Some(first == second),
        (Value::List(_) | Value::Map(_), _) | (_, Value::List(_) | Value::Map(_)) => Some(false),
        _ => Bounds::of_length(first).excludes(Bounds::of_length(second)).then_some(false),
    }
}
