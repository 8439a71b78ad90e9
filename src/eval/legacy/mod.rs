//! Expressions of 0.11.

mod functions;
