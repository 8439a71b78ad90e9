//! What each kind of object comes to, in one instance of its module.

use std::sync::Arc;

use super::{Evaluated, InstanceScope, secret};
use crate::{
    eval::{EvalError, EvalResult, legacy},
    graph::Kind,
    syntax::{Expr, ExprKind},
    value::{Hop, Marks, Type, Value},
};

impl InstanceScope<'_> {
    pub(super) fn evaluated(&self) -> EvalResult<Evaluated> {
        let value = match self.walk.context.graph[self.object].kind {
            Kind::Variable(variable, argument) => self.variable(variable, argument)?,
            Kind::Local(local) => self.named_value(&local.value)?,
            Kind::Output(output) => {
                let is_bare = matches!(
                    output.value.kind,
                    ExprKind::Bool(_) | ExprKind::Integer(_) | ExprKind::Float(_)
                );
                if is_bare && self.walk.context.release.has_loose_variables() {
                    let message = "in 0.11 an output cannot be a bare number or boolean: put it in quotes";
                    return Err(EvalError::invalid(output.value.span, message));
                }
                let sensitive = output.marks.sensitive && self.walk.context.release.marks_sensitive_outputs();
                let marks = Marks { sensitive, ..output.marks };
                let value = self.typed_output(output)?;
                let is_concealed = output.marks.any() && !marks.any() && self.walk.context.texts.is_some();
                if is_concealed { secret::concealed(&value) } else { value.marked(marks) }
            }
            Kind::Resource(resource) => return Ok(Evaluated::Resource(Arc::new(self.resource(resource)?))),
            Kind::Provider(provider) => self.provider(provider)?,
            Kind::Call(call, child) => return Ok(Evaluated::Call(Arc::new(self.call(call, child)?))),
            Kind::Import(import) => return Ok(Evaluated::Import(Arc::new(self.import(import)?))),
            Kind::WholeModule(_) => return Ok(Evaluated::WholeModule(Arc::default())),
        };
        Ok(Evaluated::Value(value))
    }

    /// The value of a local or an output. In 0.11 one unknown element makes all of it unknown.
    pub(super) fn named_value(&self, expr: &Expr) -> EvalResult {
        let mut value = self.evaluate(expr)?;
        if value.contents().exceeds_limits() {
            return Err(EvalError::too_large(expr.span));
        }
        if self.walk.context.release.collapses_collections() {
            value = self.carried(&value, collapsed(&legacy::as_variable(&value)));
        }
        Ok(self.carried(&value, value.through(Hop { object: self.object, span: expr.span })))
    }

    /// `after`, whose strings have the texts of those in `before`.
    pub(super) fn carried(&self, before: &Value, after: Value) -> Value {
        if let Some(texts) = &self.walk.context.texts {
            texts.carry(before, &after);
        }
        after
    }
}

/// The value, or a wholly unknown one where there is an unknown anywhere in it.
pub(super) fn collapsed(value: &Value) -> Value {
    let ty = || match value.ty() {
        Type::Tuple(_) => Type::list(Type::Any),
        Type::Object(_) => Type::map(Type::Any),
        ty => ty,
    };
    value.trace().map_or_else(|| value.clone(), |trace| Value::unknown(ty(), trace))
}
