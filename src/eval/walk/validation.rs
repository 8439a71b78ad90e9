//! The `validation` blocks of a variable: whether its value passes, and which values it can have at all.

use smol_str::SmolStr;

use super::InstanceScope;
use crate::{
    config::{Validation, Variable},
    eval::EvalError,
    syntax::{BinaryOperator, Expr, ExprKind},
    value::{Opaque, Value},
};

impl InstanceScope<'_> {
    pub(super) fn validated(&self, variable: &Variable, value: Value) -> Value {
        if variable.validations.is_empty() {
            return value;
        }
        let scope = InstanceScope { own: Some(&value), notes: None, ..*self };
        if let Value::Opaque(opaque) = &value {
            let allowed = variable.validations.iter().find_map(|it| scope.allowed(variable, &it.condition));
            let Some(allowed) = allowed else { return value };
            let mut narrowed = Opaque::clone(opaque);
            narrowed.refinements.among = Some(allowed.into());
            return narrowed.into();
        }
        let is_refused = |it: &&Validation| {
            scope.evaluate(&it.condition).is_ok_and(|it| *it.unmarked().0 == Value::Bool(false))
        };
        for Validation { condition, message } in variable.validations.iter().filter(is_refused) {
            // One that has to be worked out may quote the value.
            let reason = message.as_ref().and_then(Expr::as_str).map(|it| format!(": {}", it.trim()));
            let message = format!(
                "the value of var.{} fails its validation{}",
                variable.name,
                reason.unwrap_or_default()
            );
            self.fail(EvalError::invalid(condition.span, message));
        }
        value
    }

    /// The only strings for which `condition` holds, where it lists them.
    fn allowed(&self, variable: &Variable, condition: &Expr) -> Option<Vec<SmolStr>> {
        let is_it = |expr: &Expr| matches!(&expr.kind, ExprKind::Reference(it) if it.root == "var" && matches!(&*it.steps, [name] if name.attribute() == Some(&variable.name)));
        let texts = |values: &[Value]| {
            values.iter().filter(|it| **it != Value::NULL).map(|it| it.as_str().cloned()).collect()
        };
        let allowed = |expr| self.allowed(variable, expr);
        match &condition.kind {
            ExprKind::Parentheses(inner) => allowed(inner),
            ExprKind::Call(call)
                if call.name.text == "contains" && call.arguments.get(1).is_some_and(is_it) =>
            {
                let Ok(Value::List(list)) = self.evaluate(&call.arguments[0]) else { return None };
                texts(&list)
            }
            ExprKind::Binary(operator, sides) => match (operator, &**sides) {
                (BinaryOperator::Equal, [it, other] | [other, it]) if is_it(it) => {
                    texts(&[self.evaluate(other).ok()?])
                }
                (BinaryOperator::Or, [a, b]) => Some([allowed(a)?, allowed(b)?].concat()),
                (BinaryOperator::And, [a, b]) => allowed(a).or_else(|| allowed(b)),
                _ => None,
            },
            ExprKind::Conditional(parts) if matches!(parts[1].kind, ExprKind::Bool(true)) => {
                Some([allowed(&parts[0])?, allowed(&parts[2])?].concat())
            }
            _ => None,
        }
    }
}
