//! What the plan was made for, so that each command means the same.

use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use super::{
    Call, Check, Command, Pattern, Setting, Source, Word,
    secret::Secrets,
    state::{self, StateUse},
    variables::{Reader, Values},
};
use crate::{
    load::{Project, Request, StateSource, Supplier},
    release::Construct,
    schema::Catalog,
};

pub(crate) struct Invocation<'a> {
    pub(crate) project: &'a Project,
    pub(super) request: &'a Request,
    /// The words of `--command`.
    pub(super) wrapper: &'a [String],
    pub(super) schemas: &'a [PathBuf],
    pub(super) catalog: &'a Catalog,
    pub(super) audience: Audience,
    pub(super) secrets: Secrets<'a>,
    pub(super) state: Result<StateUse, Refusal>,
    /// What `TF_WORKSPACE` has to be, where Terraform might choose another.
    pub(super) workspace: Option<Setting>,
}

/// Who gets to see the commands.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Audience {
    /// Whoever ran tfstage.
    Operator,
    /// The readers of a log or a pull request.
    Public,
}

/// Why no commands would do what was planned.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error(
        "{0} holds the state of the workspace {1}, and the commands would act on another; pass --workspace {1}"
    )]
    OtherWorkspace(String, SmolStr),
    #[error(
        "{0} holds another snapshot of the state than {1}, which the commands would act on; leave out --state"
    )]
    OtherSnapshot(String, PathBuf),
    #[error("{0} holds another state than {1}, which the commands would act on; give --state a file")]
    OtherState(String, PathBuf),
    #[error("{0} holds -{1}, with which Terraform would not do what tfstage plans; take it out for this run")]
    OtherMode(&'static str, &'static str),
    #[error(
        "TF_CLI_ARGS_plan and TF_CLI_ARGS_apply set other variables or states; make them agree, or unset one"
    )]
    DifferentArguments,
    #[error("the `cloud` block chooses the workspace {0}, and Terraform refuses {1} beside it")]
    CloudWorkspace(SmolStr, String),
}

impl<'a> Invocation<'a> {
    pub(crate) fn new(
        request: &'a Request,
        project: &'a Project,
        catalog: &'a Catalog,
        (wrapper, schemas): (&'a [String], &'a [PathBuf]),
        audience: Audience,
    ) -> Self {
        let (layout, name) = (&project.state_layout, project.workspace.as_str());
        let is_named = request.workspace.is_some() || project.environment.contains_key("TF_WORKSPACE");
        let has_others = wrapper.is_empty() && (layout.has_selection || layout.local.len() > 1);
        let mut invocation = Self {
            project,
            request,
            wrapper,
            schemas,
            catalog,
            audience,
            secrets: Secrets::new(project, catalog),
            state: state::choose(request, project, !wrapper.is_empty(), audience),
            workspace: None,
        };
        if invocation.can_name_workspace() && (is_named || has_others || name != "default") {
            invocation.workspace = Some(Setting::Text(name.into()));
        }
        invocation
    }

    /// The same, for other values or another folder.
    pub(super) fn with_request<'r>(&'r self, request: &'r Request) -> Invocation<'r> {
        let other =
            Invocation::new(request, self.project, self.catalog, (self.wrapper, self.schemas), self.audience);
        Invocation { state: self.state.clone(), workspace: self.workspace.clone(), ..other }
    }

    pub(crate) fn refusal(&self) -> Option<Refusal> {
        let inherited = &self.request.inherited;
        let other_mode =
            inherited.iter().find_map(|it| Some(Refusal::OtherMode(it.supplier.name(), it.other_mode?)));
        let given = |supplier| {
            let found =
                inherited.iter().find(|it| it.supplier == supplier).map(|it| (&it.variables, &it.state));
            found.filter(|(variables, state)| !variables.is_empty() || state.is_some())
        };
        let differ =
            given(Supplier::PlanArguments).zip(given(Supplier::ApplyArguments)).is_some_and(|(a, b)| a != b);
        let named = self.request.workspace.as_ref().or(self.project.environment.get("TF_WORKSPACE"));
        let conflict = named.filter(|&named| self.project.workspace != named);
        (other_mode.or(differ.then_some(Refusal::DifferentArguments)))
            .or(conflict.map(|named| Refusal::CloudWorkspace(self.project.workspace.clone(), named.clone())))
            .or(self.state.clone().err())
    }

