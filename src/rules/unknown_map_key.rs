//! Keys that 0.11 looks for in something that has none until it is known.

use super::blocked::Blocked;
use crate::{
    diagnostic::{Applicability, Edit, Finding, Fix, Rule},
    source::Span,
};

/// `key` is there where brackets can stand for its dot.
pub(super) fn dotted(blocked: &Blocked, key: Option<Span>) -> Finding {
    let message = format!("{} reads a dotted key of a map that {} unknown", blocked.address(), blocked.is());
    let finding = blocked
        .error(Rule::UnknownMapKey, message)
        .note("in a 0.11 plan an unknown map has no keys to follow with a dot");
    let Some(key) = key else { return finding };
    let name = blocked.text(key).trim_start_matches('.');
    let map = blocked.text(Span { end: key.start, ..blocked.blocker.span });
    finding.help(format!("to do without a stage, `tfstage fix` writes {map}[\"{name}\"]"))
}

pub(super) fn fix(blocked: &Blocked, key: Span) -> Option<Fix> {
    let name = blocked.text(key).trim_start_matches('.');
    let is_json = blocked.context.project.files.is_json(key.file, blocked.context.release);
    let quote = if is_json { "\\\"" } else { "\"" };
    Fix::new(Applicability::Safe, [Edit::replace(key, format!("[{quote}{name}{quote}]"))])
}

pub(super) fn unread_output(blocked: &Blocked) -> Finding {
    let message = format!(
        "{} reads an output of a remote state that {} unread at plan time",
        blocked.address(),
        blocked.is()
    );
    blocked.error(Rule::UnknownMapKey, message).note("in 0.11 a remote state has no outputs until it is read")
}
