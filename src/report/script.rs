//! The steps as something to run: lines to copy, or a script.

use std::fmt::Write;

use itertools::Itertools;

use super::{Call, Invocation, Step, inert, plan::summary};
use crate::rules::Analysis;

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

const NO_WAY: &str = "No commands get this configuration through. `tfstage plan` says why.";

/// The summary, the errors and the warnings, as comments.
pub(super) fn heading(invocation: &Invocation, analysis: &Analysis) -> String {
    let sources = &invocation.project.files.sources;
    let findings = analysis.findings.iter().filter(|finding| finding.is_problem()).map(|finding| {
        let place = finding.span.map(|span| format!("{}: ", sources.locate(span))).unwrap_or_default();
        format!("{}[{}]: {place}{}", finding.severity.name(), finding.rule.name(), finding.message)
    });
    let lines = [summary(invocation.project, analysis)].into_iter().chain(findings);
    lines.fold(String::new(), |text, line| text + "# " + &inert(&line) + "\n")
}
