//! Data sources that look for objects by the id of something new, such as the subnets of a VPC.
//!
//! Once a stage has made that id, the next plan reads them, and finds only what exists by then.

use itertools::Itertools;

use crate::{
    address::{Mode, ObjectId},
    eval::{Blocker, Run, Walk},
    value::{Map, Route, Value},
};

#[derive(Clone, Debug)]
pub(super) struct Search {
    pub(super) source: ObjectId,
    /// A resource that it will find.
    pub(super) found: ObjectId,
    pub(super) is_certain: bool,
}

/// Those whose answer something in `run` is blocked by.
pub(super) fn searches(run: &Run) -> Vec<Search> {
    let graph = run.plan.context.graph;
    if !graph.ids().any(|it| graph[it].is(Mode::Data)) {
        return Vec::new();
    }
    let sources = |blocker: &Blocker| {
        let is_certain = blocker.is_certain();
        let hops = blocker.trace.routes().into_iter().flat_map(|route| route.hops);
        hops.filter(|hop| graph[hop.object].is(Mode::Data)).map(move |hop| (hop.object, is_certain))
    };
    let sources = run
        .blockers()
        .unique_by(|it| (it.trace.identity(), it.is_certain()))
        .flat_map(sources)
        .sorted_by_key(|(_, is_certain)| !is_certain);
    let each = |(source, is_certain)| {
        found_by(&run.plan, source).into_iter().map(move |found| Search { source, found, is_certain })
    };
    sources.unique_by(|(source, _)| *source).flat_map(each).collect()
}

/// The resources of the type that it is named after, which are given the same new id.
fn found_by(plan: &Walk, source: ObjectId) -> Vec<ObjectId> {
    let graph = plan.context.graph;
    let kind = |object: ObjectId| graph[object].resource().map_or("", |it| it.name.kind.as_str());
    let keys = given_ids(plan, source);
    let candidates = graph
        .ids()
        .filter(|&it| graph[it].is(Mode::Managed) && lists(kind(source), kind(it)) && !keys.contains(&it));
    let mut found =
        candidates.filter(|&it| given_ids(plan, it).iter().any(|id| keys.contains(id))).collect_vec();
    if !found.is_empty() {
        let below = graph.descendants([source]);
        found.retain(|&it| !below.contains(it));
    }
    found
}

/// The resources whose unknown attributes go into the arguments of `object`.
fn given_ids(plan: &Walk, object: ObjectId) -> Vec<ObjectId> {
    let routes = plan
        .instance_arguments(object)
        .flat_map(Map::values)
        .filter_map(Value::trace)
        .flat_map(|it| it.routes());
    routes.filter_map(|Route { cause, .. }| cause.object()).unique().collect()
}

/// Whether a type of data source is named after a type of resource, or after many of them.
fn lists(source: &str, resource: &str) -> bool {
    source.strip_prefix(resource).is_some_and(|end| ["", "s", "es", "_ids"].contains(&end))
        || resource.strip_suffix('y').is_some_and(|stem| source.strip_prefix(stem) == Some("ies"))
}
