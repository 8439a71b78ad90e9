//! `tfstage inputs`

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{Error, Status, output, shared::Shared, view};
use crate::{graph::Graph, inputs, load::StateSource, report, rules};

/// Say which inputs of a module its callers must know at plan time
///
/// Supposes each variable unknown in turn, and says what that blocks. The others keep their defaults,
/// or the values that you give. Exits 1 where the module is invalid with those.
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  tfstage inputs modules/network
  tfstage inputs --var create_dns=true --terraform 1.5.7
  tfstage inputs --format markdown >> README.md")]
pub(super) struct Arguments {
    /// The module
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Name every blocked object and every condition
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// Each need, with what is blocked otherwise
    Text,
    /// One object
    Json,
    /// A table for the module's README
    Markdown,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Error> {
    let loaded = arguments.shared.load(&arguments.folder, StateSource::None)?;
    let project = &loaded.project;
    let graph = Graph::new(project);
    let status = view::tell_faults(project, &rules::analyse(project));
    if !view::can_be_walked(&graph) {
        return Ok(status);
    }
    let inputs = inputs::find(&graph);
    output::exact(&match arguments.format {
        Format::Text => report::inputs::text(&graph, &inputs, arguments.verbose),
        Format::Json => report::inputs::json(&graph, &inputs),
        Format::Markdown => report::inputs::markdown(&graph, &inputs, arguments.verbose),
    })?;
    Ok(status)
}
