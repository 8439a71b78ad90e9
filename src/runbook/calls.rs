//! The calls of Terraform and tfstage that steps are made of.

use super::{
    Call, Check, Command, Invocation, Pattern, Setting, Source, Word,
    invocation::anchored,
    state::StateUse,
    variables::{Reader, Values, is_shell_name},
};
use crate::{
    load::{Request, StateSource, WorkingFolder},
    release::Construct,
};

pub(super) const REFRESH_ONLY: &str = "-refresh-only";

impl Invocation<'_> {
    /// Terraform with these words, in the user's folder and workspace.
    pub(super) fn terraform(&self, words: impl IntoIterator<Item = Word>) -> Call {
        let release = self.project.release;
        let mut call = Call {
            folder: self.folder(),
            environment: self.data_folder().collect(),
            is_terraform: true,
            ..Call::default()
        };
        call.environment.extend(self.workspace.clone().map(|name| ("TF_WORKSPACE".into(), name)));
        // Without it, OpenTofu would write a new state or a plan in the clear.
        if self.project.environment.contains_key("TF_ENCRYPTION") && release.takes(Construct::Encryption) {
            call.environment.push(("TF_ENCRYPTION".into(), Setting::Required("TF_ENCRYPTION".into())));
        }
        call.environment.extend(self.surroundings());
        if self.wrapper.is_empty() {
            call.words.push(release.program().into());
            // A version manager goes by the working directory, and the release was asked for there.
            if release.has_chdir() && self.audience != super::Audience::Program {
                call.words.extend(call.folder.take().map(|folder| Word::Flag("-chdir", folder)));
            }
        }
        call.words.extend(self.wrapper.iter().cloned().map(Word::Text).chain(words));
        call
    }

    /// `plan` or `apply` with the state, the variables and then `flags`, and what has to hold before it.
    pub(super) fn operation(
        &self,
        reader: Reader,
        flags: impl IntoIterator<Item = Word>,
    ) -> (Vec<Command>, Call) {
        let Values { flags: variables, environment, requirements } = self.values(reader);
        let flags: Vec<_> = flags.into_iter().collect();
        let only_refreshes = flags.iter().any(|it| matches!(it, Word::Text(it) if it == REFRESH_ONLY));
        let verb: &[&str] = match (reader, self.project.options.destroy && !only_refreshes) {
            (Reader::Plan, false) => &["plan"],
            (Reader::Plan, true) => &["plan", "-destroy"],
            (_, false) => &["apply"],
            _ if self.project.release.has_planning_flags() => &["apply", "-destroy"],
            _ => &["destroy"],
        };
        let approval =
            (reader == Reader::Apply && self.audience == super::Audience::Program).then_some(Word::Approval);
        let words = verb
            .iter()
            .map(|&it| it.into())
            .chain(approval)
            .chain(self.state_flag("-state"))
            .chain(variables)
            .chain(flags);
        let mut call = self.terraform(words);
        call.environment.extend(environment);
        (requirements, call)
    }

    pub(super) fn state_flag(&self, flag: &'static str) -> Option<Word> {
        let Ok(StateUse::File(path)) = &self.state else { return None };
        Some(Word::Flag(flag, self.seen_from_root(path, false)))
    }

    pub(crate) fn version(&self) -> Call {
        let mut call = self.terraform(["version".into()]);
        if let Some(binary) = self.project.files.working.as_ref().and_then(|it| it.binary.as_deref()) {
            call.words = vec![binary.into(), "version".into()];
        }
        // It would ask a server for the newest release.
        call.environment.push(("CHECKPOINT_DISABLE".into(), Setting::Text("1".into())));
        call
    }

    /// The plan of an apply, which asks nothing.
    pub(crate) fn trial(&self, stage: &crate::stage::Stage) -> Call {
        self.operation(
            Reader::Plan,
            self.flags(stage).into_iter().chain([Word::Flag("-input", "false".into())]),
        )
        .1
    }

    /// What prints the state.
    pub(crate) fn pull(&self) -> Call {
        if let Ok(StateUse::File(path)) = &self.state {
            return Call::of(&["cat", "--", &path.display().to_string()]);
        }
        let mut call = self.terraform(["state".into(), "pull".into()]);
        if self.project.release.has_early_variables() {
            let values = self.values(Reader::State);
            call.words.extend(values.flags);
            call.environment.extend(values.environment);
        }
        call
    }

    /// A move fails where the state has nothing at the old address, so one that `may_be_absent` looks first.
    pub(super) fn state_move(&self, ends @ [old, _]: &[String; 2], may_be_absent: bool) -> Command {
        let state_command = |verb: &str, addresses: &[String]| {
            let words = ["state".into(), verb.into()].into_iter().chain(self.state_flag("-state"));
            self.terraform(words.chain(addresses.iter().cloned().map(Word::Text)))
        };
        if !may_be_absent {
            return Command::Run(state_command("mv", ends));
        }
        let pattern = Pattern::Regex(format!("^{}([.[]|$)", old.replace('.', "[.]")));
        let check = Check { source: Source::Output(state_command("list", &[])), pattern, is_expected: true };
        Command::When(check, state_command("mv", ends))
    }

    /// Stops unless Terraform has the state that was read. That it is empty holds only for the `is_first` apply.
    pub(super) fn state_requirement(&self, is_first: bool) -> Option<Command> {
        let (pattern, is_expected, complaint) = match &self.state {
            Ok(StateUse::Lineage(lineage)) => {
                (Pattern::Text(lineage.clone()), true, "this is not the state that the plan was made for")
            }
            Ok(StateUse::Empty) if is_first => (
                Pattern::Regex(r#""(primary|schema_version)":"#.into()),
                false,
                "the plan was made for an empty state, and this one is not: plan again with it",
            ),
            _ => return None,
        };
        Some(Command::Require(
            Check { source: Source::Output(self.pull()), pattern, is_expected },
            complaint.into(),
        ))
    }

    /// tfstage with these words, on the same folder, release and variables.
    pub(super) fn tfstage(&self, words: &[&str]) -> (Vec<Command>, Call) {
        let request = self.request;
        let Values { flags, environment, requirements } = self.values(Reader::Tfstage);
        let mut words: Vec<Word> = ["tfstage"].iter().chain(words).map(|&word| word.into()).collect();
        words.extend(self.folder().map(Word::Text));
        let flagged = request.release.filter(|_| request.release_file.is_none());
        let implied = (request.release.is_none() && request.runs_opentofu).then_some(self.project.release);
        words.extend(flagged.or(implied).map(|release| Word::Flag("--terraform", release.to_string())));
        words.extend(
            self.workspace.as_ref().map(|_| Word::Flag("--workspace", self.project.workspace.to_string())),
        );
        words.extend(flags);
        words.extend(self.schemas.iter().map(|path| Word::Flag("--schema", path.display().to_string())));
        let environment = self.data_folder().chain(self.surroundings()).chain(environment).collect();
        (requirements, Call { environment, words, ..Call::default() })
    }

    /// `tfstage plan`, on the state as the stages have left it.
    pub(super) fn plan_again(&self, saves_plans: bool, replace: &[crate::address::Address]) -> Vec<Command> {
        let (mut commands, mut call) = self.tfstage(&["plan"]);
        call.words.extend(self.command_flag());
        call.words.extend(saves_plans.then(|| "--saved-plans".into()));
        call.words
            .extend(self.project.options.targets.iter().map(|it| Word::Flag("--target", it.to_string())));
        call.words.extend(replace.iter().map(|it| Word::Flag("--replace", it.to_string())));
        let was_handed_over = matches!(self.request.state, StateSource::File(_) | StateSource::StandardInput);
        if let Ok(StateUse::File(path)) = &self.state {
            call.words.push(Word::Flag("--state", path.display().to_string()));
        } else if was_handed_over || self.project.state_layout.local.is_empty() {
            call.words.push(Word::Flag("--state", "-".into()));
            call.input = Some(Box::new(self.pull()));
        }
        commands.push(Command::Run(call));
        commands
    }

    /// `tfstage plan --recursive`, with the flags of `request`.
    pub(crate) fn plan_all_again(&self, request: &Request, saves_plans: bool) -> Vec<Command> {
        let words = ["plan", "--recursive", "--saved-plans"];
        let (mut commands, mut call) =
            self.with_request(request).tfstage(&words[..2 + usize::from(saves_plans)]);
        call.words.extend(self.command_flag());
        commands.push(Command::Run(call));
        commands
    }

    fn command_flag(&self) -> Option<Word> {
        let words = shlex::try_join(self.wrapper.iter().map(String::as_str)).unwrap_or_default();
        let is_implied = self.project.files.working.is_some() && words == WorkingFolder::PROGRAM;
        (!words.is_empty() && !is_implied).then_some(Word::Flag("--command", words))
    }

    /// What the files of a wrapper have read from our environment. Any of it may be a secret.
    fn surroundings(&self) -> impl Iterator<Item = (String, Setting)> {
        let names = self.project.files.working.iter().flat_map(|it| &it.surroundings);
        let names = names.filter(|it| is_shell_name(it) && !self.project.environment.contains_key(*it));
        names.map(|name| (name.clone(), Setting::Required(name.clone())))
    }

    /// Stops unless each dependency that has mocks has real outputs.
    pub(super) fn output_requirements(&self) -> impl Iterator<Item = Command> {
        self.project.files.working.iter().flat_map(|it| &it.awaited).map(|folder| {
            let folder = crate::load::from_working_folder(folder);
            let call =
                Call { folder: anchored(&folder), ..self.terraform(["output".into(), "-json".into()]) };
            let pattern = Pattern::Text("\"value\":".into());
            let complaint = format!("{} has no outputs yet, so mocks would be stored", folder.display());
            Command::Require(Check { source: Source::Output(call), pattern, is_expected: true }, complaint)
        })
    }

    pub(super) fn data_folder(&self) -> impl Iterator<Item = (String, Setting)> {
        let folder = self.project.environment.get_key_value("TF_DATA_DIR").into_iter();
        folder.map(|(name, folder)| (name.clone(), Setting::Text(folder.clone())))
    }

    pub(super) fn in_root(&self, path: &str) -> String {
        self.folder().map_or_else(|| path.into(), |folder| format!("{folder}/{path}"))
    }
}
