//! A `contains` that takes an unknown element for a match.

use super::blocked::Blocked;
use crate::{
    diagnostic::{Finding, Rule},
    eval::Phase,
};

pub(super) fn finding(blocked: &Blocked) -> Finding {
    let message = format!("contains() in {} is true only because an element is unknown", blocked.address());
    blocked.error(Rule::AssumedMatch, message).note(match blocked.blocker.phase {
        Phase::Refresh => "the refresh of 0.12 reads a data source with that answer, and the plan keeps it",
        _ => "0.12 plans with that answer, so a count comes out wrong or the apply fails if it turns false",
    })
}
