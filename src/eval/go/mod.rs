//! What the functions of every release leave to Go's libraries, on plain text and numbers.

pub(super) mod encoding;
pub(super) mod network;
pub(super) mod numeral;
pub(super) mod path;
pub(super) mod pattern;
pub(super) mod text;
pub(super) mod time;
pub(super) mod verb;
