//! The workspaces of a root. A rewrite changes the code for all of them.

use itertools::Itertools;

use super::{Command, Invocation, Setting, Step, Word, state::StateUse};
use crate::{load, state::State};

pub(super) struct Workspace<'a> {
    pub(super) invocation: Invocation<'a>,
    pub(super) seen: Seen,
    /// Where its state is, if that is a file.
    pub(super) file: Option<String>,
}

pub(super) enum Seen {
    State(Box<State>),
    /// A backend keeps it, or it is encrypted.
    Unknown,
}

impl Seen {
    pub(super) fn state(&self) -> Option<&State> {
        if let Self::State(state) = self { Some(state) } else { None }
    }
}

impl Workspace<'_> {
    /// An apply in a workspace that was never applied would create everything.
    pub(super) fn if_applied(&self, step: Step) -> Step {
        if self.seen.state().is_some() || matches!(*step.commands, [Command::IfApplied { .. }]) {
            return step;
        }
        Step {
            commands: vec![Command::IfApplied { pull: self.invocation.pull(), commands: step.commands }],
            ..step
        }
    }
}

impl Invocation<'_> {
    /// Those that may have a state, the current one first. Where only Terraform can list the others, one stands for all.
    pub(super) fn workspaces(&self) -> Vec<Workspace<'_>> {
        let (project, current) = (self.project, &self.project.workspace);
        let own = || self.with_request(self.request);
        let other = |name| Invocation { workspace: Some(name), state: Ok(StateUse::Own), ..own() };
        let given = || {
            if project.state_origin.is_some() {
                Seen::State(project.state.clone().into())
            } else {
                Seen::Unknown
            }
        };
        let mut all = Vec::new();
        if let Ok(StateUse::File(path)) = &self.state {
            all.push(Workspace { invocation: own(), seen: given(), file: Some(path.display().to_string()) });
        } else if project.state_layout.local.is_empty() || self.is_wrapped() {
            let others =
                Workspace { invocation: other(Setting::EachWorkspace), seen: Seen::Unknown, file: None };
            return vec![Workspace { invocation: own(), seen: given(), file: None }, others];
        }
        let local = project.state_layout.local.iter().filter(|(name, _)| all.is_empty() || *name != current);
        let local = local.sorted_by_key(|(name, _)| *name != current).filter_map(|(name, path)| {
            let seen = match load::read_state(&project.files, path) {
                Ok(state) => Seen::State(state.filter(State::is_applied)?.into()),
                Err(_) => Seen::Unknown,
            };
            let invocation = if name == current { own() } else { other(Setting::Text(name.to_string())) };
            Some(Workspace {
                invocation,
                seen,
                file: Some(project.files.shown_path(path).display().to_string()),
            })
        });
        all.extend(local.collect_vec());
        all
    }

    pub(super) fn in_each_workspace(&self, steps: impl Fn(&Workspace) -> Vec<Step>) -> Vec<Step> {
        let each = |workspace: &Workspace| match steps(workspace) {
            steps if workspace.invocation.workspace != Some(Setting::EachWorkspace) || steps.is_empty() => {
                steps
            }
            steps => {
                let bare = |command| match command {
                    Command::IfApplied { commands, .. } => commands,
                    other => vec![other],
                };
                let commands = steps.into_iter().flat_map(|it| it.commands).collect_vec();
                let is_conditional = commands.iter().all(|it| matches!(it, Command::IfApplied { .. }));
                let step = Step::new(
                    if is_conditional { commands.into_iter().flat_map(bare).collect() } else { commands },
                    None,
                );
                let commands = if is_conditional { workspace.if_applied(step) } else { step }.commands;
                vec![Step::new(vec![self.in_others(commands)], Some("the same in each other workspace"))]
            }
        };
        self.workspaces().iter().flat_map(each).collect()
    }

    fn in_others(&self, commands: Vec<Command>) -> Command {
        let unnamed =
            Invocation { workspace: Some(Setting::Text(String::new())), ..self.with_request(self.request) };
        let list = unnamed.terraform(["workspace", "list", "-no-color"].map(Word::from));
        Command::InOtherWorkspaces { list, current: self.project.workspace.to_string(), commands }
    }
}
