//! The types of HIL, and the conversions that it makes unasked.

use std::fmt::{self, Display, Formatter};

use smol_str::ToSmolStr;

use super::{
    bounds::Bounds,
    numeral,
    stop::{OpResult, Stop},
};
use crate::{
    eval::go::text::parse_bool,
    value::{Number, Opaque, Type, Value},
};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Kind {
    String,
    Integer,
    Float,
    Bool,
    List,
    Map,
    /// Of a parameter: anything. Of a value: a string, a list or a map, and we cannot tell which.
    Any,
    /// A wholly unknown value, which has no type in HIL and so passes every check.
    Unknown,
}

impl Kind {
    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::String(_) => Self::String,
            Value::Number(Number::Integer(_)) => Self::Integer,
            Value::Number(Number::Float(_)) => Self::Float,
            Value::Bool(_) => Self::Bool,
            Value::List(_) => Self::List,
            Value::Map(_) => Self::Map,
            Value::Opaque(opaque) => Self::of_type(&opaque.ty),
            Value::Unknown(_) => Self::Unknown,
            Value::Null(_) | Value::Resource(_) | Value::Marked(..) => Self::Any,
        }
    }

    /// Like [`Self::of`], but an unknown has the kind that it will turn out to have.
    pub(super) fn eventual(value: &Value) -> Self {
        match value {
            Value::Unknown(unknown) => Self::of_type(&unknown.ty),
            _ => Self::of(value),
        }
    }

    fn of_type(ty: &Type) -> Self {
        match ty {
            Type::Any => Self::Any,
            Type::String => Self::String,
            Type::Number => Self::Integer,
            Type::Bool => Self::Bool,
            Type::List(_) | Type::Set(_) | Type::Tuple(_) => Self::List,
            Type::Map(_) | Type::Object(_) => Self::Map,
        }
    }

    pub(crate) fn ty(self) -> Type {
        match self {
            Self::String => Type::String,
            Self::Integer | Self::Float => Type::Number,
            Self::Bool => Type::Bool,
            Self::List => Type::list(Type::Any),
            Self::Map => Type::map(Type::Any),
            Self::Any | Self::Unknown => Type::Any,
        }
    }

    pub(super) fn is_collection(self) -> bool {
        matches!(self, Self::List | Self::Map)
    }

    /// Whether a value of this kind is, or for all we know may be, of the other.
    pub(super) fn may_be(self, other: Self) -> bool {
        self == other || self == Self::Any || other == Self::Any
    }

    /// The kind where only a scalar will do: whatever we cannot tell must then be a string.
    pub(super) fn as_scalar(self) -> Self {
        if self == Self::Any { Self::String } else { self }
    }

    pub(crate) fn converts_to(self, wanted: Self) -> bool {
        match (self, wanted) {
            (Self::Integer | Self::Float, Self::Integer | Self::Float | Self::String)
            | (Self::String, Self::Integer | Self::Float | Self::Bool)
            | (Self::Bool, Self::String) => true,
            _ => self.may_be(wanted),
        }
    }

    /// The one kind among `values`, not counting unknowns. `None` where two are sure to differ.
    pub(super) fn common<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Self> {
        values.into_iter().map(Self::of).try_fold(Self::Unknown, |all, one| match (all, one) {
            (_, Self::Unknown) => Some(all),
            (Self::Unknown | Self::Any, _) => Some(one),
            _ => all.may_be(one).then_some(all),
        })
    }

    /// `value` as this kind, or `None` where it can stay as it is.
    pub(super) fn convert(self, value: &Value) -> OpResult<Option<Value>> {
        Ok(Some(match (value, self) {
            (Value::String(text), Self::Integer) => {
                numeral::parse_integer(text).ok_or(Stop::Invalid("this string is not a whole number"))?.into()
            }
            (Value::String(text), Self::Float) => {
                numeral::parse_float(text).ok_or(Stop::Invalid("this string is not a number"))?.into()
            }
            (Value::String(text), Self::Bool) => {
                parse_bool(text).ok_or(Stop::Invalid("this string is neither true nor false"))?.into()
            }
            (Value::Number(Number::Integer(integer)), Self::String) => integer.to_smolstr().into(),
            (Value::Number(Number::Integer(integer)), Self::Float) => (*integer as f64).into(),
            (Value::Number(Number::Float(float)), Self::String) => numeral::general(*float, None).into(),
            (Value::Number(Number::Float(float)), Self::Integer) => numeral::truncate(*float).into(),
            (Value::Bool(bool), Self::String) => bool.to_smolstr().into(),
            (Value::Opaque(opaque), _) => match (Self::of(value), self) {
                (Self::Integer, Self::Integer) => {
                    Bounds::of_number(value).map(f64::trunc).integer(opaque.like(Type::Number))
                }
                (from, _) if from == self => return Ok(None),
                (_, Self::Any | Self::Unknown) | (Self::Integer, Self::Float) => return Ok(None),
                (Self::Any, Self::String | Self::List | Self::Map) => {
                    Opaque { ty: self.ty(), ..Opaque::clone(opaque) }.into()
                }
                // A range means the length of a string and the size of a number, so it cannot stay.
                _ => opaque.like(self.ty()).into(),
            },
            _ => return Ok(None),
        }))
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::String => "a string",
            Self::Integer => "a whole number",
            Self::Float => "a number",
            Self::Bool => "a boolean",
            Self::List => "a list",
            Self::Map => "a map",
            Self::Any | Self::Unknown => "a value",
        })
    }
}
