//! Values at plan time.
//!
//! | Value | Terraform knows it | We know it |
//! | --- | --- | --- |
//! | concrete | yes | yes |
//! | [`Opaque`] | yes | no |
//! | partial: a collection with an unknown inside | its shape | its shape |
//! | [`Unknown`] | no | its causes, type and refinements |
//!
//! The laws:
//!
//! - Knowing less never gives another answer: where an operand turns opaque or unknown, a concrete
//!   result stays the same or turns opaque or unknown.
//! - An unknown in a result carries the trace of each unknown operand that made it so.
//! - Refinements only narrow a value, so an operation may ignore them.
//! - Cloning is cheap, and "is there an unknown inside?" is answered without a search.

mod certainty;
mod collection;
pub(crate) mod convert;
mod join;
mod json_type;
mod marks;
mod number;
mod opaque;
mod trace;
mod types;
mod unknown;

use std::sync::Arc;

pub(crate) use certainty::{Certainty, MissingInput};
pub(crate) use collection::{Contents, List, ListKind, Map, MapKind};
pub(crate) use marks::Marks;
pub(crate) use number::Number;
pub(crate) use opaque::Opaque;
use smol_str::SmolStr;
pub(crate) use trace::{Cause, Collapse, Collapser, Hop, Reason, Route, Trace};
pub(crate) use types::{Field, Type};
pub(crate) use unknown::{Refinements, Unknown};

#[derive(Clone, Debug)]
pub(crate) enum Value {
    /// With its type, where it has one.
    Null(Option<Arc<Type>>),
    Bool(bool),
    Number(Number),
    String(SmolStr),
    List(List),
    Map(Map),
    /// An instance of a resource: an object whose attributes are worked out when they are read.
    Resource(Arc<dyn Attributes>),
    Opaque(Arc<Opaque>),
    Unknown(Arc<Unknown>),
    /// Never holds another `Marked` directly.
    Marked(Marks, Arc<Value>),
}

/// What stands behind [`Value::Resource`].
pub(crate) trait Attributes: std::fmt::Debug + Send + Sync {
    /// `None` only where it is certain that there is no such attribute.
    fn get(&self, name: &str) -> Option<Value>;

    /// The whole object: a map where a schema lists the attributes, and otherwise opaque.
    fn expand(&self) -> Value;

    /// The unknowns among the attributes.
    fn trace(&self) -> Option<Trace>;

    fn contents(&self) -> Contents;
}

impl Value {
    pub(crate) const NULL: Self = Self::Null(None);

    pub(crate) fn null(ty: &Type) -> Self {
        Self::Null((*ty != Type::Any).then(|| Arc::new(ty.clone())))
    }

    /// Gives a null or an empty collection that has no type that of `ty`.
    pub(crate) fn typed(self, ty: &Type) -> Self {
        match (self, ty) {
            (Self::Null(None), _) => Self::null(ty),
            (Self::List(list), Type::List(element) | Type::Set(element)) => Self::List(list.typed(element)),
            (Self::Map(map), Type::Map(element)) => Self::Map(map.typed(element)),
            (value, _) => value,
        }
    }

    pub(crate) fn list(kind: ListKind, elements: impl IntoIterator<Item = Self>) -> Self {
        Self::List(List::new(kind, elements.into_iter().collect()))
    }

    pub(crate) fn map(kind: MapKind, entries: impl IntoIterator<Item = (SmolStr, Self)>) -> Self {
        Self::Map(Map::new(kind, entries))
    }

    pub(crate) fn unknown(ty: Type, trace: Trace) -> Self {
        Unknown { ty, trace, refinements: Refinements::default() }.into()
    }

    pub(crate) fn opaque(ty: Type, missing: MissingInput) -> Self {
        Opaque::new(ty, missing).into()
    }

