//! The abstract interpreter: expressions, functions and walks. It reports nothing itself.

mod fault;
mod go;
mod legacy;
mod modern;
mod scope;
mod stop;

pub(crate) use fault::{Fault, FaultKind};
pub(crate) use scope::Scope;
