//! The scope of an expression during a walk.

use std::{cell::RefCell, sync::Arc};

use super::{
    Evaluated, Notes, Phase, RenderedTemplate, Walk,
    expansion::{ExpandedModule, Member},
};
use crate::{
    address::{Mode, ObjectId},
    eval::{self, Blocker, EvalError, EvalErrorKind, EvalResult, Failure, Scope, Sink},
    graph::{Graph, Referent},
    load::Files,
    release::Release,
    source::Span,
    syntax::{Expr, Reference, Step},
    value::{Certainty, MissingInput, Trace, Type, Value},
};

/// One instance of one object.
#[derive(Clone, Copy)]
pub(crate) struct InstanceScope<'a> {
    pub(super) walk: &'a Walk<'a>,
    pub(super) earlier: Option<&'a Walk<'a>>,
    /// `None` once the walk is over, when nothing more is recorded.
    pub(super) notes: Option<&'a RefCell<Notes>>,
    /// Who is blamed for what goes wrong.
    pub(super) object: ObjectId,
    /// Where names are looked up, and in which of that module's instances.
    pub(super) module: usize,
    pub(super) copy: usize,
    /// What `count.index` and `each` stand for.
    pub(super) member: Option<&'a Member>,
    /// What `self` stands for, or a variable in its own validation.
    pub(super) own: Option<&'a Value>,
    /// Whether this instance exists at all.
    pub(super) exists: &'a Certainty,
}

impl<'a> InstanceScope<'a> {
    pub(super) fn new(walk: &'a Walk<'a>, object: ObjectId, copy: usize) -> Self {
        Self::in_module(walk, object, walk.context.graph[object].module, copy)
    }

    pub(crate) fn in_module(walk: &'a Walk<'a>, object: ObjectId, module: usize, copy: usize) -> Self {
        Self {
            walk,
            earlier: None,
            notes: None,
            object,
            module,
            copy,
            member: None,
            own: None,
            exists: &walk.copies[module][copy].exists,
        }
    }

    pub(super) fn note(&self, write: impl FnOnce(&mut Notes)) {
        if let Some(notes) = self.notes {
            write(&mut notes.borrow_mut());
        }
    }

    pub(super) fn of_member(self, member: &'a Member) -> Self {
        Self { member: Some(member), exists: self.exists.and_ref(&member.exists), ..self }
    }

    /// Where the arguments of this module's call are evaluated.
    pub(crate) fn in_caller(self) -> Self {
        let copy = self.expanded_module();
        let caller = self.graph().call_of(self.module).map_or(0, |call| self.graph()[call].module);
        Self { module: caller, copy: copy.parent, member: Some(&copy.member), ..self }
    }

    pub(super) fn graph(&self) -> &'a Graph<'a> {
        self.walk.context.graph
    }

    pub(super) fn expanded_module(&self) -> &'a ExpandedModule {
        &self.walk.copies[self.module][self.copy]
    }

    pub(crate) fn evaluate(&self, expr: &Expr) -> EvalResult {
        eval::evaluate(expr, self).or_else(|fault| self.recover(fault))
    }

    /// Turns a fault that only an unknown value brings about into a blocker.
    pub(super) fn recover(&self, fault: EvalError) -> EvalResult {
        match *fault.kind {
            EvalErrorKind::ShortenedList(trace) => {
                self.obstruct(Sink::ShortenedList, fault.span, trace.clone(), &Certainty::Certain);
                Ok(Value::unknown(Type::Any, trace))
            }
            _ => Err(fault),
        }
    }

    /// `refuses` is whether Terraform minds, given that this instance exists.
    pub(super) fn obstruct(&self, sink: Sink, span: Span, trace: Trace, refuses: &Certainty) {
        let (object, phase, certainty) =
            (self.object, self.walk.phase, self.exists.after_earlier_stages().and(refuses));
        self.note(|notes| notes.blockers.push(Blocker { object, phase, sink, span, trace, certainty }));
    }

    pub(super) fn up_to_provider(&self) -> Certainty {
        Certainty::HingesOn(MissingInput::Provider(self.object))
    }

    pub(super) fn fail(&self, fault: EvalError) {
        if !matches!(*fault.kind, EvalErrorKind::Upstream) {
            let failure = Failure { object: self.object, fault, certainty: self.exists.clone() };
            self.note(|notes| notes.failures.push(failure));
        }
    }

    fn builtin(&self, root: &str, name: &str, span: Span) -> EvalResult {
        let project = self.walk.context.project;
        let member = self.member.filter(|member| member.binds(root));
        Ok(match (root, name, member) {
            ("path", "module", _) => project.modules[self.module].path.clone().into(),
            ("path", "root", _) => project.modules[0].path.clone().into(),
            ("path", ..) => project.files.run_folder().to_string_lossy().as_ref().into(),
            (_, "workspace" | "env", _) => self.walk.context.workspace.clone(),
            (_, "applying", _) => false.into(),
            (_, "value", Some(member)) => member.value.clone(),
            (_, _, Some(member)) => member.index.clone(),
            ("count", ..)
                if project.release.has_flat_attributes()
                    && self.graph()[self.object].resource().is_some() =>
            {
                0_i64.into()
            }
            _ => {
                let argument = if root == "each" { "for_each" } else { "count" };
                return Err(EvalError::invalid(
                    span,
                    format!("`{root}.{name}` needs a block with `{argument}`"),
                ));
            }
        })
    }
}

