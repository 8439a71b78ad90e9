//! `tfstage plan`

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{
    Error, Status, output,
    shared::{Shared, StateFlags},
};
use crate::{
    report::{Invocation, atlantis, plan, script},
    rules::{self, Memory},
};

/// Say what unknown values block, and print the commands that get through
///
/// Exits 0 where the commands work as they are, 2 where an edit has to come first, and 1 where the
/// configuration is invalid.
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  tfstage plan
  tfstage plan envs/prod --var-file prod.tfvars
  terraform state pull | tfstage plan --state -
  tfstage plan --saved-plans --format sh > stages.sh")]
pub(super) struct Arguments {
    /// The root module
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Print each stage as `plan -out`, and an `apply` of that file
    #[arg(long)]
    saved_plans: bool,
    /// Show every warning, cause and hop in full
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    state: StateFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// Findings with their source, then the commands
    Text,
    /// One object
    Json,
    /// A POSIX script that stops at the first failure
    Sh,
    /// The same for PowerShell 7.4
    Powershell,
    /// The comments to post on a pull request
    Atlantis,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Error> {
    let loaded = arguments.shared.load(&arguments.folder, arguments.state.source())?;
    let analysis = rules::analyse_then(&loaded.project, &loaded.catalog, Memory::Abandoned);
    let invocation = Invocation { saved_plans: arguments.saved_plans, ..loaded.invocation() };
    match arguments.format {
        Format::Text => output::styled(&plan::text(&invocation, &analysis, arguments.verbose)),
        Format::Json => output::exact(&plan::json(&invocation, &analysis)),
        Format::Sh => output::exact(&script::posix(&invocation, &analysis)),
        Format::Powershell => output::exact(&script::powershell(&invocation, &analysis)),
        Format::Atlantis => output::exact(&atlantis::comments(&invocation, &analysis)),
    }?;
    Memory::Abandoned.release(loaded);
    Ok(analysis.outcome.into())
}
