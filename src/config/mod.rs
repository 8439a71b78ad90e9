//! One model of modules for every release, with override files merged. It evaluates nothing.

mod model;

pub(crate) use model::*;
