use std::{io, path::PathBuf};

use crate::state::StateError;

/// Input that cannot be read, and has no span to point at.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LoadError {
    #[error("cannot read {0}: {1}")]
    Unreadable(PathBuf, io::Error),
    #[error("{0} is a file; name the folder that holds the configuration")]
    NotAFolder(PathBuf),
    #[error("there are no configuration files (*.tf, *.tf.json) in {0}")]
    NoConfiguration(PathBuf),
    /// The place in a settings file or a record, and what is wrong there.
    #[error("{0}: {1}")]
    Invalid(String, String),
    #[error("cannot read the state in {0}: {1}")]
    State(String, StateError),
    #[error(
        "standard input is empty, as a failed `terraform state pull` leaves it; \
         use --no-state if nothing has been applied yet"
    )]
    EmptyInput,
    #[error("cannot read {0}: {1}; `terraform init` writes it again")]
    Manifest(PathBuf, serde_json::Error),
    #[error("{0} has a quote that is not closed")]
    UnclosedQuote(&'static str),
    /// Without the text, which may be a secret.
    #[error("--var takes NAME=VALUE")]
    Assignment,
    #[error("cannot rewrite {0}: it holds bytes that are not valid {1}, which would be lost")]
    Malformed(PathBuf, &'static str),
}
