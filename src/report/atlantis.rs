//! The steps as comments for Atlantis. It applies the plan that it saved, so the targets belong on `atlantis plan`.

use itertools::Itertools;

use super::{Invocation, Step, Word, inert, script::heading, steps::targets, words::is_active};
use crate::{check::slashed, load, rules::Analysis};

pub(crate) fn comments(invocation: &Invocation, analysis: &Analysis) -> String {
    let steps = invocation.steps(analysis);
    let mut remarks = invocation.variables().filter_map(|word| left_out(&word)).collect_vec();
    if !steps.is_empty() {
        remarks.push("Post each line as a comment of its own, once the one before it has finished.".into());
    }
    let steps = steps.iter().map(|step| format!("\n{}", step_lines(invocation, step)));
    [heading(invocation, analysis), remark_lines(remarks)].into_iter().chain(steps).collect()
}

fn step_lines(invocation: &Invocation, step: &Step) -> String {
    let remarks = step.remark.iter().cloned();
    let Some(stage) = &step.stage else {
        let verb = if step.remark.is_some() { "Run" } else { "Run, and push what changes" };
        return remark_lines(remarks.chain([format!("{verb}: {}", step.posix())]));
    };
    let environment = step.calls.iter().flat_map(|call| &call.environment).unique();
    let settings = environment
        .filter(|(name, _)| *name != "TF_WORKSPACE")
        .map(|(name, value)| format!("This stage needs {name}={value} on the server."));
    let variables = invocation.variables().filter(|word| left_out(word).is_none());
    let extra = variables.chain(targets(stage)).map(|word| word.posix()).join(" ");
    let extra = if extra.is_empty() { extra } else { format!(" -- {extra}") };
    // With automerge on, the first apply would merge the pull request and leave the rest unapplied.
    let hold = if stage.targets.is_empty() { "" } else { " --auto-merge-disabled" };
    let project = project(invocation);
    format!(
        "{}atlantis plan {project}{extra}\natlantis apply {project}{hold}\n",
        remark_lines(remarks.chain(settings))
    )
}

/// The server counts folders from the top of the repository, and knows nothing of a selected workspace.
fn project(invocation: &Invocation) -> String {
    let (root, workspace) = (&invocation.project.files.root, invocation.project.workspace.as_str());
    let in_repository =
        load::nearest_file(root, ".git").and_then(|git| root.strip_prefix(git.parent()?).ok());
    let folder = in_repository.map_or_else(|| load::from_working_folder(root), path_clean::clean);
    let folder = format!("-d {}", Word::Text(slashed(&folder)).posix());
    if workspace == "default" { folder } else { format!("{folder} -w {}", Word::from(workspace).posix()) }
}

/// What to do in place of a `-var` that cannot be posted. Atlantis ignores a comment of several lines, and expands nothing.
fn left_out(word: &Word) -> Option<String> {
    let (name, reason) = match word {
        Word::Secret(_, name) => (name.as_str(), "would show it"),
        Word::Flag("-var", text) if text.contains(is_active) => {
            (text.split('=').next()?, "cannot hold its value")
        }
        _ => return None,
    };
    Some(format!("Set TF_VAR_{name} on the server, since a comment {reason}."))
}

fn remark_lines(remarks: impl IntoIterator<Item = String>) -> String {
    remarks.into_iter().fold(String::new(), |text, remark| text + "# " + &inert(&remark) + "\n")
}
