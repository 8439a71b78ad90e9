//! The built-in functions of Terraform 0.11.14.
//!
//! A function gets arguments that are counted, converted and free of unknowns. It reads them through
//! [`Call`], which stops it with an opaque result at the first opaque value that it has to look into,
//! so it stays exact wherever the shape of an argument is enough.

mod call;
mod encoding;
mod files;
mod format;
mod lists;
mod maps;
mod network;
mod numbers;
mod search;
mod strings;
mod table;
mod verb;

use call::Call;
use table::FUNCTIONS;

use super::{
    bounds::{Bounds, is_empty},
    kind::Kind,
    stop::{OpResult, Stop},
};
use crate::{load::Files, value::Value};

/// In alphabetical order.
pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|function| function.name)
}

pub(crate) fn signature(name: &str) -> Option<&'static Signature> {
    find(name).map(|function| &function.signature)
}

pub(super) fn find(name: &str) -> Option<&'static Function> {
    FUNCTIONS.get(FUNCTIONS.binary_search_by_key(&name, |function| function.name).ok()?)
}

pub(super) struct Function {
    pub(super) name: &'static str,
    pub(super) signature: Signature,
    length: Length,
    run: fn(&Call) -> OpResult,
}

/// What is certain about the length of a result that is opaque.
#[derive(Clone, Copy)]
enum Length {
    Any,
    Positive,
    /// Positive if that of the first argument is.
    Kept,
}

impl Function {
    pub(super) fn call(&self, arguments: &[Value], files: &Files) -> OpResult {
        let call = Call { name: self.name, arguments, files };
        let result = self.signature.result;
        match (self.run)(&call) {
            // An element that we could not tell the type of now has one.
            Ok(value) if Kind::of(&value) == Kind::Any => Ok(result.convert(&value)?.unwrap_or(value)),
            Err(Stop::Opaque) => Ok(match self.length {
                Length::Positive => Bounds::at_least(1.0).refine(call.opaque(result)),
                Length::Kept if arguments.first().and_then(is_empty) == Some(false) => {
                    Bounds::at_least(1.0).refine(call.opaque(result))
                }
                Length::Kept | Length::Any => call.opaque(result).into(),
            }),
            outcome => outcome,
        }
    }
}

/// What the type check knows of a function.
#[derive(Debug)]
pub(crate) struct Signature {
    pub(crate) parameters: &'static [Kind],
    /// The kind of any further arguments.
    pub(crate) variadic: Option<Kind>,
    pub(crate) result: Kind,
}

impl Signature {
    /// The kind that each argument in turn is converted to.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.parameters.iter().copied().chain(self.variadic.into_iter().cycle())
    }

    pub(super) fn miscount(&self, name: &str, given: usize) -> Option<String> {
        let wanted = self.parameters.len();
        (given < wanted || (given > wanted && self.variadic.is_none())).then(|| {
            let at_least = if self.variadic.is_some() { "at least " } else { "" };
            let plural = if wanted == 1 { "" } else { "s" };
            format!("{name}() takes {at_least}{wanted} argument{plural}, not {given}")
        })
    }
}
