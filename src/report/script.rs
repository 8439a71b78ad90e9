//! The steps as something to run: lines to copy, a script, or comments for Atlantis.

use std::fmt::Write;

use itertools::Itertools;

use super::{Call, Invocation, Step, Word, inert, plan::summary, shell::holder, steps::targets};
use crate::{diagnostic::Severity, rules::Analysis};

/// A remark goes beside its command where both fit in this many columns.
const WIDTH: usize = 110;

/// For a POSIX shell, with each remark as a comment.
pub(crate) fn lines(steps: &[Step]) -> String {
    let line = |step: &Step| match (step.calls.iter().map(Call::posix).join("\n"), step.remark.as_deref()) {
        (command, None) => format!("{command}\n"),
        (command, Some(remark)) if step.calls.len() == 1 && command.len() + remark.len() + 6 <= WIDTH => {
            format!("{command}    # {}\n", inert(remark))
        }
        (command, Some(remark)) => format!("# {}:\n{command}\n", inert(remark)),
    };
    steps.iter().map(line).collect()
}

pub(crate) fn posix(invocation: &Invocation, analysis: &Analysis) -> String {
    let steps = invocation.steps(analysis);
    let body = if steps.is_empty() { format!("echo '{NO_WAY}' >&2\nexit 1\n") } else { lines(&steps) };
    format!("#!/bin/sh\n{}set -eu\n\n{body}", heading(invocation, analysis))
}

pub(crate) fn powershell(invocation: &Invocation, analysis: &Analysis) -> String {
    // Earlier releases drop the quotes inside an argument.
    let mut script = format!("#Requires -Version 7.4\n{}", heading(invocation, analysis));
    script += "$ErrorActionPreference = 'Stop'\n$PSNativeCommandUseErrorActionPreference = $true\n\n";
    let steps = invocation.steps(analysis);
    for step in &steps {
        script.extend(step.remark.iter().map(|remark| format!("# {}\n", inert(remark))));
        script.extend(step.calls.iter().map(|call| call.powershell() + "\n"));
    }
    if steps.is_empty() {
        let _ = writeln!(script, "throw '{NO_WAY}'");
    }
    script
}

/// Atlantis applies the plan that it saved, so the targets belong on `atlantis plan`.
pub(crate) fn atlantis(invocation: &Invocation, analysis: &Analysis) -> String {
    let mut text = heading(invocation, analysis);
    let (secrets, variables): (Vec<_>, Vec<_>) =
        invocation.variables().partition(|word| matches!(word, Word::Secret(..)));
    for secret in &secrets {
        if let Word::Secret(_, name) = secret {
            let _ = writeln!(text, "# Set {} on the server, since a comment would show it.", holder(name));
        }
    }
    let folder = path_clean::clean(&invocation.request.folder).display().to_string();
    let workspace = invocation.request.workspace.iter().flat_map(|name| ["-w".into(), name.as_str().into()]);
    let project = ["-d".into(), Word::Text(folder)].into_iter().chain(workspace).collect_vec();
    let comment = |verb: &str, extra: Vec<Word>| {
        let separator = (!extra.is_empty()).then(|| "--".into());
        let words = ["atlantis".into(), verb.into()].into_iter().chain(project.clone()).chain(separator);
        words.chain(extra).map(|word| word.posix()).join(" ")
    };
    for step in invocation.steps(analysis) {
        text.push('\n');
        text.extend(step.remark.iter().map(|remark| format!("# {}\n", inert(remark))));
        let _ = match &step.stage {
            Some(stage) => {
                let extra = variables.iter().cloned().chain(targets(stage)).collect();
                writeln!(text, "{}\n{}", comment("plan", extra), comment("apply", Vec::new()))
            }
            None => writeln!(text, "# Run in your checkout, and push what changes: {}", inert(&step.posix())),
        };
    }
    text
}

const NO_WAY: &str = "No commands get this configuration through. `tfstage plan` says why.";

/// The summary, the errors and the warnings, as comments.
fn heading(invocation: &Invocation, analysis: &Analysis) -> String {
    let sources = &invocation.project.files.sources;
    let findings =
        analysis.findings.iter().filter(|finding| finding.severity != Severity::Note).map(|finding| {
            let place = finding.span.map(|span| format!("{}: ", sources.locate(span))).unwrap_or_default();
            format!("{}[{}]: {place}{}", finding.severity.name(), finding.rule.name(), finding.message)
        });
    let lines = [summary(invocation.project, analysis)].into_iter().chain(findings);
    lines.fold(String::new(), |text, line| text + "# " + &inert(&line) + "\n")
}
