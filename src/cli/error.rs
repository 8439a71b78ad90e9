use std::{io, path::PathBuf};

use crate::load::LoadError;

/// Why a command could not run.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Refusal(#[from] crate::runbook::Refusal),
    #[error("cannot read the provider schemas in {0}: {1}")]
    Schema(PathBuf, String),
    #[error("cannot write {0}: {1}")]
    Unwritable(PathBuf, io::Error),
    #[error("nothing was written, since two edits of {0} overlap")]
    Overlap(PathBuf),
    #[error("a write was interrupted and has left {0}; run the command with --write, which undoes it first")]
    Interrupted(PathBuf),
    #[error(
        "a write was interrupted, and {0} has changed since; put back the `.old` files of {1} and of each \
         folder of that name, and then remove those folders"
    )]
    EditedSince(PathBuf, PathBuf),
    #[error("{0} {1}")]
    Module(String, String),
    #[error("the expression reads something that cannot be worked out; `tfstage plan` says why")]
    Unevaluated,
    #[error("standard input is not what `terraform show -json PLAN` prints, at line {0}, column {1}")]
    NoPlan(usize, usize),
    #[error("these settings may hold secrets; pipe them into `terraform init -backend-config=/dev/stdin`")]
    SecretsOnTerminal,
    #[error("Atlantis plans one project at a time; leave out --recursive")]
    AtlantisEstate,
    #[error("--import: {0}")]
    Import(String),
    #[error(
        "a backend keeps the state of {0}, and new keys would destroy what it holds; run `{1} state pull | tfstage fix --rekey --state -`, or pass --no-state if nothing is live"
    )]
    StateNotShown(String, &'static str),
    #[error(
        "{0} may have other workspaces, and new keys would destroy what they hold; pass each with --other-state WORKSPACE=FILE, or --no-other-state"
    )]
    WorkspacesNotShown(String),
    #[error("cannot run `{0}`: {1}; --command names another program")]
    Start(String, io::Error),
    #[error("`{0}` has failed; if it asks for `init`, run that and then this again")]
    Terraform(String),
    #[error("the program's `version` names no release of Terraform or OpenTofu")]
    NoRelease,
    #[error(
        "tfstage finds no further stage for what Terraform refuses; all that was applied is in the state"
    )]
    NoStage,
    #[error("interrupted; run the same command to go on")]
    Stopped,
    #[error("cannot listen for Ctrl-C: {0}")]
    Signals(io::Error),
    #[error("cannot print: {0}")]
    Output(io::Error),
    #[error("cannot start threads: {0}")]
    Threads(rayon::ThreadPoolBuildError),
}
