//! Terraform's `==`.

use std::mem::discriminant;

use crate::{
    release::Release,
    value::{Certainty, ListKind, Opaque, Refinements, Trace, Type, Unknown, Value},
};

/// A bool, or an unknown or opaque one. It is sensitive where what it compared is.
pub(crate) fn equals(a: &Value, b: &Value, release: Release) -> Value {
    let not_null = |not_null| Refinements { not_null, ..Refinements::default() };
    let unrefined = |value: &Value| value.map_unknowns(&|it| Value::unknown(it.ty.clone(), it.trace.clone()));
    let verdict =
        if release.refines_expressions() { compare(a, b) } else { compare(&unrefined(a), &unrefined(b)) };
    let result = match verdict {
        Verdict::Known(same) => same.into(),
        Verdict::Opaque(opaque) => Opaque { refinements: not_null(true), ..*opaque }.into(),
        Verdict::Unknown(trace) => {
            Unknown { ty: Type::Bool, trace, refinements: not_null(release.refines_results()) }.into()
        }
    };
    let marks = match (a.unmarked(), b.unmarked()) {
        ((Value::Null(_), first), (_, second)) | ((_, first), (Value::Null(_), second)) => first | second,
        _ => a.contents().marks | b.contents().marks,
    };
    Value::marked(result, marks)
}

enum Verdict {
    Known(bool),
    Opaque(Box<Opaque>),
    Unknown(Trace),
}

fn compare(a: &Value, b: &Value) -> Verdict {
    let (a, b) = (a.unmarked().0, b.unmarked().0);
    match (a, b) {
        (Value::Null(_), other) | (other, Value::Null(_)) => match other {
            Value::Unknown(unknown) if !unknown.refinements.not_null => {
                Verdict::Unknown(unknown.trace.clone())
            }
            Value::Opaque(opaque) if !opaque.refinements.not_null => {
                Verdict::Opaque(Box::new(opaque.like(Type::Bool)))
            }
            _ => Verdict::Known(matches!(other, Value::Null(_))),
        },
        (Value::Resource(resource), other) | (other, Value::Resource(resource)) => {
            compare(&resource.expand(), other)
        }
        (Value::Opaque(_) | Value::Unknown(_), _) | (_, Value::Opaque(_) | Value::Unknown(_)) => {
            if excludes(a, b) || excludes(b, a) { Verdict::Known(false) } else { undecided(a, b) }
        }
        // The types of elements count before any unknown among them does.
        _ if !(a.is_wholly_known() && b.is_wholly_known()) && differ(&a.ty(), &b.ty()) => {
            Verdict::Known(false)
        }
        (Value::List(x), Value::List(y)) if x.kind != y.kind => Verdict::Known(false),
        (Value::List(x), Value::List(y)) => match x.kind {
            ListKind::Set if !(a.is_concrete() && b.is_concrete()) => undecided(a, b),
            _ if x.len() != y.len() => Verdict::Known(false),
            _ => all(x.iter().zip(y.iter())),
        },
        (Value::Map(x), Value::Map(y)) if x.kind == y.kind && x.keys().eq(y.keys()) => {
            all(x.values().zip(y.values()))
        }
        (Value::Map(_), _) => Verdict::Known(false),
        _ => Verdict::Known(a == b),
    }
}

/// The first pair that differs or is unknown decides.
fn all<'a>(mut pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Verdict {
    let mut so_far = Verdict::Known(true);
    while let Some((a, b)) = pairs.next() {
        match compare(a, b) {
            Verdict::Known(true) => {}
            Verdict::Known(false) => return Verdict::Known(false),
            opaque @ Verdict::Opaque(_) => so_far = opaque,
            Verdict::Unknown(first) => {
                let later = pairs.flat_map(<[&Value; 2]>::from).filter_map(Value::trace);
                let trace = Trace::join([first.clone()].into_iter().chain(later)).unwrap_or(first);
                let certainty =
                    if let Verdict::Opaque(it) = &so_far { it.certainty() } else { Certainty::Certain };
                return Verdict::Unknown(trace.clone().and(&certainty));
            }
        }
    }
    so_far
}

fn undecided(a: &Value, b: &Value) -> Verdict {
    match (Trace::join([a, b].into_iter().filter_map(Value::trace)), Opaque::derived(Type::Bool, [a, b])) {
        (Some(trace), _) => Verdict::Unknown(trace),
        (None, Some(opaque)) => Verdict::Opaque(Box::new(opaque)),
        (None, None) => Verdict::Known(a == b),
    }
}

/// Whether what is certain of `hidden` shows that it is not `shown`.
fn excludes(hidden: &Value, shown: &Value) -> bool {
    let (refinements, other_type) = match (hidden, shown) {
        (Value::Unknown(unknown), Value::Opaque(opaque)) => {
            return opaque.refinements.not_null && differ_in_kind(&unknown.ty, &opaque.ty);
        }
        (_, Value::Opaque(_) | Value::Unknown(_)) => return false,
        (Value::Unknown(unknown), _) => (&unknown.refinements, differ(&unknown.ty, &shown.ty())),
        (Value::Opaque(opaque), _) => (&opaque.refinements, differ_in_kind(&opaque.ty, &shown.ty())),
        _ => return false,
    };
    let outside = |size: f64| refinements.range.is_some_and(|(least, most)| size < least || size > most);
    other_type
        || match shown {
            Value::Number(number) => outside(number.as_float()),
            Value::String(text) => {
                !text.starts_with(refinements.prefix.as_str())
                    || refinements.among.as_ref().is_some_and(|it| !it.contains(text))
                    || (text.is_ascii() && !text.contains('\r') && outside(text.len() as f64))
            }
            Value::List(list) if list.kind == ListKind::Set && !shown.is_wholly_known() => false,
            Value::List(list) => outside(list.len() as f64),
            Value::Map(map) => outside(map.len() as f64),
            _ => false,
        }
}

fn differ(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Any, _) | (_, Type::Any) => false,
        (Type::List(a), Type::List(b)) | (Type::Set(a), Type::Set(b)) | (Type::Map(a), Type::Map(b)) => {
            differ(a, b)
        }
        (Type::Tuple(a), Type::Tuple(b)) => {
            a.len() != b.len() || a.iter().zip(b.iter()).any(|(a, b)| differ(a, b))
        }
        (Type::Object(a), Type::Object(b)) => {
            !a.keys().eq(b.keys()) || a.values().zip(b.values()).any(|(a, b)| differ(&a.ty, &b.ty))
        }
        _ => discriminant(a) != discriminant(b),
    }
}

/// An opaque list may be a tuple whose length we do not know, and an opaque map an object.
fn differ_in_kind(a: &Type, b: &Type) -> bool {
    differ(a, b) && !(a.is_sequence() && b.is_sequence()) && !(a.is_mapping() && b.is_mapping())
}
