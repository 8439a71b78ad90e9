//! The updates that only mark an argument as sensitive.
//!
//! Such an update changes nothing, and yet puts off each data source that waits for the resource. A plain apply would
//! then replace what reads the data source, so the resource goes in a stage before it.

use std::collections::{BTreeMap, BTreeSet};

use smol_str::SmolStr;

use crate::{
    address::{Address, Key, Mode, ObjectId},
    eval::{EvalContext, Run, Walk},
    graph::{EdgeKind, Graph, Kind},
    state::State,
    value::{Map, Value},
};

/// One resource that gets such an update.
pub(crate) struct Marking {
    /// With no keys.
    block: Address,
    arguments: BTreeSet<SmolStr>,
    /// What names it in each instance of its module.
    pub(crate) targets: Vec<Address>,
    /// From 0. `None` where the plain apply will do.
    pub(crate) stage: Option<usize>,
}

impl Marking {
    /// For any values of the variables, since a needless stage does nothing.
    pub(super) fn all_in(graph: &Graph) -> Vec<Self> {
        let (given, open) =
            (EvalContext::new(graph), EvalContext::new(graph).in_any_workspace().with_any_variables());
        let plans = [Run::settled(&given).plan, Run::settled(&open).plan];
        let marked = graph.ids().filter(|&it| graph[it].is(Mode::Managed)).map(|object| {
            let arguments = plans.iter().flat_map(|it| it.instance_arguments(object)).flat_map(Map::iter);
            (
                object,
                arguments
                    .filter(|(_, it)| holds_secret(it))
                    .map(|(name, _)| name.clone())
                    .collect::<BTreeSet<_>>(),
            )
        });
        let marked: BTreeMap<_, _> = marked.filter(|(_, arguments)| !arguments.is_empty()).collect();
        let (mut stages_before, mut is_awaited) = (vec![0; graph.len()], BTreeSet::new());
        for object in graph.in_order(&graph.ids().filter(|_| !marked.is_empty()).collect()) {
            let awaited = awaited_by(graph, object).filter(|it| marked.contains_key(it)).collect::<Vec<_>>();
            let above = graph.dependencies(object).map(|(it, _)| stages_before[it.index()]);
            stages_before[object.index()] =
                above.chain(awaited.iter().map(|it| stages_before[it.index()] + 1)).max().unwrap_or(0);
            is_awaited.extend(awaited);
        }
        let marking = |(object, arguments): (ObjectId, _)| {
            let stage = is_awaited.contains(&object).then(|| stages_before[object.index()]);
            Some(Self {
                block: graph.block_address(object)?,
                arguments,
                targets: targets(&plans[0], object),
                stage,
            })
        };
        marked.into_iter().filter_map(marking).collect()
    }

    /// Whether `state` holds an instance of it that lacks a mark.
    pub(crate) fn is_pending(&self, state: &State) -> bool {
        let stored = state.resources.iter().filter(|(_, instances)| !instances.is_empty());
        let mut stored = stored.map(|((module, name), _)| Address::instance(module, name, &Key::None));
        let is_marked = |it: &Address| {
            self.arguments.iter().all(|name| state.format.marked.contains(&(it.clone(), name.clone())))
        };
        stored.any(|it| it.without_keys() == self.block && !is_marked(&it))
    }
}

/// What a data source is read after: what it names, and all that is behind its own or its module's `depends_on`.
fn awaited_by<'g>(graph: &'g Graph, object: ObjectId) -> impl Iterator<Item = ObjectId> + 'g {
    let is_data = graph[object].is(Mode::Data);
    let waiting = [object].into_iter().chain(graph.calls_around(graph[object].module)).filter(|_| is_data);
    let explicit =
        waiting.flat_map(|it| graph.dependencies(it)).filter(|(_, edge)| edge.kind == EdgeKind::DependsOn);
    let explicit: Vec<_> = explicit.map(|(it, _)| it).collect();
    let behind = (!explicit.is_empty()).then(|| graph.pulled_in(explicit).iter());
    let named =
        graph.dependencies(object).filter(move |(_, edge)| is_data && edge.kind == EdgeKind::Reference);
    named.map(|(it, _)| it).chain(behind.into_iter().flatten())
}

/// Where we lack the keys of its module, the whole module.
fn targets(plan: &Walk, object: ObjectId) -> Vec<Address> {
    let graph = plan.context.graph;
    let is_exact = |it: &ObjectId| {
        let mut instances = plan.module_instances(graph[*it].module).peekable();
        instances.peek().is_some() && instances.all(crate::address::ModuleInstance::is_exact)
    };
    let Some(named) = [object].into_iter().chain(graph.calls_around(graph[object].module)).find(is_exact)
    else {
        return Vec::new();
    };
    let address = |module: &crate::address::ModuleInstance| match graph[named].kind {
        Kind::Resource(it) => Some(Address::instance(module, &it.name, &Key::None)),
        Kind::Call(it, _) => {
            Some(Address { module: module.child(it.name.clone(), Key::None), resource: None })
        }
        _ => None,
    };
    plan.module_instances(graph[named].module).filter_map(address).collect()
}

/// Whether any part of it is sensitive, an attribute of a whole resource too.
pub(super) fn holds_secret(value: &Value) -> bool {
    let contents = value.contents();
    contents.marks.sensitive
        || match value {
            _ if !contents.opaque => false,
            Value::Resource(resource) => holds_secret(&resource.expand()),
            Value::List(list) => list.iter().any(holds_secret),
            Value::Map(map) => map.values().any(holds_secret),
            Value::Opaque(opaque) => opaque.element.as_ref().is_some_and(holds_secret),
            Value::Marked(_, inner) => holds_secret(inner),
            _ => false,
        }
}
