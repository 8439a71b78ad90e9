//! The scope of an expression that the user asks about.

use super::{Evaluated, InstanceScope, Walk};
use crate::{
    address::{Key, ModuleInstance, ObjectId},
    diagnostic::nearest,
    eval::{EvalError, EvalErrorKind, EvalResult, Scope, Texts},
    graph::{Kind, Undeclared},
    load::Files,
    release::Release,
    source::Span,
    syntax::{Reference, Step},
    value::Value,
};

/// One instance of a module after a walk. Unlike Terraform's console, it can name `output.NAME`.
pub(crate) struct Console<'a>(InstanceScope<'a>);

impl<'a> Console<'a> {
    /// One for each instance of each module, the root first.
    pub(crate) fn all(walk: &'a Walk<'a>) -> impl Iterator<Item = Self> {
        let copies = walk.copies.iter().enumerate();
        // No object is to blame here, and `resolve` keeps out the names that would read one.
        copies.flat_map(move |(module, copies)| {
            (0..copies.len()).map(move |copy| Self(InstanceScope::in_module(walk, ObjectId(0), module, copy)))
        })
    }

    pub(crate) fn address(&self) -> &'a ModuleInstance {
        &self.0.expanded_module().address
    }

    /// A call without a key stands for each of its instances, and so does one whose keys we lack.
    pub(crate) fn is_named_by(&self, wanted: &ModuleInstance) -> bool {
        let (own, wanted) = (self.address().steps(), wanted.steps());
        own.len() == wanted.len()
            && own.iter().zip(wanted).all(|((call, key), (wanted_call, wanted_key))| {
                call == wanted_call && (key == wanted_key || *key == Key::Any || *wanted_key == Key::None)
            })
    }

    pub(crate) fn output(&self, name: &str, span: Span) -> EvalResult {
        let InstanceScope { walk, module, copy, .. } = self.0;
        let graph = walk.context.graph;
        let outputs = || {
            graph.objects_of(module).filter_map(|object| match graph[object].kind {
                Kind::Output(output) => Some((object, output.name.as_str())),
                _ => None,
            })
        };
        let Some((output, _)) = outputs().find(|(_, declared)| *declared == name) else {
            let near = nearest(name, outputs().map(|(_, name)| name)).map(|near| format!("output.{near}"));
            let missing = Undeclared { name: format!("output.{name}"), noun: "output", near };
            return Err(EvalError::new(span, EvalErrorKind::Undeclared(missing)));
        };
        match walk.evaluated(output, copy) {
            Some(Evaluated::Value(value)) => Ok(value.clone()),
            _ => Err(EvalError::new(span, EvalErrorKind::Upstream)),
        }
    }
}

impl Scope for Console<'_> {
    fn release(&self) -> Release {
        self.0.release()
    }

    fn files(&self) -> &Files {
        self.0.files()
    }

    fn resolve<'a>(&self, reference: &'a Reference, span: Span) -> EvalResult<(Value, &'a [Step])> {
        match (reference.root.as_str(), reference.steps.split_first()) {
            (root @ ("count" | "each" | "self"), _) => {
                Err(EvalError::invalid(span, format!("`{root}` has a value only inside a block")))
            }
            ("output", Some((first, rest))) if let Some(name) = first.attribute() => {
                Ok((self.output(name, span)?, rest))
            }
            _ => self.0.resolve(reference, span),
        }
    }

    fn texts(&self) -> Option<&Texts> {
        self.0.texts()
    }
}
