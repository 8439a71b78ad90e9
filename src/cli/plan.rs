//! `tfstage plan`

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{
    Error, Status, estate,
    options::{self, OptionFlags},
    output, rekey,
    shared::{Shared, StateFlags},
};
use crate::{
    report::{atlantis, plan, script},
    rules::{self, Memory},
    runbook::Audience,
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
  tfstage plan --recursive live
  tfstage plan --saved-plans --format sh > stages.sh")]
pub(super) struct Arguments {
    /// The root module
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// Plan every root below DIR, each after those that it reads
    #[arg(long, short, conflicts_with_all = ["state", "import", "destroy", "target", "replace", "atlantis_project"])]
    recursive: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Print each stage as `plan -out`, a question, and an `apply` of that file
    #[arg(long)]
    saved_plans: bool,
    /// For --format atlantis: the project of atlantis.yaml, where several have this folder
    #[arg(long, value_name = "NAME")]
    atlantis_project: Option<String>,
    /// Show every warning, cause and hop in full
    #[arg(long, short)]
    verbose: bool,
    /// Say whether `terraform import` of this resource gets through, and how
    #[arg(long, num_args = 2, value_names = ["ADDRESS", "ID"], conflicts_with_all = ["destroy", "target", "replace"])]
    import: Vec<String>,
    #[command(flatten)]
    options: OptionFlags,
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
    let (folder, state) = (&arguments.folder, arguments.state.source());
    if arguments.recursive {
        return of_estate(arguments);
    }
    let mut options = arguments.options.options();
    if let [address, id] = arguments.import.as_slice() {
        options.import = Some((options::resource(address).map_err(Error::Import)?, id.clone()));
    }
    let (loaded, project) = if let Format::Atlantis = arguments.format {
        let (loaded, project) = arguments.shared.load_for_atlantis(
            folder,
            state,
            arguments.atlantis_project.as_deref(),
            options,
        )?;
        (loaded, Some(project))
    } else {
        (arguments.shared.load_with(folder, state, options)?, None)
    };
    let invocation = loaded.invocation(if project.is_some() { Audience::Public } else { Audience::Operator });
    if let Some(refusal) = invocation.refusal() {
        return Err(refusal.into());
    }
    let mut analysis = rules::analyse_then(&loaded.project, Memory::Abandoned);
    rekey::suggest(&loaded, &mut analysis.findings);
    let runbook = invocation.stages(&analysis, arguments.saved_plans);
    match (arguments.format, &project) {
        (_, Some(project)) => {
            output::exact(&atlantis::text(&invocation, &analysis, &invocation.atlantis(&analysis, project)))
        }
        (Format::Json, _) => output::exact(&plan::json(&invocation, &analysis, &runbook)),
        (Format::Sh, _) => output::exact(&script::posix(&invocation, &analysis, &runbook)),
        (Format::Powershell, _) => output::exact(&script::powershell(&invocation, &analysis, &runbook)),
        _ => output::styled(&plan::text(&invocation, &analysis, &runbook, arguments.verbose)),
    }?;
    drop(invocation);
    Memory::Abandoned.release(loaded);
    Ok(analysis.outcome.into())
}

fn of_estate(arguments: &Arguments) -> Result<Status, Error> {
    let style = (Audience::Operator, arguments.saved_plans, arguments.verbose);
    let plan = estate::plan(&arguments.shared, &arguments.folder, &arguments.state.source(), style)?;
    match arguments.format {
        Format::Text => output::styled(&(plan.findings_text() + &plan.commands_text())),
        Format::Json => output::exact(&plan.json()),
        Format::Sh => output::exact(&plan.posix()),
        Format::Powershell => output::exact(&plan.powershell()),
        Format::Atlantis => Err(Error::AtlantisEstate),
    }?;
    Ok(plan.outcome().into())
}
