//! The arrows that carry no unknown, but say why a target cannot go earlier.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Arrow, Diagram, Node};
use crate::{address::ObjectId, graph::Graph};

impl Diagram {
    /// From what is blocked to the targets that depend on it, or with `all` between any two
    /// resources. One that other arrows imply is left out.
    pub(super) fn add_dependencies(&mut self, graph: &Graph, all: bool) {
        let is_resource = |node: &Node| {
            all && node.object().is_some_and(|it| graph[it].resource().is_some() || graph.is_uninstalled(it))
        };
        let starts: FxHashMap<ObjectId, usize> = (self.nodes.iter().zip(0..))
            .filter(|(node, _)| node.part.blocked.is_some() || is_resource(node))
            .filter_map(|(node, place)| Some((node.object()?, place)))
            .collect();
        let carried = self.arrows.iter().map(|arrow| (arrow.to, arrow.from)).into_group_map();
        let mut upstream: Vec<FixedBitSet> = Vec::new();
        for (to, node) in self.nodes.iter().enumerate() {
            let end = node.object().filter(|_| node.part.is_target || is_resource(node));
            let nearest = end.into_iter().flat_map(|end| nearest(graph, end, &starts)).sorted().rev();
            let carriers = carried.get(&to).into_iter().flatten().map(|&from| (from, true));
            let mut reached = FixedBitSet::with_capacity(to);
            for (from, carries) in carriers.chain(nearest.map(|from| (from, false))) {
                if from < to && !reached.put(from) {
                    reached.union_with(&upstream[from]);
                    self.arrows.insert(Arrow { from, to, carries });
                }
            }
            upstream.push(reached);
        }
    }
}

/// The places of those of `starts` that `end` depends on, with none of them in between.
fn nearest(graph: &Graph, end: ObjectId, starts: &FxHashMap<ObjectId, usize>) -> Vec<usize> {
    let between = graph.ancestors([end], |next, kind| kind.pulls() && !starts.contains_key(&next));
    let edges = between.iter().flat_map(|object| graph.dependencies(object));
    edges
        .filter(|(_, edge)| edge.kind.pulls())
        .filter_map(|(object, _)| starts.get(&object).copied())
        .collect()
}
