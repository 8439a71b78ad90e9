//! The commands. Each has its own flags in its own file.

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use super::{
    apply, backend_config, check, eval, explain, fix, graph, inputs, manual, migrate, plan, verify_plan,
};

/// Finds what unknown values block in a Terraform plan, and prints the applies that get through.
///
/// Only `apply` starts another program. The rest need no Terraform, provider or network.
#[derive(Debug, Parser)]
#[command(name = "tfstage", version, max_term_width = 100)]
#[command(after_long_help = "\
Examples:
  tfstage plan               what to run now
  tfstage check --recursive  whether each root of a repository would apply from nothing
  tfstage plan --help        the flags of one command")]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Command,
    #[command(flatten)]
    pub(super) color: colorchoice_clap::Color,
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    Plan(plan::Arguments),
    Apply(apply::Arguments),
    Check(check::Arguments),
    Fix(fix::Arguments),
    Inputs(inputs::Arguments),
    Graph(graph::Arguments),
    Migrate(migrate::Arguments),
    Eval(eval::Arguments),
    Explain(explain::Arguments),
    VerifyPlan(verify_plan::Arguments),
    BackendConfig(backend_config::Arguments),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// People paste these flags from their Terraform commands.
pub(super) fn with_two_dashes(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Vec<OsString> {
    let respell = |argument: OsString| match argument.to_str() {
        Some(text)
            if matches!(
                text.split('=').next(),
                Some("-auto-approve" | "-destroy" | "-replace" | "-target" | "-var" | "-var-file")
            ) =>
        {
            format!("-{text}").into()
        }
        _ => argument,
    };
    arguments.into_iter().map(Into::into).map(respell).collect()
}
