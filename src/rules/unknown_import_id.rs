//! The `id` of an import, which a plan has to know.

use super::blocked::Blocked;
use crate::diagnostic::{Finding, Rule};

pub(super) fn finding(blocked: &Blocked) -> Finding {
    let message =
        format!("the id to import into {} {} unknown at plan time", blocked.address(), blocked.is());
    blocked
        .error(Rule::UnknownImportId, message)
        .help("to do without a stage, write the id out or pass it as a variable")
}
