//! The outputs that fail in a stage, from 0.12 on.
//!
//! A stage skips each root output that depends on a resource outside it. But the apply of OpenTofu, and
//! of Terraform 1.3 to 1.9, first drops from its graph the resources that only root outputs read, and a
//! repeated one then has no instances.

use std::cell::Cell;

use itertools::Itertools;

use super::{PartialOutput, Stage, anything};
use crate::{
    address::ObjectId,
    config::Repetition,
    eval::{EvalError, InstanceScope, Phase, Scope, Walk, modern},
    graph::{Graph, Kind, Objects, Referent},
    load::Files,
    release::Release,
    source::Span,
    syntax::{Expr, ExprKind, Reference, Step},
    value::{ListKind, MapKind, Value},
};

impl Stage<'_> {
    pub(super) fn failing_root_outputs(&self, plain: &Walk) -> Vec<PartialOutput> {
        let graph = self.context.graph;
        let outputs = || graph.objects_of(0).filter(|&object| graph[object].is_output());
        let held = held_by_values(graph, outputs());
        let is_present = |object: ObjectId| {
            self.kept.contains(object)
                || held.contains(object)
                || matches!(graph[object].kind, Kind::WholeModule(_))
        };
        let is_evaluated = |output: ObjectId| {
            let above = graph.ancestors([output], |next, kind| kind.pulls() && is_present(next));
            let mut resources = above.iter().filter(|&it| graph[it].resource().is_some()).peekable();
            resources.peek().is_some() && resources.all(|resource| self.kept.contains(resource))
        };
        let failure = |output: ObjectId| {
            let Kind::Output(config) = graph[output].kind else { return None };
            let reader =
                Reader { stage: self, plain: plain.scopes(output).next()?, lacking: Cell::new(None) };
            let (lacks, span) = reader.lack_of(&config.value)?;
            Some(PartialOutput { output, phase: Phase::Apply, lacks, span })
        };
        outputs().filter_map(failure).filter(|failure| is_evaluated(failure.output)).collect()
    }
}

/// What stays in the apply graph for the sake of the root `outputs`. A module that is read whole
/// keeps its outputs there, and none of its other objects.
fn held_by_values(graph: &Graph, outputs: impl Iterator<Item = ObjectId>) -> Objects {
    let read = |reader| graph.dependencies(reader).filter(|(_, edge)| edge.kind.pulls()).map(|(it, _)| it);
    let mut pending: Vec<_> = outputs.flat_map(read).filter(|&it| graph[it].resource().is_none()).collect();
    let mut held = Objects::default();
    while let Some(object) = pending.pop() {
        if held.insert(object) {
            let is_module = matches!(graph[object].kind, Kind::WholeModule(_));
            pending.extend(read(object).filter(|&it| !is_module || graph[it].is_output()));
        }
    }
    held
}

/// A resource outside the stage, and where it is read.
type Lack = (ObjectId, Span);

struct Reader<'a> {
    stage: &'a Stage<'a>,
    /// The output in a plain plan.
    plain: InstanceScope<'a>,
    /// What was read last.
    lacking: Cell<Option<Lack>>,
}

impl Reader<'_> {
    fn lack_of(&self, expr: &Expr) -> Option<Lack> {
        self.fails_for(expr).or_else(|| self.may_fail_for(expr))
    }

    fn fails_for(&self, expr: &Expr) -> Option<Lack> {
        self.lacking.set(None);
        modern::evaluate(expr, self).err().and(self.lacking.get())
    }

    /// The same for the branches, fallbacks and loop bodies that values which we do not have may lead into.
    fn may_fail_for(&self, whole: &Expr) -> Option<Lack> {
        let (mut harmless, mut lack) = (Vec::<Span>::new(), None);
        whole.visit(&mut |expr| {
            if lack.is_some() || harmless.iter().any(|span| span.contains(expr.span)) {
                return;
            }
            match &expr.kind {
                ExprKind::Call(call) if call.name.text == "can" => harmless.push(expr.span),
                ExprKind::Call(call) if call.name.text == "try" => {
                    harmless.push(expr.span);
                    lack = self.all_may_fail_for(&call.arguments);
                }
                ExprKind::Conditional(operands) => {
                    let [test, first, second] = &**operands;
                    match modern::evaluate(test, self) {
                        Ok(Value::Bool(side)) => harmless.push(if side { second.span } else { first.span }),
                        _ => lack = self.fails_for(first).or_else(|| self.fails_for(second)),
                    }
                }
                ExprKind::For(each) => match modern::evaluate(&each.head.collection, self) {
                    Ok(Value::List(list)) if list.is_empty() => harmless.push(expr.span),
                    Ok(Value::Map(map)) if map.is_empty() => harmless.push(expr.span),
                    _ => lack = each.key.iter().chain([&each.value]).find_map(|it| self.fails_for(it)),
                },
                _ => {}
            }
        });
        lack
    }

    /// An attempt also fails where it would in a plain run, as on a resource that is switched off.
    fn all_may_fail_for(&self, attempts: &[Expr]) -> Option<Lack> {
        let (lacks, others): (Vec<Lack>, Vec<&Expr>) =
            attempts.iter().map(|attempt| self.lack_of(attempt).ok_or(attempt)).partition_result();
        let last = *lacks.last()?;
        others.into_iter().all(|attempt| modern::may_fail(attempt, &self.plain)).then_some(last)
    }
}

impl Scope for Reader<'_> {
    fn release(&self) -> Release {
        self.stage.context.release
    }

    fn files(&self) -> &Files {
        &self.stage.context.project.files
    }

    fn resolve<'a>(&self, reference: &'a Reference, span: Span) -> Result<(Value, &'a [Step]), EvalError> {
        let (stage, graph) = (self.stage, self.stage.context.graph);
        let (resource, steps) = match graph.resolve(0, reference) {
            Ok((Referent::Resource(it), steps)) if !stage.kept.contains(it) && !stage.is_in_state(it) => {
                (it, steps)
            }
            Ok((Referent::Value(_), _))
                if let Ok((value, steps)) = self.plain.resolve(reference, span)
                    && value.is_concrete() =>
            {
                return Ok((value, steps));
            }
            _ => return Ok((anything(), &[])),
        };
        let no_instances = match graph[resource].repetition() {
            Some(Repetition::Count(_)) => Value::list(ListKind::Tuple, []),
            Some(Repetition::ForEach(_)) => Value::map(MapKind::Object, []),
            _ => return Ok((anything(), &[])),
        };
        self.lacking.set(Some((resource, span)));
        Ok((no_instances, steps))
    }
}

/// Each root output that lies below kept resources only, with what leads to it. Of all that,
/// only the `count` or `for_each` of a module can be blocked.
pub(super) fn evaluated(graph: &Graph, kept: &Objects) -> Objects {
    let mut calls = (0..graph.project.modules.len()).filter_map(|module| graph.call_of(module));
    if !calls.any(|call| graph[call].repetition().and_then(Repetition::expr).is_some()) {
        return Objects::default();
    }
    let resources = graph.ids().filter(|&it| graph[it].resource().is_some() || graph.is_uninstalled(it));
    let (inside, outside): (Vec<_>, Vec<_>) = resources.partition(|&it| kept.contains(it));
    let (below_kept, below_others) = (graph.descendants(inside), graph.descendants(outside));
    let outputs = graph.objects_of(0).filter(|&it| graph[it].is_output());
    let evaluated = outputs.filter(|&it| below_kept.contains(it) && !below_others.contains(it));
    graph.pulled_in(evaluated).iter().filter(|&it| !kept.contains(it)).collect()
}
