//! What the plan was made for, so that each command means the same.

use std::path::{Path, PathBuf};

use super::{
    Audience, Refusal, Setting,
    state::{self, StateUse},
};
use crate::{
    load::{Project, Request, Supplier},
    secret::Secrets,
};

pub(crate) struct Invocation<'a> {
    pub(crate) project: &'a Project,
    pub(super) request: &'a Request,
    /// The words of `--command`.
    pub(super) wrapper: &'a [String],
    pub(super) schemas: &'a [PathBuf],
    pub(super) audience: Audience,
    pub(super) secrets: Secrets<'a>,
    pub(super) state: Result<StateUse, Refusal>,
    /// What `TF_WORKSPACE` has to be, where Terraform might choose another.
    pub(super) workspace: Option<Setting>,
}

impl<'a> Invocation<'a> {
    pub(crate) fn new(
        request: &'a Request,
        project: &'a Project,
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
            audience,
            secrets: Secrets::new(project),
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
        let other = Invocation::new(request, self.project, (self.wrapper, self.schemas), self.audience);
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
            .or_else(|| self.secret_that_differs().map(Refusal::OtherSecret))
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

    pub(super) fn folder(&self) -> Option<String> {
        anchored(&self.request.folder)
    }
}

/// `None` for the working directory. It starts with `./`, so that it is no flag and `CDPATH` has no say.
pub(super) fn anchored(folder: &Path) -> Option<String> {
    let is_here = folder.components().all(|part| part == std::path::Component::CurDir);
    let is_anchored = folder.is_absolute() || folder.starts_with(".") || folder.starts_with("..");
    let anchored = if is_anchored { folder.to_owned() } else { Path::new(".").join(folder) };
    (!is_here).then(|| anchored.display().to_string())
}