impl Scope for InstanceScope<'_> {
    fn release(&self) -> Release {
        self.walk.context.release
    }

    fn files(&self) -> &Files {
        &self.walk.context.project.files
    }

    fn resolve<'a>(&self, reference: &'a Reference, span: Span) -> EvalResult<(Value, &'a [Step])> {
        let resolved = self.graph().resolve(self.module, reference);
        // The graph has reported it, and what reads it may be blocked all the same.
        if resolved.is_err() && self.notes.is_some() && !self.graph().undeclared.is_empty() {
            return Ok((Value::opaque(Type::Any, MissingInput::Undeclared), &[]));
        }
        let (referent, steps) =
            resolved.map_err(|missing| EvalError::new(span, EvalErrorKind::Undeclared(missing)))?;
        let is_flat = self.release().has_flat_attributes();
        let value = match referent {
            Referent::Resource(resource) if is_flat => return self.legacy_attribute(resource, steps, span),
            Referent::OwnInstance if is_flat => return self.legacy_attribute(self.object, steps, span),
            Referent::Resource(resource) => return self.resource_value(resource, steps, span),
            Referent::OwnInstance => {
                self.own.cloned().ok_or_else(|| EvalError::invalid(span, "there is no `self` here"))?
            }
            Referent::Value(object) if let Some(own) = self.own.filter(|_| object == self.object) => {
                own.clone()
            }
            Referent::Value(object) => match self.walk.evaluated(object, self.copy) {
                Some(Evaluated::Value(value)) => value.clone(),
                _ => return Err(EvalError::new(span, EvalErrorKind::Upstream)),
            },
            Referent::Module(call) => return self.module_value(call, steps, span),
            Referent::Output { call, key, output } => self.output_value(call, key, output, span)?,
            Referent::Builtin(root, name) => self.builtin(root, name, span)?,
        };
        if is_flat && let Some(step) = steps.iter().find(|step| !step.is_index()) {
            return Err(EvalError::invalid(
                step.span,
                "0.11 reads a key of a variable with brackets, not with a dot",
            ));
        }
        Ok((value, steps))
    }

    fn templates(&self) -> Option<&eval::modern::Templates> {
        Some(&self.walk.context.templates)
    }

    fn texts(&self) -> Option<&eval::Texts> {
        self.walk.context.texts.as_deref()
    }

    fn assumed(&self, guess: Sink, call: Span, element: &Trace) {
        let graph = self.graph();
        let is_new = |(other, _): (ObjectId, _)| {
            graph[other].is(Mode::Managed)
                && !self.walk.simulated.applied.contains(other)
                && !self.walk.context.is_stored(other)
        };
        // The plan works out a managed resource again, and the apply an output or a data source
        // that names a new resource.
        let keeps_answer = |reader: ObjectId| match self.walk.phase {
            Phase::Refresh if guess == Sink::AssumedLength => false,
            Phase::Refresh => graph[reader].is(Mode::Data) && !graph.dependencies(reader).any(is_new),
            Phase::Plan => graph[reader].resource().is_some(),
            Phase::Validate | Phase::Apply => false,
        };
        if graph.descendants([self.object]).iter().any(keeps_answer) {
            self.obstruct(guess, call, element.clone(), &Certainty::HingesOn(MissingInput::Applied));
        }
    }

    fn rendered(&self, template: &Arc<Expr>) {
        self.note(|Notes { templates, .. }| {
            if templates.last().is_none_or(|last| last.template.span != template.span) {
                templates.push(RenderedTemplate { object: self.object, template: template.clone() });
            }
        });
    }
}
