use smol_str::SmolStr;

use super::{Trace, Type, Value};
use crate::address::ObjectId;

/// A value that Terraform does not know until an apply.
#[derive(Clone, Debug)]
pub(crate) struct Unknown {
    pub(crate) ty: Type,
    pub(crate) trace: Trace,
    pub(crate) refinements: Refinements,
}

impl Unknown {
    pub(crate) fn with_trace(&self, trace: Trace) -> Value {
        Self { trace, ..self.clone() }.into()
    }
}

/// What is certain about a value that is not at hand.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Refinements {
    pub(crate) not_null: bool,
    /// How a string starts.
    pub(crate) prefix: SmolStr,
    /// The least and the most, inclusive, of a number or of a collection's length.
    pub(crate) range: Option<(f64, f64)>,
    /// For a value of type `Any`: the resource whose provider gives it a type that we have no record of.
    pub(crate) typed_by: Option<ObjectId>,
}
