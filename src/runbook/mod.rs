//! What to run, as data. A step does what was planned in any shell, or else stops.

mod atlantis;
mod backups;
mod calls;
mod command;
mod direct_upgrade;
mod invocation;
mod stages;
mod state;
mod upgrade;
mod variables;
mod workspaces;

pub(crate) use atlantis::Comments;
pub(crate) use command::{Call, Check, Command, Pattern, Setting, Source, Word};
pub(crate) use direct_upgrade::{DirectUpgrade, Progress};
pub(crate) use invocation::Invocation;
pub(crate) use state::Refusal;
pub(crate) use upgrade::Phase;

use crate::stage::Stage;

/// Who gets to see the commands.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Audience {
    /// Whoever ran tfstage.
    Operator,
    /// The readers of a log or a pull request.
    Public,
    /// Nobody: `apply` runs them, in our own environment.
    Program,
}

#[derive(Default)]
pub(crate) struct Runbook {
    /// What to know before the first step.
    pub(crate) notes: Vec<String>,
    /// Empty where no commands get through.
    pub(crate) steps: Vec<Step>,
}

/// One line of what to run.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// Each runs if the one before it worked.
    pub(crate) commands: Vec<Command>,
    pub(crate) reason: Option<String>,
    /// Present for an apply. The plain one has no targets.
    pub(crate) stage: Option<Stage>,
}

impl Step {
    pub(crate) fn runs_terraform(&self) -> bool {
        self.commands.iter().any(Command::runs_terraform)
    }

    fn new(commands: Vec<Command>, reason: Option<&str>) -> Self {
        Self { commands, reason: reason.map(Into::into), stage: None }
    }
}
