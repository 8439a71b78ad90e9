//! How the commands get the state that the plan was made for, and no other.

use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use super::Audience;
use crate::{
    load::{self, Project, Request, StateSource},
    state::State,
};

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
    #[error(
        "the commands would take the secret {0} from TF_VAR_{0}, which holds another value than the flag; unset it, or make them agree"
    )]
    OtherSecret(String),
    #[error("the `cloud` block chooses the workspace {0}, and Terraform refuses {1} beside it")]
    CloudWorkspace(SmolStr, String),
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub(super) enum StateUse {
    /// Terraform finds it by itself.
    Own,
    /// Terraform is given this file.
    File(PathBuf),
    /// We cannot see which state Terraform finds, so each apply checks that it has this lineage.
    Lineage(String),
    /// The plan starts from nothing, and Terraform may not.
    Empty,
}

pub(super) fn choose(
    request: &Request,
    project: &Project,
    is_wrapped: bool,
    audience: Audience,
) -> Result<StateUse, Refusal> {
    if audience == Audience::Program {
        let inherited = request.inherited.iter().rev().find_map(|it| it.state.clone());
        return Ok(inherited.map_or(StateUse::Own, StateUse::File));
    }
    let (given, local) = (&project.state, &project.state_layout.local);
    let read = |path: &Path| load::read_state(&project.files, path);
    let checked = || match &given.lineage {
        _ if !given.has_instances() => StateUse::Empty,
        Some(lineage) => StateUse::Lineage(lineage.clone()),
        None => StateUse::Own,
    };
    let Some(own) = local.get(&project.workspace) else { return Ok(checked()) };
    let file = match &request.state {
        StateSource::File(path) if request.inherited.iter().any(|it| it.state.is_some()) => {
            return Ok(StateUse::File(path.clone()));
        }
        StateSource::Local | StateSource::Pulled(_) => return Ok(StateUse::Own),
        StateSource::None => {
            let exists = audience == Audience::Operator
                && read(own).is_ok_and(|it| it.is_some_and(|it| it.has_instances()));
            let inherited = request.inherited.iter().rev().find_map(|it| it.state.clone());
            return Ok(inherited.map_or(if exists { StateUse::Empty } else { StateUse::Own }, StateUse::File));
        }
        StateSource::File(path) => {
            load::real_path(path).ok().filter(|it| it.is_file()).map(|real| (path, real))
        }
        StateSource::StandardInput => None,
    };
    let origin = match project.state_origin.as_deref() {
        Some("-") | None => "standard input".to_owned(),
        Some(file) => file.to_owned(),
    };
    let is_file = |path: &Path| {
        file.as_ref().is_some_and(|(_, real)| load::real_path(path).is_ok_and(|it| it == *real))
    };
    let is_related = |state: &State| given.lineage.is_some() && state.lineage == given.lineage;
    let others = || local.iter().filter(|(name, _)| **name != project.workspace);
    if is_file(own) {
        return Ok(StateUse::Own);
    }
    if let Some((name, _)) = others().find(|(_, path)| is_file(path)) {
        return Err(Refusal::OtherWorkspace(origin, name.clone()));
    }
    // An encrypted state shows its lineage only to Terraform.
    let Ok(found) = read(own) else { return Ok(checked()) };
    if found.as_ref().is_some_and(|it| it.lineage == given.lineage && it.serial == given.serial) {
        return Ok(StateUse::Own);
    }
    if let Some((name, _)) =
        others().find(|(_, path)| read(path).is_ok_and(|it| it.as_ref().is_some_and(is_related)))
    {
        return Err(Refusal::OtherWorkspace(origin, name.clone()));
    }
    let shown = || project.files.shown_path(own);
    match (found, file) {
        (Some(found), _) if is_related(&found) => Err(Refusal::OtherSnapshot(origin, shown())),
        _ if is_wrapped => Ok(checked()),
        (_, Some((path, _))) => Ok(StateUse::File(path.clone())),
        (Some(found), None) if found.has_instances() => Err(Refusal::OtherState(origin, shown())),
        _ => Ok(checked()),
    }
}
