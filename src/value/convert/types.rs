//! What conversion does to types, and the type that several can share.

use itertools::Itertools;

use crate::value::{Type, Value};

/// The type that all of `types` convert to. It is `Any` where one that is not known leaves it open.
pub(crate) fn unify(types: &[Type]) -> Option<Type> {
    Untyped::MayBeAnything.unify(types.iter().collect())
}

/// The type to convert each of `values` to, or `Any` where they can stay as they are.
pub(super) fn shared_by(values: &[Value]) -> Option<Type> {
    let types: Vec<Type> = values.iter().map(Value::ty).dedup().collect();
    if types.len() <= 1 {
        return Some(Type::Any);
    }
    let untyped = if values.iter().any(hides_type) { Untyped::MayBeAnything } else { Untyped::IsEmpty };
    untyped.unify(types.iter().collect())
}

fn hides_type(value: &Value) -> bool {
    match value {
        Value::Resource(_) => true,
        Value::Opaque(_) | Value::Unknown(_) => value.ty().has_any(),
        Value::List(list) => list.iter().any(hides_type),
        Value::Map(map) => map.values().any(hides_type),
        Value::Marked(_, inner) => hides_type(inner),
        _ => false,
    }
}

/// What an `Any` among the types stands for.
#[derive(Clone, Copy, PartialEq)]
enum Untyped {
    /// A null, or the element of an empty collection, which fits every type.
    IsEmpty,
    MayBeAnything,
}

impl Untyped {
    fn unify(self, mut types: Vec<&Type>) -> Option<Type> {
        let count = types.len();
        types.retain(|ty| **ty != Type::Any);
        let Some(&first) = types.first() else { return Some(Type::Any) };
        if types.len() < count && self == Self::MayBeAnything && !types.iter().all(|ty| ty.is_primitive()) {
            Some(Type::Any)
        } else if types.iter().all_equal() {
            Some(first.clone())
        } else if types.iter().all(|ty| ty.is_primitive()) {
            // What we cannot see may be the string that a number and a bool both convert to.
            let may_have_string = types.len() < count && self == Self::MayBeAnything;
            (may_have_string || types.contains(&&Type::String)).then_some(Type::String)
        } else if types.iter().all(|ty| ty.is_sequence()) {
            self.sequences(first, &types)
        } else if types.iter().all(|ty| ty.is_mapping()) {
            self.mappings(first, &types)
        } else {
            None
        }
    }

    fn sequences(self, first: &Type, types: &[&Type]) -> Option<Type> {
        if let Type::Tuple(first) = first
            && types.iter().all(|ty| matches!(ty, Type::Tuple(other) if other.len() == first.len()))
        {
            return Some(Type::Tuple(self.columns(types)?.into()));
        }
        let element = self.unify(types.iter().flat_map(|ty| ty.members()).collect())?;
        let is_set = types.iter().any(|ty| matches!(ty, Type::Set(_)))
            && !types.iter().any(|ty| matches!(ty, Type::List(_)));
        Some(if is_set { Type::set(element) } else { Type::list(element) })
    }

    fn mappings(self, first: &Type, types: &[&Type]) -> Option<Type> {
        if let Type::Object(first) = first
            && types.iter().all(|ty| matches!(ty, Type::Object(other) if other.keys().eq(first.keys())))
        {
            return Some(Type::object(first.keys().cloned().zip(self.columns(types)?)));
        }
        let shared = self.unify(types.iter().flat_map(|ty| ty.members()).collect()).map(Type::map);
        // Terraform lets a map of no type stand beside any one object.
        let is_open = |ty: &&Type| matches!(ty, Type::Map(element) if **element == Type::Any);
        shared.or_else(|| {
            (types.iter().any(is_open) && types.iter().filter(|it| !is_open(it)).all_equal())
                .then_some(Type::Any)
        })
    }

    /// Unifies tuples or objects of one shape, member by member.
    fn columns(self, types: &[&Type]) -> Option<Vec<Type>> {
        let rows: Vec<_> = types.iter().map(|ty| ty.members()).collect();
        let column = |index| self.unify(rows.iter().filter_map(|row| row.get(index).copied()).collect());
        (0..rows.first()?.len()).map(column).collect()
    }
}

/// The type that a `from` has once it is converted to `to`, or `None` where no such value converts.
pub(super) fn converted(from: &Type, to: &Type) -> Option<Type> {
    let element = |to: &Type| {
        let mut types: Vec<_> =
            from.members().into_iter().map(|ty| converted(ty, to)).collect::<Option<_>>()?;
        if types.is_empty() {
            types.push(converted(&Type::Any, to)?);
        }
        Some(unify(&types).unwrap_or_default())
    };
    let open = *from == Type::Any;
    match (from, to) {
        (_, Type::Any) => Some(from.clone()),
        (Type::Number, Type::Bool) | (Type::Bool, Type::Number) => None,
        _ if to.is_primitive() => (open || from.is_primitive()).then(|| to.clone()),
        (_, Type::List(to)) if open || from.is_sequence() => element(to).map(Type::list),
        (_, Type::Set(to)) if open || from.is_sequence() => element(to).map(Type::set),
        (_, Type::Map(to)) if open || from.is_mapping() => element(to).map(Type::map),
        (Type::Tuple(from), Type::Tuple(to)) if from.len() == to.len() => {
            let types = from.iter().zip(to.iter()).map(|(from, to)| converted(from, to));
            types.collect::<Option<_>>().map(Type::Tuple)
        }
        // A tuple whose length we do not know has the type of a list.
        (Type::Any | Type::List(_), Type::Tuple(to)) => {
            to.iter().map(|to| converted(&Type::Any, to)).collect::<Option<_>>().map(Type::Tuple)
        }
        (_, Type::Object(fields)) if open || from.is_mapping() => {
            let fields = fields.iter().map(|(name, field)| {
                let given = match from {
                    Type::Object(given) if field.default.is_none() => &given.get(name)?.ty,
                    Type::Object(given) => given.get(name).map_or(&Type::Any, |field| &field.ty),
                    _ => &Type::Any,
                };
                Some((name.clone(), converted(given, &field.ty)?))
            });
            fields.collect::<Option<Vec<_>>>().map(Type::object)
        }
        _ => None,
    }
}

/// Whether a value of type `own` stays as it is under `constraint`.
pub(super) fn is_instance_of(own: &Type, constraint: &Type) -> bool {
    match (own, constraint) {
        (_, Type::Any) => true,
        (Type::List(own), Type::List(it))
        | (Type::Set(own), Type::Set(it))
        | (Type::Map(own), Type::Map(it)) => is_instance_of(own, it),
        (Type::Object(own), Type::Object(fields)) => {
            own.keys().eq(fields.keys())
                && own.values().zip(fields.values()).all(|(own, it)| is_instance_of(&own.ty, &it.ty))
        }
        _ => own == constraint,
    }
}

/// The kind of a type as prose: `a list`.
pub(crate) fn describe(ty: &Type) -> &'static str {
    match ty {
        Type::Any => "a value of any type",
        Type::String => "a string",
        Type::Number => "a number",
        Type::Bool => "a bool",
        Type::List(_) => "a list",
        Type::Set(_) => "a set",
        Type::Map(_) => "a map",
        Type::Tuple(_) => "a tuple",
        Type::Object(_) => "an object",
    }
}
