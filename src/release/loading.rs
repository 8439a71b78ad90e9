//! How releases differ in what they read, and which release a configuration asks for.
