//! A value that stands for any of several.

use std::{collections::BTreeSet, sync::Arc};

use itertools::Itertools;
use smol_str::SmolStr;

use super::{
    Attributes, Certainty, Contents, ListKind, Map, MapKind, Opaque, Refinements, Trace, Type, Unknown, Value,
};

impl Value {
    /// What is true of the result, whichever of the two `condition` picks.
    pub(crate) fn either(condition: &Opaque, first: &Self, second: &Self) -> Self {
        Join::choice(condition).of(&[first, second])
    }

    /// The same for `? :`, where an unknown branch is in doubt even if an earlier stage picks it.
    pub(crate) fn either_branch(condition: &Opaque, first: &Self, second: &Self) -> Self {
        Join::open_choice(condition).of(&[first, second])
    }

    /// What is true of the result, whichever of `values` `condition` picks. `None` where there are none.
    ///
    /// As for `? :`, an earlier stage may pick one that is known.
    pub(crate) fn one_of<'a>(condition: &Opaque, values: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        Join::open_choice(condition).of_any(values)
    }

    /// An element that stands for each of `values`, in a collection that is opaque as `reason` is.
    ///
    /// They are all there, so an unknown in one of them is not put in doubt.
    pub(crate) fn any_of<'a>(reason: &Opaque, values: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        Join { reason: reason.like(Type::Any), certainty: Certainty::Certain }.of_any(values)
    }

    /// The value of a branch that `condition` may not take: as `doubted`, and inside resources too.
    pub(crate) fn only_if(&self, condition: &Opaque) -> Self {
        Join::choice(condition).doubted(self)
    }

    /// The same, in doubt even where an earlier stage decides.
    pub(super) fn perhaps(&self, condition: &Opaque) -> Self {
        Join::open_choice(condition).doubted(self)
    }
}

#[derive(Clone, Debug)]
struct Join {
    /// What a part in which the values differ becomes.
    reason: Opaque,
    /// Of an unknown that only some of the values have.
    certainty: Certainty,
}

impl Join {
    fn choice(condition: &Opaque) -> Self {
        let reason = Opaque { chosen: true, ..condition.like(Type::Any) };
        Self { reason, certainty: condition.certainty().after_earlier_stages() }
    }

    fn open_choice(condition: &Opaque) -> Self {
        Self { certainty: condition.certainty(), ..Self::choice(condition) }
    }

