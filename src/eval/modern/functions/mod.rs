//! The built-in functions of 0.12 and later.
