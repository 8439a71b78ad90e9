//! Outputs that a stage evaluates although they also read something outside it.

use std::cell::RefCell;

use super::{Fault, Phase, Progress, Run, Scope, World, legacy, walk::Access};
use crate::{
    address::{Mode, ObjectId},
    config::Repetition,
    graph::{EdgeKind, Kind, Objects, Referent},
    load::Files,
    release::Release,
    source::Span,
    syntax::{ExprKind, Reference, Step},
    value::{ListKind, Type, Unseen, Value},
};

/// An output that makes a stage fail.
#[derive(Clone, Debug)]
pub(crate) struct PartialOutput {
    pub(crate) output: ObjectId,
    pub(crate) phase: Phase,
    /// The resource or module variable that the stage lacks, and where the output reads it.
    pub(crate) lacks: ObjectId,
    pub(crate) span: Span,
}

/// `changed` is what the apply graph of the stage holds and keeps.
pub(crate) fn partial_outputs(
    world: &World,
    progress: &Progress,
    targets: &[ObjectId],
    changed: &Objects,
) -> Vec<PartialOutput> {
    let graph = world.graph;
    let kept = graph.pulled_in(targets.iter().copied());
    let stage = Stage { world, progress, kept: &kept, changed };
    if world.release.stages_evaluate_partial_outputs() {
        return stage.indexing_outputs();
    }
    if !world.release.is_legacy() {
        return Vec::new();
    }
    let is_resource = |object: ObjectId| graph[object].resource().is_some();
    let at_refresh = Run::selected_at_refresh(world, progress, targets)
        .map(|selected| stage.failing(Phase::Refresh, &selected, |object| !graph[object].is(Mode::Managed)));
    let at_plan = stage.failing(Phase::Plan, &kept, |_| true);
    let at_apply =
        stage.failing(Phase::Apply, changed, |object| !is_resource(object) || changed.contains(object));
    at_refresh.into_iter().flatten().chain(at_plan).chain(at_apply).collect()
}

struct Stage<'a> {
    world: &'a World<'a>,
    progress: &'a Progress,
    kept: &'a Objects,
    changed: &'a Objects,
}

impl Stage<'_> {
    fn is_in_state(&self, resource: ObjectId) -> bool {
        self.progress.applied.contains(resource) || self.world.is_stored(resource)
    }

    /// In 0.11, the outputs that fail in a walk which has the `present` objects and keeps `selected`.
    fn failing(
        &self,
        phase: Phase,
        selected: &Objects,
        present: impl Fn(ObjectId) -> bool,
    ) -> Vec<PartialOutput> {
        let graph = self.world.graph;
        let counts = |(other, edge): (ObjectId, crate::graph::Edge)| {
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
        let failure = |output: ObjectId| {
            let Kind::Output(config) = graph[output].kind else { return None };
            let module = graph[output].module;
            let reader =
                Reader { stage: self, phase, selected: &reached, module, lacking: RefCell::new(None) };
            legacy::evaluate(&config.value, &reader).err()?;
            let (lacks, span) = reader.lacking.into_inner()?;
            Some(PartialOutput { output, phase, lacks, span })
        };
        outputs.filter_map(failure).collect()
    }

    /// The root's outputs that read the stage and index a resource outside it.
    fn indexing_outputs(&self) -> Vec<PartialOutput> {
        let graph = self.world.graph;
        let mut failures = Vec::new();
        let is_resource = |object: ObjectId| graph[object].resource().is_some();
        for root_output in graph.objects_of(0).filter(|&object| graph[object].is_output()) {
            let between = graph.ancestors([root_output], |next, kind| kind.pulls() && !is_resource(next));
            let mut read = between.iter().flat_map(|object| graph.dependencies(object)).map(|(read, _)| read);
            if !read.any(|read| is_resource(read) && self.kept.contains(read)) {
                continue;
            }
            let Kind::Output(config) = graph[root_output].kind else { continue };
            let mut guarded = Vec::new();
            config.value.visit(&mut |expr| match &expr.kind {
                ExprKind::Call(call) if matches!(call.name.text.as_str(), "try" | "can") => {
                    guarded.push(expr.span)
                }
                ExprKind::Reference(reference) if !guarded.iter().any(|guard| guard.contains(expr.span)) => {
                    if let Ok((Referent::Resource(lacks), [step, ..])) = graph.resolve(0, reference)
                        && step.is_index()
                        && !self.kept.contains(lacks)
                        && !self.is_in_state(lacks)
                    {
                        failures.push(PartialOutput {
                            output: root_output,
                            phase: Phase::Apply,
                            lacks,
                            span: expr.span,
                        });
                    }
                }
                _ => {}
            });
        }
        failures
    }
}

/// The scope of an output in a stage: all that is kept is opaque, and the rest may be missing.
struct Reader<'a> {
    stage: &'a Stage<'a>,
    phase: Phase,
    selected: &'a Objects,
    module: usize,
    /// What was last read and is outside the stage.
    lacking: RefCell<Option<(ObjectId, Span)>>,
}

impl Reader<'_> {
    /// `None` where the reference fails.
    fn outside(&self, resource: ObjectId, access: &Access) -> Option<Value> {
        let graph = self.stage.world.graph;
        let count = graph[resource].repetition().and_then(Repetition::expr);
        let is_interpolated = count.is_some_and(|count| matches!(count.kind, ExprKind::Template(_)));
        let is_zero = count.is_some_and(|it| {
            matches!(it.kind, ExprKind::Integer(0)) || it.as_str().is_some_and(|it| it == "0")
        });
        let is_in_state = self.stage.is_in_state(resource);
        let module_has_state = || {
            let mut neighbours =
                graph.objects_of(self.module).filter(|&other| graph[other].resource().is_some());
            neighbours.any(|other| self.stage.changed.contains(other) || self.stage.is_in_state(other))
        };
        let works = match (access.index, self.phase) {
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

fn anything() -> Value {
    Value::opaque(Type::Any, Unseen::Applied)
}

impl Scope for Reader<'_> {
    fn release(&self) -> Release {
        self.stage.world.release
    }

    fn files(&self) -> &Files {
        &self.stage.world.project.files
    }

    fn resolve<'a>(&self, reference: &'a Reference, span: Span) -> Result<(Value, &'a [Step]), Fault> {
        let graph = self.stage.world.graph;
        let index = &reference.steps
            [reference.steps.iter().position(Step::is_index).unwrap_or(reference.steps.len())..];
        let (lacks, value) = match graph.resolve(self.module, reference) {
            Ok((Referent::Resource(resource), steps)) if !self.stage.kept.contains(resource) => {
                (resource, Access::parse(steps).and_then(|access| self.outside(resource, &access)))
            }
            Ok((Referent::Value(variable), _))
                if !self.selected.contains(variable)
                    && matches!(graph[variable].kind, Kind::Variable(it, Some(_)) if it.default.is_none()) =>
            {
                (variable, None)
            }
            _ => return Ok((anything(), index)),
        };
        if !matches!(value, Some(Value::Opaque(_))) {
            self.lacking.replace(Some((lacks, span)));
        }
        Ok((value.ok_or_else(|| Fault::invalid(span, "it is outside the stage"))?, index))
    }
}
