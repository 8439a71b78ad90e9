//! What `migrate` prints after its diff: the upgrade as commands.

use super::script;
use crate::{runbook::Phase, words::inert};

/// `folder` names the root, where there are several.
pub(crate) fn text(phase: &Phase, folder: Option<&str>) -> String {
    let place = folder.map(|folder| format!("{}: ", inert(folder))).unwrap_or_default();
    format!("\n# {place}{}\n{}", phase.heading, script::lines(&phase.steps))
}
