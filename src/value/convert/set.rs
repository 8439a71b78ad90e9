//! Sets, whose elements are distinct and in Terraform's order.

use std::{cmp::Ordering, fmt::Write};

use itertools::Itertools;
use smol_str::SmolStr;

use super::without_marks;
use crate::value::{ListKind, MapKind, Marks, Number, Opaque, Refinements, Type, Value};

/// A set of `elements`, which have one type. A mark on any of them moves to the set.
///
/// Each element with an unknown in it stays. Where opaque ones leave the length or the order open,
/// the set is opaque.
pub(crate) fn set(elements: impl IntoIterator<Item = Value>) -> Value {
    let mut marks = Marks::NONE;
    let ranked = elements.into_iter().map(|element| {
        marks |= element.contents().marks;
        let element = without_marks(&element);
        (Rank::of(&element), element)
    });
    let mut ranked: Vec<(Rank, Value)> = ranked.collect();
    ranked.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
    ranked.dedup_by(|a, b| a.0 == b.0 && a.1.is_concrete() && a.1 == b.1);
    let known = ranked.iter().filter(|(_, element)| element.is_wholly_known());
    let open = known.tuple_windows().any(|(a, b)| a.0.may_precede_or_follow(&b.0));
    let elements: Vec<Value> = ranked.into_iter().map(|(_, element)| element).collect();
    let blurred = if open { blurred(&elements) } else { None };
    blurred.unwrap_or_else(|| Value::list(ListKind::Set, elements)).marked(marks)
}

fn blurred(elements: &[Value]) -> Option<Value> {
    let ty = elements.iter().map(Value::ty).find(|ty| *ty != Type::Any).unwrap_or_default();
    let opaque = Opaque::derived(Type::set(ty), elements)?;
    let least = elements.iter().filter(|element| element.is_concrete()).count().max(1);
    let range = Some((least as f64, elements.len() as f64));
    let element = elements.iter().cloned().reduce(|a, b| Value::either(&opaque, &a, &b));
    let refinements = Refinements { not_null: true, range, ..Refinements::default() };
    Some(Opaque { element, refinements, ..opaque }.into())
}

/// Where an element goes in a set.
#[derive(PartialEq, PartialOrd)]
enum Rank {
    Opaque,
    Bool(bool),
    Number(Number),
    String(SmolStr),
    /// Collections go by a spelling of their contents, which is `cut` short at an opaque value.
    Spelled {
        text: String,
        cut: bool,
    },
    Unknown,
    Null,
}

impl Rank {
    fn of(value: &Value) -> Self {
        match value {
            Value::Null(_) => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => Self::Number(*number),
            Value::String(text) => Self::String(text.clone()),
            Value::Unknown(_) => Self::Unknown,
            Value::Opaque(_) => Self::Opaque,
            _ => {
                let mut text = String::new();
                let cut = spell(value, &mut text).is_none();
                Self::Spelled { text, cut }
            }
        }
    }

    /// Whether an opaque part decides between this and the element that was sorted after it.
    fn may_precede_or_follow(&self, next: &Self) -> bool {
        match (self, next) {
            (Self::Spelled { text, cut: true }, Self::Spelled { text: next, .. }) => next.starts_with(text),
            _ => *self == Self::Opaque,
        }
    }
}

/// Writes the text that Terraform orders by, and gives `None` where we cannot go on.
fn spell(value: &Value, text: &mut String) -> Option<()> {
    match value {
        Value::Opaque(_) => return None,
        Value::Null(_) => text.push('~'),
        Value::Unknown(_) => text.push('?'),
        Value::Bool(flag) => text.push(if *flag { 'T' } else { 'F' }),
        Value::Number(number) => write!(text, "{number}").ok()?,
        Value::String(string) => write!(text, "{:?}", string.as_str()).ok()?,
        Value::Marked(_, inner) => spell(inner, text)?,
        Value::Resource(resource) => spell(&resource.expand(), text)?,
        Value::List(list) => {
            let [open, close] = if list.kind == ListKind::Tuple { ['<', '>'] } else { ['[', ']'] };
            text.push(open);
            for element in list.iter() {
                spell(element, text)?;
                text.push(';');
            }
            text.push(close);
        }
        Value::Map(map) => {
            let keyed = map.kind == MapKind::Map;
            text.push(if keyed { '{' } else { '<' });
            for (key, element) in map.iter() {
                if keyed {
                    write!(text, "{:?}:", key.as_str()).ok()?;
                }
                spell(element, text)?;
                text.push(';');
            }
            text.push(if keyed { '}' } else { '>' });
        }
    }
    Some(())
}
