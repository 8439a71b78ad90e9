//! What a user sees: each command's streams, exit code and files.

mod cases;
mod fix;
mod plan;
mod sandbox;
