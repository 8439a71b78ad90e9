//! The abstract interpreter: expressions, functions and walks. It reports nothing itself.

mod constant;
mod fault;
mod go;
pub(crate) mod legacy;
pub(crate) mod modern;
mod moves;
mod obstacle;
mod run;
mod scope;
mod simulated_state;
mod stop;
mod symbols;
mod texts;
mod walk;
mod world;

pub(crate) use constant::constant_text;
pub(crate) use fault::{Fault, FaultKind};
pub(crate) use go::text::parse_bool;
pub(crate) use moves::PendingMove;
pub(crate) use obstacle::{Failure, Obstacle, Request, Sink};
pub(crate) use run::{
    Applied, ApplySet, Filter, FirstRun, PartialOutput, PlanOptions, Run, Selection, Simulation,
};
pub(crate) use scope::Scope;
pub(crate) use simulated_state::Progress;
pub(crate) use symbols::Symbols;
pub(crate) use texts::Texts;
pub(crate) use walk::{Access, Action, Change, Console, EmptyInline, Phase, Place, RenderedTemplate, Walk};
pub(crate) use world::World;

use crate::{syntax::Expr, value::Value};

/// The value of an argument, in the language of the scope's release.
pub(crate) fn evaluate(expr: &Expr, scope: &dyn Scope) -> Result<Value, Fault> {
    if scope.release().is_legacy() { legacy::evaluate(expr, scope) } else { modern::evaluate(expr, scope) }
}
