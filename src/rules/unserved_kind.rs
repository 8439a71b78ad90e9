//! A manifest of a kind that only this apply installs.

use super::blocked::Blocked;
use crate::diagnostic::{Finding, Rule};

pub(super) fn finding(blocked: &Blocked) -> Finding {
    let message =
        format!("{} {} of a kind that the cluster does not serve yet", blocked.address(), blocked.is());
    blocked
        .error(Rule::UnservedKind, message)
        .note("kubernetes_manifest asks the cluster about its kind during the plan, whatever it depends on")
        .help("to do without a stage, install it with helm_release or kubectl_manifest")
}
