use smol_str::SmolStr;

use super::{ListKind, MapKind, Number, Trace, Type, Value};
use crate::address::ObjectId;

/// A value that Terraform does not know until an apply.
#[derive(Clone, Debug)]
pub(crate) struct Unknown {
    pub(crate) ty: Type,
    pub(crate) trace: Trace,
    pub(crate) refinements: Refinements,
}

impl Unknown {
    pub(crate) fn with_trace(&self, trace: Trace) -> Value {
        Self { trace, ..self.clone() }.into()
    }

    /// Itself, or the number or the collection that it must be where its refinements leave only one.
    pub(crate) fn narrowed(self) -> Value {
        let only = self.refinements.range.filter(|(least, most)| least == most && self.refinements.not_null);
        let elements = |element: &Type, count: f64| {
            std::iter::repeat_n(Value::unknown(element.clone(), self.trace.clone()), count as usize)
        };
        match (&self.ty, only.map(|(only, _)| only)) {
            (Type::Number, Some(number)) => Value::Number(Number::computed(number)),
            (Type::List(element), Some(count)) => Value::list(ListKind::List, elements(element, count)),
            (Type::Set(element), Some(count @ (0.0 | 1.0))) => {
                Value::list(ListKind::Set, elements(element, count))
            }
            (Type::Map(_), Some(0.0)) => Value::map(MapKind::Map, []),
            _ => self.into(),
        }
    }
}

/// What is certain about a value that is not at hand.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Refinements {
    pub(crate) not_null: bool,
    /// How a string starts.
    pub(crate) prefix: SmolStr,
    /// The least and the most, inclusive, of a number or of a collection's length.
    pub(crate) range: Option<(f64, f64)>,
    /// For a value of type `Any`: the resource whose provider gives it a type that we have no record of.
    pub(crate) typed_by: Option<ObjectId>,
    /// The only strings that it can be.
    pub(crate) among: Option<std::sync::Arc<[SmolStr]>>,
}

impl Value {
    /// What is certain of any value, in the terms that describe those not at hand.
    pub(crate) fn refinements(&self) -> Refinements {
        let not_null = Refinements { not_null: true, ..Refinements::default() };
        let within = |least: f64, most: f64| Refinements { range: Some((least, most)), ..not_null.clone() };
        match self {
            Self::Null(_) => Refinements::default(),
            Self::Bool(_) | Self::Resource(_) => not_null,
            Self::Number(number) => within(number.as_float(), number.as_float()),
            Self::String(text) => Refinements { prefix: text.clone(), ..not_null },
            // Unknown elements of a set may turn out to be the same.
            Self::List(list) if list.kind == ListKind::Set && !self.is_concrete() => {
                within(1.0, list.len() as f64)
            }
            Self::List(list) => within(list.len() as f64, list.len() as f64),
            Self::Map(map) => within(map.len() as f64, map.len() as f64),
            Self::Opaque(opaque) => opaque.refinements.clone(),
            Self::Unknown(unknown) => unknown.refinements.clone(),
            Self::Marked(_, inner) => inner.refinements(),
        }
    }
}
