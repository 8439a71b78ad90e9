//! Unknown and opaque results, with what is certain of them.

use super::Evaluator;
use crate::{
    release::Release,
    value::{MissingInput, Opaque, Refinements, Trace, Type, Unknown, Value},
};

pub(super) fn not_null(range: Option<(f64, f64)>) -> Refinements {
    Refinements { not_null: true, range, ..Refinements::default() }
}

/// An unknown with the refinements that the release keeps.
pub(super) fn refined(release: Release, ty: Type, trace: Trace, refinements: Refinements) -> Value {
    if !release.refines_expressions() || ty == Type::Any {
        return Value::unknown(ty, trace);
    }
    Unknown { ty, trace, refinements }.narrowed()
}

impl Evaluator<'_> {
    pub(super) fn refined(&self, ty: Type, trace: Trace, refinements: Refinements) -> Value {
        refined(self.release, ty, trace, refinements)
    }

    /// The result of an operator, unless all its operands are concrete.
    pub(super) fn undetermined(&self, ty: Type, operands: &[Value]) -> Option<Value> {
        match Trace::join(operands.iter().filter_map(Value::trace)) {
            Some(trace) => Some(self.refined(ty, trace, not_null(None))),
            None => Some(Opaque { refinements: not_null(None), ..Opaque::derived(ty, operands)? }.into()),
        }
    }
}

/// `trace`, and the unknowns that may take its place once it is known, which one stage can settle too.
pub(super) fn followed_by(trace: &Trace, later: impl IntoIterator<Item = Trace>) -> Trace {
    let later = Trace::join(later).map(|later| later.doubted(&MissingInput::Applied));
    Trace::join([trace.clone()].into_iter().chain(later)).unwrap_or_else(|| trace.clone())
}

/// Makes `reason` opaque for the reasons of `more` as well.
pub(super) fn add_reason(reason: &mut Option<Opaque>, more: &Opaque, chosen: bool) {
    let reason = reason.get_or_insert_with(|| more.like(Type::Any));
    reason.chosen |= more.chosen || chosen;
    if more.missing > reason.missing {
        reason.missing = more.missing.clone();
    }
}
