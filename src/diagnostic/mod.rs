//! Findings and edits, as data. `report` decides how they look.

mod edit;
mod nearest;
mod rule;

use std::sync::Arc;

pub(crate) use edit::{Applicability, Edit, Fix, apply_edits};
pub(crate) use nearest::nearest;
pub(crate) use rule::Rule;

use crate::source::Span;

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Severity {
    Error,
    /// It hinges on something that we were not shown.
    Warning,
    Note,
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) rule: Rule,
    pub(crate) severity: Severity,
    /// The object, with its full module path and no instance keys.
    pub(crate) address: Option<String>,
    pub(crate) message: String,
    pub(crate) span: Option<Span>,
    /// What to underline. The first is the main one; with none, `span` is underlined.
    pub(crate) labels: Vec<Label>,
    pub(crate) causes: Arc<[Origin]>,
    pub(crate) notes: Vec<String>,
    pub(crate) help: Vec<String>,
    /// What a warning hinges on. Warnings that share it are shown together.
    pub(crate) hinge: Option<String>,
    pub(crate) fix: Option<Fix>,
    /// Where it lies in a downloaded module: the user's own call that leads there.
    pub(crate) call: Option<Span>,
    /// Another finding stands for it, so only a program is told of it.
    pub(crate) is_echo: bool,
}

impl Finding {
    pub(crate) fn new(rule: Rule, severity: Severity, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity,
            address: None,
            message: message.into(),
            span: None,
            labels: Vec::new(),
            causes: Arc::default(),
            notes: Vec::new(),
            help: Vec::new(),
            hinge: None,
            fix: None,
            call: None,
            is_echo: false,
        }
    }

    pub(crate) fn error(rule: Rule, span: Span, message: impl Into<String>) -> Self {
        Self::new(rule, Severity::Error, message).at(span)
    }

    pub(crate) fn at(mut self, span: Span) -> Self {
        self.span = Some(span);
        self
    }

    pub(crate) fn about(mut self, address: impl Into<String>) -> Self {
        self.address = Some(address.into());
        self
    }

    pub(crate) fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub(crate) fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    pub(crate) fn help(mut self, text: impl Into<String>) -> Self {
        self.help.push(text.into());
        self
    }

    pub(crate) fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        let causes = Arc::make_mut(&mut self.causes).iter_mut();
        (self.span.iter_mut())
            .chain(&mut self.call)
            .chain(self.labels.iter_mut().map(|label| &mut label.span))
            .chain(causes.flat_map(|it| it.path.iter_mut().map(|hop| &mut hop.span).chain([&mut it.span])))
            .chain(self.fix.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| &mut edit.span))
    }

    /// Whether `tfstage fix` clears it.
    pub(crate) fn is_fixable(&self) -> bool {
        self.fix.as_ref().is_some_and(|fix| fix.applicability != Applicability::Unsafe)
    }

    /// Whether it is more than a note.
    pub(crate) fn is_problem(&self) -> bool {
        self.severity != Severity::Note
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct Label {
    pub(crate) span: Span,
    pub(crate) text: String,
}

/// Where an unknown value starts, and how it reaches a finding.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) address: String,
    pub(crate) attribute: Option<String>,
    /// Why it is unknown: `unknown until it is created`.
    pub(crate) reason: String,
    pub(crate) span: Span,
    /// The hops, from the finding towards the cause, each labelled with its address.
    pub(crate) path: Vec<Label>,
}

impl Origin {
    /// The address with its attribute: `aws_vpc.main.id`.
    pub(crate) fn subject(&self) -> String {
        self.attribute
            .as_ref()
            .map_or_else(|| self.address.clone(), |name| format!("{}.{name}", self.address))
    }
}
