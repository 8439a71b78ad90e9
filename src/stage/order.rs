//! What has to share a stage with an object that the stage destroys.
//!
//! A plain apply destroys an object's dependents before it. With `create_before_destroy` it also
//! updates them first. A `-target` leaves dependents out, so the stage has to name them.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, ToSmolStr};

use crate::{
    address::{Address, ObjectId},
    eval::{Action, Change, EvalContext},
    graph::{Graph, Objects, Referent},
    provider::is_logical,
};

/// Something that a plain apply would change together with `with`.
#[derive(Clone, Debug)]
pub(crate) struct Dependent {
    /// `None` where the configuration no longer has its block.
    pub(crate) object: Option<ObjectId>,
    pub(crate) address: Address,
    pub(crate) with: Change,
    pub(crate) tie: Tie,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Tie {
    /// It has to be destroyed or updated before the other is destroyed.
    GoesFirst,
    /// Its `create_before_destroy` extends to the other only in a plan that holds both.
    CreatesFirst,
    /// Its `replace_triggered_by` fires only in the plan that changes the other.
    Triggered,
    /// No order is at stake, but until it is applied it refers to an object that is gone.
    Follows,
}

/// The dependents of the changes `made` by a stage that has `kept` in its plan and leaves the changes `later`.
pub(super) fn dependents(
    context: &EvalContext,
    kept: &Objects,
    made: &[&Change],
    later: &[Change],
) -> Vec<Dependent> {
    let graph = context.graph;
    let mut found: Vec<Dependent> = triggered(context, kept, made).collect();
    let destroyed: Vec<&Change> = made.iter().copied().filter(|it| it.destroys()).collect();
    if destroyed.is_empty() {
        return found;
    }
    let creates_first = |it: &ObjectId| graph[*it].creates_before_destroy();
    // The certain ones come first, so that a dependent is tied to one of those if to any.
    let mut real: Vec<&Change> =
        destroyed.iter().copied().filter(|it| has_effect(graph, it, false)).collect();
    real.sort_by_key(|it| !it.is_certain);
    let outliving = real.iter().copied().filter(|it| it.create_before_destroy).collect();

    let forced_in_stage = graph.creating_first(kept.iter());
    let replaced = real.iter().filter(|it| it.replaces() && it.create_before_destroy);
    for (object, &with) in replaced.filter_map(|it| Some((it.object?, it))) {
        let below = (!forced_in_stage.contains(object)).then(|| graph.descendants([object]));
        let forcing =
            below.iter().flat_map(Objects::iter).filter(creates_first).find(|&it| context.has_stored(it));
        found.extend(forcing.and_then(|it| block(graph, it, with, Tie::CreatesFirst)));
    }

    let index = Index::new(context);
    let [below_outliving, below_real, below_any] = [outliving, real, destroyed].map(|it| index.below(it));
    for change in later {
        let name = block_name(&change.address);
        let goes_first = (below_outliving.get(&name).filter(|_| has_effect(graph, change, true)))
            .or(below_real.get(&name).filter(|_| change.destroys() && has_effect(graph, change, false)));
        let follows = below_any.get(&name).filter(|_| change.action != Action::ReplaceAgain);
        let tied = goes_first.map(|it| (it, Tie::GoesFirst)).or(follows.map(|it| (it, Tie::Follows)));
        found.extend(tied.map(|(&with, tie)| Dependent {
            object: change.object,
            address: change.address.clone(),
            with: with.clone(),
            tie,
        }));
    }
    // We cannot see what changes in a module that is not installed.
    for call in graph.ids().filter(|&it| graph.is_uninstalled(it) && context.has_stored(it)) {
        let name = graph.address(call);
        let tied = below_real.get(name.as_str());
        found.extend(tied.and_then(|with| block(graph, call, with, Tie::GoesFirst)));
    }
    found
}

fn triggered<'a>(
    context: &'a EvalContext,
    kept: &'a Objects,
    made: &'a [&Change],
) -> impl Iterator<Item = Dependent> {
    let graph = context.graph;
    let firing = made.iter().filter(|it| it.replaces() || it.action == Action::Update);
    let firing: FxHashMap<ObjectId, &Change> = firing.filter_map(|&it| Some((it.object?, it))).collect();
    graph.ids().filter(|&it| !made.is_empty() && !kept.contains(it)).filter_map(move |reader| {
        let mut with = None;
        for trigger in &graph[reader].resource()?.lifecycle.replace_triggered_by {
            trigger.visit_references(&mut |reference, _| {
                if let Ok((Referent::Resource(source), _)) = graph.resolve(graph[reader].module, reference) {
                    with = with.or(firing.get(&source));
                }
            });
        }
        block(graph, reader, with.filter(|_| context.has_stored(reader))?, Tie::Triggered)
    })
}

