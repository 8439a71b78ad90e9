//! The stages as comments for Atlantis. It applies the plan that it saved, so the targets belong on `atlantis plan`.

use itertools::Itertools;

use super::{Invocation, Step, Word, variables::Reader};
use crate::{check::slashed, rules::Analysis, settings::AtlantisProject, words::is_active};

pub(crate) struct Comments {
    pub(crate) notes: Vec<String>,
    /// Each step with its comments. One with none is run in a shell.
    pub(crate) steps: Vec<(Step, Vec<Vec<Word>>)>,
}

impl Invocation<'_> {
    pub(crate) fn atlantis(&self, analysis: &Analysis, project: &AtlantisProject) -> Comments {
        let steps = self.stages(analysis, false).steps;
        let (variables, mut notes): (Vec<_>, Vec<_>) =
            self.values(Reader::Atlantis).flags.into_iter().map(postable).partition_result();
        let stages = || steps.iter().filter_map(|step| step.stage.as_ref());
        if self.may_run_remotely() && stages().any(|stage| !stage.targets.is_empty()) {
            notes.push(
                "Atlantis cannot apply a targeted remote run: the workspace needs local execution.".into(),
            );
        }
        let comment = |verb: &str, own: Option<&str>, extra: Vec<Word>| {
            let start = ["atlantis", verb].map(Word::from).into_iter().chain(self.selector(project));
            let dashes = (!extra.is_empty()).then_some("--");
            start.chain(own.into_iter().chain(dashes).map(Word::from)).chain(extra).collect()
        };
        // Atlantis adds its own files only to the plan.
        let needs_again = self.needs_variables_again() && self.project.release.saved_plans_take_variables();
        let again = self
            .values(Reader::Apply)
            .flags
            .into_iter()
            .filter(|_| needs_again)
            .flat_map(postable)
            .collect_vec();
        if stages().any(|it| it.failing_output.is_some())
            && self.project.release.can_pass_over_output_errors()
        {
            notes.push("The server needs TF_WARN_OUTPUT_ERRORS=1 for a stage with an output that cannot be worked out.".into());
        }
        let moves = analysis.moves.iter().filter(|_| !steps.is_empty());
        notes.extend(moves.map(|it| {
            format!(
                "First run `terraform state mv` from {it} to {}, which no comment can do.",
                it.without_key()
            )
        }));
        if !steps.is_empty() {
            notes.push("Post each line as a comment of its own, once the one before it has finished.".into());
        }
        let steps = steps.into_iter().map(|step| {
            let comments = step.stage.iter().flat_map(|stage| {
                // With automerge on, the first apply would merge the pull request and leave the rest unapplied.
                let hold = (!stage.targets.is_empty()).then_some("--auto-merge-disabled");
                let plan = variables
                    .iter()
                    .cloned()
                    .chain((self.project.options.destroy && !stage.only_refreshes).then(|| "-destroy".into()))
                    .chain(self.flags(stage))
                    .collect();
                [comment("plan", None, plan), comment("apply", hold, again.clone())]
            });
            let comments = comments.collect();
            (step, comments)
        });
        Comments { notes, steps: steps.collect() }
    }

    /// The server knows nothing of a selected workspace.
    fn selector(&self, project: &AtlantisProject) -> Vec<Word> {
        let (folder, workspace) = (slashed(&project.folder), self.project.workspace.as_str());
        let words = match &project.name {
            Some(name) => vec!["-p", name],
            None if workspace == "default" => vec!["-d", &folder],
            None => vec!["-d", &folder, "-w", workspace],
        };
        words.into_iter().map(Word::from).collect()
    }
}

/// The flag, or what to do in its place. Atlantis ignores a comment of several lines, and expands nothing.
fn postable(flag: Word) -> Result<Word, String> {
    let (name, reason) = match &flag {
        Word::Secret(_, name) => (name.as_str(), "would show it"),
        Word::Flag("-var", text) if text.contains(is_active) => {
            (text.split('=').next().unwrap_or_default(), "cannot hold its value")
        }
        _ => return Ok(flag),
    };
    Err(format!("Set TF_VAR_{name} on the server, since a comment {reason}. A variable file wins over it."))
}
