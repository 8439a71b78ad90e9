//! What a reference to a resource gives in 0.11, which reads one attribute at a time.

use itertools::Itertools;

use super::{Evaluated, InstanceScope, Phase, instance::Instance, resource::ExpandedResource};
use crate::{
    address::{Mode, ObjectId},
    eval::{EvalError, EvalErrorKind, EvalResult, Sink},
    source::Span,
    syntax::{Step, StepKind},
    value::{Attributes, Certainty, ListKind, MissingInput, Opaque, Type, Value},
};

/// A reference to a resource of 0.11, after the resource's name.
#[derive(Clone, Copy)]
pub(crate) struct Access<'s> {
    /// `None` for a splat.
    pub(crate) index: Option<usize>,
    pub(crate) attribute: &'s str,
    /// The dotted keys after the attribute.
    pub(crate) keys: &'s [Step],
    /// The index in brackets, if there is one.
    pub(crate) rest: &'s [Step],
}

impl<'s> Access<'s> {
    pub(crate) fn parse(steps: &'s [Step]) -> Option<Self> {
        let (dotted, rest) = steps.split_at(steps.iter().position(Step::is_index).unwrap_or(steps.len()));
        let (index, field) = match dotted {
            [Step { kind: StepKind::AttributeSplat, .. }, field @ ..] => (None, field),
            [Step { kind: StepKind::Position(at), .. }, field @ ..] => (Some(*at), field),
            field => (Some(0), field),
        };
        let (attribute, keys) = field.split_first()?;
        Some(Self { index, attribute: attribute.attribute()?, keys, rest })
    }

    pub(crate) fn is_count(&self) -> bool {
        self.attribute == "count" && self.keys.is_empty() && self.index.is_some()
    }
}

