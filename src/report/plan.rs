//! What `plan` prints.

use serde_json::{Value, json};

use super::{counted, findings, inert, json, script, shell::posix};
use crate::{
    address::Address,
    diagnostic::{Finding, Rule, Severity},
    load::Project,
    rules::{Analysis, Outcome},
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

/// `Terraform 0.11.14 (from the syntax), no state: 1 edit, then 2 applies`
pub(crate) fn summary(project: &Project, analysis: &Analysis) -> String {
    inert(&format!("{}: {}", basis(project), verdict(analysis))).into()
}

/// The release and the state, and where each came from.
pub(crate) fn basis(project: &Project) -> String {
    let state = match project.state_origin.as_deref() {
        None => "no state".into(),
        Some("-") => "state from standard input".into(),
        Some(file) => format!("state from {file}"),
    };
    let workspace = match project.workspace.as_str() {
        "default" => String::new(),
        name => format!("workspace {name}, "),
    };
    format!("{} (from {}), {workspace}{state}", project.release.title(), project.release_origin)
}

fn verdict(analysis: &Analysis) -> String {
    let errors = counted(analysis.count(Severity::Error), "error");
    let Some(stages) = &analysis.stages else {
        return match analysis.outcome {
            Outcome::Invalid => format!("the configuration is invalid ({errors})"),
            _ => format!("no commands get through until the code is edited ({errors})"),
        };
    };
    let applies = match analysis.unnamed {
        Some(_) if stages.is_empty() => "1 apply whose targets you have to complete, then plan again".into(),
        Some(_) => format!("{}, then plan again", counted(stages.len(), "apply")),
        None => counted(stages.len() + 1, "apply"),
    };
    match analysis.outcome {
        Outcome::NeedsEdit => {
            let edited = analysis.findings.iter().filter(|finding| !finding.fix.is_empty());
            let places: rustc_hash::FxHashSet<_> = edited.map(|finding| finding.span).collect();
            format!("{}, then {applies}", counted(places.len(), "edit"))
        }
        Outcome::Single if stages.is_empty() && !analysis.findings.iter().any(leaves_doubt) => {
            "nothing is blocked".into()
        }
        Outcome::Single if stages.is_empty() => "nothing that we can see is blocked".into(),
        Outcome::Single => format!("1 apply may be enough; run these {} to be sure", stages.len() + 1),
        _ => applies,
    }
}

fn leaves_doubt(finding: &Finding) -> bool {
    finding.hinge.is_some() || matches!(finding.rule, Rule::ModuleNotInstalled | Rule::StateNotRead)
}
