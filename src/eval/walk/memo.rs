//! What many instances or objects of one walk would each work out alike.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::import::Imported;
use crate::{
    address::ObjectId,
    value::{Trace, Value},
};

#[derive(Default)]
pub(super) struct Memo {
    /// For a variable, the last value that it was passed, and what that came to.
    conversions: Mutex<FxHashMap<ObjectId, (Value, Value)>>,
    /// For a resource, what all its `import` blocks bring in.
    imports: Mutex<FxHashMap<ObjectId, Arc<Imported>>>,
    /// For any object, the pending changes in it and in all that it depends on.
    upstream: Mutex<FxHashMap<ObjectId, Option<Trace>>>,
}

impl Memo {
    pub(super) fn conversion(&self, variable: ObjectId, passed: &Value) -> Option<Value> {
        locked(&self.conversions)
            .get(&variable)
            .filter(|(known, _)| known == passed)
            .map(|(_, it)| it.clone())
    }

    pub(super) fn keep_conversion(&self, variable: ObjectId, passed: &Value, converted: &Value) {
        locked(&self.conversions).insert(variable, (passed.clone(), converted.clone()));
    }

    pub(super) fn imports(&self, resource: ObjectId, gather: impl FnOnce() -> Imported) -> Arc<Imported> {
        Arc::clone(locked(&self.imports).entry(resource).or_insert_with(|| gather().into()))
    }

    pub(super) fn upstream(&self) -> MutexGuard<'_, FxHashMap<ObjectId, Option<Trace>>> {
        locked(&self.upstream)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
