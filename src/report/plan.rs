//! What `plan` prints.

use serde_json::{Value, json};

use super::{findings, json, script, shell::posix, summary::summary};
use crate::{
    address::Address,
    rules::Analysis,
    runbook::{Invocation, Runbook},
};

pub(crate) fn text(invocation: &Invocation, analysis: &Analysis, runbook: &Runbook, verbose: bool) -> String {
    let project = invocation.project;
    let findings = findings::text(&project.files.sources, &analysis.findings, verbose);
    format!("{findings}# {}\n{}", summary(project, analysis), script::text(runbook))
}

pub(crate) fn json(invocation: &Invocation, analysis: &Analysis, runbook: &Runbook) -> String {
    let project = invocation.project;
    let stages = runbook.steps.iter().filter_map(|step| {
        let stage = step.stage.as_ref()?;
        Some(json!({
            "targets": addresses(stage.targets.iter().map(|target| &target.address)),
            "required": stage.required,
            "destroys": addresses(stage.destroys.certain()),
            "may_destroy": addresses(&stage.destroys.possible),
            "command": posix::line(step),
            "reason": step.reason,
        }))
    });
    let findings = analysis.findings.iter().map(|finding| json::finding(&project.files.sources, finding));
    json::document(&json!({
        "format_version": json::FORMAT_VERSION,
        "terraform": project.release.to_string(),
        "terraform_from": project.release_origin,
        "state": project.state_origin,
        "workspace": project.workspace.as_str(),
        "outcome": analysis.outcome.name(),
        "complete": analysis.unnamed.is_none(),
        "findings": findings.collect::<Value>(),
        "stages": stages.collect::<Value>(),
        "commands": runbook.steps.iter().map(posix::line).collect::<Value>(),
        "notes": runbook.notes,
    }))
}

fn addresses<'a>(addresses: impl IntoIterator<Item = &'a Address>) -> Value {
    addresses.into_iter().map(ToString::to_string).collect()
}
