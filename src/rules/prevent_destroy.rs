//! An apply that `prevent_destroy` stops. A plain one would change nothing, and the stages before it would.

use crate::{
    diagnostic::{Finding, Rule},
    graph::Graph,
    stage::{Destroys, Schedule},
};

pub(super) fn find(graph: &Graph, schedule: &Schedule) -> Vec<Finding> {
    among(graph, schedule.stages.iter().map(|stage| &stage.destroys).chain([&schedule.destroys]))
}

pub(super) fn among<'a>(graph: &Graph, applies: impl IntoIterator<Item = &'a Destroys>) -> Vec<Finding> {
    let findings = applies.into_iter().flat_map(|destroys| &destroys.prevented).map(|(object, instance)| {
        let message = format!("the apply would destroy {instance}, which has `prevent_destroy`");
        Finding::error(Rule::PreventDestroy, graph[*object].span(), message)
            .about(graph.address(*object))
            .help("undo the change that deletes or replaces it, or remove `prevent_destroy` if it is meant to go")
    });
    findings.collect()
}
