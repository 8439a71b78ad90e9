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
    eval::{InstanceScope, Phase, Scope, Walk, modern, scope::Resolving},
    graph::{Graph, Kind, Objects, Referent},
    source::Span,
    syntax::{Expr, ExprKind},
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
            let (lacks, span) = self.lack_of(&config.value, &plain.scopes(output).next()?)?;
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

/// `plain` is the output in a plain plan.
impl Stage<'_> {
    fn lack_of(&self, expr: &Expr, plain: &InstanceScope) -> Option<Lack> {
        self.fails_for(expr, plain).or_else(|| self.may_fail_for(expr, plain))
    }

    fn fails_for(&self, expr: &Expr, plain: &InstanceScope) -> Option<Lack> {
        self.evaluate(expr, plain).err()?
    }

    /// Fails with what it read last of all that the stage lacks.
    fn evaluate(&self, expr: &Expr, plain: &InstanceScope) -> Result<Value, Option<Lack>> {
        let (graph, lacking) = (self.context.graph, Cell::new(None));
        let scope = Resolving::new(graph.project, |reference, span| match graph.resolve(0, reference) {
            Ok((Referent::Resource(it), steps))
                if graph[it].is_repeated() && !self.kept.contains(it) && !self.is_in_state(it) =>
            {
                lacking.set(Some((it, span)));
                let is_counted = matches!(graph[it].repetition(), Some(Repetition::Count(_)));
                Ok((
                    if is_counted {
                        Value::list(ListKind::Tuple, [])
                    } else {
                        Value::map(MapKind::Object, [])
                    },
                    steps,
                ))
            }
            Ok((Referent::Value(_), _))
                if let Ok(found) = plain.resolve(reference, span)
                    && found.0.is_concrete() =>
            {
                Ok(found)
            }
            _ => Ok((anything(), &[])),
        });
        modern::evaluate(expr, &scope).map_err(|_| lacking.get())
    }

    /// The same for the branches, fallbacks and loop bodies that values which we do not have may lead into.
    fn may_fail_for(&self, whole: &Expr, plain: &InstanceScope) -> Option<Lack> {
        let (mut harmless, mut lack) = (Vec::<Span>::new(), None);
        whole.visit(&mut |expr| {
            if lack.is_some() || harmless.iter().any(|span| span.contains(expr.span)) {
                return;
            }
            match &expr.kind {
                ExprKind::Call(call) if call.name.text == "can" => harmless.push(expr.span),
                ExprKind::Call(call) if call.name.text == "try" => {
                    harmless.push(expr.span);
                    lack = self.all_may_fail_for(&call.arguments, plain);
                }
                ExprKind::Conditional(operands) => {
                    let [test, first, second] = &**operands;
                    match self.evaluate(test, plain) {
                        Ok(Value::Bool(side)) => harmless.push(if side { second.span } else { first.span }),
                        _ => lack = self.fails_for(first, plain).or_else(|| self.fails_for(second, plain)),
                    }
                }
                ExprKind::For(each) => match self.evaluate(&each.head.collection, plain) {
                    Ok(Value::List(list)) if list.is_empty() => harmless.push(expr.span),
                    Ok(Value::Map(map)) if map.is_empty() => harmless.push(expr.span),
                    _ => lack = each.key.iter().chain([&each.value]).find_map(|it| self.fails_for(it, plain)),
                },
                _ => {}
            }
        });
        lack
    }

    /// An attempt also fails where it would in a plain run, as on a resource that is switched off.
    fn all_may_fail_for(&self, attempts: &[Expr], plain: &InstanceScope) -> Option<Lack> {
        let (lacks, others): (Vec<Lack>, Vec<&Expr>) =
            attempts.iter().map(|attempt| self.lack_of(attempt, plain).ok_or(attempt)).partition_result();
        let last = *lacks.last()?;
        others.into_iter().all(|attempt| modern::may_fail(attempt, plain)).then_some(last)
    }
}

/// Each root output that lies below kept resources only, with what leads to it. Of all that,
/// only the `count` or `for_each` of a module can be blocked. OpenTofu keeps a variable with a validation likewise.
pub(super) fn evaluated(graph: &Graph, kept: &Objects) -> Objects {
    let mut calls = (0..graph.project.modules.len()).filter_map(|module| graph.call_of(module));
    if !calls.any(|call| graph[call].repetition().and_then(Repetition::expr).is_some()) {
        return Objects::default();
    }
    let resources = graph.ids().filter(|&it| graph[it].resource().is_some() || graph.is_uninstalled(it));
    let (inside, outside): (Vec<_>, Vec<_>) = resources.partition(|&it| kept.contains(it));
    let (below_kept, below_others) = (graph.descendants(inside), graph.descendants(outside));
    let outputs = graph.ids().filter(|&it| graph.outlasts_targets(it));
    let evaluated = outputs.filter(|&it| below_kept.contains(it) && !below_others.contains(it));
    graph.pulled_in(evaluated).iter().filter(|&it| !kept.contains(it)).collect()
}
