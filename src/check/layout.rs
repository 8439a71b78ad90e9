//! Which folders call which as local modules.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use petgraph::{
    Direction::Incoming,
    algo::condensation,
    graph::{DiGraph, NodeIndex},
    visit::{Dfs, Reversed, Walker},
};
use rayon::prelude::*;

use crate::load;

/// Every path has its links followed.
pub(crate) struct Layout {
    calls: DiGraph<PathBuf, ()>,
    nodes: BTreeMap<PathBuf, NodeIndex>,
}

impl Layout {
    /// Of `folders`, and of all that they call. A unit calls what `source` gives for it.
    pub(crate) fn of(
        folders: impl IntoIterator<Item = PathBuf>,
        source: impl Fn(&Path) -> Option<PathBuf> + Sync,
    ) -> Self {
        let called = |it: &PathBuf| load::local_calls(it).into_iter().chain(source(it)).collect::<Vec<_>>();
        let (mut calls, mut nodes) = (DiGraph::new(), BTreeMap::new());
        let mut unread: BTreeSet<PathBuf> = folders.into_iter().collect();
        let mut edges = Vec::new();
        while !unread.is_empty() {
            nodes.extend(unread.iter().map(|folder| (folder.clone(), calls.add_node(folder.clone()))));
            let level: Vec<_> = unread.par_iter().map(|it| (nodes[it], called(it))).collect();
            let called = level.iter().flat_map(|(_, called)| called);
            unread = called.filter(|folder| !nodes.contains_key(*folder)).cloned().collect();
            edges.extend(level);
        }
        for (caller, called) in edges {
            calls.extend_with_edges(called.iter().map(|folder| (caller, nodes[folder])));
        }
        Self { calls, nodes }
    }

    /// The folders that no other calls. Of a ring that nothing leads into, that is the first that was given.
    pub(crate) fn roots(&self) -> BTreeSet<PathBuf> {
        let rings = condensation(self.calls.map(|node, _| node, |_, ()| ()), true);
        let first = rings.externals(Incoming).filter_map(|ring| rings[ring].iter().min());
        first.map(|&node| self.calls[node].clone()).collect()
    }

    /// The folders that lead to `folder`, by one call or by many.
    pub(crate) fn callers(&self, folder: &Path) -> impl Iterator<Item = &PathBuf> {
        let upwards = Reversed(&self.calls);
        let start = self.nodes.get(folder).into_iter();
        start.flat_map(move |&it| Dfs::new(upwards, it).iter(upwards).skip(1)).map(|node| &self.calls[node])
    }
}
