//! What Terraform plans with although an unknown may yet change it.

use super::blocked::Blocked;
use crate::{
    diagnostic::{Finding, Rule},
    eval::Phase,
};

pub(super) fn contains(blocked: &Blocked) -> Finding {
    let message = format!("contains() in {} is true only because an element is unknown", blocked.address);
    blocked.error(Rule::AssumedMatch, message).note(match blocked.blocker.phase {
        Phase::Refresh => "the refresh of 0.12 reads a data source with that answer, and the plan keeps it",
        _ => "0.12 plans with that answer, so a count comes out wrong or the apply fails if it turns false",
    })
}

pub(super) fn length(blocked: &Blocked) -> Finding {
    let message = format!("length() in {} counts unknown elements that may be equal", blocked.address);
    blocked
        .error(Rule::AssumedLength, message)
        .note("the plan uses that length, so a count comes out wrong or the apply fails if the set shrinks")
}

pub(super) fn result_type(blocked: &Blocked) -> Finding {
    let message = format!("the type of a `? :` in {} hinges on an unknown branch", blocked.address);
    blocked
        .error(Rule::AssumedType, message)
        .note("the plan takes the type of the picked branch, and the apply fails if the other one differs")
}
