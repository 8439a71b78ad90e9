//! How releases differ in their built-in functions.
