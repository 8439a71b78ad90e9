//! From stages to the commands that run them.

use itertools::Itertools;

use super::{
    Call, Command, Invocation, Runbook, Setting, Step, Word, calls::REFRESH_ONLY, state::StateUse,
    variables::Reader,
};
use crate::{
    address::{Address, Key},
    load::Supplier,
    rules::{Analysis, Outcome},
    stage::{Purpose, Stage, Tie},
    words::listed,
};

/// The folder of saved plans, where Git would take them beside the code.
const PLANS: &str = "tfplans";

impl Invocation<'_> {
    /// With `wants_saved_plans`, each apply is that of a saved plan, where Terraform can do that.
    pub(crate) fn stages(&self, analysis: &Analysis, wants_saved_plans: bool) -> Runbook {
        let Some(stages) = &analysis.stages else { return Runbook::default() };
        if let Some((address, id)) = &self.project.options.import {
            let (requirements, mut call) =
                self.operation(Reader::Apply, ["--", &address.to_string(), id].map(Word::from));
            call.words
                .iter_mut()
                .filter(|it| matches!(it, Word::Text(it) if it == "apply"))
                .take(1)
                .for_each(|it| *it = "import".into());
            let commands =
                self.state_requirement(false).into_iter().chain(requirements).chain([Command::Run(call)]);
            return Runbook { notes: Vec::new(), steps: vec![Step::new(commands.collect(), None)] };
        }
        let wants_saved_plans = wants_saved_plans || self.needs_saved_plans();
        let blocker = self.reason_against_saved_plans().filter(|_| wants_saved_plans);
        let saves_plans = wants_saved_plans && blocker.is_none();
        let needs_edit = analysis.outcome == Outcome::NeedsEdit;
        let edit = needs_edit.then(|| {
            let (requirements, call) = self.tfstage(&["fix", "--write"]);
            Step::new([requirements, vec![Command::Run(call)]].concat(), None)
        });
        let apply = |(stage, number): (&Stage, usize)| {
            let check = self.state_requirement(number == 1 && !stages.is_empty());
            let moves = analysis.moves.iter().filter(|_| number == 1);
            let moves =
                moves.map(|it| self.state_move(&[it.to_string(), it.without_key().to_string()], false));
            let taints = stage.replaces.iter().filter(|_| !self.project.release.has_planning_flags());
            let edits = moves.chain(taints.map(|it| self.taint(it))).collect_vec();
            let asks = !edits.is_empty() && self.audience == super::Audience::Program;
            let question = asks
                .then(|| Command::Confirm("This stage first edits the state. Only yes is accepted: ".into()));
            let commands = check
                .into_iter()
                .chain(self.output_requirements())
                .chain(question)
                .chain(edits)
                .chain(self.apply(stage, saves_plans.then_some(number)))
                .collect();
            Step { commands, reason: self.reason(stage, needs_edit), stage: Some(stage.clone()) }
        };
        let last = match &analysis.unnamed {
            Some(cause) => {
                let reason = if stages.is_empty() {
                    format!(
                        "first apply {cause} with a -target for each key of its module, which only Terraform can work out"
                    )
                } else {
                    format!("the next stage needs {cause}, whose module keys are known only by then")
                };
                Step::new(self.plan_again(saves_plans, &analysis.plain.replaces), Some(&reason))
            }
            None => apply((&analysis.plain, stages.len() + 1)),
        };
        let unsaved =
            blocker.map(|it| format!("No plan is saved, since {it}. Each apply shows its plan, and asks."));
        Runbook {
            notes: unsaved.into_iter().chain(self.notes(!stages.is_empty())).collect(),
            steps: edit.into_iter().chain(stages.iter().zip(1..).map(apply)).chain([last]).collect(),
        }
    }

    /// Its planning options.
    pub(super) fn flags(&self, stage: &Stage) -> Vec<Word> {
        let replaced = stage.replaces.iter().filter(|_| self.project.release.has_planning_flags());
        let refresh = stage.skips_refresh.then(|| Word::Flag("-refresh", "false".into()));
        targets(stage)
            .chain(replaced.map(|it| Word::Flag("-replace", it.to_string())))
            .chain(refresh)
            .chain(stage.only_refreshes.then(|| REFRESH_ONLY.into()))
            .collect()
    }

    /// What stands for `-replace` before 0.15. 0.11 names the module apart, and an index after a dot.
    fn taint(&self, address: &Address) -> Command {
        let mut words = ["taint".into()].into_iter().chain(self.state_flag("-state")).collect::<Vec<_>>();
        match &address.resource {
            Some((name, key)) if self.project.release.has_flat_attributes() => {
                let module = address.module.steps().iter().map(|(name, _)| name).join(".");
                words.extend((!module.is_empty()).then_some(Word::Flag("-module", module)));
                words.push(Word::Text(if let Key::Index(at) = key {
                    format!("{name}.{at}")
                } else {
                    name.to_string()
                }));
            }
            _ => words.push(Word::Text(address.to_string())),
        }
        Command::Run(self.terraform(words))
    }

    /// `number` is that of the plan to save, if any.
    fn apply(&self, stage: &Stage, number: Option<usize>) -> Vec<Command> {
        // On 0.11 an output fails as what it reads goes.
        let is_half_gone = stage.skips_refresh && self.project.release.can_pass_over_output_errors();
        let has_failing_output = stage.failing_output.is_some() || is_half_gone;
        let passes_over = has_failing_output && self.project.release.can_pass_over_output_errors();
        let adjusted = |mut call: Call| {
            call.environment
                .extend(passes_over.then(|| ("TF_WARN_OUTPUT_ERRORS".into(), Setting::Text("1".into()))));
            call
        };
        let (mut commands, apply) = match number.map(|number| format!("stage-{number}.tfplan")) {
            Some(file) => {
                // A plan holds the state and the variables. A wrapper may run in a folder of its own.
                let is_exposed = !self.is_wrapped() && self.project.files.would_be_tracked(&file);
                let file = if is_exposed { format!("{PLANS}/{file}") } else { file };
                let out = Word::Flag("-out", file.clone());
                let (mut commands, plan) =
                    self.operation(Reader::Plan, self.flags(stage).into_iter().chain([out]));
                let question = format!("Apply {file}? Only yes is accepted: ");
                commands.extend(is_exposed.then(|| Command::MakeIgnoredFolder(self.in_root(PLANS))));
                commands.extend([Command::Run(adjusted(plan)), Command::Confirm(question)]);
                (commands, self.apply_saved(file))
            }
            None => self.operation(Reader::Apply, self.flags(stage)),
        };
        commands.push(if has_failing_output && !passes_over {
            // The output fails last, so an empty plan shows that nothing else has.
            let (_, plan) = self.operation(Reader::Plan, targets(stage).chain(["-detailed-exitcode".into()]));
            Command::RunOr(apply, plan)
        } else {
            Command::Run(adjusted(apply))
        });
        commands
    }

    pub(super) fn apply_saved(&self, file: String) -> Call {
        let release = self.project.release;
        let mut call = if self.needs_variables_again()
            && !self.project.options.destroy
            && release.saved_plans_take_variables()
        {
            self.operation(Reader::Apply, [Word::Text(file)]).1
        } else {
            let state =
                self.state_flag(if release.saved_plans_hold_the_state() { "-state-out" } else { "-state" });
            let mut call =
                self.terraform(["apply".into()].into_iter().chain(state).chain([Word::Text(file)]));
            call.environment.extend(self.values(Reader::Apply).environment);
            call
        };
        // An apply of a saved plan may refuse what these would add.
        let refused = self.request.inherited.iter().filter(|it| {
            matches!(it.supplier, Supplier::ApplyArguments | Supplier::AllArguments)
                && (!it.variables.is_empty() || it.state.is_some())
                && !release.saved_plans_take_variables()
        });
        call.environment.extend(refused.map(|it| (it.supplier.name().into(), Setting::Text(String::new()))));
        call
    }

    /// A saved plan holds no ephemeral value, and OpenTofu needs variables to decrypt it.
    pub(super) fn needs_variables_again(&self) -> bool {
        let root = &self.project.modules[0].config;
        root.variables.iter().any(|variable| variable.marks.ephemeral)
            || root.terraform.has_encryption
            || self.project.environment.contains_key("TF_ENCRYPTION")
    }

    fn reason_against_saved_plans(&self) -> Option<String> {
        let release = self.project.release;
        if self.backend() == "remote" || (self.backend() == "cloud" && !release.cloud_saves_plans()) {
            return Some("a remote run refuses -out".into());
        }
        if self.project.files.working.as_ref().is_some_and(|it| it.plans_otherwise) {
            return Some("`extra_arguments` gives a plan other values than an apply".into());
        }
        let has_flags = !self.values(Reader::Apply).flags.is_empty();
        (self.needs_variables_again() && has_flags && !release.saved_plans_take_variables())
            .then(|| format!("{} takes no variables to decrypt one", release.series()))
    }

    pub(super) fn notes(&self, has_targets: bool) -> impl Iterator<Item = String> {
        let state = match self.state {
            Ok(StateUse::Lineage(_)) => {
                Some("Each apply first checks that Terraform has the state that was read.")
            }
            Ok(StateUse::Empty) if has_targets => Some("The first apply stops unless the state is empty."),
            _ => None,
        };
        let refuses_targets = has_targets && !self.project.release.remote_runs_take_targets();
        let has_variables = self.backend() == "remote" && !self.values(Reader::Apply).flags.is_empty();
        let remote = [
            has_variables.then_some(
                "A remote run refuses -var and -var-file: set those values in the workspace or in an *.auto.tfvars file, and leave the flags out.",
            ),
            refuses_targets.then_some("A remote run of this release refuses -target: switch the workspace to local execution."),
            has_targets.then_some("A remote run also gets the variables of its workspace, which tfstage has not seen."),
        ];
        state
            .into_iter()
            .chain(remote.into_iter().flatten().filter(|_| self.may_run_remotely()))
            .map(Into::into)
    }

    fn reason(&self, stage: &Stage, follows_edit: bool) -> Option<String> {
        let mut reasons = purposes(stage);
        reasons.extend(stage.failing_output.iter().map(|output| {
            if self.project.release.can_pass_over_output_errors() {
                format!("{output} cannot be worked out yet")
            } else {
                format!("makes its changes, and then fails on {output}, which no stage can avoid")
            }
        }));
        reasons.extend(stage.at_risk.iter().map(|it| {
            let (dependent, with) = (it.address.without_key(), &it.with.address);
            format!("answer no if its plan destroys {with}, since {dependent} cannot join this stage")
        }));
        reasons.extend(
            stage.skips_refresh.then(|| {
                "a refresh would fail on a count or for_each that reads what was never applied".into()
            }),
        );
        if !stage.required {
            reasons.push(if follows_edit { "optional after the edit" } else { "only a precaution" }.into());
        }
        (!reasons.is_empty()).then(|| reasons.join("; "))
    }
}

