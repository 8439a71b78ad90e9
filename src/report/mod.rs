//! Results as text, JSON and scripts. Nothing is decided here.

pub(crate) mod answer;
pub(crate) mod atlantis;
pub(crate) mod check;
pub(crate) mod diff;
pub(crate) mod estate;
pub(crate) mod explanation;
pub(crate) mod findings;
pub(crate) mod graph;
pub(crate) mod inputs;
pub(crate) mod json;
mod markdown;
pub(crate) mod migration;
pub(crate) mod plan;
pub(crate) mod progress;
pub(crate) mod script;
pub(crate) mod shell;
mod snippet;
pub(crate) mod summary;

use crate::words;
pub(crate) use crate::words::{counted, inert, listed};
