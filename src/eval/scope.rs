use super::EvalError;
use crate::{
    load::Files,
    release::Release,
    source::Span,
    syntax::{Reference, Step},
    value::Value,
};

/// What an expression can see.
pub(crate) trait Scope {
    fn release(&self) -> Release;

    fn files(&self) -> &Files;

    /// The value that the start of a reference names, and the steps that are left to take from it.
    fn resolve<'a>(&self, reference: &'a Reference, span: Span) -> Result<(Value, &'a [Step]), EvalError>;

    /// Where parsed template files are kept from one expression to the next.
    fn templates(&self) -> Option<&super::modern::Templates> {
        None
    }

    /// Where to note what each string is made of, if that is wanted.
    fn texts(&self) -> Option<&super::Texts> {
        None
    }

    /// Hears of each template that is rendered, so that rules can look at it.
    fn rendered(&self, _template: &std::sync::Arc<crate::syntax::Expr>) {}

    /// Hears of each call whose answer rests on a guess about an unknown element.
    fn assumed(&self, _guess: super::Sink, _call: Span, _element: &crate::value::Trace) {}
}
