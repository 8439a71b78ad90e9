//! Finds what unknown values block in a Terraform plan, and prints the applies that get through.

mod address;
mod check;
mod cli;
mod config;
mod diagnostic;
mod diagram;
mod estate;
mod eval;
mod fix;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod graph;
mod inputs;
mod load;
mod migrate;
mod provider;
mod record;
mod rekey;
mod release;
mod report;
mod rewrite;
mod rules;
mod runbook;
mod secret;
mod settings;
mod source;
mod stage;
mod state;
mod syntax;
mod terragrunt;
mod value;
mod words;

pub use cli::run;
