//! Type conversion, from 0.12 on.
