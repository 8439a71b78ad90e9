//! Expressions as Terraform 0.11 evaluates them: HCL1 values with HIL inside their strings.
//!
//! Every value here is unmarked, and every list or map holds only strings, lists and maps once an
//! expression reads it (see [`as_variable`]).

mod bounds;
mod functions;
mod index;
mod interpreter;
mod kind;
mod operators;
mod structure;
#[cfg(test)]
mod tests;
mod text;
mod variable;

pub(crate) use functions::{Signature, function_names, signature};
pub(crate) use kind::Kind;
use structure::Structure;
pub(crate) use variable::as_variable;

use super::{EvalResult, Scope, go::numeral, stop};
use crate::syntax::{Body, Expr};

/// The value of an argument, a local or an output, after interpolation.
pub(crate) fn evaluate(expr: &Expr, scope: &dyn Scope) -> EvalResult {
    Structure { scope, splices: true }.entry(expr)
}

/// The body of a nested block, as one map.
pub(crate) fn evaluate_record(body: &Body, scope: &dyn Scope) -> EvalResult {
    Structure { scope, splices: true }.record(body)
}

/// The value of a variable's default or of a line in a variable file, where nested lists stay nested.
pub(crate) fn evaluate_constant(expr: &Expr, scope: &dyn Scope) -> EvalResult {
    Structure { scope, splices: false }.entry(expr)
}

/// The value of what stands between `${` and `}`, with its own type, and partial where it is so.
pub(crate) fn evaluate_bare(expr: &Expr, scope: &dyn Scope) -> EvalResult {
    interpreter::interpret(expr, scope)
}
