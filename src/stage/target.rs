//! How a `-target` names an object.

use itertools::Itertools;
use smol_str::SmolStr;

use super::Tie;
use crate::{
    address::{Address, Key, ModuleInstance, ObjectId},
    eval::Walk,
    graph::{Graph, Kind, Objects},
};

#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub(crate) address: Address,
    pub(crate) purpose: Purpose,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Purpose {
    /// To make these attributes known.
    Cause(Vec<SmolStr>),
    /// This data source is to find it in the next plan.
    Found(String),
    /// A real plan has found this object blocked, which reads it.
    Refused(String),
    /// The user has named it.
    Asked,
    /// With an empty state, refresh reads only the data sources that a target names.
    Read,
    /// This output is evaluated in the stage, and reads it.
    Output(String),
    /// Something in the stage reads it with no edge in the graph.
    Race,
    /// The other targets name some of its instances, and the rest are needed too.
    Remainder,
    /// The next refresh sees more once the state holds any resource.
    FillState,
    Move,
    /// The plan destroys an object of it, which the apply might leave out.
    Destroy,
    /// A plain apply would change it together with this resource.
    Dependent(Tie, Address),
}

/// An object that a stage is to hold.
#[derive(Clone, Debug)]
pub(super) struct TargetCandidate {
    pub(super) object: ObjectId,
    /// What the addresses select: the object, or a whole module that holds it.
    pub(super) node: ObjectId,
    pub(super) addresses: Vec<Address>,
    pub(super) purpose: Purpose,
}

/// Names the object in each instance of its module, since a target without their keys matches nothing.
///
/// Where we lack a key, only the whole module can be named. `None` where that is `blocked`.
pub(super) fn candidate_for(
    walk: &Walk,
    object: ObjectId,
    purpose: Purpose,
    blocked: &Objects,
) -> Option<TargetCandidate> {
    let graph = walk.context.graph;
    let is_exact = |module| walk.module_instances(module).all(ModuleInstance::is_exact);
    let outwards = [object].into_iter().chain(graph.calls_around(graph[object].module));
    let named = outwards.into_iter().find(|&it| is_exact(graph[it].module))?;
    let address = |module: &ModuleInstance| match graph[named].kind {
        Kind::Resource(resource) => {
            Some(Address { module: module.clone(), resource: Some((resource.name.clone(), Key::None)) })
        }
        Kind::Call(call, _) => {
            Some(Address { module: module.child(call.name.clone(), Key::None), resource: None })
        }
        _ => None,
    };
    let node = if graph[named].resource().is_some() { named } else { Graph::whole_of(named) };
    let addresses = walk.module_instances(graph[named].module).filter_map(address).collect_vec();
    (!blocked.contains(node) && !addresses.is_empty()).then_some(TargetCandidate {
        object,
        node,
        addresses,
        purpose,
    })
}
