//! An index past the end of a list in which an unknown list stands as one element.

use super::blocked::{BEFORE_STATE, Blocked};
use crate::{
    diagnostic::{Finding, Rule},
    eval::Phase,
};

pub(super) fn finding(blocked: &Blocked) -> Finding {
    let message = format!("{} reads past the end of a list that {} unknown", blocked.address(), blocked.is());
    let finding = blocked
        .error(Rule::ShortenedList, message)
        .note("inside brackets, an unknown list counts as one element");
    let finding = if blocked.blocker.phase == Phase::Validate { finding.note(BEFORE_STATE) } else { finding };
    finding.help(
        "remove the brackets around the list where it is passed to the module, or read it with element()",
    )
}
