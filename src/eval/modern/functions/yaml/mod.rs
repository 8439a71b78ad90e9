//! To and from YAML, in the dialect of Terraform's library.

mod decode;
mod encode;
mod scalar;

use super::signature::{ANY, Function, Returns, STRING, function};
use crate::{release::Release, value::Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("yamldecode", &[STRING], Returns::Any, |call| decode::document(call.text(0)?, call.release))
        .nullable(),
    function("yamlencode", &[ANY.or_null()], Returns::FilledString, |call| encode::document(call.value(0)))
        .nullable(),
];

/// The value of a document, as `yamldecode` gives it.
pub(crate) fn decode(text: &str) -> Option<Value> {
    decode::document(text, Release::V1).ok()
}
