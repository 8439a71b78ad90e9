//! A `? :` whose type the plan takes from one result alone.

use super::blocked::Blocked;
use crate::diagnostic::{Finding, Rule};

pub(super) fn finding(blocked: &Blocked) -> Finding {
    let message = format!("the type of a `? :` in {} hinges on an unknown branch", blocked.address());
    blocked
        .error(Rule::AssumedType, message)
        .note("the plan takes the type of the picked branch, and the apply fails if the other one differs")
}
