//! How releases differ in evaluating expressions.
