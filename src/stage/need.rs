//! What the blockers of one round ask for.

use std::{collections::BTreeMap, sync::Arc};

use itertools::Itertools;
use smol_str::SmolStr;

use super::{Purpose, UnstageableReason, planner::Planner, search::Search};
use crate::{
    address::ObjectId,
    eval::{Blocker, Phase, SimulatedState},
    graph::{Graph, Objects},
    value::{Cause, Route},
};

#[derive(Default)]
pub(super) struct Needs {
    /// Each cause that an apply would make known.
    pub(super) causes: BTreeMap<ObjectId, Need>,
    /// What no stage may hold in this round: the blocked objects and all below them.
    pub(super) blocked: Objects,
    /// The same, if nothing that is in doubt turns out to be blocked.
    pub(super) surely_blocked: Objects,
    pub(super) unstageable: Vec<UnstageableReason>,
}

#[derive(Clone, Default)]
pub(super) struct Need {
    pub(super) attributes: Vec<SmolStr>,
    /// The objects that wait for it.
    pub(super) readers: Vec<Arc<[ObjectId]>>,
    pub(super) is_certain: bool,
    /// A data source that has to find it.
    pub(super) sought_by: Option<ObjectId>,
}

impl Need {
    pub(super) fn purpose(&self, graph: &Graph) -> Purpose {
        match self.sought_by {
            Some(source) if self.attributes.is_empty() && !graph.project.options.refused.is_empty() => {
                Purpose::Refused(graph.address(source))
            }
            Some(source) if self.attributes.is_empty() => Purpose::Found(graph.address(source)),
            _ => Purpose::Cause(self.attributes.clone()),
        }
    }
}

impl Needs {
    pub(super) fn new<'s>(
        planner: &Planner,
        state: &SimulatedState,
        blockers: &[&Blocker],
        searches: impl Iterator<Item = &'s Search>,
    ) -> Self {
        let graph = planner.context.graph;
        let mut needs = Self::default();
        let (mut blocked, mut surely_blocked) = (Vec::new(), Vec::new());
        // Many places may read one value that has many causes.
        let kind = |it: &&&Blocker| (it.trace.identity(), it.certainty.clone(), it.phase);
        let mut groups = blockers.iter().into_group_map_by(kind);
        for alike in blockers.iter().filter_map(|it| groups.remove(&kind(&it))) {
            let (first, readers) = (alike[0], alike.iter().map(|it| it.object).collect::<Arc<[_]>>());
            let (always, passing): (Vec<Route>, Vec<Route>) =
                first.trace.routes().into_iter().partition(|route| route.cause.is_always_unknown());
            let is_certain = |route: &Route| first.certainty.and(&route.certainty).is_certain();
            let mut can_be_cured = false;
            if let Some(route) = always.into_iter().find(is_certain) {
                let reason = |&blocked| UnstageableReason::AlwaysUnknown { blocked, route: route.clone() };
                needs.unstageable.extend(readers.iter().map(reason));
            } else {
                for route in &passing {
                    can_be_cured |= needs.add(route, &readers, is_certain(route), state);
                }
            }
            // A first stage refreshes only the data sources that it names, so it may get past this.
            let spares_stages = first.phase == Phase::Refresh && !state.has_state;
            if !spares_stages && (can_be_cured || first.is_certain()) {
                let stopping = alike.iter().filter(|it| planner.stops_stage(it)).map(|it| it.object);
                blocked.extend(stopping.clone());
                surely_blocked.extend(stopping.filter(|_| first.is_certain()));
            }
        }
        for &Search { source, found, is_certain } in searches {
            let need = needs.causes.entry(found).or_default();
            need.readers.push([source].into());
            (need.sought_by, need.is_certain) = (Some(source), need.is_certain || is_certain);
            blocked.push(source);
            surely_blocked.extend(is_certain.then_some(source));
        }
        for need in needs.causes.values_mut() {
            need.attributes = need.attributes.drain(..).filter(|name| !name.is_empty()).unique().collect();
        }
        let is_all_sure = surely_blocked == blocked;
        let blocked = graph.descendants(blocked);
        let surely_blocked = if is_all_sure { blocked.clone() } else { graph.descendants(surely_blocked) };
        Self { blocked, surely_blocked, ..needs }
    }

    /// Says whether the cause is still to be applied.
    fn add(
        &mut self,
        route: &Route,
        readers: &Arc<[ObjectId]>,
        is_certain: bool,
        state: &SimulatedState,
    ) -> bool {
        let Cause::Attribute { object, name, .. } = &route.cause else { return false };
        if state.applied.contains(*object) {
            return false;
        }
        let need = self.causes.entry(*object).or_default();
        need.attributes.push(name.clone());
        need.readers.push(Arc::clone(readers));
        need.is_certain |= is_certain;
        true
    }

    /// The causes that this round's stage should apply.
    ///
    /// Where only a warning holds a certain cause back, the warning's causes go alone, so that
    /// their stage stays optional and the required ones are not split.
    pub(super) fn ready(&self, graph: &Graph) -> Vec<ObjectId> {
        let is_held_back = |(&cause, need): (&ObjectId, &Need)| {
            (need.is_certain && self.blocked.contains(cause) && !self.surely_blocked.contains(cause))
                .then_some(cause)
        };
        let above = graph.ancestors(self.causes.iter().filter_map(is_held_back), |_, _| true);
        let free = self.causes.iter().filter(|(cause, _)| !self.blocked.contains(**cause));
        let in_the_way = free.clone().filter(|(_, need)| {
            !above.is_empty() && need.readers.iter().flat_map(|it| it.iter()).any(|&it| above.contains(it))
        });
        let in_the_way: Vec<_> = in_the_way.collect();
        if !in_the_way.is_empty() && in_the_way.iter().all(|(_, need)| !need.is_certain) {
            return in_the_way.into_iter().map(|(cause, _)| *cause).collect();
        }
        free.map(|(cause, _)| *cause).collect()
    }
}