    fn of_any<'a>(&self, values: impl IntoIterator<Item = &'a Value>) -> Option<Value> {
        let values = values.into_iter().collect_vec();
        (!values.is_empty()).then(|| self.of(&values))
    }

    fn of(&self, values: &[&Value]) -> Value {
        if let Ok(value) = values.iter().all_equal_value() {
            return Value::clone(value);
        }
        let marks: super::Marks = values.iter().map(|value| value.marks()).collect();
        if marks.any() {
            return self.of(&values.iter().map(|value| value.unmarked().0).collect_vec()).marked(marks);
        }
        let is_unknown = |value: &&Value| matches!(value, Value::Unknown(_));
        if values.iter().any(is_unknown)
            && let Some(trace) = self.trace(values, values.iter().all(is_unknown))
        {
            // Beside an opaque value of no type, the type of the unknowns is all there is to go by.
            let is_untyped =
                |value: &&Value| matches!(value, Value::Opaque(opaque) if opaque.ty == Type::Any);
            let ty = common_type(&values.iter().copied().filter(|value| !is_untyped(value)).collect_vec());
            return Unknown { ty, trace, refinements: common_refinements(values) }.into();
        }
        self.by_member(values).unwrap_or_else(|| self.opaque(values))
    }

    /// `alike` says that the unknowns matter equally in each value.
    fn trace(&self, values: &[&Value], alike: bool) -> Option<Trace> {
        let traces = values.iter().map(|value| value.trace()).collect_vec();
        let certain = alike && traces.iter().all(|trace| trace.as_ref().is_some_and(Trace::is_certain));
        let trace = Trace::join(traces.into_iter().flatten())?;
        Some(if certain { trace } else { trace.and(&self.certainty) })
    }

    /// `None` unless the values have one shape.
    fn by_member(&self, values: &[&Value]) -> Option<Value> {
        match values.first()? {
            Value::List(first) => {
                let lists = values.iter().map(|value| match value {
                    Value::List(list) if list.len() == first.len() && list.kind != ListKind::Set => {
                        Some(list)
                    }
                    _ => None,
                });
                let lists: Vec<_> = lists.collect::<Option<_>>()?;
                let column = |at| self.of(&lists.iter().map(|list| &list[at]).collect_vec());
                Some(Value::list(first.kind, (0..first.len()).map(column)))
            }
            Value::Map(first) if !values.iter().any(|value| matches!(value, Value::Resource(_))) => {
                let maps = values.iter().map(|value| match value {
                    Value::Map(map) if map.keys().eq(first.keys()) => Some(map),
                    _ => None,
                });
                let maps: Vec<_> = maps.collect::<Option<_>>()?;
                let column = |key: &SmolStr| {
                    (key.clone(), self.of(&maps.iter().filter_map(|map| map.get(key)).collect_vec()))
                };
                Some(Value::map(first.kind, first.keys().map(column)))
            }
            _ if values.iter().all(|value| matches!(value, Value::Resource(_) | Value::Map(_))) => {
                Some(self.lazy(values.iter().copied().cloned().collect(), false))
            }
            _ => None,
        }
    }

    fn opaque(&self, values: &[&Value]) -> Value {
        let mut result = self.reason.clone();
        for value in values {
            if let Value::Opaque(opaque) = value {
                result.chosen |= opaque.chosen;
                result.volatile |= opaque.volatile;
                result.missing = result.missing.max(opaque.missing.clone());
            }
        }
        let elements = values.iter().filter_map(|value| self.representative(value)).collect_vec();
        // What stands for the elements of an opaque value is opaque again, so only members end the descent.
        let element = values.iter().any(|value| has_members(value)).then(|| self.of_any(&elements)).flatten();
        let element = if elements.len() < values.len() { element.map(|e| self.doubted(&e)) } else { element };
        let entries = element.as_ref().filter(|e| !e.is_wholly_known()).and_then(|_| self.entries(values));
        let refinements = common_refinements(values);
        Opaque { ty: common_type(values), element, entries, refinements, ..result }.into()
    }

    /// Joins maps key by key, so that an unknown under one key does not seem to be under all.
    fn entries(&self, values: &[&Value]) -> Option<Map> {
        let values = values.iter().map(|value| expanded(value)).collect_vec();
        let mut keys = BTreeSet::new();
        for value in &values {
            match value {
                Value::Map(map) => keys.extend(map.keys()),
                Value::Opaque(opaque) if let Some(entries) = &opaque.entries => keys.extend(entries.keys()),
                _ if value.is_wholly_known() => {}
                _ => return None,
            }
        }
        let column = |key: &SmolStr| {
            let part = |value: &Value| match value {
                Value::Map(map) => map.get(key).cloned(),
                Value::Opaque(opaque) => opaque.entry(key).or_else(|| Some(opaque.like(Type::Any).into())),
                _ => None,
            };
            let parts = values.iter().filter_map(part).collect_vec();
            let joined = self.of_any(&parts)?;
            Some((key.clone(), if parts.len() < values.len() { self.doubted(&joined) } else { joined }))
        };
        Some(Map::new(MapKind::Object, keys.into_iter().filter_map(column)))
    }

    /// `None` where there is certainly no element.
    fn representative(&self, value: &Value) -> Option<Value> {
        match value {
            Value::List(list) => Value::any_of(&self.reason, list.iter()),
            Value::Map(map) => Value::any_of(&self.reason, map.values()),
            Value::Resource(resource) => Some(match resource.trace() {
                Some(trace) => Value::unknown(Type::Any, trace),
                None => self.reason.clone().into(),
            }),
            Value::Opaque(opaque) => {
                opaque.element().or_else(|| Some(opaque.like(opaque.ty.element()).into()))
            }
            _ => None,
        }
    }

    fn doubted(&self, value: &Value) -> Value {
        let Some(missing) = self.certainty.hinge().filter(|_| !value.is_wholly_known()) else {
            return value.clone();
        };
        match value {
            Value::List(list) => Value::list(list.kind, list.iter().map(|element| self.doubted(element))),
            Value::Map(map) => {
                Value::map(map.kind, map.iter().map(|(key, element)| (key.clone(), self.doubted(element))))
            }
            Value::Resource(_) => self.lazy(vec![value.clone()], true),
            Value::Opaque(opaque) => opaque.map_members(|member| self.doubted(member)).into(),
            Value::Marked(marks, inner) => self.doubted(inner).marked(*marks),
            _ => value.doubted(missing),
        }
    }

    fn lazy(&self, objects: Vec<Value>, doubted: bool) -> Value {
        let contents = Contents::of(&objects);
        let contents = Contents { opaque: contents.opaque || objects.len() > 1, ..contents };
        Value::Resource(Arc::new(Alternatives { join: self.clone(), objects, doubted, contents }))
    }
}