impl InstanceScope<'_> {
    pub(super) fn legacy_attribute<'s>(
        &self,
        resource: ObjectId,
        steps: &'s [Step],
        span: Span,
    ) -> EvalResult<(Value, &'s [Step])> {
        let access = Access::parse(steps).ok_or_else(|| {
            EvalError::invalid(span, "0.11 reads a resource one attribute at a time: TYPE.NAME.ATTRIBUTE")
        })?;
        let expanded = if self.walk.phase == Phase::Validate { None } else { self.expanded(resource, span)? };
        let value = match (expanded, access.index) {
            (None, _) => self.left_out(resource, &access),
            (Some(expanded), _) if access.is_count() => expanded.expansion.count(),
            (Some(expanded), None) => self.splat(expanded, resource, &access, span)?,
            (Some(expanded), Some(index)) => {
                let index = if expanded.expansion.vague.is_some() { 0 } else { index };
                let instances = expanded.instances.len();
                let instance = expanded.instances.get(index);
                match instance.map(|instance| self.field(instance, resource, &access, span)) {
                    Some(Some(value)) => value,
                    _ if self.walk.phase == Phase::Refresh => self.left_out(resource, &access),
                    Some(None) => return Err(self.missing_attribute(resource, &access, span)),
                    None => {
                        return Err(EvalError::new(
                            span,
                            EvalErrorKind::AbsentInstance { resource, instances },
                        ));
                    }
                }
            }
        };
        Ok((value, access.rest))
    }

    /// What is known of a resource that the walk has no instance of: the count that validate found.
    fn left_out(&self, resource: ObjectId, access: &Access) -> Value {
        let validated = self.earlier.filter(|_| self.walk.phase == Phase::Refresh);
        if let Some(Evaluated::Resource(validated)) =
            validated.and_then(|walk| walk.evaluated(resource, self.copy))
        {
            if access.is_count() {
                return validated.expansion.count();
            }
            if access.index.is_none() && validated.instances.is_empty() {
                return Value::list(ListKind::Tuple, []);
            }
            if let (None, Some(extent)) = (access.index, &validated.expansion.vague) {
                let unknown = Value::unknown(
                    Type::list(Type::Any),
                    self.cause(resource, access.attribute, self.absence(resource)),
                );
                return unknown.and(&extent.has_some());
            }
        }
        let spec = self.walk.context.schema(resource).and_then(|schema| schema.field(access.attribute));
        let ty = match spec {
            _ if access.index.is_none() => Type::list(Type::Any),
            _ if access.attribute == "id" || access.is_count() => Type::String,
            Some(spec) if access.keys.is_empty() => spec.ty.clone(),
            _ => Type::Any,
        };
        Value::unknown(ty, self.cause(resource, access.attribute, self.absence(resource)))
    }

    /// Skips the instances that lack the attribute, and fails only where all do.
    fn splat(
        &self,
        expanded: &ExpandedResource,
        resource: ObjectId,
        access: &Access,
        span: Span,
    ) -> EvalResult {
        let fields =
            || expanded.instances.iter().filter_map(|instance| self.field(instance, resource, access, span));
        if expanded.expansion.vague.is_some() {
            return Ok(expanded.expansion.collect(fields()));
        }
        let gather = || {
            let values: Vec<Value> = fields().collect();
            (!values.is_empty() || expanded.instances.is_empty())
                .then(|| Value::list(ListKind::Tuple, values))
        };
        // These can be a blocker, which each reader has to meet for itself.
        let may_obstruct = !access.keys.is_empty() || self.is_remote_state(resource);
        match if may_obstruct { gather() } else { expanded.splat(access.attribute, gather) } {
            Some(list) => Ok(list),
            None if self.walk.phase == Phase::Refresh => Ok(self.left_out(resource, access)),
            None => Err(self.missing_attribute(resource, access, span)),
        }
    }

    fn field(&self, instance: &Instance, resource: ObjectId, access: &Access, span: Span) -> Option<Value> {
        // Refresh keeps nothing of a data source that it does not read, not even its arguments.
        if self.walk.phase == Phase::Refresh
            && self.graph()[resource].is(Mode::Data)
            && let Some(trace) = instance.awaited(access.attribute)
        {
            return Some(Value::unknown(Type::Any, trace));
        }
        let mut value = instance.get(access.attribute)?;
        let is_recorded = instance.schema().is_some_and(|schema| schema.fully_recorded);
        if let Value::Unknown(unknown) = &value
            && self.walk.phase == Phase::Plan
        {
            self.check_presence(instance, resource, access, span, unknown);
        }
        let unrecorded = || Value::opaque(Type::Any, MissingInput::Provider(resource));
        let mut keys = access.keys;
        while let Some((step, rest)) = keys.split_first() {
            value = match (&value, &step.kind) {
                (Value::Unknown(unknown), _) => {
                    return Some(Value::unknown(Type::Any, unknown.trace.clone()));
                }
                (Value::Opaque(opaque), _) => {
                    opaque.element().unwrap_or_else(|| Opaque::like(opaque, Type::Any).into())
                }
                (Value::List(list), StepKind::Position(at)) if *at < list.len() => list[*at].clone(),
                (Value::Resource(block), StepKind::Attribute(name)) => {
                    block.get(name).unwrap_or_else(unrecorded)
                }
                (Value::Map(map), _) => {
                    // The state is flat, so a key may have dots of its own.
                    let dotted = keys.iter().map(key_text).join(".");
                    match (map.get(dotted.as_str()), map.get(key_text(step).as_str())) {
                        (Some(whole), _) => return Some(whole.clone()),
                        (_, Some(first)) => first.clone(),
                        _ if is_recorded && keys.len() == access.keys.len() => return None,
                        _ => unrecorded(),
                    }
                }
                _ => return Some(unrecorded()),
            };
            keys = rest;
        }
        Some(value)
    }

    /// An unknown map has no keys at all in a plan, and an unread remote state has no outputs.
    fn check_presence(
        &self,
        instance: &Instance,
        resource: ObjectId,
        access: &Access,
        span: Span,
        unknown: &crate::value::Unknown,
    ) {
        let spec = instance.schema().and_then(|schema| schema.field(access.attribute));
        let is_setting =
            ["backend", "config", "defaults", "environment", "id", "workspace"].contains(&access.attribute);
        if self.is_remote_state(resource) && !is_setting {
            let trace = instance.awaited(access.attribute).unwrap_or_else(|| unknown.trace.clone());
            return self.obstruct(Sink::UnreadOutput, span, trace, &Certainty::Certain);
        }
        let Some(key) = access.keys.first() else { return };
        let refuses = match spec {
            Some(spec) if matches!(spec.ty, Type::Map(_)) => Certainty::Certain,
            None if key.attribute().is_some() => Certainty::HingesOn(MissingInput::Provider(resource)),
            _ => return,
        };
        let takes_brackets = access.index.is_some()
            && access.keys.len() == 1
            && access.rest.is_empty()
            && refuses.is_certain();
        self.obstruct(
            Sink::DottedKey(takes_brackets.then_some(key.span)),
            span,
            unknown.trace.clone(),
            &refuses,
        );
    }

    fn is_remote_state(&self, resource: ObjectId) -> bool {
        self.graph()[resource].resource().is_some_and(|it| it.name.kind == "terraform_remote_state")
    }

    fn missing_attribute(&self, resource: ObjectId, access: &Access, span: Span) -> EvalError {
        let name = self.graph()[resource].name();
        EvalError::invalid(
            span,
            match access.keys {
                [] => format!(
                    "{name} has no attribute `{}`, since it is optional and not set",
                    access.attribute
                ),
                _ => format!("`{}` of {name} has no such key", access.attribute),
            },
        )
    }
}

fn key_text(step: &Step) -> String {
    match &step.kind {
        StepKind::Attribute(name) => name.to_string(),
        StepKind::Position(at) => at.to_string(),
        _ => "*".into(),
    }
}
