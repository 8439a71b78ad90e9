//! What a reference to a resource gives, above all from 0.12 on.

use super::{Evaluated, InstanceScope, Phase, resource::ExpandedResource};
use crate::{
    address::{Mode, ObjectId},
    eval::{EvalError, EvalErrorKind, EvalResult},
    source::Span,
    syntax::{Step, StepKind},
    value::{Attributes, Reason, Type, Value},
};

impl InstanceScope<'_> {
    /// The result of a resource, unless this walk leaves it out.
    pub(super) fn expanded(&self, resource: ObjectId, span: Span) -> EvalResult<Option<&ExpandedResource>> {
        let is_left_out = !self.walk.selects(resource);
        match self.walk.evaluated(resource, self.copy) {
            Some(Evaluated::Resource(expanded)) => Ok(Some(expanded)),
            Some(_) if !is_left_out => Err(EvalError::new(span, EvalErrorKind::Upstream)),
            _ => Ok(None),
        }
    }

    /// Why nothing is known of a resource that this walk leaves out.
    pub(super) fn absence(&self, resource: ObjectId) -> Reason {
        match self.walk.phase {
            Phase::Validate => Reason::Validating,
            Phase::Refresh if self.graph()[resource].is(Mode::Data) => Reason::Untargeted,
            Phase::Refresh => Reason::AbsentAtRefresh,
            Phase::Plan | Phase::Apply => Reason::Created,
        }
    }

    /// A resource block from 0.12 on, with those of `steps` that are still to be taken from it.
    pub(super) fn resource_value<'s>(
        &self,
        resource: ObjectId,
        steps: &'s [Step],
        span: Span,
    ) -> EvalResult<(Value, &'s [Step])> {
        let whole = self.whole_resource(resource, steps, span)?;
        if let Value::List(instances) = &whole
            && matches!(instances.first(), Some(Value::Resource(_)))
            && let Some((name, rest)) = splat_of_one_attribute(steps)
            && let Some(expanded) = self.walk.expanded_resource(resource, self.copy)
            && let Some(list) = expanded.splat(name, || {
                let values: Option<Vec<_>> = expanded.instances.iter().map(|it| it.get(name)).collect();
                Some(Value::list(instances.kind, values?))
            })
        {
            return Ok((list, rest));
        }
        Ok((whole, steps))
    }

    fn whole_resource(&self, resource: ObjectId, steps: &[Step], span: Span) -> EvalResult {
        let name = steps.iter().find_map(Step::attribute).map_or("", |name| name.as_str());
        let absent = || Ok(Value::unknown(Type::Any, self.cause(resource, name, self.absence(resource))));
        let Some(expanded) =
            self.expanded(resource, span).transpose().filter(|_| self.walk.phase != Phase::Validate)
        else {
            return absent();
        };
        let ExpandedResource { expansion, value, .. } = expanded?;
        if let Some(misread) = self.misread_at_refresh(resource, expansion, name) {
            // Only a splat makes a list of a lone instance with no index. An index gives no type.
            let is_indexed = |step: &&Step| matches!(step.kind, StepKind::Index(_) | StepKind::Position(_));
            let trace = steps.first().filter(is_indexed).and_then(|_| misread.trace());
            return Ok(trace.map_or(misread, |trace| Value::unknown(Type::Any, trace)));
        }
        let is_repeated = self.graph()[resource].is_repeated();
        if let Some(key) =
            steps.first().and_then(Step::literal_key).filter(|_| is_repeated && expansion.vague.is_none())
            && expansion.position(&key).is_none()
        {
            return Err(EvalError::new(
                span,
                EvalErrorKind::AbsentInstance { resource, instances: expansion.list.len() },
            ));
        }
        Ok(value.clone())
    }
}

/// The name in `[*].name` or `.*.name`, with the steps that then apply to the whole list.
fn splat_of_one_attribute(steps: &[Step]) -> Option<(&str, &[Step])> {
    let [splat, attribute, rest @ ..] = steps else { return None };
    let ends = match splat.kind {
        StepKind::FullSplat => rest.is_empty(),
        StepKind::AttributeSplat => rest.first().is_none_or(Step::is_index),
        _ => false,
    };
    attribute.attribute().filter(|_| ends).map(|name| (name.as_str(), rest))
}
