//! Results as text, JSON and scripts. Nothing is decided here.

pub(crate) mod answer;
pub(crate) mod atlantis;
pub(crate) mod check;
pub(crate) mod diff;
pub(crate) mod explanation;
pub(crate) mod findings;
pub(crate) mod graph;
pub(crate) mod inputs;
mod invocation;
pub(crate) mod json;
pub(crate) mod migration;
pub(crate) mod plan;
pub(crate) mod script;
mod shell;
mod snippet;
mod steps;
mod words;

pub(crate) use invocation::Invocation;
pub(crate) use shell::{Call, Word};
pub(crate) use steps::Step;
pub(crate) use words::{counted, inert, listed};