/// Resources, and objects beside them, which are joined one attribute at a time.
#[derive(Debug)]
struct Alternatives {
    join: Join,
    objects: Vec<Value>,
    /// The result may be none of them.
    doubted: bool,
    contents: Contents,
}

impl Alternatives {
    fn joined(&self, part: impl Fn(&Value) -> Option<Value>) -> Option<Value> {
        let parts = self.objects.iter().filter_map(part).collect_vec();
        let value = self.join.of_any(&parts)?;
        Some(if self.doubted || parts.len() < self.objects.len() { self.join.doubted(&value) } else { value })
    }
}

impl Attributes for Alternatives {
    fn get(&self, name: &str) -> Option<Value> {
        self.joined(|object| match object {
            Value::Resource(resource) => resource.get(name),
            Value::Map(map) => map.get(name).cloned(),
            _ => None,
        })
    }

    fn expand(&self) -> Value {
        self.joined(|object| Some(expanded(object))).unwrap_or(Value::NULL)
    }

    fn trace(&self) -> Option<Trace> {
        self.join.trace(&self.objects.iter().collect_vec(), !self.doubted)
    }

    fn contents(&self) -> Contents {
        self.contents
    }
}

fn has_members(value: &Value) -> bool {
    match value {
        Value::List(_) | Value::Map(_) | Value::Resource(_) => true,
        Value::Opaque(opaque) => opaque.element.is_some(),
        _ => false,
    }
}

fn common_type(values: &[&Value]) -> Type {
    let typed = values.iter().filter(|value| !matches!(value, Value::Null(_)));
    widest(&typed.map(|value| value.ty()).dedup().collect_vec())
}

/// A type that describes each of `types`, with no conversion.
fn expanded(value: &Value) -> Value {
    if let Value::Resource(resource) = value { resource.expand() } else { value.clone() }
}

fn widest(types: &[Type]) -> Type {
    if let Ok(ty) = types.iter().all_equal_value() {
        return ty.clone();
    }
    let element = || widest(&types.iter().flat_map(Type::members).cloned().collect_vec());
    match types {
        [] => Type::Any,
        _ if types.iter().all(Type::is_mapping) => Type::map(element()),
        _ if types.iter().all(|ty| matches!(ty, Type::Set(_))) => Type::set(element()),
        _ if types.iter().all(|ty| matches!(ty, Type::List(_) | Type::Tuple(_))) => Type::list(element()),
        _ => Type::Any,
    }
}

