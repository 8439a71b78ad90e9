//! A place inside an input, and a value of the input that has something given at that place.

use std::fmt::{self, Display, Formatter};

use smol_str::SmolStr;

use crate::value::{ListKind, MapKind, MissingInput, Opaque, Type, Value, convert};

/// The turns from the input to the place, each with the type that it is taken from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Part(Vec<(Turn, Type)>);

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Turn {
    /// Into the elements of a collection, whichever keys it has.
    Each,
    /// Into those elements that the module picks by a key or a position.
    Picked,
    Field(SmolStr),
    Position(usize),
}

impl Part {
    pub(super) fn then(&self, turn: Turn, from: &Type) -> Self {
        Self(self.0.iter().cloned().chain([(turn, from.clone())]).collect())
    }

    pub(crate) fn turns(&self) -> impl Iterator<Item = &Turn> {
        self.0.iter().map(|(turn, _)| turn)
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn is_each_element(&self) -> bool {
        self.turns().eq([&Turn::Each])
    }

    /// The whole input, with what `inner` makes at this place, and known to Terraform everywhere else.
    pub(super) fn around(&self, inner: &dyn Fn() -> Value, missing: &MissingInput) -> Value {
        around(&self.0, inner, missing)
    }
}

fn around(turns: &[(Turn, Type)], inner: &dyn Fn() -> Value, missing: &MissingInput) -> Value {
    let Some(((turn, ty), rest)) = turns.split_first() else { return inner() };
    let next = || around(rest, inner, missing);
    // Two elements, since a set of one unknown has a known length, and a larger one has not.
    match (turn, ty) {
        (Turn::Each, Type::Map(_)) => Value::map(MapKind::Map, ["a", "b"].map(|key| (key.into(), next()))),
        (Turn::Each, Type::Set(_)) => convert::set([next(), next()]),
        (Turn::Each, _) => Value::list(ListKind::List, [next(), next()]),
        (Turn::Picked, _) => {
            let mut some = Opaque { element: Some(next()), ..Opaque::new(ty.clone(), missing.clone()) };
            (some.refinements.not_null, some.refinements.range) = (true, Some((1.0, f64::INFINITY)));
            some.into()
        }
        _ => structure(ty, &|member, _| (member == turn).then(next), missing),
    }
}

/// The fields of an object type, or the positions of a tuple type.
pub(super) fn members(ty: &Type) -> Vec<(Turn, Type)> {
    match ty {
        Type::Object(fields) => {
            fields.iter().map(|(name, field)| (Turn::Field(name.clone()), field.ty.clone())).collect()
        }
        Type::Tuple(types) => {
            types.iter().enumerate().map(|(at, ty)| (Turn::Position(at), ty.clone())).collect()
        }
        _ => Vec::new(),
    }
}

/// An object or a tuple, whose members are opaque unless `given` has a value for them.
pub(super) fn structure(
    ty: &Type,
    given: &dyn Fn(&Turn, &Type) -> Option<Value>,
    missing: &MissingInput,
) -> Value {
    let members = members(ty).into_iter().map(|(turn, ty)| {
        let value = given(&turn, &ty).unwrap_or_else(|| Value::opaque(ty, missing.clone()));
        (if let Turn::Field(name) = turn { name } else { SmolStr::default() }, value)
    });
    match ty {
        Type::Tuple(_) => Value::list(ListKind::Tuple, members.map(|(_, value)| value)),
        _ => Value::map(MapKind::Object, members),
    }
}

/// As it follows the name of the input: `[*].enabled`.
impl Display for Part {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.turns().try_for_each(|turn| match turn {
            Turn::Each => f.write_str("[*]"),
            Turn::Picked => f.write_str("[?]"),
            Turn::Field(name) => write!(f, ".{name}"),
            Turn::Position(at) => write!(f, "[{at}]"),
        })
    }
}
