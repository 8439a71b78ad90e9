//! What a user sees: each command's streams, exit code and files.

mod cases;
mod eval;
mod fix;
mod limits;
mod plan;
mod releases;
mod sandbox;
mod settings;