fn common_refinements(values: &[&Value]) -> Refinements {
    let mut all = values.iter().map(|value| value.refinements());
    let first = all.next().unwrap_or_default();
    let mut common = all.fold(first, |a, b| {
        let shared = a.prefix.chars().zip(b.prefix.chars()).take_while(|(a, b)| a == b);
        Refinements {
            not_null: a.not_null && b.not_null,
            prefix: shared.map(|(character, _)| character).collect(),
            range: a.range.zip(b.range).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
            typed_by: a.typed_by.or(b.typed_by),
            among: None,
        }
    });
    // A number and a length have no range in common.
    if common.range.is_some() && !values.iter().map(|value| value.ty() == Type::Number).all_equal() {
        common.range = None;
    }
    common
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        source::Span,
        value::{Cause, MapKind, MissingInput},
    };

    fn condition() -> Opaque {
        Opaque::new(Type::Bool, MissingInput::Variable("flag".into()))
    }

    fn unknown() -> Value {
        Value::unknown(
            Type::String,
            Trace::new(Cause::Function { name: "uuid".into(), span: Span::default() }),
        )
    }

    fn tuple<const N: usize>(elements: [Value; N]) -> Value {
        Value::list(ListKind::Tuple, elements)
    }

    #[test]
    fn an_unknown_is_certain_only_where_both_have_one() {
        for (first, second, expected) in [
            (unknown(), unknown(), Some(true)),
            (unknown(), "a".into(), Some(false)),
            (unknown(), unknown().only_if(&condition()), Some(false)),
            (tuple([unknown()]), tuple([]), Some(false)),
            (tuple([unknown()]), Value::NULL, Some(false)),
            (tuple([unknown()]), tuple(["a".into(), unknown()]), Some(true)),
            ("a".into(), "b".into(), None),
        ] {
            let joined = Value::either(&condition(), &first, &second);
            assert_eq!(joined.trace().map(|trace| trace.is_certain()), expected, "{first:?} {second:?}");
        }
    }

    #[test]
    fn a_branch_that_an_earlier_stage_picks_is_in_doubt() {
        let joined =
            Value::either_branch(&Opaque::new(Type::Bool, MissingInput::Applied), &unknown(), &"a".into());
        assert_eq!(joined.trace().unwrap().certainty(), Certainty::HingesOn(MissingInput::Applied));
    }

    #[test]
    fn one_shape_is_joined_member_by_member() {
        let object =
            |n: i64| Value::map(MapKind::Object, [("a".into(), "same".into()), ("n".into(), n.into())]);
        let Value::Map(joined) = Value::either(&condition(), &object(1), &object(3)) else { panic!() };
        assert_eq!(joined.get("a"), Some(&"same".into()));
        let Some(Value::Opaque(number)) = joined.get("n") else { panic!() };
        assert_eq!(
            (&number.ty, number.chosen, number.refinements.range),
            (&Type::Number, true, Some((1.0, 3.0)))
        );
    }

    #[test]
    fn other_shapes_keep_an_element_and_a_range_of_lengths() {
        let joined = Value::either(&condition(), &tuple(["a".into(), "a".into()]), &tuple([]));
        let Value::Opaque(list) = joined else { panic!() };
        assert_eq!(list.ty, Type::list(Type::String));
        assert_eq!((list.element(), list.refinements.range), (Some("a".into()), Some((0.0, 2.0))));
    }

    #[test]
    fn two_opaque_values_join_to_one_with_no_element() {
        let joined = Value::either(&condition(), &condition().into(), &condition().into());
        assert!(matches!(joined, Value::Opaque(opaque) if opaque.element.is_none()));
    }

    #[test]
    fn a_representative_keeps_every_unknown_certain() {
        let element = Value::any_of(&condition(), &["a".into(), unknown()]).unwrap();
        assert!(element.trace().unwrap().is_certain());
        assert!(Value::any_of(&condition(), &[]).is_none());
    }
}