    /// The result of an operation that needs all of every operand, unless they are all concrete.
    pub(crate) fn undetermined<'a>(
        ty: Type,
        operands: impl IntoIterator<Item = &'a Self> + Clone,
    ) -> Option<Self> {
        match Trace::join(operands.clone().into_iter().filter_map(Self::trace)) {
            Some(trace) => Some(Self::unknown(ty, trace)),
            None => Opaque::derived(ty, operands).map(Self::from),
        }
    }

    pub(crate) fn contents(&self) -> Contents {
        let scalar = Contents::SCALAR;
        match self {
            Self::Null(_) | Self::Bool(_) | Self::Number(_) => scalar,
            Self::String(text) => Contents { size: 1 + text.len(), ..scalar },
            Self::List(list) => list.contents(),
            Self::Map(map) => map.contents(),
            Self::Resource(resource) => resource.contents(),
            Self::Opaque(opaque) => {
                Contents { opaque: true, ..opaque.element.as_ref().map_or(scalar, Self::contents) }
            }
            Self::Unknown(_) => Contents { unknown: true, ..scalar },
            Self::Marked(marks, inner) => {
                let inside = inner.contents();
                Contents { marks: *marks | inside.marks, ..inside }
            }
        }
    }

    /// Whether Terraform knows it all the way down.
    pub(crate) fn is_wholly_known(&self) -> bool {
        !self.contents().unknown
    }

    /// Whether we know it all the way down.
    pub(crate) fn is_concrete(&self) -> bool {
        let contents = self.contents();
        !contents.unknown && !contents.opaque
    }

    /// The causes of every unknown in this value.
    pub(crate) fn trace(&self) -> Option<Trace> {
        match self {
            _ if self.is_wholly_known() => None,
            Self::Unknown(unknown) => Some(unknown.trace.clone()),
            Self::List(list) => list.trace(),
            Self::Map(map) => Trace::join(map.values().filter_map(Self::trace)),
            Self::Resource(resource) => resource.trace(),
            Self::Opaque(opaque) => opaque.element()?.trace(),
            Self::Marked(_, inner) => inner.trace(),
            _ => None,
        }
    }

    /// The same value, with each unknown in it replaced. Resources inside it are left as they are.
    pub(crate) fn map_unknowns(&self, replace: &impl Fn(&Unknown) -> Self) -> Self {
        let inside = |value: &Self| value.map_unknowns(replace);
        match self {
            _ if self.is_wholly_known() => self.clone(),
            Self::Unknown(unknown) => replace(unknown),
            Self::List(list) => Self::list(list.kind, list.iter().map(inside)),
            Self::Map(map) => {
                Self::map(map.kind, map.iter().map(|(key, value)| (key.clone(), inside(value))))
            }
            Self::Opaque(opaque) => opaque.map_members(inside).into(),
            Self::Marked(marks, inner) => inside(inner).marked(*marks),
            _ => self.clone(),
        }
    }

    /// The same value, with each unknown in it having come by way of `hop`.
    pub(crate) fn through(&self, hop: Hop) -> Self {
        self.map_unknowns(&|unknown| unknown.with_trace(unknown.trace.through(hop)))
    }

    /// The same value, with each unknown in it being there only for some answers to `missing`.
    pub(crate) fn doubted(&self, missing: &MissingInput) -> Self {
        self.map_unknowns(&|unknown| unknown.with_trace(unknown.trace.doubted(missing)))
    }

    /// With each unknown in it unknown only where `certainty` holds too.
    pub(crate) fn and(&self, certainty: &Certainty) -> Self {
        certainty.hinge().map_or_else(|| self.clone(), |missing| self.doubted(missing))
    }

    pub(crate) fn marked(self, marks: Marks) -> Self {
        match self {
            Self::Marked(own, inner) => Self::Marked(own | marks, inner),
            _ if marks.any() => Self::Marked(marks, Arc::new(self)),
            _ => self,
        }
    }

    /// The value under its own marks, and those. Marks further in stay.
    pub(crate) fn unmarked(&self) -> (&Self, Marks) {
        match self {
            Self::Marked(marks, inner) => (inner, *marks),
            _ => (self, Marks::NONE),
        }
    }

    /// With the marks that `other` has, each in the same place, or else on the whole.
    pub(crate) fn marked_like(&self, other: &Self) -> Self {
        match (self, other) {
            _ if !other.contents().marks.any() => self.clone(),
            (_, Self::Marked(marks, inner)) => self.marked_like(inner).marked(*marks),
            (Self::Map(own), Self::Map(others)) => {
                let entry = |(key, it): (&SmolStr, &Self)| {
                    (key.clone(), others.get(key).map_or_else(|| it.clone(), |other| it.marked_like(other)))
                };
                Self::map(own.kind, own.iter().map(entry))
            }
            (Self::List(own), Self::List(others))
                if own.kind != ListKind::Set && own.len() == others.len() =>
            {
                Self::list(own.kind, own.iter().zip(others.iter()).map(|(it, other)| it.marked_like(other)))
            }
            _ => self.clone().marked(other.contents().marks),
        }
    }

    pub(crate) fn marks(&self) -> Marks {
        self.unmarked().1
    }

    pub(crate) fn as_str(&self) -> Option<&SmolStr> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }
}

/// Sameness as far as we can see, which is not Terraform's `==`: an opaque value, an unknown or a
/// resource equals only its own clones, and lists and maps are compared whatever their kind or type.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null(_), Self::Null(_)) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::String(a), Self::String(b)) => a == b,
            (Self::List(a), Self::List(b)) => std::ptr::eq(&raw const **a, &raw const **b) || **a == **b,
            (Self::Map(a), Self::Map(b)) => {
                std::ptr::eq(a.entries(), b.entries()) || a.entries() == b.entries()
            }
            (Self::Resource(a), Self::Resource(b)) => Arc::ptr_eq(a, b),
            (Self::Opaque(a), Self::Opaque(b)) => Arc::ptr_eq(a, b),
            (Self::Unknown(a), Self::Unknown(b)) => Arc::ptr_eq(a, b),
            (Self::Marked(own, a), Self::Marked(other, b)) => own == other && a == b,
            _ => false,
        }
    }
}

macro_rules! conversions {
    ($($from:ty => $convert:expr,)*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                $convert(value.into())
            }
        }
    )*};
}

conversions! {
    bool => Self::Bool,
    i64 => Self::Number,
    usize => Self::Number,
    f64 => Self::Number,
    Number => Self::Number,
    &str => Self::String,
    String => Self::String,
    SmolStr => Self::String,
    Opaque => Self::Opaque,
    Unknown => Self::Unknown,
}
