//! `condition ? first : second`

use super::{EvalResult, Evaluator, caught, refine::followed_by};
use crate::{
    eval::EvalError,
    source::Span,
    syntax::{Expr, ExprKind},
    value::{
        Collapser, Marks, Refinements, Trace, Type, Unknown, Value,
        convert::{convert, describe, unify},
    },
};

impl Evaluator<'_> {
    pub(super) fn conditional(&mut self, [condition, first, second]: &[Expr; 3]) -> EvalResult {
        let given = self.value(condition)?;
        let test = self.required(&given, &Type::Bool, "this condition", condition.span)?;
        let a = self.branch(&test, true, |this| this.value(first));
        let b = self.branch(&test, false, |this| this.value(second));
        let ty = shared_type([(&a, first), (&b, second)])?;
        let marked = given.marks() | [&a, &b].into_iter().flatten().map(Value::marks).collect::<Marks>();
        let is_collection = |it: &Value| matches!(it.unmarked().0, Value::List(_) | Value::Map(_));
        let test = match &test {
            Value::Unknown(it) if [&a, &b].into_iter().flatten().all(is_collection) => {
                it.with_trace(it.trace.collapsed(condition.span, Collapser::Condition))
            }
            _ => test,
        };
        let result = self.choose(&test, [a, b], &ty)?;
        Ok(result.marked(marked.when(self.release.conditional_keeps_every_mark())))
    }

    /// Evaluates the branch for the answer `side`. It cannot fail an attempt unless `test` may pick it.
    pub(super) fn branch<T>(&mut self, test: &Value, side: bool, run: impl FnOnce(&mut Self) -> T) -> T {
        if matches!(test, Value::Opaque(_)) || *test == side.into() {
            return run(self);
        }
        let may_fail = self.may_fail.take();
        let result = run(self);
        self.may_fail = may_fail;
        result
    }

    /// The result, of type `ty`, that the bool `test` picks.
    pub(super) fn choose(&mut self, test: &Value, [first, second]: [EvalResult; 2], ty: &Type) -> EvalResult {
        // Our types are coarser than Terraform's, so a value that does not fit is no proof of an error.
        let fitted = |value: Value| convert(&value, ty).unwrap_or(value);
        match test {
            Value::Unknown(condition) => {
                Ok(self.undecided(condition, &[caught(first)?.ok(), caught(second)?.ok()], ty))
            }
            Value::Opaque(condition) => match (caught(first)?.map(fitted), caught(second)?.map(fitted)) {
                (Ok(first), Ok(second)) => Ok(Value::either_branch(condition, &first, &second)),
                (Ok(only), Err(_)) | (Err(_), Ok(only)) => {
                    self.may_fail_by(condition);
                    Ok(only.only_if(condition))
                }
                (Err(fault), Err(_)) => Err(fault),
            },
            Value::Bool(true) => first.map(fitted),
            _ => second.map(fitted),
        }
    }

    /// A branch that fails is `None`: Terraform reports nothing until it knows which one counts.
    fn undecided(&self, condition: &Unknown, branches: &[Option<Value>; 2], ty: &Type) -> Value {
        let [first, second] =
            branches.each_ref().map(|branch| branch.as_ref().map(|value| value.unmarked().0));
        let trace = match (first, second) {
            (Some(Value::Null(_)), Some(Value::Null(_))) if self.release.refines_expressions() => {
                return Value::NULL;
            }
            (Some(Value::Unknown(a)), Some(Value::Unknown(b))) if condition.trace.is_certain() => {
                Trace::join([&condition.trace, &a.trace, &b.trace].map(Trace::clone))
            }
            _ => None,
        };
        let trace = trace.unwrap_or_else(|| {
            followed_by(&condition.trace, branches.iter().flatten().filter_map(Value::trace))
        });
        let refinements = first.zip(second).map(|(first, second)| refinements(first, second));
        self.refined(ty.clone(), trace, refinements.unwrap_or_default())
    }
}

fn refinements(first: &Value, second: &Value) -> Refinements {
    let (a, b) = (first.refinements(), second.refinements());
    let ranged = matches!(
        (first.ty(), second.ty()),
        (Type::Number, Type::Number)
            | (Type::List(_), Type::List(_))
            | (Type::Set(_), Type::Set(_))
            | (Type::Map(_), Type::Map(_))
    );
    Refinements {
        not_null: a.not_null && b.not_null,
        range: a.range.zip(b.range).filter(|_| ranged).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
        ..Refinements::default()
    }
}

/// The type of the result, or `Any` where the one that is picked stays as it is.
fn shared_type(branches: [(&EvalResult, &Expr); 2]) -> EvalResult<Type> {
    let types = branches.map(|(outcome, expr)| match (outcome, &expr.kind) {
        (Ok(value), _) => value.ty(),
        (Err(_), ExprKind::Template(_)) if expr.lone_interpolation().is_none() => Type::String,
        (Err(_), _) => Type::Any,
    });
    let [first, second] = branches.map(|(outcome, _)| outcome.as_ref().ok().map(|value| value.unmarked().0));
    let is_opaque = [first, second].into_iter().flatten().any(|value| value.contents().opaque);
    match (&types, first, second) {
        ([_, ty], Some(Value::Null(None)), _) | ([ty, _], _, Some(Value::Null(None))) => Ok(ty.clone()),
        ([Type::Any, _] | [_, Type::Any], ..) => Ok(Type::Any),
        ([a, b], ..) if a == b => Ok(a.clone()),
        ([a, b], ..) => match unify(&types) {
            Some(ty) => Ok(ty),
            None if is_opaque
                || [first, second].contains(&Some(&Value::NULL))
                || a.has_any()
                || b.has_any() =>
            {
                Ok(Type::Any)
            }
            None => Err(mismatch(a, b, branches[0].1.span.to(branches[1].1.span))),
        },
    }
}

fn mismatch(first: &Type, second: &Type, span: Span) -> EvalError {
    let detail = match (describe(first), describe(second)) {
        (first, second) if first == second => format!("each is {first}, but what they hold differs"),
        (first, second) => format!("one is {first} and the other {second}"),
    };
    EvalError::invalid(span, format!("the two results have no type in common: {detail}"))
}
