//! The text around the holes of strings that are not wholly known, which only `eval` keeps.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::value::{ListKind, Type, Value};

/// The most that one string is spelled out to, since strings that each hold another twice double.
const MAX_PARTS: usize = 1 << 20;

/// A value is told by its address, so what a function makes of a string has no text here.
/// Each entry holds its value, which keeps the address from being used again.
#[derive(Debug, Default)]
pub(crate) struct Texts(Mutex<Entries>);

type Entries = FxHashMap<usize, (Value, Arc<[Value]>)>;

impl Texts {
    /// Notes that `whole` is `parts`, one after another.
    pub(super) fn note(&self, whole: &Value, parts: impl IntoIterator<Item = Value>) {
        if let Some(address) = address(whole) {
            let parts = parts.into_iter().collect();
            self.entries().entry(address).or_insert((whole.clone(), parts));
        }
    }

    /// Notes the result of a function that only puts strings together.
    pub(super) fn note_call(&self, name: &str, arguments: &[Value], result: &Value) {
        let is_text = |value: &Value| value.ty() == Type::String;
        match (name, arguments) {
            ("join", [separator, Value::List(list)])
                if list.iter().all(is_text) && list.kind != ListKind::Set =>
            {
                self.note(result, itertools::intersperse(list.iter(), separator).cloned());
            }
            ("format", [Value::String(form), given @ ..])
                if given.iter().all(is_text)
                    && form.matches('%').count() == given.len()
                    && form.matches("%s").count() == given.len() =>
            {
                self.note(result, itertools::interleave(form.split("%s").map(Value::from), given.to_vec()));
            }
            _ => {}
        }
    }

    /// Gives the strings in `after` the texts of those in `before`, which it was copied from.
    pub(super) fn carry(&self, before: &Value, after: &Value) {
        match (before.unmarked().0, after.unmarked().0) {
            (_, after) if after.is_wholly_known() => {}
            (before @ Value::Unknown(_), after @ Value::Unknown(_)) => {
                if let Some(parts) = self.parts(before) {
                    self.note(after, parts.iter().cloned());
                }
            }
            (Value::List(before), Value::List(after)) if before.kind == after.kind => {
                before.iter().zip(after.iter()).for_each(|(before, after)| self.carry(before, after));
            }
            (Value::Map(before), Value::Map(after)) => {
                let pairs = before.iter().filter_map(|(key, before)| Some((before, after.get(key)?)));
                pairs.for_each(|(before, after)| self.carry(before, after));
            }
            _ => {}
        }
    }

    /// The strings and holes that `whole` is made of, where more is known of it than that it is a hole.
    pub(crate) fn spelled_out(&self, whole: &Value) -> Option<Vec<Value>> {
        let (mut pending, mut spelled, mut size) = (vec![whole.clone()], Vec::new(), 0);
        while let Some(value) = pending.pop() {
            size += 1 + value.contents().size / 32;
            match self.parts(&value) {
                _ if size > MAX_PARTS => return None,
                Some(parts) => pending.extend(parts.iter().rev().cloned()),
                None if value.as_str().is_some_and(smol_str::SmolStr::is_empty) => {}
                None => spelled.push(value),
            }
        }
        (spelled.len() > 1).then_some(spelled)
    }

    fn parts(&self, value: &Value) -> Option<Arc<[Value]>> {
        self.entries().get(&address(value)?).map(|(_, parts)| parts.clone())
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A sensitive string has none, so no part of it is ever shown.
fn address(value: &Value) -> Option<usize> {
    match value {
        Value::Unknown(unknown) => Some(Arc::as_ptr(unknown).addr()),
        Value::Opaque(opaque) => Some(Arc::as_ptr(opaque).addr()),
        _ => None,
    }
}
