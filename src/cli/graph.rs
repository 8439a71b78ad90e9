//! `tfstage graph`

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{
    Error, Status, estate, output,
    shared::{Shared, StateFlags},
    view,
};
use crate::{
    diagram::Diagram, graph::Graph, report::graph::Drawing, rules, runbook::Audience, source::Sources,
};

/// Draw the stages, and why each waits
///
/// Shows each cause, the hops that its unknown value takes, and what it blocks, inside the stage that
/// applies them. Exits 1 where the configuration is invalid.
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  tfstage graph | dot -Tsvg > stages.svg
  tfstage graph envs/prod --format html > stages.html
  tfstage graph --format mermaid")]
pub(super) struct Arguments {
    /// The root module
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Dot)]
    format: Format,
    /// Draw the roots below DIR, and mark those that need stages
    #[arg(long, short, conflicts_with_all = ["all", "state"])]
    recursive: bool,
    /// Show every resource and data source too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    state: StateFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// For Graphviz
    Dot,
    /// For a `mermaid` block in Markdown
    Mermaid,
    /// One page, which needs no network and no other program
    Html,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Error> {
    if arguments.recursive {
        let style = (Audience::Public, false, true);
        let plan = estate::plan(&arguments.shared, &arguments.folder, &arguments.state.source(), style)?;
        let sources = Sources::default();
        let (diagram, status) = estate::graph(&plan, &sources);
        diagram.map_or(Ok(()), |it| print(&Drawing::of_estate(&plan, &it, &sources), arguments.format))?;
        return Ok(status);
    }
    let loaded = arguments.shared.load(&arguments.folder, arguments.state.source())?;
    let analysis = &rules::analyse(&loaded.project);
    let status = view::tell_faults(&loaded.project, analysis);
    if status == Status::Clean {
        let diagram = &Diagram::new(&Graph::new(&loaded.project), analysis, arguments.all);
        let invocation = &loaded.invocation(Audience::Public);
        // Only the page has commands.
        if let (Format::Html, Some(refusal)) = (arguments.format, invocation.refusal()) {
            return Err(refusal.into());
        }
        print(&Drawing::of_root(invocation, analysis, diagram), arguments.format)?;
    }
    Ok(status)
}

fn print(drawing: &Drawing, format: Format) -> Result<(), Error> {
    output::exact(&match format {
        Format::Dot => drawing.dot(),
        Format::Mermaid => drawing.mermaid(),
        Format::Html => drawing.html(),
    })
}