fn block(graph: &Graph, object: ObjectId, with: &Change, tie: Tie) -> Option<Dependent> {
    Some(Dependent { object: Some(object), address: graph.block_address(object)?, with: with.clone(), tie })
}

/// Whether destroying the object, or if `is_created` making its successor, does more than change the state.
fn has_effect(graph: &Graph, change: &Change, is_created: bool) -> bool {
    let mut provisioners =
        change.object.and_then(|it| graph[it].resource()).into_iter().flat_map(|it| &it.provisioners);
    !change.address.resource.as_ref().is_some_and(|(name, _)| is_logical(&name.kind))
        || provisioners.any(|provisioner| provisioner.on_destroy || is_created)
}

fn block_name(address: &Address) -> SmolStr {
    address.without_keys().to_smolstr()
}

/// Dependencies as the configuration has them, and as the state does, where an edit has dropped them.
struct Index<'a> {
    graph: &'a Graph<'a>,
    /// By the name that the state gives a dependency.
    stored_dependents: FxHashMap<SmolStr, FxHashSet<SmolStr>>,
    declared: FxHashMap<SmolStr, ObjectId>,
}

impl<'a> Index<'a> {
    fn new(context: &'a EvalContext) -> Self {
        let graph = context.graph;
        let mut stored_dependents = FxHashMap::<_, FxHashSet<_>>::default();
        for (address, dependencies) in context.stored_dependencies() {
            let name = block_name(&address);
            for dependency in dependencies {
                stored_dependents.entry(dependency.clone()).or_default().insert(name.clone());
            }
        }
        // The state still names what has moved by its old address.
        for pending in &context.moves {
            let dependents = stored_dependents.get(&block_name(&pending.from)).cloned().unwrap_or_default();
            stored_dependents.entry(block_name(&pending.to)).or_default().extend(dependents);
        }
        let resources = graph.ids().filter(|&it| graph[it].resource().is_some());
        Self {
            graph,
            stored_dependents,
            declared: resources.map(|it| (graph.address(it).into(), it)).collect(),
        }
    }

    /// Each block that depends on one of `changes`, however far below, with the first such change.
    fn below<'c>(&self, changes: Vec<&'c Change>) -> FxHashMap<SmolStr, &'c Change> {
        let (mut below, mut passed) = (FxHashMap::default(), Objects::default());
        for change in changes {
            let mut pending = VecDeque::from([block_name(&change.address)]);
            while let Some(name) = pending.pop_front() {
                // `depends_on` may name a whole module.
                let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
                let stored =
                    ends.filter_map(|end| self.stored_dependents.get(&name[..end])).flatten().cloned();
                let declared = self.declared.get(&name).map(|&it| self.readers(it, &mut passed));
                for dependent in stored.chain(declared.into_iter().flatten()) {
                    if dependent != name && !below.contains_key(&dependent) {
                        below.insert(dependent.clone(), change);
                        pending.push_back(dependent);
                    }
                }
            }
        }
        below
    }

    /// The nearest resources and uninstalled modules that read `resource`, by a way that is not yet `passed`.
    fn readers(&self, resource: ObjectId, passed: &mut Objects) -> Vec<SmolStr> {
        let (graph, mut readers) = (self.graph, Vec::new());
        let mut pending = Vec::from_iter(passed.insert(resource).then_some(resource));
        while let Some(object) = pending.pop() {
            for (reader, _) in graph.dependents(object) {
                let is_resource = graph[reader].resource().is_some();
                readers.extend(
                    (is_resource || graph.is_uninstalled(reader)).then(|| graph.address(reader).into()),
                );
                pending.extend((!is_resource && passed.insert(reader)).then_some(reader));
            }
        }
        readers
    }
}
