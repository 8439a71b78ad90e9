//! An unknown value that passes the plan, and fails the apply.

use super::blocked::Blocked;
use crate::{
    diagnostic::{Finding, Rule},
    eval::Inconsistency,
};

pub(super) fn finding(blocked: &Blocked, kind: &Inconsistency) -> Finding {
    let (unknown, planned, help): (String, &str, String) = match kind {
        Inconsistency::Tags => (
            "one of its tags".into(),
            "this version of the provider then plans none of its own tags",
            "use version 5 of the provider, or later".into(),
        ),
        Inconsistency::DefaultTags => (
            "a default tag".into(),
            "the provider then plans none of the default tags",
            "move that tag from `default_tags` to the `tags` of each resource".into(),
        ),
        Inconsistency::CertificateName => (
            "one of its other names".into(),
            "the provider then plans none of the other names",
            "take that name from a variable".into(),
        ),
        Inconsistency::DynamicBlock(name) => (
            format!("the number of its `{name}` blocks"),
            "Terraform then plans exactly one",
            format!("write `{name}` as an argument, with a `for` expression that sets every field"),
        ),
    };
    let fails = if blocked.blocker.is_certain() { "fails" } else { "may fail" };
    let message =
        format!("the apply of {} {fails}, since {unknown} is unknown at plan time", blocked.address());
    blocked
        .error(Rule::InconsistentFinalPlan, message)
        .note(format!("{planned}, and the apply stops with \"Provider produced inconsistent final plan\""))
        .help(format!("to do without a stage, {help}"))
}
