//! Expressions of 0.12 and later.

mod functions;
