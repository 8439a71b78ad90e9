//! Fewer boxes: a real configuration has dozens of objects that wait in the same way.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Arrow, Diagram, Node, Part};

impl Diagram {
    pub(super) fn merged(self) -> Self {
        let mut twins = self.joined(&self.first_twins());
        twins.nodes.iter_mut().for_each(|node| node.members.sort_by(|a, b| a.name.cmp(&b.name)));
        twins.joined(&twins.first_hops())
    }

    /// For each node, the first that has the same stage, module, part and arrows.
    fn first_twins(&self) -> Vec<usize> {
        let into = self.arrows.iter().map(|it| (it.to, (it.from, it.carries))).into_group_map();
        let out = self.arrows.iter().map(|it| (it.from, (it.to, it.carries))).into_group_map();
        let mut firsts = FxHashMap::default();
        let first = |(place, node): (usize, &Node)| {
            let module = node.members.first().map(|member| member.module.clone());
            // In a box of hops, one leads to the next.
            let apart = node.is_only_hop().then_some(place);
            let likeness = (node.stage, module, node.part.clone(), into.get(&place), out.get(&place), apart);
            *firsts.entry(likeness).or_insert(place)
        };
        self.nodes.iter().enumerate().map(first).collect()
    }

    /// For each hop, the first of the unbranched run of hops that it is in.
    fn first_hops(&self) -> Vec<usize> {
        let into = self.arrows.iter().counts_by(|arrow| arrow.to);
        let out = self.arrows.iter().counts_by(|arrow| arrow.from);
        let mut firsts = (0..self.nodes.len()).collect_vec();
        for &Arrow { from, to, .. } in &self.arrows {
            let (earlier, later) = (&self.nodes[from], &self.nodes[to]);
            let is_run = earlier.is_only_hop() && later.is_only_hop() && earlier.stage == later.stage;
            if is_run && from < to && out[&from] == 1 && into[&to] == 1 {
                firsts[to] = firsts[from];
            }
        }
        firsts
    }

    /// Puts each node into the one at `firsts`, which comes no later.
    fn joined(&self, firsts: &[usize]) -> Self {
        let (mut nodes, mut places) = (Vec::<Node>::new(), Vec::<usize>::new());
        for (node, &first) in self.nodes.iter().zip(firsts) {
            if let Some(&place) = places.get(first) {
                nodes[place].members.extend(node.members.iter().cloned());
                places.push(place);
            } else {
                places.push(nodes.len());
                nodes.push(node.clone());
            }
        }
        self.with_nodes(nodes, |old| places[old])
    }
}

impl Node {
    pub(crate) fn is_only_hop(&self) -> bool {
        self.part == Part { is_hop: true, ..Part::default() }
    }
}
