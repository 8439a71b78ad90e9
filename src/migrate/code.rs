//! A piece of 0.12 code, with what has to be known to build on it.

use smol_str::SmolStr;

use super::shape::{Shape, Traits};
use crate::{address::Quoted, eval::legacy::Kind, source::Span, value::Type};

#[derive(Clone, Debug)]
pub(super) struct Code {
    pub(super) text: String,
    pub(super) shape: Shape,
    /// The type that 0.11 gave it, which picks the conversions of an operator.
    pub(super) kind: Kind,
    pub(super) binding: Binding,
    /// The text that 0.11 made of it, if it is a literal scalar.
    pub(super) literal: Option<SmolStr>,
    /// It has a line break outside all brackets.
    pub(super) is_broken: bool,
    /// Of the 0.11 code that it stands for.
    pub(super) span: Span,
}

/// How tightly code holds together, from the loosest.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Binding {
    Conditional,
    Or,
    And,
    Equality,
    Comparison,
    Sum,
    Product,
    Unary,
    /// An index after it would apply to each element.
    Splat,
    /// Its last line takes nothing more.
    Heredoc,
    Term,
}

/// What the place of a value makes of it.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Want {
    /// Nothing yet, as in a local.
    Keep,
    /// A string, to which 0.12 converts other scalars unasked. Of a collection: each scalar in it.
    Text,
    /// The same, where 0.12 converts nothing.
    Exact,
    /// The name of a file that is only read, so that a relative one will do.
    Path,
    Number,
    Bool,
    List(Box<Want>),
    Set(Box<Want>),
    Map(Box<Want>),
}

impl Want {
    pub(super) fn of_type(ty: &Type) -> Self {
        match ty {
            Type::String => Self::Text,
            Type::Number => Self::Number,
            Type::Bool => Self::Bool,
            Type::List(element) => Self::List(Box::new(Self::of_type(element))),
            Type::Set(element) => Self::Set(Box::new(Self::of_type(element))),
            Type::Map(element) => Self::Map(Box::new(Self::of_type(element))),
            Type::Any | Type::Tuple(_) | Type::Object(_) => Self::Keep,
        }
    }

    pub(super) fn member(&self) -> &Self {
        match self {
            Self::List(member) | Self::Set(member) | Self::Map(member) => member,
            Self::Text | Self::Exact => self,
            _ => &Self::Keep,
        }
    }
}

impl Code {
    pub(super) fn new(text: impl Into<String>, shape: impl Into<Shape>, span: Span) -> Self {
        let shape = shape.into();
        let kind = match (&shape.elements, &shape.entries) {
            _ if shape.has(Traits::UNKNOWN) => Kind::Any,
            (Some(_), _) => Kind::List,
            (_, Some(_)) => Kind::Map,
            _ => Kind::String,
        };
        Self { text: text.into(), shape, kind, binding: Binding::Term, literal: None, is_broken: false, span }
    }

    /// Code that is no value, such as a keyword.
    pub(super) fn word(text: impl Into<String>, span: Span) -> Self {
        Self::new(text, Shape::default(), span)
    }

    pub(super) fn string(text: &str, span: Span) -> Self {
        Self { literal: Some(text.into()), ..Self::new(Quoted(text).to_string(), Shape::of_text(text), span) }
    }

    pub(super) fn integer(value: i64, span: Span) -> Self {
        let sign = if value < 0 { Traits::NEGATIVE } else { Traits::empty() };
        let code = Self::new(value.to_string(), Traits::NUMBER | sign, span);
        Self { literal: Some(code.text.as_str().into()), kind: Kind::Integer, ..code }
    }

    pub(super) fn bool(value: bool, span: Span) -> Self {
        let code = Self::new(value.to_string(), Traits::BOOL, span);
        Self { literal: Some(code.text.as_str().into()), kind: Kind::Bool, ..code }
    }

    pub(super) fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub(super) fn bound(self, binding: Binding) -> Self {
        Self { binding, ..self }
    }

    /// The text, in parentheses if it binds less tightly than `least`.
    pub(super) fn operand(&self, least: Binding) -> String {
        if self.binding < least { format!("({})", self.text) } else { self.text.clone() }
    }

    /// The text for a place that a line break would end.
    pub(super) fn enclosed(&self, line_break: &str) -> String {
        if self.is_broken { format!("({line_break}{}{line_break})", self.text) } else { self.text.clone() }
    }

    /// The text for a place where more follows on the line.
    pub(super) fn followed(&self, line_break: &str) -> String {
        if self.binding == Binding::Heredoc {
            format!("{}{line_break}", self.text)
        } else {
            self.text.clone()
        }
    }

    /// `function(self)`, which 0.11 took for the same kind of value.
    pub(super) fn inside(&self, function: &str, shape: impl Into<Shape>, line_break: &str) -> Self {
        Self::new(format!("{function}({})", self.followed(line_break)), shape, self.span).of_kind(self.kind)
    }
}
