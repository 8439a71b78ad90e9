//! What a user sees: each command's streams, exit code and files.

mod advice;
#[cfg(unix)]
mod apply;
mod atlantis;
mod check;
mod destroys;
#[cfg(unix)]
mod direct_upgrade;
mod environment;
mod estates;
mod eval;
mod explain;
mod fix;
mod graph;
mod ignore_comments;
mod inputs;
mod limits;
mod manual;
mod migrate;
mod options;
mod plan;
mod properties;
mod providers;
mod real_code;
mod record;
mod rekey;
mod releases;
mod rewrite_safety;
mod sandbox;
mod secrets;
mod settings;
#[cfg(unix)]
mod shell;
mod terragrunt;
#[cfg(unix)]
mod upgrade;
