//! Attributes, indexes and splats.

use super::{
    EvalResult, Evaluator, caught,
    refine::{followed_by, not_null},
};
use crate::{
    eval::EvalError,
    source::Span,
    syntax::{Step, StepKind},
    value::{List, ListKind, MapKind, Number, Opaque, Type, Unknown, Value, convert::describe},
};

/// Each `[*]` of a traversal runs inside the one before it.
const MAX_SPLATS: usize = 64;

impl Evaluator<'_> {
    pub(super) fn follow(&mut self, mut value: Value, mut steps: &[Step]) -> EvalResult {
        while let Some((step, mut rest)) = steps.split_first() {
            let (inner, marks) = value.unmarked();
            let next = match &step.kind {
                StepKind::Attribute(name) => self.attribute(inner, name, step.span)?,
                StepKind::Position(position) => self.index(inner, &(*position).into(), step.span)?,
                StepKind::Index(key) => {
                    let key = self.value(key)?;
                    self.index(inner, &key, step.span)?
                }
                StepKind::FullSplat => {
                    if rest.iter().filter(|step| matches!(step.kind, StepKind::FullSplat)).count()
                        >= MAX_SPLATS
                    {
                        return Err(EvalError::too_large(step.span));
                    }
                    self.splat(inner, std::mem::take(&mut rest), step.span)?
                }
                StepKind::AttributeSplat => {
                    let dotted =
                        |step: &&Step| matches!(step.kind, StepKind::Attribute(_) | StepKind::Position(_));
                    let each;
                    (each, rest) = rest.split_at(rest.iter().take_while(dotted).count());
                    self.splat(inner, each, step.span)?
                }
            };
            (value, steps) = (next.marked(marks), rest);
        }
        Ok(value)
    }

    fn attribute(&mut self, value: &Value, name: &str, span: Span) -> EvalResult {
        let found = match value {
            Value::Resource(resource) => resource.get(name),
            Value::Map(map) => map.get(name).cloned(),
            Value::Opaque(opaque) => Some(self.opaque_member(opaque, &name.into())),
            Value::Unknown(unknown) if unknown.ty.is_sequence() && self.attempts > 0 => None,
            Value::Unknown(unknown) => self.unknown_member(unknown, &name.into()),
            _ => None,
        };
        found.ok_or_else(|| no_attribute(value, name, span))
    }

    fn index(&mut self, collection: &Value, given: &Value, span: Span) -> EvalResult {
        let fail = |message: &str| Err(EvalError::invalid(span, message));
        let (key_type, is_object) = match collection {
            Value::Null(_) => return fail("this indexes a value that is null"),
            Value::List(List { kind: ListKind::Set, .. }) => {
                return fail("a set has no order and no keys to index it by: convert it with tolist() first");
            }
            Value::List(_) => (Type::Number, false),
            Value::Map(map) => (Type::String, map.kind == MapKind::Object),
            Value::Resource(_) => (Type::String, true),
            Value::Opaque(_) | Value::Unknown(_) => match collection.ty() {
                ty if ty.is_mapping() => (Type::String, matches!(ty, Type::Object(_))),
                Type::Tuple(_) => (Type::Number, false),
                _ => (Type::Any, false),
            },
            _ => return fail(&format!("{} cannot be indexed", describe(&collection.ty()))),
        };
        let key = self.required(given, &key_type, "this key", span)?;
        let found = match (collection, &key) {
            (_, Value::Unknown(key)) => {
                let trace = match collection {
                    Value::Unknown(_) => {
                        Value::undetermined(Type::Any, [collection, given]).and_then(|v| v.trace())
                    }
                    _ => None,
                };
                let trace = trace.unwrap_or_else(|| followed_by(&key.trace, collection.trace()));
                Some(Value::unknown(collection.ty().element(), trace))
            }
            (Value::Unknown(unknown), _) if is_object && !self.release.index_looks_at_object_type() => {
                Some(Value::unknown(Type::Any, unknown.trace.clone()))
            }
            (Value::Unknown(unknown), _) => self.unknown_member(unknown, &key),
            (Value::Opaque(opaque), _) => Some(self.opaque_member(opaque, &key)),
            (Value::Resource(resource), Value::Opaque(_)) => {
                return self.index(&resource.expand(), given, span);
            }
            (Value::List(list), Value::Opaque(key)) => self.any_member(key, list.iter()),
            (Value::Map(map), Value::Opaque(key)) => self.any_member(key, map.values()),
            (Value::List(list), Value::Number(number)) => {
                position(*number).and_then(|at| list.get(at)).cloned()
            }
            (Value::Map(map), Value::String(name)) => map.get(name).cloned(),
            (Value::Resource(resource), Value::String(name)) => resource.get(name),
            _ => None,
        };
        match (found, collection) {
            (Some(found), _) => Ok(found.marked(given.marks().when(!is_object))),
            (None, Value::List(list)) if list.is_empty() => fail("this indexes a list that has no elements"),
            (None, Value::List(_)) => fail("the list has no element at this index"),
            (None, _) => fail("there is no element with this key"),
        }
    }

    fn any_member<'v>(&mut self, key: &Opaque, members: impl Iterator<Item = &'v Value>) -> Option<Value> {
        self.may_fail_by(key);
        Value::one_of(key, members)
    }

    /// A type may come from the schema of another version of a provider, so it alone makes no error.
    /// Only an attempt goes by it, where the alternative would be an unknown that Terraform does not have.
    fn unknown_member(&self, unknown: &Unknown, key: &Value) -> Option<Value> {
        let ty = member_type(&unknown.ty, key).or((self.attempts == 0).then_some(Type::Any))?;
        Some(Value::unknown(ty, unknown.trace.clone()))
    }

    fn opaque_member(&mut self, opaque: &Opaque, key: &Value) -> Value {
        let ty = member_type(&opaque.ty, key);
        let least = opaque.refinements.range.map_or(0.0, |(least, _)| least);
        let exists = match (&opaque.ty, key) {
            (_, Value::Opaque(key)) => {
                self.may_fail_by(key);
                false
            }
            (Type::Object(_) | Type::Tuple(_), _) => ty.is_some(),
            (Type::List(_), Value::Number(number)) => position(*number).is_some_and(|at| (at as f64) < least),
            _ => false,
        };
        if !(exists && opaque.refinements.not_null) {
            self.may_lack(opaque);
        }
        if let Some(entry) = key.as_str().and_then(|key| opaque.entry(key)) {
            return entry;
        }
        if opaque.element.is_some() { opaque.picked() } else { opaque.like(ty.unwrap_or_default()).into() }
    }

    fn splat(&mut self, source: &Value, each: &[Step], span: Span) -> EvalResult {
        match source {
            Value::Null(Some(ty)) if ty.is_sequence() => {
                Err(EvalError::invalid(span, "this splats a list that is null"))
            }
            Value::Null(_) => Ok(Value::list(ListKind::Tuple, [])),
            Value::List(list) if each.is_empty() && list.kind != ListKind::Set => Ok(source.clone()),
            Value::List(list) => {
                let kind = if list.kind == ListKind::Tuple { ListKind::Tuple } else { ListKind::List };
                let elements = list.iter().map(|element| self.follow(element.clone(), each));
                Ok(Value::List(List::new(kind, elements.collect::<EvalResult<_>>()?)))
            }
            Value::Unknown(unknown) if self.hides_length(unknown) => self.unknown_splat(unknown, each),
            Value::Opaque(opaque) if is_listlike(&opaque.ty) || !opaque.refinements.not_null => {
                self.opaque_splat(opaque, each)
            }
            single => Ok(Value::list(ListKind::Tuple, [self.follow(single.clone(), each)?])),
        }
    }

    fn hides_length(&self, unknown: &Unknown) -> bool {
        is_listlike(&unknown.ty) || (self.release.splat_expects_null() && !unknown.refinements.not_null)
    }

    fn unknown_splat(&mut self, unknown: &Unknown, each: &[Step]) -> EvalResult {
        let mut follow =
            |ty: &Type| Ok(self.follow(Value::unknown(ty.clone(), unknown.trace.clone()), each)?.ty());
        let (ty, range) = match &unknown.ty {
            Type::List(element) | Type::Set(element) => {
                (Type::list(follow(element)?), unknown.refinements.range)
            }
            Type::Tuple(types) => (Type::Tuple(types.iter().map(follow).collect::<EvalResult<_>>()?), None),
            _ => (Type::Any, None),
        };
        Ok(self.refined(ty, unknown.trace.clone(), not_null(range)))
    }

    fn opaque_splat(&mut self, opaque: &Opaque, each: &[Step]) -> EvalResult {
        let (element, range) = if is_listlike(&opaque.ty) {
            let element = opaque.element.clone().unwrap_or_else(|| opaque.like(opaque.ty.element()).into());
            (element, opaque.refinements.range.filter(|_| opaque.ty.is_sequence()))
        } else {
            (Opaque { refinements: not_null(None), ..opaque.clone() }.into(), Some((0.0, 1.0)))
        };
        // There may be no element to fail on.
        let element = caught(self.follow(element, each))?.inspect_err(|_| self.may_fail_by(opaque)).ok();
        let ty = Type::list(element.as_ref().map(Value::ty).unwrap_or_default());
        Ok(Opaque { element, refinements: not_null(range), ..opaque.like(ty) }.into())
    }
}

