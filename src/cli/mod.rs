//! The command line: arguments, exit codes, and the only writer of files.

mod apply;
mod arguments;
mod atomic;
mod backend_config;
mod changes;
mod check;
mod error;
mod estate;
mod eval;
mod explain;
mod fix;
mod folders;
mod graph;
mod inputs;
mod journal;
mod manual;
mod migrate;
mod options;
mod output;
mod plan;
mod rekey;
mod rewriting;
mod shared;
mod variables;
mod verify_plan;
mod view;

use std::{ffi::OsString, process::ExitCode};

use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser};
use error::Error;

/// Parsers and evaluators recurse, as far as the limits on nesting let them.
const STACK_SIZE: usize = 256 << 20;

/// Runs tfstage as the command line `arguments` asks, the first of which names the program.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let arguments = match Arguments::try_parse_from(arguments::with_two_dashes(arguments)) {
        Ok(arguments) => arguments,
        Err(answer) => {
            let _ = answer.print();
            return if answer.use_stderr() { Status::Failed } else { Status::Clean }.into();
        }
    };
    arguments.color.write_global();
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build().map_err(Error::Threads);
    match threads.and_then(|threads| threads.install(|| dispatch(&arguments.command))) {
        Ok(status) => status.into(),
        Err(error) => {
            output::failure(&error);
            Status::Failed.into()
        }
    }
}

fn dispatch(command: &Command) -> Result<Status, Error> {
    match command {
        Command::Plan(arguments) => plan::run(arguments),
        Command::Apply(arguments) => apply::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Fix(arguments) => fix::run(arguments),
        Command::Inputs(arguments) => inputs::run(arguments),
        Command::Graph(arguments) => graph::run(arguments),
        Command::Migrate(arguments) => migrate::run(arguments),
        Command::Eval(arguments) => eval::run(arguments),
        Command::Explain(arguments) => explain::run(arguments),
        Command::VerifyPlan(arguments) => verify_plan::run(arguments),
        Command::BackendConfig(arguments) => backend_config::run(arguments),
        Command::Completions(arguments) => manual::completions(arguments, Arguments::command()),
        Command::Man(arguments) => manual::man(arguments, Arguments::command()),
    }
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
enum Status {
    Clean,
    /// The run worked, and found something to do.
    Findings,
    /// A wrong call, input that cannot be read, or an invalid configuration.
    Failed,
}

impl From<crate::rules::Outcome> for Status {
    fn from(outcome: crate::rules::Outcome) -> Self {
        use crate::rules::Outcome;
        match outcome {
            Outcome::Single | Outcome::Staged => Self::Clean,
            Outcome::NeedsEdit => Self::Findings,
            Outcome::Invalid => Self::Failed,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        match status {
            Status::Clean => Self::SUCCESS,
            Status::Failed => Self::from(1),
            Status::Findings => Self::from(2),
        }
    }
}
