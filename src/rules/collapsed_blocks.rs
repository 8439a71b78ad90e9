//! Blocks that 0.11 refuses because they are given as one unknown value.

use super::blocked::{BEFORE_STATE, Blocked};
use crate::diagnostic::{Finding, Rule};

pub(super) fn finding(blocked: &Blocked, name: &str) -> Finding {
    let message = format!(
        "the {name} blocks of {} {} wholly unknown",
        blocked.address(),
        blocked.is().replace("is", "are")
    );
    blocked
        .error(Rule::CollapsedBlocks, message)
        .note(BEFORE_STATE)
        .help(format!("on 0.11, write them out as `{name} {{ … }}` blocks, whose fields may be unknown"))
        .help(format!("for 0.12, `tfstage migrate` writes a `dynamic \"{name}\"` block"))
}