fn targets(stage: &Stage) -> impl Iterator<Item = Word> {
    stage.targets.iter().map(|target| Word::Flag("-target", target.address.to_string()))
}

/// Why the stage has each of its targets.
fn purposes(stage: &Stage) -> Vec<String> {
    let attributes = stage.targets.iter().flat_map(|target| match &target.purpose {
        Purpose::Cause(attributes) => attributes.as_slice(),
        _ => &[],
    });
    let attributes = attributes.unique().map(|name| format!(".{name}")).collect_vec();
    let known = (!attributes.is_empty()).then(|| format!("makes {} known", listed(attributes, 4)));
    let others = stage.targets.iter().filter_map(|target| {
        let address = &target.address;
        Some(match &target.purpose {
            Purpose::Cause(attributes) if attributes.is_empty() => {
                "applies the dependencies that block the next plan".into()
            }
            Purpose::Cause(_) | Purpose::Asked => return None,
            Purpose::Refused(blocked) => {
                format!("Terraform has found {blocked} blocked, which reads {address}")
            }
            Purpose::Found(source) => format!("{source} finds {address} only once it exists"),
            Purpose::Read => "a first stage reads only the data sources that it names".into(),
            Purpose::Output(output) => format!("{output} also reads {address}"),
            Purpose::Race => format!("0.11 reads an instance of {address} without waiting for it"),
            Purpose::Remainder => format!("the other targets pull in only a part of {address}"),
            Purpose::FillState => {
                format!("{address} fills the empty state, so that the next refresh sees more")
            }
            Purpose::Destroy => format!("an object of {address} goes only where a target names it"),
            Purpose::Dependent(Tie::Triggered, with) => {
                format!("a change to {with} replaces {address} only in the same plan")
            }
            Purpose::Dependent(_, with) => format!("keeps a plain apply's order for what depends on {with}"),
            Purpose::Move if stage.only_refreshes => {
                "records each pending move, and changes no object".into()
            }
            Purpose::Move => "the first stage has to hold each pending move".into(),
        })
    });
    known.into_iter().chain(others.unique().take(3)).collect()
}
