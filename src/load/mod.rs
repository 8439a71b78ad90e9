//! The only reader of files and of the environment.

mod files;
mod project;

pub(crate) use files::Files;
pub(crate) use project::*;
