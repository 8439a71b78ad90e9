//! What `migrate` prints after its diff: the upgrade as commands.

use super::{Call, Invocation, Step, Word, inert, script};
use crate::{migrate::Upgrade, rules::Analysis};

const BACKUP: &str = "terraform-0.11.tfstate.backup";

/// Steps that are run with one release.
pub(crate) struct Phase {
    heading: &'static str,
    pub(crate) steps: Vec<Step>,
}

/// `analysis` is that of the code for 0.11, where all of it still is. `rewrite` is the command that
/// writes the files, where it is to come next.
pub(crate) fn phases(
    invocation: &Invocation,
    upgrade: &Upgrade,
    analysis: Option<&Analysis>,
    rewrite: Option<Call>,
    is_written: bool,
) -> Vec<Phase> {
    if !upgrade.is_due {
        return Vec::new();
    }
    let terraform = |words: &[&str]| invocation.terraform(words.iter().map(|&word| word.into()));
    let with_variables = |invocation: &Invocation, verb: &str, refreshes: bool, remark: &str| {
        let flag = (!refreshes).then(|| Word::Flag("-refresh", "false".into()));
        let words = [verb.into()].into_iter().chain(flag).chain(invocation.variables());
        Step::new(invocation.terraform(words), Some(remark.into()))
    };
    let mut before = match analysis {
        Some(it) if it.has_steps_to_take() => invocation.steps(it),
        _ => vec![with_variables(invocation, "plan", true, "should be empty: apply what it shows first")],
    };
    let moves = upgrade.moves.iter().map(|[old, new]| Step::new(terraform(&["state", "mv", old, new]), None));
    before.extend(moves);
    let backup = Call { output: Some(BACKUP.into()), ..terraform(&["state", "pull"]) };
    before.push(Step::new(backup, Some("0.11 cannot read a state that 0.12 has written".into())));

    let heading = if is_written {
        "With Terraform 0.11, in a checkout from before the rewrite"
    } else {
        "With Terraform 0.11"
    };
    let renamed = &Invocation {
        request: &invocation.request.after_renaming(&upgrade.renamed_variables),
        ..*invocation
    };
    let mut after = Vec::from_iter(rewrite.map(|call| Step::new(call, None)));
    after.push(Step::new(terraform(&["init"]), None));
    if !upgrade.refreshes_safely {
        after.push(with_variables(renamed, "plan", false, "should be empty"));
        after.push(with_variables(renamed, "apply", false, "mends the state for each count of 0 or 1"));
    }
    after.push(with_variables(renamed, "plan", true, "should be empty"));
    vec![Phase { heading, steps: before }, Phase { heading: "With Terraform 0.12", steps: after }]
}

/// `folder` names the root, where there are several.
pub(crate) fn text(phase: &Phase, folder: Option<&str>) -> String {
    let place = folder.map(|folder| format!("{}: ", inert(folder))).unwrap_or_default();
    format!("\n# {place}{}\n{}", phase.heading, script::lines(&phase.steps))
}
