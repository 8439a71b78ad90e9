//! What `-target` selects in each walk of a run.

use super::partial_output::trailing_outputs;
use crate::{
    address::{Mode, ObjectId},
    eval::{EvalContext, SimulatedState},
    graph::{Graph, Kind, Objects},
};

/// Which objects the command line asks for.
#[derive(Clone, Copy)]
pub(crate) enum Filter<'a> {
    All,
    Targets(&'a [ObjectId]),
}

pub(crate) struct Selection {
    /// `None` where refresh sees all that the plan sees.
    pub(super) refreshed: Option<Objects>,
    pub(crate) planned: Objects,
    /// What the plan evaluates besides, for the sake of outputs.
    pub(crate) trailing: Objects,
}

impl Selection {
    pub(crate) fn new(context: &EvalContext, filter: Filter, state: &SimulatedState) -> Self {
        let graph = context.graph;
        let (planned, trailing) = match filter {
            Filter::All => (graph.ids().collect(), Objects::default()),
            Filter::Targets(targets) => {
                let planned = graph.pulled_in(targets.iter().copied());
                let trailing = trailing_outputs(context, &planned);
                (planned, trailing)
            }
        };
        let has_own_refresh = context.release.has_refresh_walk() && !state.has_state;
        Self {
            refreshed: has_own_refresh.then(|| refreshed_when_empty(graph, filter, &planned)),
            planned,
            trailing,
        }
    }
}

/// With an empty state the refresh graph has no managed resource, so only a data source among the
/// targets selects anything in it.
fn refreshed_when_empty(graph: &Graph, filter: Filter, planned: &Objects) -> Objects {
    let is_present = |object: ObjectId| !graph[object].is(Mode::Managed);
    let is_root = |&object: &ObjectId| match filter {
        Filter::All => is_present(object) && !matches!(graph[object].kind, Kind::Provider(_)),
        Filter::Targets(targets) => {
            let mut around = graph.calls_around(graph[object].module).map(Graph::whole_of);
            (graph[object].is(Mode::Data) || matches!(graph[object].kind, Kind::Call(..)))
                && (targets.contains(&object) || around.any(|module| targets.contains(&module)))
        }
    };
    graph.ancestors(planned.iter().filter(is_root), |next, kind| kind.pulls() && is_present(next))
}
