//! What a loop over a collection sees.

use std::sync::Arc;

use super::{EvalResult, Evaluator, refine::not_null};
use crate::{
    eval::EvalError,
    syntax::Loop,
    value::{ListKind, MissingInput, Opaque, Trace, Type, Value, convert::describe},
};

/// Keys with their values. The key of an element of a set is the element.
pub(crate) enum Elements {
    Known(Vec<(Value, Value)>),
    /// An opaque collection, and a pair that stands for each of its own.
    Opaque(Arc<Opaque>, (Value, Value)),
    /// Why the collection is unknown, and an opaque pair for looking ahead to when it is known.
    Unknown(Trace, (Value, Value)),
}

/// The error says why there is nothing to loop over. The collection's own mark is left to the caller.
pub(crate) fn elements(collection: &Value) -> Result<Elements, String> {
    match collection.unmarked().0 {
        Value::Null(_) => Err("the collection to loop over is null".into()),
        Value::List(list) => {
            let key =
                |at: usize, value: &Value| if list.kind == ListKind::Set { value.clone() } else { at.into() };
            Ok(Elements::Known(
                list.iter().enumerate().map(|(at, value)| (key(at, value), value.clone())).collect(),
            ))
        }
        Value::Map(map) => {
            Ok(Elements::Known(map.iter().map(|(key, value)| (key.clone().into(), value.clone())).collect()))
        }
        Value::Resource(resource) => elements(&resource.expand()),
        Value::Opaque(opaque) => Ok(Elements::Opaque(opaque.clone(), representative_pair(opaque))),
        Value::Unknown(unknown) if !unknown.ty.is_primitive() => {
            let later = Opaque::new(unknown.ty.clone(), MissingInput::Applied);
            Ok(Elements::Unknown(unknown.trace.clone(), representative_pair(&later)))
        }
        single => Err(format!("a loop needs a collection, and this is {}", describe(&single.ty()))),
    }
}

fn representative_pair(collection: &Opaque) -> (Value, Value) {
    let value = collection.representative();
    let key = |ty, range| Opaque { refinements: not_null(range), ..collection.like(ty) }.into();
    let key = match &collection.ty {
        Type::Set(_) => value.clone(),
        ty if ty.is_sequence() => key(Type::Number, Some((0.0, f64::INFINITY))),
        ty if ty.is_mapping() => key(Type::String, None),
        _ => key(Type::Any, None),
    };
    (key, value)
}

impl Evaluator<'_> {
    /// The elements that `head` loops over, and the marks of their collection.
    pub(super) fn elements(&mut self, head: &Loop) -> EvalResult<(Elements, crate::value::Marks)> {
        let collection = self.value(&head.collection)?;
        let elements = elements(&collection).map_err(|why| EvalError::invalid(head.collection.span, why))?;
        if let Elements::Opaque(opaque, _) = &elements
            && !(opaque.refinements.not_null && (opaque.ty.is_sequence() || opaque.ty.is_mapping()))
        {
            self.may_lack(opaque);
        }
        Ok((elements, collection.marks()))
    }

    /// Runs one round of a loop.
    pub(super) fn round<T>(
        &mut self,
        head: &Loop,
        (key, value): (Value, Value),
        body: impl FnOnce(&mut Self) -> EvalResult<T>,
    ) -> EvalResult<T> {
        self.count_round(head.collection.span)?;
        let outer = self.bindings.len();
        self.bindings.extend(head.key.as_ref().map(|name| (name.text.clone(), key)));
        self.bindings.push((head.value.text.clone(), value));
        let result = body(self);
        self.bindings.truncate(outer);
        result
    }

    /// Evaluates what Terraform does not reach until an unknown is known, where no fault counts yet.
    pub(super) fn look_ahead<T>(&mut self, body: impl FnOnce(&mut Self) -> EvalResult<T>) -> Option<T> {
        let may_fail = self.may_fail.take();
        let result = body(self);
        self.may_fail = may_fail;
        result.ok()
    }
}
