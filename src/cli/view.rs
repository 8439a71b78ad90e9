//! What the commands share that show something other than findings.

use super::{Status, output};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    graph::Graph,
    load::Project,
    report::findings,
    rules::{Analysis, Outcome},
};

/// Tells on standard error what makes the configuration invalid, and what of it could not be read.
pub(super) fn tell_faults(project: &Project, analysis: &Analysis) -> Status {
    let is_invalid = analysis.outcome == Outcome::Invalid;
    let matters = |finding: &&Finding| match finding.severity {
        Severity::Error => is_invalid && finding.causes.is_empty(),
        _ => matches!(finding.rule, Rule::StateNotRead | Rule::ModuleNotInstalled),
    };
    let faults: Vec<Finding> = analysis.findings.iter().filter(matters).cloned().collect();
    output::aside(&findings::text(&project.files.sources, &faults, false));
    if is_invalid { Status::Failed } else { Status::Clean }
}

/// Whether the configuration was read whole, and has no cycle.
pub(super) fn can_be_walked(graph: &Graph) -> bool {
    !graph.project.findings.iter().any(Finding::is_error) && !graph.has_cycle()
}
