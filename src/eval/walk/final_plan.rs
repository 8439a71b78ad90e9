//! Unknown values that a provider leaves out of its plan, so that the apply finds that plan inconsistent.

use super::{InstanceScope, Phase, instance::Instance};
use crate::{
    config::Resource,
    eval::{Inconsistency, Sink},
    provider::NestedSyntax,
    syntax::Body,
    value::{Certainty, MissingInput, Trace, Value},
};

impl InstanceScope<'_> {
    /// At the argument `name`, or else at the block.
    pub(super) fn inconsistent(&self, kind: Inconsistency, name: &str, trace: Trace, certainty: &Certainty) {
        let Some(resource) = self.graph()[self.object].resource().filter(|_| self.walk.phase == Phase::Plan)
        else {
            return;
        };
        let written =
            resource.body.attribute(name).or_else(|| dynamic(&resource.body, name)?.attribute("for_each"));
        self.obstruct(Sink::FinalPlan(kind), written.map_or(resource.span, |it| it.span), trace, certainty);
    }

    /// An attribute that is written as blocks gets one element for an unknown `dynamic` block.
    pub(super) fn check_dynamic_blocks(&self, resource: &Resource, instance: &Instance) {
        for (name, value) in instance.arguments.iter().filter(|(_, it)| !it.is_wholly_known()) {
            let nested = instance.schema().and_then(|it| it.field(name)?.nested.as_ref());
            let unknown = match value {
                Value::List(blocks) => blocks.iter().find(|it| matches!(it, Value::Unknown(_))),
                other => Some(other).filter(|it| matches!(it, Value::Unknown(_))),
            };
            if nested.is_some_and(|it| it.syntax == NestedSyntax::AttributeOrBlock)
                && dynamic(&resource.body, name).is_some()
                && let Some(trace) = unknown.and_then(Value::trace)
            {
                // It passes where there turns out to be just one.
                let certainty = Certainty::HingesOn(MissingInput::Applied);
                self.inconsistent(Inconsistency::DynamicBlock(name.clone()), name, trace, &certainty);
            }
        }
    }
}

fn dynamic<'b>(body: &'b Body, name: &str) -> Option<&'b Body> {
    body.blocks("dynamic").find(|it| it.labels.first().is_some_and(|it| it.text == name)).map(|it| &it.body)
}
