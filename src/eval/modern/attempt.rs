//! `try` and `can`.

use super::{
    EvalResult, Evaluator, caught,
    collection::is_literal,
    refine::{add_reason, not_null},
};
use crate::{
    eval::{EvalError, Scope},
    source::Span,
    syntax::{Expr, ExprKind},
    value::{Collapser, Opaque, Trace, Type, Value},
};

enum Attempt {
    Failed(EvalError),
    /// With what decides whether it fails after all. An unknown anywhere makes the value wholly unknown.
    Gave(Value, Option<Opaque>),
}

/// Whether `expr` fails, or may for values that we were not shown or that only an apply reveals.
pub(crate) fn may_fail(expr: &Expr, scope: &dyn Scope) -> bool {
    let mut evaluator = Evaluator { attempts: 1, ..Evaluator::new(scope) };
    let Ok(value) = evaluator.value(expr) else { return true };
    evaluator.may_fail.as_ref().is_some_and(|reason| !reason.has_some().is_certain())
        || !(value.is_wholly_known() || evaluator.names_a_known_member(expr))
}

impl Evaluator<'_> {
    pub(super) fn first_success(&mut self, arguments: &[Expr], span: Span) -> EvalResult {
        let mut unsure = Vec::new();
        let mut last = Err(EvalError::invalid(span, "`try` needs at least one argument"));
        for argument in arguments {
            match self.attempt(argument)? {
                Attempt::Failed(fault) => last = Err(fault),
                // A collection that stands for one or more elements has the one that was read.
                Attempt::Gave(value, Some(reason))
                    if value.is_wholly_known() || !reason.has_some().is_certain() =>
                {
                    unsure.push((value, reason));
                }
                Attempt::Gave(value, _) => {
                    last = Ok(value);
                    break;
                }
            }
        }
        for (value, reason) in unsure.into_iter().rev() {
            last = Ok(if let Ok(fallback) = last {
                Value::either(&reason, &value, &fallback)
            } else {
                self.may_fail_by(&reason);
                value
            });
        }
        last
    }

    pub(super) fn succeeds(&mut self, arguments: &[Expr], span: Span) -> EvalResult {
        let [argument] = arguments else { return Err(EvalError::invalid(span, "`can` takes one argument")) };
        Ok(match self.attempt(argument)? {
            Attempt::Failed(_) => false.into(),
            Attempt::Gave(Value::Unknown(unknown), reason) => {
                let unknown = Value::unknown(Type::Bool, unknown.trace.clone());
                reason.as_ref().map_or(unknown.clone(), |reason| unknown.and(&reason.has_some()))
            }
            Attempt::Gave(_, Some(reason)) => {
                Opaque { refinements: not_null(None), ..reason.like(Type::Bool) }.into()
            }
            Attempt::Gave(_, None) => true.into(),
        })
    }

    /// Notes that an operation fails for some values of `opaque`.
    pub(super) fn may_fail_by(&mut self, opaque: &Opaque) {
        if self.attempts > 0 {
            add_reason(&mut self.may_fail, opaque, true);
        }
    }

    /// Notes that an opaque collection may lack what is read from it.
    pub(super) fn may_lack(&mut self, collection: &Opaque) {
        if self.attempts > 0 {
            add_reason(&mut self.may_fail, collection, false);
        }
    }

    fn attempt(&mut self, expr: &Expr) -> EvalResult<Attempt> {
        let outer = self.may_fail.take();
        self.attempts += 1;
        let by_try = |trace: &Trace| trace.collapsed(expr.span, Collapser::Function("try".into()));
        let named = self.release.try_looks_at_references().then(|| self.named_unknowns(expr)).flatten();
        let outcome = match named {
            Some(trace) if trace.is_certain() => {
                let is_hidden = self
                    .look_ahead(|this| this.value(expr))
                    .is_some_and(|it| !matches!(it.unmarked().0, Value::Unknown(_)));
                Ok(Value::unknown(Type::Any, if is_hidden { by_try(&trace) } else { trace }))
            }
            // Where what it names turns out to be known, the argument may still give an unknown.
            Some(trace) => {
                let result = self.look_ahead(|this| this.value(expr)).and_then(|value| value.trace());
                Ok(Value::unknown(
                    Type::Any,
                    Trace::join(result.into_iter().chain([trace.clone()])).unwrap_or(trace),
                ))
            }
            None => self.value(expr),
        };
        self.attempts -= 1;
        let may_fail = std::mem::replace(&mut self.may_fail, outer);
        Ok(match caught(outcome)? {
            Ok(value) => {
                let is_whole = matches!(value.unmarked().0, Value::Unknown(_));
                let trace = value.trace().map(|trace| if is_whole { trace } else { by_try(&trace) });
                Attempt::Gave(trace.map_or(value, |trace| Value::unknown(Type::Any, trace)), may_fail)
            }
            Err(fault) => Attempt::Failed(fault),
        })
    }

    /// Whether `expr` is a reference that does not look inside an unknown.
    fn names_a_known_member(&mut self, expr: &Expr) -> bool {
        let ExprKind::Reference(reference) = &expr.kind else { return false };
        let Ok((start, steps)) = self.resolve(reference, expr.span) else { return false };
        steps.split_last().is_none_or(|(_, leading)| {
            self.follow(start, leading).is_ok_and(|whole| !matches!(whole.unmarked().0, Value::Unknown(_)))
        })
    }

    /// The unknowns in what `expr` names, as far as attributes and literal keys lead.
    fn named_unknowns(&mut self, expr: &Expr) -> Option<Trace> {
        let mut traces = Vec::new();
        expr.visit_references(&mut |reference, span| {
            let named = self.resolve(reference, span).and_then(|(start, steps)| {
                self.follow(start, &steps[..steps.iter().take_while(|step| is_literal(step)).count()])
            });
            traces.extend(named.ok().and_then(|value| value.trace()));
        });
        Trace::join(traces)
    }
}
