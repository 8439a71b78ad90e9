//! The upgrade from 0.11 to 0.12 as steps, in every workspace of a root.

use std::path::Path;

use super::{Command, Invocation, Step, Word, variables::Reader, workspaces::Workspace};
use crate::{
    address::{Address, Key},
    load::Request,
    migrate::{Route, Upgrade},
    release::Release,
    rules::Analysis,
    state::State,
};

/// Steps that are run with one release.
pub(crate) struct Phase {
    pub(crate) heading: String,
    pub(crate) release: Release,
    pub(crate) steps: Vec<Step>,
}

impl Invocation<'_> {
    /// `analysis` is that of the code for 0.11, where all of it still is.
    pub(crate) fn upgrade(
        &self,
        upgrade: &Upgrade,
        analysis: Option<&Analysis>,
        is_written: bool,
    ) -> Vec<Phase> {
        if !upgrade.is_due {
            return Vec::new();
        }
        let mut before = match analysis {
            Some(it) if it.has_steps_to_take() => self.stages(it, false).steps,
            _ => vec![Step::new(
                self.checked(Reader::Plan, &[]),
                Some("should be empty: apply what it shows first"),
            )],
        };
        // The backup comes first, since the old code needs the old names.
        let save = |invocation: &Invocation, state: Option<&State>| -> Vec<Step> {
            let backup = invocation.back_up(invocation.pull(), Release::V0_11);
            let backup = Step::new(vec![backup], Some("0.11 cannot read a state that 0.12 has written"));
            [backup]
                .into_iter()
                .chain(invocation.moves(upgrade, state).into_iter().map(|it| Step::new(vec![it], None)))
                .collect()
        };
        // The stages may be about to make the first state of this workspace.
        before.push(self.backup_folder(Release::V0_11));
        before.extend(save(self, self.project.state_origin.as_ref().map(|_| &self.project.state)));
        before.extend(self.in_each_workspace(|it| {
            if it.invocation.workspace == self.workspace {
                Vec::new()
            } else {
                save(&it.invocation, it.seen.state())
            }
        }));

        let request = self.request.after_renaming(&upgrade.renamed_variables);
        let renamed = self.with_request(&request);
        let mut after = Vec::new();
        after.push(Step::new(vec![Command::Run(self.terraform(["init".into()]))], None));
        if !upgrade.refreshes_safely {
            let reason = if self.may_run_remotely() {
                "should be empty; a remote run refuses -refresh=false, so switch the workspace to local execution"
            } else {
                "should be empty"
            };
            after.push(Step::new(renamed.checked(Reader::Plan, &[no_refresh()]), Some(reason)));
            let reason = "updates the state of resources whose count is 0 or 1";
            after.push(Step::new(renamed.checked(Reader::Apply, &[no_refresh()]), Some(reason)));
        }
        after.push(Step::new(renamed.checked(Reader::Plan, &[]), Some("should be empty")));
        after.extend(renamed.in_each_workspace(|Workspace { invocation: other, .. }| {
            if other.workspace == renamed.workspace {
                return Vec::new();
            }
            // We were shown the variables of one workspace, so the apply runs only where they change nothing.
            let plan = other.checked(Reader::Plan, &[no_refresh(), "-detailed-exitcode".into()]);
            let update = [plan, other.checked(Reader::Apply, &[no_refresh()])].concat();
            let update = update.into_iter().filter(|_| !upgrade.refreshes_safely);
            vec![Step::new(
                update.chain(other.checked(Reader::Plan, &[])).collect(),
                Some("the same, with that workspace's variables"),
            )]
        }));
        let heading = if is_written {
            "With Terraform 0.11, in a checkout from before the rewrite"
        } else {
            "With Terraform 0.11"
        };
        vec![
            Phase { heading: heading.into(), release: self.project.release, steps: before },
            Phase { heading: "With Terraform 0.12".into(), release: Release::V0_12, steps: after },
        ]
    }

    /// `tfstage migrate`, for the folder that the user named.
    pub(crate) fn rewrite(&self, folder: &Path, route: Route, flags: &[&str], reason: Option<&str>) -> Step {
        let request = Request {
            folder: folder.into(),
            release: route.declared,
            release_file: None,
            runs_opentofu: false,
            ..self.request.clone()
        };
        let (mut commands, mut call) = self.with_request(&request).tfstage(&["migrate"]);
        let target = route.target.is_stable().then(|| Word::Flag("--to", route.target.to_string()));
        call.words.splice(2..2, target.into_iter().chain(flags.iter().map(|&it| it.into())));
        commands.push(Command::Run(call));
        Step::new(commands, reason)
    }

    /// A plan or an apply, after all that has to hold for it.
    pub(super) fn checked(&self, reader: Reader, flags: &[Word]) -> Vec<Command> {
        let (requirements, call) = self.operation(reader, flags.iter().cloned());
        self.state_requirement(false).into_iter().chain(requirements).chain([Command::Run(call)]).collect()
    }

    /// `state` is the one that we have seen.
    pub(super) fn moves(&self, upgrade: &Upgrade, state: Option<&State>) -> Vec<Command> {
        let moves = upgrade.moves.iter().filter(|[old, _]| state.is_none_or(|state| holds(state, old)));
        moves.map(|ends| self.state_move(ends, state.is_none())).collect()
    }
}

fn no_refresh() -> Word {
    Word::Flag("-refresh", "false".into())
}

/// Whether the state has the resource, or anything in the module, at `address`.
fn holds(state: &State, address: &str) -> bool {
    state.resources.keys().any(|(module, name)| {
        let stored = Address::instance(module, name, &Key::None).to_string();
        stored.strip_prefix(address).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    })
}
