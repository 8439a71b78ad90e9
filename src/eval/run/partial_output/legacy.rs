//! The outputs that fail in a stage of 0.11.

use std::cell::Cell;

use super::{PartialOutput, Stage, anything};
use crate::{
    address::{Mode, ObjectId},
    config::Repetition,
    eval::{EvalError, Phase, legacy, scope::Resolving, walk::Access},
    graph::{Edge, EdgeKind, Graph, Kind, Objects, Referent},
    syntax::{ExprKind, Step},
    value::{ListKind, Value},
};

impl Stage<'_> {
    /// `selected` is what the refresh visits, where that is less than the plan does.
    pub(super) fn failing_on_0_11(&self, selected: Option<&Objects>) -> Vec<PartialOutput> {
        let (graph, changed) = (self.context.graph, self.changed);
        let is_resource = |object: ObjectId| graph[object].resource().is_some();
        let (_, refreshed) = evaluated(graph, selected.unwrap_or(self.kept), |_| true);
        let at_refresh = selected.map(|selected| {
            self.failing(Phase::Refresh, selected, &refreshed, |object| !graph[object].is(Mode::Managed))
        });
        let at_plan = self.failing(Phase::Plan, self.kept, &refreshed, |_| true);
        let is_applied = |object| !is_resource(object) || changed.contains(object);
        let at_apply = self.failing(Phase::Apply, changed, &refreshed, is_applied);
        at_refresh.into_iter().flatten().chain(at_plan).chain(at_apply).collect()
    }

    /// The outputs that fail in a walk which has the `present` objects and keeps `selected`.
    fn failing(
        &self,
        phase: Phase,
        selected: &Objects,
        refreshed: &Objects,
        present: impl Fn(ObjectId) -> bool,
    ) -> Vec<PartialOutput> {
        let graph = self.context.graph;
        let (outputs, reached) = evaluated(graph, selected, present);
        let is_unset = |variable| {
            !reached.contains(variable)
                && matches!(graph[variable].kind, Kind::Variable(it, Some(_)) if it.default.is_none())
        };
        // An output that the state lacks is unknown before the apply, and an error during it.
        let is_unwritten = |it| {
            phase == Phase::Apply
                && !reached.contains(it)
                && !refreshed.contains(it)
                && !self.context.is_stored(it)
        };
        let failure = |output: ObjectId| {
            let Kind::Output(config) = graph[output].kind else { return None };
            // What was last read and is outside the stage.
            let lacking = Cell::new(None);
            let scope = Resolving::new(graph.project, |reference, span| {
                let steps = &reference.steps;
                let index = &steps[steps.iter().position(Step::is_index).unwrap_or(steps.len())..];
                let (lacks, value) = match graph.resolve(graph[output].module, reference) {
                    Ok((Referent::Resource(it), steps)) if !self.kept.contains(it) => {
                        (it, Access::parse(steps).and_then(|access| self.outside(it, &access, phase)))
                    }
                    Ok((Referent::Value(it), _)) if is_unset(it) => (it, None),
                    Ok((Referent::Output { output, .. }, _)) if is_unwritten(output) => (output, None),
                    _ => return Ok((anything(), index)),
                };
                if !matches!(value, Some(Value::Opaque(_))) {
                    lacking.set(Some((lacks, span)));
                }
                Ok((value.ok_or_else(|| EvalError::invalid(span, "it is outside the stage"))?, index))
            });
            legacy::evaluate(&config.value, &scope).err()?;
            let (lacks, span) = lacking.get()?;
            Some(PartialOutput { output, phase, lacks, span })
        };
        outputs.into_iter().filter_map(failure).collect()
    }

    /// What a reference to a resource outside the stage gives. `None` where it fails.
    fn outside(&self, resource: ObjectId, access: &Access, phase: Phase) -> Option<Value> {
        let graph = self.context.graph;
        let count = graph[resource].repetition().and_then(Repetition::expr);
        let is_interpolated = count.is_some_and(|count| matches!(count.kind, ExprKind::Template(_)));
        let is_zero = count.is_some_and(|it| {
            matches!(it.kind, ExprKind::Integer(0)) || it.as_str().is_some_and(|it| it == "0")
        });
        let is_in_state = self.is_in_state(resource);
        let module_has_state = || {
            let mut neighbours =
                graph.objects_of(graph[resource].module).filter(|&other| graph[other].resource().is_some());
            neighbours.any(|other| self.changed.contains(other) || self.is_in_state(other))
        };
        let works = match (access.index, phase) {
            (None, Phase::Apply) if !is_in_state => return Some(Value::list(ListKind::Tuple, [])),
            (None, Phase::Apply) => true,
            // No walk has evaluated the count, so its text is read as a number.
            _ if is_interpolated && (access.index.is_none() || access.is_count()) => false,
            (_, Phase::Refresh) => true,
            (None, _) => is_zero || is_in_state || !module_has_state(),
            (Some(_), _) => access.is_count() || is_in_state,
        };
        works.then(anything)
    }
}

/// The outputs that such a walk evaluates, and `selected` with each output that is a candidate.
pub(super) fn evaluated(
    graph: &Graph,
    selected: &Objects,
    present: impl Fn(ObjectId) -> bool,
) -> (Vec<ObjectId>, Objects) {
    let counts = |(other, edge): (ObjectId, Edge)| {
        matches!(edge.kind, EdgeKind::Reference | EdgeKind::DependsOn).then_some(other)
    };
    // An output is a candidate where it reads something that is kept, or another candidate.
    let mut reached = selected.clone();
    let mut pending: Vec<ObjectId> = selected.iter().collect();
    while let Some(object) = pending.pop() {
        let readers = graph.dependents(object).filter_map(counts);
        pending.extend(readers.filter(|&reader| graph[reader].is_output() && reached.insert(reader)));
    }
    let is_evaluated = |output: ObjectId| {
        graph.dependents(output).filter_map(counts).any(|reader| reached.contains(reader))
            || graph
                .dependencies(output)
                .filter_map(counts)
                .all(|read| reached.contains(read) || !present(read))
    };
    let outputs = reached.iter().filter(|&object| graph[object].is_output() && is_evaluated(object));
    (outputs.collect(), reached)
}
