//! A `length` that takes unknown elements of a set for distinct.

use super::blocked::Blocked;
use crate::diagnostic::{Finding, Rule};

pub(super) fn finding(blocked: &Blocked) -> Finding {
    let message = format!("length() in {} counts unknown elements that may be equal", blocked.address());
    blocked
        .error(Rule::AssumedLength, message)
        .note("the plan uses that length, so a count comes out wrong or the apply fails if the set shrinks")
}
