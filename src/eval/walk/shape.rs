//! What the validate walk of 0.11 refuses.
//!
//! Where an argument is unknown, a provider checks it as it was written: a list must be in
//! brackets, and a map must not be.

use super::InstanceScope;
use crate::{
    config::{Repetition, Resource},
    eval::{EvalResult, Scope, Sink},
    provider::{AttributeSchema, Presence, Schema},
    syntax::{Attribute, Body, Expr, ExprKind, Item, Step},
    value::{Certainty, Trace, Type, Value},
};

impl InstanceScope<'_> {
    pub(super) fn validate(&self, resource: &Resource, schema: Option<&Schema>) -> EvalResult<()> {
        // Otherwise the plan walk meets each fault that these have here.
        if !matches!(resource.repetition, Repetition::Single) || has_index(&resource.body) {
            self.arguments(&resource.body, schema)?;
        }
        if !self.release().validates_raw_arguments() {
            return Ok(());
        }
        self.check_body(&resource.body, schema);
        for provisioner in &resource.provisioners {
            let schema = self.walk.context.project.providers.provisioner(&provisioner.kind.text);
            self.arguments(&provisioner.body, schema.as_deref())?;
            self.check_body(&provisioner.body, schema.as_deref());
            for connection in [&resource.connection, &provisioner.connection].into_iter().flatten() {
                self.arguments(connection, None)?;
            }
        }
        Ok(())
    }

    pub(super) fn check_body(&self, body: &Body, schema: Option<&Schema>) {
        for item in &body.items {
            let spec = schema.and_then(|schema| schema.field(&item.name().text));
            match item {
                Item::Block(block) => self.check_nested(&block.body, spec),
                Item::Attribute(attribute) if let ExprKind::Record(inner) = &attribute.value.kind => {
                    self.check_nested(inner, spec);
                }
                Item::Attribute(attribute) => {
                    let is_last = || {
                        body.attribute(&attribute.name.text)
                            .is_some_and(|last| last.span == attribute.value.span)
                    };
                    if spec.is_none_or(|spec| !spec.ty.is_primitive()) && is_last() {
                        self.check_attribute(attribute, spec);
                    }
                }
            }
        }
    }

    fn check_nested(&self, body: &Body, spec: Option<&AttributeSchema>) {
        match spec.map(|spec| &spec.nested) {
            Some(Some(nested)) => self.check_body(body, Some(&nested.schema)),
            Some(None) => {}
            None => self.check_body(body, None),
        }
    }

    fn check_attribute(&self, Attribute { name, value }: &Attribute, spec: Option<&AttributeSchema>) {
        let name = || name.text.clone();
        let fields =
            spec.and_then(|spec| spec.nested.as_ref()).map_or(&[][..], |nested| &nested.schema.fields);
        let needs_fields = fields.iter().any(|(_, field)| field.presence == Presence::Required);
        match (&value.kind, spec) {
            (ExprKind::Template(_), Some(spec)) if spec.ty.is_sequence() && !spec.accepts_scalar => {
                if let Some((trace, _)) = self.unknown(value) {
                    let sink = if needs_fields { Sink::Blocks(name()) } else { Sink::List(name()) };
                    self.obstruct(sink, value.span, trace, &Certainty::Certain);
                }
            }
            // With no schema, a list is the only thing that we know an argument could take.
            (ExprKind::Template(_), None) => {
                if let Some((trace, _)) = self.unknown(value).filter(|(_, ty)| ty.is_sequence()) {
                    self.obstruct(Sink::List(name()), value.span, trace, &self.up_to_provider());
                }
            }
            (ExprKind::List(elements), _) => {
                let is_map = spec.is_some_and(|spec| matches!(spec.ty, Type::Map(_)));
                for element in elements {
                    if let ExprKind::Record(inner) = &element.kind {
                        self.check_nested(inner, spec);
                    } else if (is_map || needs_fields)
                        && let Some((trace, _)) = self.unknown(element)
                    {
                        let only = (elements.len() == 1).then_some(element.span);
                        let sink =
                            if is_map { Sink::BracketedMap(name(), only) } else { Sink::Blocks(name()) };
                        self.obstruct(sink, value.span, trace, &Certainty::Certain);
                    }
                }
            }
            _ => {}
        }
    }

    fn unknown(&self, expr: &Expr) -> Option<(Trace, Type)> {
        match self.evaluate(expr) {
            Ok(Value::Unknown(unknown)) => Some((unknown.trace.clone(), unknown.ty.clone())),
            _ => None,
        }
    }
}

/// Only an index can fail for an unknown value and pass once that is known.
fn has_index(body: &Body) -> bool {
    let mut is_found = false;
    body.visit_values(&mut |value| {
        value.visit_references(&mut |reference, _| is_found |= reference.steps.iter().any(Step::is_index));
    });
    is_found
}
