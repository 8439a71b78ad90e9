//! The causes of what a real plan has refused, where no walk foresaw it.

use itertools::Itertools;

use super::search::Search;
use crate::{
    address::{Mode, ObjectId},
    config::Repetition,
    eval::Walk,
    graph::{EdgeKind, Graph},
    load::Refused,
};

/// The nearest resources behind each such `count` or `for_each`: those that we know to change, or else all.
pub(super) fn causes(plan: &Walk) -> Vec<Search> {
    let graph = plan.context.graph;
    let refused = &graph.project.options.refused;
    let blocked =
        graph.ids().filter(|&it| !refused.is_empty() && refused.iter().any(|place| names(graph, place, it)));
    let searches = blocked.flat_map(|source| {
        let extent = graph[source].repetition().and_then(Repetition::expr).map(|it| it.span);
        let read =
            graph.dependencies(source).filter(|(_, edge)| extent.is_some_and(|it| it.contains(edge.span)));
        let read = read.map(|(it, _)| it).collect_vec();
        let is_end = |it: ObjectId| graph[it].is(Mode::Managed) || graph.is_uninstalled(it);
        let on_the_way = graph.ancestors(read.iter().copied().filter(|&it| !is_end(it)), |it, kind| {
            kind != EdgeKind::Provider && !is_end(it)
        });
        let behind = on_the_way.iter().flat_map(|it| graph.dependencies(it)).map(|(it, _)| it);
        let nearest = behind.chain(read).filter(|&it| is_end(it) && it != source).unique().collect_vec();
        let changing = nearest.iter().copied().filter(|&it| plan.has_change(it)).collect_vec();
        let found = if changing.is_empty() { nearest } else { changing };
        found.into_iter().map(move |found| Search { source, found, is_certain: true })
    });
    searches.collect()
}

fn names(graph: &Graph, place: &Refused, object: ObjectId) -> bool {
    let Some(extent) = graph[object].repetition().and_then(Repetition::expr) else { return false };
    match place {
        Refused::Named(address) => graph.named(address) == Some(object),
        Refused::At(file, line) => {
            let files = &graph.project.files;
            files.sources.locate(extent.span).line == *line
                && files.key(extent.span.file) == crate::load::Vfs::key(&files.resolve(file))
        }
    }
}
