//! `tfstage backend-config`

use std::{io::IsTerminal, path::PathBuf};

use clap::Args;

use super::{Error, Status, output};
use crate::{
    eval,
    load::{self, Request, StateSource},
    migrate,
    release::Release,
};

/// Hand the settings that `init` was given to `init -reconfigure`, which would forget them
///
/// Prints them as a file for -backend-config, under the names that the given release takes. They may
/// hold secrets, so it prints nothing to a terminal. The steps of `migrate --to` run this.
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  tfstage backend-config --terraform 1.15 | terraform init -reconfigure -backend-config=/dev/stdin")]
pub(super) struct Arguments {
    /// The root module
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// The release that is to read them
    #[arg(long, value_name = "VERSION")]
    terraform: Release,
}

pub(super) fn run(Arguments { folder, terraform }: &Arguments) -> Result<Status, Error> {
    if std::io::stdout().is_terminal() {
        return Err(Error::SecretsOnTerminal);
    }
    let request = Request {
        folder: folder.clone(),
        release: Some(*terraform),
        state: StateSource::None,
        ..Request::default()
    };
    let printed = load::project(&request, &eval::constant_texts).and_then(|it| migrate::backend_config(&it));
    // `init` would go on with nothing, and may then find another state.
    output::exact(printed.as_deref().unwrap_or("tfstage has failed\n"))?;
    Ok(printed.map(|_| Status::Clean)?)
}
