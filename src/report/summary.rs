//! The line that sums up a root.

use super::{counted, inert};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    load::Project,
    rules::{Analysis, Outcome},
};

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
            _ if analysis.count(Severity::Error) == 0 => {
                "no command is safe until the warning is settled".into()
            }
            _ if analysis
                .findings
                .iter()
                .any(|it| matches!(it.rule, Rule::MissingOutput | Rule::SecretFile) && it.is_error()) =>
            {
                format!("no commands get through until it has what it reads ({errors})")
            }
            _ => format!("no commands get through until the code is edited ({errors})"),
        };
    };
    if analysis.plain.skips_refresh && analysis.outcome == Outcome::Single {
        return "1 destroy, with no refresh".into();
    }
    let applies = match analysis.unnamed {
        None if !analysis.moves.is_empty() => {
            format!(
                "{} in the state, then {}",
                counted(analysis.moves.len(), "move"),
                counted(stages.len() + 1, "apply")
            )
        }
        Some(_) if stages.is_empty() => "1 apply whose targets you have to complete, then plan again".into(),
        Some(_) => format!("{}, then plan again", counted(stages.len(), "apply")),
        None => counted(stages.len() + 1, "apply"),
    };
    match analysis.outcome {
        Outcome::NeedsEdit => {
            let edited = analysis.findings.iter().filter(|finding| finding.is_fixable());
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
