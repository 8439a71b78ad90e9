//! The upgrade from 0.11 to 0.12 as steps, in every workspace of a root.

use std::path::Path;

use super::{
    Call, Check, Command, Invocation, Pattern, Setting, Source, Step, Word, state::StateUse,
    variables::Reader,
};
use crate::{
    address::{Address, Key},
    load::{self, Request},
    migrate::Upgrade,
    rules::Analysis,
    state::State,
};

const BACKUPS: &str = "tfstate-0.11";

/// Steps that are run with one release.
pub(crate) struct Phase {
    pub(crate) heading: &'static str,
    pub(crate) steps: Vec<Step>,
}

impl Invocation<'_> {
    /// `analysis` is that of the code for 0.11, where all of it still is. `rewrite` is the step that
    /// writes the files, where it is to come next.
    pub(crate) fn upgrade(
        &self,
        upgrade: &Upgrade,
        analysis: Option<&Analysis>,
        rewrite: Option<Step>,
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
        let folder = self.in_root(BACKUPS);
        before.push(Step::new(vec![Command::MakeIgnoredFolder(folder)], Some("a state holds secrets")));
        let state = self.project.state_origin.as_ref().map(|_| &self.project.state);
        let own = self.back_up_and_move(upgrade, state).into_iter();
        let reasons = [Some("0.11 cannot read a state that 0.12 has written")]
            .into_iter()
            .chain(std::iter::repeat(None));
        before.extend(own.zip(reasons).map(|(command, reason)| Step::new(vec![command], reason)));
        before.extend(
            self.in_other_workspaces("the same", |other, state| other.back_up_and_move(upgrade, state)),
        );

        let request = self.request.after_renaming(&upgrade.renamed_variables);
        let renamed = self.with_request(&request);
        let mut after = Vec::from_iter(rewrite);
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
        after.extend(renamed.in_other_workspaces("the same, with its own variables,", |other, _| {
            // We were shown the variables of one workspace, so the apply runs only where they change nothing.
            let plan = other.checked(Reader::Plan, &[no_refresh(), "-detailed-exitcode".into()]);
            let update = [plan, other.checked(Reader::Apply, &[no_refresh()])].concat();
            let update = update.into_iter().filter(|_| !upgrade.refreshes_safely);
            update.chain(other.checked(Reader::Plan, &[])).collect()
        }));
        let heading = if is_written {
            "With Terraform 0.11, in a checkout from before the rewrite"
        } else {
            "With Terraform 0.11"
        };
        vec![Phase { heading, steps: before }, Phase { heading: "With Terraform 0.12", steps: after }]
    }

    /// `tfstage migrate --write`, for the folder that the user named.
    pub(crate) fn rewrite(&self, folder: &Path, is_recursive: bool) -> Step {
        let request = Request { folder: folder.into(), release: None, ..self.request.clone() };
        let (mut commands, mut call) = self.with_request(&request).tfstage(&["migrate", "--write"]);
        call.words.extend(is_recursive.then(|| Word::from("--recursive")));
        commands.push(Command::Run(call));
        Step::new(commands, None)
    }

    /// A plan or an apply, after all that has to hold for it.
    fn checked(&self, reader: Reader, flags: &[Word]) -> Vec<Command> {
        let (requirements, call) = self.operation(reader, flags.iter().cloned());
        self.state_requirement(false).into_iter().chain(requirements).chain([Command::Run(call)]).collect()
    }

    /// The backup comes first, since the old code needs the old names. `state` is the one that we have seen.
    fn back_up_and_move(&self, upgrade: &Upgrade, state: Option<&State>) -> Vec<Command> {
        let name = match &self.workspace {
            Some(Setting::Text(name)) => name,
            Some(_) => "workspace",
            None => &self.project.workspace,
        };
        let backup = Command::SaveToNewFile(self.pull(), self.in_root(&format!("{BACKUPS}/{name}.tfstate.")));
        let state_command = |verb: &str, addresses: &[String]| {
            let words = ["state".into(), verb.into()].into_iter().chain(self.state_flag("-state"));
            self.terraform(words.chain(addresses.iter().cloned().map(Word::Text)))
        };
        // A move fails where the state has nothing at the old address.
        let moves = upgrade.moves.iter().filter(|[old, _]| state.is_none_or(|state| holds(state, old)));
        let moves = moves.map(|ends @ [old, _]| {
            if state.is_some() {
                return Command::Run(state_command("mv", ends));
            }
            let pattern = Pattern::Regex(format!("^{}([.[]|$)", old.replace('.', "[.]")));
            let check =
                Check { source: Source::Output(state_command("list", &[])), pattern, is_expected: true };
            Command::When(check, state_command("mv", ends))
        });
        [backup].into_iter().chain(moves).collect()
    }

    /// The rewrite changes the code for all of them. Where a backend keeps them, only Terraform can list them.
    fn in_other_workspaces(
        &self,
        lead: &str,
        commands: impl Fn(&Invocation, Option<&State>) -> Vec<Command>,
    ) -> Vec<Step> {
        let (project, current) = (self.project, self.project.workspace.to_string());
        let of = |workspace| Invocation {
            workspace: Some(workspace),
            state: Ok(StateUse::Own),
            ..self.with_request(self.request)
        };
        if !self.is_own_local() && !matches!(self.state, Ok(StateUse::File(_))) {
            let list: Call = of(Setting::Text(String::new()))
                .terraform(["workspace", "list", "-no-color"].map(Word::from));
            let each = Command::InOtherWorkspaces {
                list,
                current,
                commands: commands(&of(Setting::EachWorkspace), None),
            };
            return vec![Step::new(vec![each], Some(&format!("{lead} in each other workspace")))];
        }
        let others = project.state_layout.local.iter().filter(|(name, _)| **name != current);
        let steps = others.map(|(name, path)| {
            let state = load::read_state(&project.files, path).ok().flatten();
            let commands = commands(&of(Setting::Text(name.to_string())), state.as_ref());
            Step::new(commands, Some(&format!("{lead} in the workspace {name}")))
        });
        steps.collect()
    }

    /// Whether we can see all the states that Terraform would use.
    fn is_own_local(&self) -> bool {
        !self.project.state_layout.local.is_empty() && !self.is_wrapped()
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
