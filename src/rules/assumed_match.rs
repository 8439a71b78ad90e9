//! A `contains` that 0.12 answers before it knows the elements.

use super::blocked::Blocked;
use crate::diagnostic::{Finding, Rule};

pub(super) fn contains(blocked: &Blocked) -> Finding {
    let message = format!("contains() in {} is true only because an element is unknown", blocked.address);
    blocked
        .error(Rule::AssumedMatch, message)
        .note("0.12 plans with that answer, so a count comes out wrong or the apply fails if it turns false")
}
