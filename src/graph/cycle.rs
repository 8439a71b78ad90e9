use petgraph::{
    algo::{astar, kosaraju_scc},
    visit::EdgeFiltered,
};

use super::{Edge, Graph, id, node};
use crate::address::ObjectId;

impl Graph<'_> {
    /// A shortest cycle through each knot: every object on it, with its edge to the next.
    pub(crate) fn cycles(&self) -> Vec<Vec<(ObjectId, Edge)>> {
        if !self.has_cycle() {
            return Vec::new();
        }
        let edges = EdgeFiltered::from_fn(&self.dependencies, |edge| edge.weight().kind.is_firm());
        let step = |from: ObjectId, to: ObjectId| {
            let edge = self.dependencies(from).find(|(other, edge)| *other == to && edge.kind.is_firm());
            edge.map(|(_, edge)| (from, edge))
        };
        let mut cycles: Vec<Vec<_>> = kosaraju_scc(&edges)
            .into_iter()
            .filter_map(|knot| {
                let first = id(*knot.iter().min()?);
                if knot.len() == 1 {
                    return Some(vec![step(first, first)?]);
                }
                let closes = |last| step(id(last), first).is_some();
                let (_, path) = astar(&edges, node(first), closes, |_| 1, |_| 0)?;
                let path: Vec<ObjectId> = path.into_iter().map(id).chain([first]).collect();
                path.windows(2).map(|pair| step(pair[0], pair[1])).collect()
            })
            .collect();
        cycles.sort_by_key(|cycle| cycle.first().map(|(object, _)| *object));
        cycles
    }
}
