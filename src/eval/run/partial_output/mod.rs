//! Outputs that a stage evaluates although they also read something outside it.

mod legacy;
mod modern;

use crate::{
    address::ObjectId,
    eval::{EvalContext, Phase, SimulatedState, Walk},
    graph::Objects,
    source::Span,
    value::{MissingInput, Type, Value},
};

/// An output that makes a stage fail.
#[derive(Clone, Debug)]
pub(crate) struct PartialOutput {
    pub(crate) output: ObjectId,
    pub(crate) phase: Phase,
    /// The resource, module variable or output that the stage lacks, and where the output reads it.
    pub(crate) lacks: ObjectId,
    pub(crate) span: Span,
}

/// `changed` is what the apply graph of the stage holds and keeps.
pub(super) fn partial_outputs(
    plain: &Walk,
    simulated: &SimulatedState,
    (kept, refreshed): (&Objects, Option<&Objects>),
    changed: &Objects,
) -> Vec<PartialOutput> {
    let context = plain.context;
    let stage = Stage { context, simulated, kept, changed };
    if context.release.stages_evaluate_partial_outputs() {
        stage.failing_root_outputs(plain)
    } else if context.release.applies_only_diffs() {
        stage.failing_on_0_11(refreshed)
    } else {
        Vec::new()
    }
}

/// What the plan of a stage evaluates for its outputs beside all that it keeps, where an unknown can block it.
pub(super) fn trailing_outputs(context: &EvalContext, kept: &Objects) -> Objects {
    if !context.release.applies_only_diffs() {
        return modern::evaluated(context.graph, kept);
    }
    let (outputs, _) = legacy::evaluated(context.graph, kept, |_| true);
    outputs.into_iter().filter(|&output| !kept.contains(output)).collect()
}

struct Stage<'a> {
    context: &'a EvalContext<'a>,
    simulated: &'a SimulatedState,
    kept: &'a Objects,
    changed: &'a Objects,
}

impl Stage<'_> {
    fn is_in_state(&self, resource: ObjectId) -> bool {
        self.simulated.applied.contains(resource) || self.context.is_stored(resource)
    }
}

/// What stands for all that the stage has.
fn anything() -> Value {
    Value::opaque(Type::Any, MissingInput::Applied)
}
