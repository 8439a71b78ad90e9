//! Text to trees. A tree holds spans and no meaning.

pub(crate) mod json;
pub(crate) mod legacy;
pub(crate) mod modern;
mod query;
pub(crate) mod text;
mod tree;
mod visit;

use std::ops::Range;

pub(crate) use tree::*;

use crate::{diagnostic::Finding, source::Span};

/// The error has the rule `syntax`, or `limit` where the text is nested too deeply.
pub(crate) type Parsed<T> = Result<T, Box<Finding>>;

/// Where a range of some text lies in its file, since the text may have been unescaped from it.
pub(crate) type Placement<'a> = &'a dyn Fn(Range<usize>) -> Span;

/// How deeply brackets, calls, operators and templates may nest, so that no walk of a tree
/// exhausts the stack.
pub(crate) const MAX_DEPTH: usize = 500;