    /// The workspace that a script sets once, since it may run anywhere, and its commands name none.
    pub(crate) fn unnamed_workspace(&self) -> Option<&str> {
        let is_unnamed = self.workspace.is_none() && self.can_name_workspace() && self.wrapper.is_empty();
        is_unnamed.then_some(&self.project.workspace)
    }

    /// A `cloud` block may name the only one, and on HCP Terraform none is called `default`.
    fn can_name_workspace(&self) -> bool {
        self.project.modules[0].config.terraform.cloud_workspace().is_none()
            && !(self.may_run_remotely() && self.project.workspace == "default")
    }

    pub(super) fn is_wrapped(&self) -> bool {
        !self.wrapper.is_empty()
    }

    pub(super) fn backend(&self) -> &str {
        self.project.modules[0].config.terraform.remote_backend().map_or("local", |name| &name.text)
    }

    /// Only the server knows whether a workspace of HCP Terraform runs there.
    pub(super) fn may_run_remotely(&self) -> bool {
        matches!(self.backend(), "cloud" | "remote")
    }

    /// Terraform with these words, in the user's folder and workspace.
    pub(super) fn terraform(&self, words: impl IntoIterator<Item = Word>) -> Call {
        let release = self.project.release;
        let mut call =
            Call { folder: self.folder(), environment: self.data_folder().collect(), ..Call::default() };
        call.environment.extend(self.workspace.clone().map(|name| ("TF_WORKSPACE".into(), name)));
        // Without it, OpenTofu would write a new state or a plan in the clear.
        if self.project.environment.contains_key("TF_ENCRYPTION") && release.takes(Construct::Encryption) {
            call.environment.push(("TF_ENCRYPTION".into(), Setting::Required("TF_ENCRYPTION".into())));
        }
        if self.wrapper.is_empty() {
            call.words.push(release.program().into());
            if release.has_chdir() {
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
        let verb = if reader == Reader::Plan { "plan" } else { "apply" };
        let words = [verb.into()].into_iter().chain(self.state_flag("-state")).chain(variables).chain(flags);
        let mut call = self.terraform(words);
        call.environment.extend(environment);
        (requirements, call)
    }

    pub(super) fn state_flag(&self, flag: &'static str) -> Option<Word> {
        let Ok(StateUse::File(path)) = &self.state else { return None };
        Some(Word::Flag(flag, self.seen_from_root(path, false)))
    }

    /// What prints the state.
    pub(super) fn pull(&self) -> Call {
        if let Ok(StateUse::File(path)) = &self.state {
            return Call {
                words: vec!["cat".into(), "--".into(), Word::Text(path.display().to_string())],
                ..Call::default()
            };
        }
        let mut call = self.terraform(["state".into(), "pull".into()]);
        if self.project.release.has_early_variables() {
            let values = self.values(Reader::State);
            call.words.extend(values.flags);
            call.environment.extend(values.environment);
        }
        call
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
        let environment = self.data_folder().chain(environment).collect();
        (requirements, Call { environment, words, ..Call::default() })
    }

    /// `tfstage plan`, on the state as the stages have left it.
    pub(super) fn plan_again(&self, saves_plans: bool) -> Vec<Command> {
        let (mut commands, mut call) = self.tfstage(&["plan"]);
        if !self.wrapper.is_empty() {
            let words = self.wrapper.iter().map(String::as_str);
            call.words.push(Word::Flag("--command", shlex::try_join(words).unwrap_or_default()));
        }
        call.words.extend(saves_plans.then(|| "--saved-plans".into()));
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

    fn data_folder(&self) -> impl Iterator<Item = (String, Setting)> {
        let folder = self.project.environment.get_key_value("TF_DATA_DIR").into_iter();
        folder.map(|(name, folder)| (name.clone(), Setting::Text(folder.clone())))
    }

    pub(super) fn in_root(&self, path: &str) -> String {
        self.folder().map_or_else(|| path.into(), |folder| format!("{folder}/{path}"))
    }

    /// `None` for the working directory. It starts with `./`, so that it is no flag and `CDPATH` has no say.
    pub(super) fn folder(&self) -> Option<String> {
        let folder = &self.request.folder;
        let is_here = folder.components().all(|part| part == std::path::Component::CurDir);
        let is_anchored = folder.is_absolute() || folder.starts_with(".") || folder.starts_with("..");
        let anchored = if is_anchored { folder.clone() } else { Path::new(".").join(folder) };
        (!is_here).then(|| anchored.display().to_string())
    }
}
