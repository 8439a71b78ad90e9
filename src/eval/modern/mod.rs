//! Expressions of 0.12 and later.
//!
//! No fault hinges on an opaque value: we go on as if the operation worked, and note that it may fail.

mod access;
mod arithmetic;
mod attempt;
mod call;
mod collection;
mod conditional;
mod constraint;
mod elements;
pub(crate) mod functions;
mod operator;
mod parsed;
mod refine;
mod render;
mod template;
#[cfg(test)]
mod tests;

pub(crate) use attempt::may_fail;
pub(crate) use constraint::type_constraint;
pub(crate) use elements::{Elements, elements};
pub(crate) use parsed::{Templates, parse_string_template};
pub(crate) use render::render;
use smol_str::SmolStr;

use super::{EvalError, EvalErrorKind, EvalResult, Scope, stop::is_too_large};
use crate::{
    release::Release,
    source::Span,
    syntax::{Expr, ExprKind, Reference, Step},
    value::{ListKind, Opaque, Type, Value, convert},
};

pub(crate) fn evaluate(expr: &Expr, scope: &dyn Scope) -> EvalResult {
    evaluate_with(expr, scope, &[])
}

/// `bindings` hide the names of `scope`, and a later one hides an earlier one.
pub(crate) fn evaluate_with(expr: &Expr, scope: &dyn Scope, bindings: &[(SmolStr, Value)]) -> EvalResult {
    Evaluator { bindings: bindings.to_vec(), ..Evaluator::new(scope) }.value(expr)
}

/// The most rounds of loops and templates in one expression. Nested loops multiply them.
const MAX_ROUNDS: usize = 1 << 23;

struct Evaluator<'a> {
    scope: &'a dyn Scope,
    release: Release,
    bindings: Vec<(SmolStr, Value)>,
    templates: Templates,
    /// How many templates are being rendered.
    rendering: usize,
    /// How many arguments of `try` and `can` are being evaluated.
    attempts: usize,
    /// What decides whether the innermost of those arguments fails, although we have a value for it.
    may_fail: Option<Opaque>,
    rounds: usize,
}

impl<'a> Evaluator<'a> {
    fn new(scope: &'a dyn Scope) -> Self {
        Self {
            scope,
            release: scope.release(),
            bindings: Vec::new(),
            templates: Templates::default(),
            rendering: 0,
            attempts: 0,
            may_fail: None,
            rounds: 0,
        }
    }

    fn value(&mut self, expr: &Expr) -> EvalResult {
        let value = match &expr.kind {
            ExprKind::Null => return Ok(Value::NULL),
            ExprKind::Bool(flag) => return Ok((*flag).into()),
            ExprKind::Integer(integer) => return Ok((*integer).into()),
            ExprKind::Float(float) => return Ok(arithmetic::literal(*float)),
            ExprKind::String(text) => return Ok(text.clone().into()),
            ExprKind::Parentheses(inner) => return self.value(inner),
            ExprKind::Reference(reference) => {
                let (start, steps) = self.resolve(reference, expr.span)?;
                return self.follow(start, steps);
            }
            ExprKind::Traversal(base, steps) => {
                let start = self.value(base)?;
                self.follow(start, steps)?
            }
            ExprKind::Template(parts) => match expr.lone_interpolation() {
                Some(inner) => self.value(inner)?,
                None => self.string(parts)?,
            },
            ExprKind::List(elements) => Value::list(ListKind::Tuple, self.values(elements)?),
            ExprKind::Object(entries) => self.object(entries)?,
            ExprKind::Record(body) => self.record(body)?,
            ExprKind::Call(call) => self.call(call, expr.span)?,
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand)?,
            ExprKind::Binary(operator, operands) => self.binary(*operator, operands)?,
            ExprKind::Conditional(operands) => self.conditional(operands)?,
            ExprKind::For(each) => self.comprehension(each)?,
        };
        if is_too_large(&value) { Err(EvalError::too_large(expr.span)) } else { Ok(value) }
    }

    fn values(&mut self, exprs: &[Expr]) -> EvalResult<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn resolve<'r>(&self, reference: &'r Reference, span: Span) -> EvalResult<(Value, &'r [Step])> {
        match self.bindings.iter().rfind(|(name, _)| *name == reference.root) {
            Some((_, value)) => Ok((value.clone(), &reference.steps)),
            None => self.scope.resolve(reference, span),
        }
    }

    /// `value` as a `ty` that is not null, without its mark. `role` names it in a message.
    fn required(&mut self, value: &Value, ty: &Type, role: &str, span: Span) -> EvalResult {
        match value.unmarked().0 {
            Value::Null(_) => Err(EvalError::invalid(span, format!("{role} is null"))),
            value => {
                if let Value::Opaque(opaque) = value
                    && !(opaque.refinements.not_null && opaque.ty == *ty)
                {
                    self.may_fail_by(opaque);
                }
                convert::convert(value, ty).map_err(|why| EvalError::invalid(span, format!("{role}: {why}")))
            }
        }
    }

    fn count_round(&mut self, span: Span) -> EvalResult<()> {
        self.rounds += 1;
        if self.rounds > MAX_ROUNDS {
            let message = format!("this expression loops more than {MAX_ROUNDS} times");
            return Err(EvalError::new(span, EvalErrorKind::Limit(message)));
        }
        Ok(())
    }
}

/// Sets apart a fault of Terraform's, which may be passed over, from one that leaves us without an answer.
fn caught<T>(outcome: EvalResult<T>) -> EvalResult<EvalResult<T>> {
    match outcome {
        Err(fault) if matches!(*fault.kind, EvalErrorKind::Limit(_) | EvalErrorKind::Upstream) => Err(fault),
        outcome => Ok(outcome),
    }
}
