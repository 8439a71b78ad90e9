//! The built-in functions of 0.11.
