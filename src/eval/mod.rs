//! The abstract interpreter: expressions, functions and walks. It reports nothing itself.

mod blocker;
mod constant;
mod context;
mod error;
mod go;
pub(crate) mod legacy;
pub(crate) mod modern;
mod moves;
mod run;
mod scope;
mod simulated_state;
mod stop;
mod symbols;
mod texts;
mod walk;

pub(crate) use blocker::{Blocker, Failure, Inconsistency, Request, ServerCall, Sink};
pub(crate) use constant::constant_texts;
pub(crate) use context::{EvalContext, is_impure};
pub(crate) use error::{EvalError, EvalErrorKind, EvalResult};
pub(crate) use go::text::parse_bool;
pub(crate) use moves::PendingMove;
pub(crate) use run::{
    Applied, ApplySet, Filter, FirstRun, PartialOutput, PlanOptions, Run, Selection, Simulation,
};
pub(crate) use scope::Scope;
pub(crate) use simulated_state::SimulatedState;
pub(crate) use symbols::Symbols;
pub(crate) use texts::Texts;
pub(crate) use walk::{Access, Action, Base, Change, Console, InstanceScope, Phase, RenderedTemplate, Walk};

use crate::syntax::Expr;

/// The value of an argument, in the language of the scope's release.
pub(crate) fn evaluate(expr: &Expr, scope: &dyn Scope) -> EvalResult {
    if scope.release().is_legacy() { legacy::evaluate(expr, scope) } else { modern::evaluate(expr, scope) }
}

/// The same for one that stands inside `${…}`.
pub(crate) fn evaluate_bare(expr: &Expr, scope: &dyn Scope) -> EvalResult {
    if scope.release().is_legacy() {
        legacy::evaluate_bare(expr, scope)
    } else {
        modern::evaluate(expr, scope)
    }
}
