//! `count` and `enabled`, which a plan has to know.

use super::{blocked::Blocked, suggestion};
use crate::diagnostic::{Finding, Rule};

pub(super) fn finding(blocked: &Blocked, argument: &str) -> Finding {
    let message = format!("{argument} of {} {} unknown at plan time", blocked.address(), blocked.is());
    let help = suggestion::narrower_wait(blocked)
        .or_else(|| suggestion::for_count(blocked))
        .or_else(|| suggestion::for_collapse(blocked));
    Finding { help: help.into_iter().collect(), ..blocked.error(Rule::UnknownCount, message) }
}
