//! The order in which roots are applied.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use itertools::Itertools;
use petgraph::{algo::kosaraju_scc, graph::DiGraph};

pub(crate) struct Order {
    /// No root comes after another of its level, unless both are in a cycle.
    pub(crate) levels: Vec<Vec<PathBuf>>,
    pub(crate) cycles: Vec<Vec<PathBuf>>,
}

impl Order {
    /// `after` has each root, with those that come before it.
    pub(crate) fn of(after: &BTreeMap<PathBuf, BTreeSet<PathBuf>>) -> Self {
        let roots = after.keys().collect_vec();
        let mut graph = DiGraph::<(), ()>::new();
        let nodes = roots.iter().map(|_| graph.add_node(())).collect_vec();
        for (later, earlier) in after.values().enumerate() {
            let earlier = earlier.iter().filter_map(|it| roots.binary_search(&it).ok());
            graph.extend_with_edges(earlier.map(|it| (nodes[later], nodes[it])));
        }
        let (mut order, mut depths) =
            (Self { levels: Vec::new(), cycles: Vec::new() }, vec![None; roots.len()]);
        // Each component comes after those that it leads to.
        for component in kosaraju_scc(&graph) {
            let above =
                component.iter().flat_map(|&it| graph.neighbors(it)).filter_map(|it| depths[it.index()]);
            let depth = above.max().map_or(0, |it: usize| it + 1);
            for it in &component {
                depths[it.index()] = Some(depth);
            }
            let members = component.iter().map(|it| roots[it.index()].clone()).sorted().collect_vec();
            if component.len() > 1 || graph.contains_edge(component[0], component[0]) {
                order.cycles.push(members.clone());
            }
            order.levels.resize(order.levels.len().max(depth + 1), Vec::new());
            order.levels[depth].extend(members);
        }
        order.levels.iter_mut().for_each(|it| it.sort());
        order.cycles.sort();
        order
    }
}
