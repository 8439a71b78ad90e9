use super::EvalResult;
use crate::{
    load::{Files, Project},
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
    fn resolve<'a>(&self, reference: &'a Reference, span: Span) -> EvalResult<(Value, &'a [Step])>;

    /// The result of a function that is not Terraform's, or that takes the place of one.
    fn call(&self, _name: &str, _arguments: &[Value], _span: Span) -> Option<EvalResult> {
        None
    }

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

/// One in which a function says what each reference gives.
pub(super) struct Resolving<'a, F> {
    pub(super) release: Release,
    pub(super) files: &'a Files,
    pub(super) texts: Option<&'a super::Texts>,
    pub(super) resolve: F,
}

impl<'a, F: Fn(&Reference, Span) -> EvalResult<(Value, &[Step])>> Resolving<'a, F> {
    pub(super) fn new(project: &'a Project, resolve: F) -> Self {
        Self { release: project.release, files: &project.files, texts: None, resolve }
    }
}

impl<F: Fn(&Reference, Span) -> EvalResult<(Value, &[Step])>> Scope for Resolving<'_, F> {
    fn release(&self) -> Release {
        self.release
    }

    fn files(&self) -> &Files {
        self.files
    }

    fn texts(&self) -> Option<&super::Texts> {
        self.texts
    }

    fn resolve<'r>(&self, reference: &'r Reference, span: Span) -> EvalResult<(Value, &'r [Step])> {
        (self.resolve)(reference, span)
    }
}
