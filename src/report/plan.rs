//! What `plan` prints.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{findings, inert, json, script, shell::posix, summary::summary};
use crate::{
    address::Address,
    provider::Provider,
    rules::Analysis,
    runbook::{Invocation, Runbook},
};

pub(crate) fn text(invocation: &Invocation, analysis: &Analysis, runbook: &Runbook, verbose: bool) -> String {
    let project = invocation.project;
    let findings = findings::text(&project.files.sources, &analysis.findings, verbose);
    let facts = project.providers.in_use().map(|it| format!("# {}\n", inert(&facts_used(it)))).join("");
    format!("{findings}{facts}# {}\n{}", summary(project, analysis), script::text(runbook))
}

pub(crate) fn json(invocation: &Invocation, analysis: &Analysis, runbook: &Runbook) -> String {
    let parts = [without_steps(invocation, analysis), steps(runbook)];
    json::document(&Value::Object(parts.iter().filter_map(Value::as_object).flat_map(Clone::clone).collect()))
}

pub(super) fn without_steps(invocation: &Invocation, analysis: &Analysis) -> Value {
    let project = invocation.project;
    let findings = analysis.findings.iter().map(|finding| json::finding(&project.files.sources, finding));
    json!({
        "format_version": json::FORMAT_VERSION,
        "terraform": project.release.to_string(),
        "terraform_from": project.release_origin,
        "state": project.state_origin,
        "workspace": project.workspace.as_str(),
        "providers": project.providers.in_use().map(provider).collect::<Value>(),
        "outcome": analysis.outcome.name(),
        "complete": analysis.unnamed.is_none(),
        "findings": findings.collect::<Value>(),
    })
}

pub(super) fn steps(runbook: &Runbook) -> Value {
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
    json!({
        "stages": stages.collect::<Value>(),
        "commands": runbook.steps.iter().map(posix::line).collect::<Value>(),
        "notes": runbook.notes,
    })
}

/// `hashicorp/aws 5.80.0 (from the lock file): facts on which 5.58.0 and 5.100.0 agree`
fn facts_used(provider: &Provider) -> String {
    let version = match provider.pinned.filter(|it| !it.is_open_ended()) {
        Some(version) => {
            format!(
                " {version} ({})",
                if provider.is_locked { "from the lock file" } else { "from the constraints" }
            )
        }
        None => String::new(),
    };
    let records = provider.records.iter().sorted().join(" and ");
    let facts = match provider.records.len() {
        _ if provider.is_exported() => "facts from --schema".into(),
        0 => "no schema".into(),
        _ if provider.is_past_records => format!("only the schema of {} {records}", provider.owner),
        1 => format!("facts of {records}"),
        _ => format!("facts on which {records} agree"),
    };
    format!("{}{version}: {facts}", provider.address)
}

fn provider(provider: &Provider) -> Value {
    json!({
        "source": provider.address.to_string(),
        "version": provider.pinned.filter(|it| !it.is_open_ended()).map(|it| it.to_string()),
        "locked": provider.is_locked,
        "records": provider.records.iter().sorted().map(ToString::to_string).collect::<Value>(),
        "given": provider.is_exported(),
    })
}

fn addresses<'a>(addresses: impl IntoIterator<Item = &'a Address>) -> Value {
    addresses.into_iter().map(ToString::to_string).collect()
}
