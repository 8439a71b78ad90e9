//! A manifest whose kind is unknown.

use super::blocked::Blocked;
use crate::diagnostic::{Finding, Rule};

pub(super) fn finding(blocked: &Blocked) -> Finding {
    let message =
        format!("the apiVersion or kind of {} {} unknown at plan time", blocked.address(), blocked.is());
    blocked.error(Rule::UnknownManifest, message).help(
        "to do without a stage, write the manifest as an object, so that only its unknown fields are unknown",
    )
}
