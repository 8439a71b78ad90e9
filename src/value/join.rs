//! A value that stands for either of two.

use super::{Opaque, Trace, Type, Value};

impl Value {
    /// What is true of the result, whichever of the two `condition` picks.
    pub(crate) fn either(condition: &Opaque, first: &Self, second: &Self) -> Self {
        let ty = if first.ty() == second.ty() { first.ty() } else { Type::Any };
        match (first.trace(), second.trace()) {
            _ if first == second => first.clone(),
            (None, None) => Opaque { chosen: true, ..condition.like(ty) }.into(),
            (a, b) => match Trace::join(a.into_iter().chain(b)) {
                Some(trace) => Self::unknown(ty, trace),
                None => first.clone(),
            },
        }
    }
}
