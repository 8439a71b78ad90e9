use smol_str::SmolStr;

use crate::{
    address::ObjectId,
    graph::Undeclared,
    source::Span,
    value::{Marks, Trace, Value},
};

pub(crate) type EvalResult<T = Value> = Result<T, EvalError>;

/// Why Terraform would refuse an expression. Only `ShortenedList` can pass after an apply.
///
/// A message never quotes a value, which may be a secret.
#[derive(Clone, Debug)]
pub(crate) struct EvalError {
    pub(crate) span: Span,
    pub(crate) kind: Box<EvalErrorKind>,
}

#[derive(Clone, Debug)]
pub(crate) enum EvalErrorKind {
    /// A wrong type, a missing key, a failed call.
    Invalid(String),
    /// A template that does not parse.
    Syntax(String),
    /// A value beyond what we hold. `try` and `can` do not catch it.
    Limit(String),
    /// A `count` or `for_each` with marks that it may not have.
    Marked {
        argument: &'static str,
        marks: Marks,
    },
    UnknownFunction(SmolStr),
    Undeclared(Undeclared),
    /// A reference to an instance that the resource does not have.
    AbsentInstance {
        resource: ObjectId,
        instances: usize,
    },
    /// A name in a template that neither its variables nor a loop binds.
    UnboundTemplateName {
        name: SmolStr,
        bound: Vec<SmolStr>,
        /// The symbol of the nearest enclosing `for` that has only one.
        lone_symbol: Option<Span>,
    },
    /// 0.11: an index past the end of a list in which an unknown list stands as one element.
    ShortenedList(Trace),
    /// It reads something that has failed already, so there is nothing new to report.
    Upstream,
}

impl EvalError {
    pub(crate) fn new(span: Span, kind: EvalErrorKind) -> Self {
        Self { span, kind: Box::new(kind) }
    }

    pub(crate) fn too_large(span: Span) -> Self {
        Self::new(span, EvalErrorKind::Limit("this value is too large, or nested too deeply".into()))
    }

    pub(crate) fn invalid(span: Span, message: impl Into<String>) -> Self {
        Self::new(span, EvalErrorKind::Invalid(message.into()))
    }
}