fn is_listlike(ty: &Type) -> bool {
    ty.is_sequence() || *ty == Type::Any
}

fn position(number: Number) -> Option<usize> {
    number.as_integer()?.try_into().ok()
}

/// `None` where no value of the type has such a member.
fn member_type(ty: &Type, key: &Value) -> Option<Type> {
    match (ty, key) {
        (Type::Any | Type::List(_) | Type::Map(_), _) => Some(ty.element()),
        (Type::Object(fields), Value::String(name)) => fields.get(name).map(|field| field.ty.clone()),
        (Type::Tuple(types), Value::Number(number)) => types.get(position(*number)?).cloned(),
        (Type::Object(_) | Type::Tuple(_), Value::Opaque(_)) => Some(Type::Any),
        _ => None,
    }
}

fn no_attribute(value: &Value, name: &str, span: Span) -> EvalError {
    let message = match value {
        Value::Null(_) => format!("this reads `{name}` of a value that is null"),
        Value::Map(map) if map.kind == MapKind::Map => format!("the map has no key `{name}`"),
        Value::Map(_) | Value::Resource(_) => format!("the object has no attribute `{name}`"),
        Value::List(_) => {
            format!(
                "{} has no attribute `{name}`: write [*].{name} for that of each element",
                describe(&value.ty())
            )
        }
        _ => format!("{} has no attribute `{name}`", describe(&value.ty())),
    };
    EvalError::invalid(span, message)
}
