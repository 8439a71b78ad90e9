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
    #[error("cannot print: {0}")]
    Output(io::Error),
    #[error("cannot start threads: {0}")]
    Threads(rayon::ThreadPoolBuildError),
}
