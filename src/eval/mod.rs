//! The abstract interpreter: expressions, functions and walks. It reports nothing itself.

mod fault;
mod legacy;
mod modern;
mod scope;

pub(crate) use fault::{Fault, FaultKind};
pub(crate) use scope::Scope;
