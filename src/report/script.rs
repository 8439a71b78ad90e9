//! The steps as something to run: lines to copy, or a script.

use itertools::Itertools;

use super::{
    shell::{posix, powershell},
    summary::summary,
};
use crate::{
    address::Address,
    rules::Analysis,
    runbook::{Invocation, Runbook, Step},
    words::{counted, inert, listed},
};

/// A reason goes beside its command where both fit in this many columns.
const WIDTH: usize = 110;

/// The most instances of one resource, and the most resources that may be destroyed, that are each named.
const MOST_NAMED: usize = 10;

/// To copy into a POSIX shell, with each reason as a comment.
pub(crate) fn text(runbook: &Runbook) -> String {
    comments(&runbook.notes) + &lines(&runbook.steps)
}

pub(super) fn lines(steps: &[Step]) -> String {
    steps.iter().map(|step| commented(step, &[posix::line(step)])).collect()
}

fn commented(step: &Step, lines: &[String]) -> String {
    let destroys = comments(destroys(step));
    match (lines, step.reason.as_deref()) {
        ([line], Some(reason)) if line.len() + reason.len() + 6 <= WIDTH => {
            format!("{destroys}{line}    # {}\n", inert(reason))
        }
        (_, reason) => {
            format!("{destroys}{}{}\n", comments(reason.map(|it| format!("{it}:"))), lines.join("\n"))
        }
    }
}

/// What the apply of a step destroys, with a line for each resource.
pub(super) fn destroys(step: &Step) -> Vec<String> {
    let Some(destroys) = step.stage.as_ref().map(|stage| &stage.destroys) else { return Vec::new() };
    let by_resource = |verb: &str, instances: &[Address]| {
        let resources = instances.chunk_by(|a, b| a.without_key() == b.without_key());
        resources.map(|it| format!("the next apply {verb} {}", listed(it, MOST_NAMED))).collect_vec()
    };
    let possible = destroys.possible.iter().map(Address::without_key).dedup().collect_vec();
    let possible = (!possible.is_empty()).then(|| {
        let instances = counted(destroys.possible.len(), "instance");
        format!("the next apply may destroy up to {instances} of {}", listed(possible, MOST_NAMED))
    });
    [
        by_resource("deletes", &destroys.deleted),
        by_resource("replaces", &destroys.replaced),
        Vec::from_iter(possible),
    ]
    .concat()
}

pub(super) fn comments(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    texts.into_iter().fold(String::new(), |all, text| all + "# " + &inert(text.as_ref()) + "\n")
}

pub(crate) fn posix(invocation: &Invocation, analysis: &Analysis, runbook: &Runbook) -> String {
    let body: String = match runbook.steps.as_slice() {
        [] => format!("echo '{NO_WAY}' >&2\nexit 1\n"),
        steps => posix_steps(steps),
    };
    let workspace = invocation.unnamed_workspace().filter(|_| !runbook.steps.is_empty());
    let workspace =
        workspace.map(|name| format!("export TF_WORKSPACE={}\n", posix::quote(name))).unwrap_or_default();
    format!(
        "#!/bin/sh\n{}{}set -eu\n{workspace}\n{body}",
        heading(invocation, analysis),
        comments(&runbook.notes)
    )
}

pub(super) fn posix_steps(steps: &[Step]) -> String {
    steps.iter().map(|step| commented(step, &posix::script_lines(step))).collect()
}

pub(crate) fn powershell(invocation: &Invocation, analysis: &Analysis, runbook: &Runbook) -> String {
    let body = powershell_steps(&runbook.steps);
    let body = match invocation.unnamed_workspace() {
        _ if body.is_empty() => format!("throw '{NO_WAY}'"),
        Some(name) => powershell::with_variable("TF_WORKSPACE", &powershell::quote(name), &body, "\n"),
        None => body,
    };
    powershell_file(&(heading(invocation, analysis) + &comments(&runbook.notes)), &body)
}

pub(super) fn powershell_steps(steps: &[Step]) -> String {
    let step = |step: &Step| {
        let commands = step.commands.iter().map(powershell::command).join("\n");
        comments(destroys(step).iter().chain(&step.reason)) + &commands
    };
    steps.iter().map(step).join("\n")
}

/// Releases before 7.4 drop the quotes inside an argument.
pub(super) fn powershell_file(heading: &str, body: &str) -> String {
    format!(
        "#Requires -Version 7.4\n{heading}$ErrorActionPreference = 'Stop'\n$PSNativeCommandUseErrorActionPreference = $true\n\n{body}\n"
    )
}

const NO_WAY: &str = "No commands get this configuration through. `tfstage plan` says why.";

/// The summary, the errors and the warnings, as comments.
pub(super) fn heading(invocation: &Invocation, analysis: &Analysis) -> String {
    let sources = &invocation.project.files.sources;
    let findings = analysis.findings.iter().filter(|finding| finding.is_problem()).map(|finding| {
        let place = finding.span.map(|span| format!("{}: ", sources.locate(span))).unwrap_or_default();
        format!("{}[{}]: {place}{}", finding.severity.name(), finding.rule.name(), finding.message)
    });
    comments([summary(invocation.project, analysis)].into_iter().chain(findings))
}
