//! The moves that a plan makes in the state before it looks anything up.

use std::borrow::Cow;

use crate::{
    address::{Address, Key, ModuleInstance, ObjectId, ResourceName},
    config::{Move, Repetition},
    graph::Graph,
    source::Span,
    state::State,
};

/// A resource whose instances the next apply renames.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct PendingMove {
    /// Both ends, with no instance key on the resource.
    pub(crate) from: Address,
    pub(crate) to: Address,
    /// Each end, where the configuration declares it.
    pub(crate) objects: Vec<ObjectId>,
    /// The `moved` block, or the resource that gained or lost its `count`.
    pub(crate) span: Span,
}

type AttributeSchema = (ModuleInstance, ResourceName, Key);

pub(super) fn make<'p>(graph: &Graph<'p>) -> (Cow<'p, State>, Vec<PendingMove>) {
    let project = graph.project;
    let blocks: Vec<(ModuleInstance, &Move)> = (project.modules.iter().enumerate())
        .flat_map(|(index, module)| {
            module.config.moves.iter().map(move |block| (graph.module_path(index), block))
        })
        .collect();
    let mut state = Cow::Borrowed(&project.state);
    let mut pending = Vec::new();
    for ((module, name), instances) in &project.state.resources {
        for key in instances.keys() {
            let from = (module.clone(), name.clone(), key.clone());
            let Some((to, span)) = destination(graph, &blocks, &from) else { continue };
            let is_taken = |state: &State| {
                state
                    .resources
                    .get(&(to.0.clone(), to.1.clone()))
                    .is_some_and(|there| there.contains_key(&to.2))
            };
            if is_taken(&state) {
                continue;
            }
            let resources = &mut state.to_mut().resources;
            let stored = resources.get_mut(&(module.clone(), name.clone())).and_then(|here| here.remove(key));
            resources
                .entry((to.0.clone(), to.1.clone()))
                .or_default()
                .extend(stored.map(|it| (to.2.clone(), it)));
            let objects = [&from, &to].into_iter().filter_map(|end| declared(graph, end)).collect();
            let whole =
                |(module, name, _): AttributeSchema| Address { module, resource: Some((name, Key::None)) };
            let next = PendingMove { from: whole(from), to: whole(to), objects, span };
            if pending.last() != Some(&next) && project.release.stages_must_cover_moves() {
                pending.push(next);
            }
        }
    }
    (state, pending)
}

/// Where an instance ends up after every move that applies, unless that is where it is.
fn destination(
    graph: &Graph,
    blocks: &[(ModuleInstance, &Move)],
    from: &AttributeSchema,
) -> Option<(AttributeSchema, Span)> {
    let mut current: Option<(AttributeSchema, Span)> = None;
    // Moves chain, and each block applies once at most.
    let mut unused: Vec<_> = blocks.iter().collect();
    loop {
        let at = current.as_ref().map_or(from, |(spec, _)| spec);
        let mut applying = unused.iter().enumerate();
        let next = applying.find_map(|(place, (base, block))| Some((place, moved(base, block, at)?)));
        let Some((place, to)) = next else { break };
        current = Some((to, unused.remove(place).1.span));
    }
    let (module, name, key) = current.as_ref().map_or(from, |(spec, _)| spec).clone();
    let implied = declared(graph, &(module.clone(), name.clone(), Key::None)).and_then(|object| {
        let key = match (graph[object].repetition()?, &key) {
            (Repetition::Count(_), Key::None) => Key::Index(0),
            (Repetition::Single | Repetition::Enabled(_), Key::Index(0)) => Key::None,
            _ => return None,
        };
        Some(((module, name, key), graph[object].span()))
    });
    implied.or(current).filter(|(to, _)| to != from)
}

/// `base` is the module that declares the block, which applies in each of its instances.
fn moved(
    base: &ModuleInstance,
    block: &Move,
    (module, name, key): &AttributeSchema,
) -> Option<AttributeSchema> {
    let (outer, inner) = module.steps().split_at_checked(base.steps().len())?;
    if !outer.iter().map(|(call, _)| call).eq(base.steps().iter().map(|(call, _)| call)) {
        return None;
    }
    let (from, to) = (block.from.module.steps(), block.to.module.steps());
    let below = |middle: &[_], rest: &[_]| [outer, middle, rest].concat().into_iter().collect();
    // An end with no key names every instance only where the other end has none either.
    let moved_key = |from: &Key, to: &Key, key: &Key| match (from, to) {
        (Key::None, Key::None) => Some(key.clone()),
        _ => (from == key).then(|| to.clone()),
    };
    match (&block.from.resource, &block.to.resource) {
        (Some((old, old_key)), Some((new, new_key))) if old == name && inner == from => {
            Some((below(to, &[]), new.clone(), moved_key(old_key, new_key, key)?))
        }
        (None, None) => {
            let (((old, old_key), leading), ((new, new_key), new_leading)) =
                (from.split_last()?, to.split_last()?);
            let ((call, call_key), rest) = inner.strip_prefix(leading)?.split_first()?;
            let last = (new.clone(), moved_key(old_key, new_key, call_key).filter(|_| call == old)?);
            Some((below(&[new_leading, &[last]].concat(), rest), name.clone(), key.clone()))
        }
        _ => None,
    }
}

pub(super) fn declared(graph: &Graph, (module, name, _): &AttributeSchema) -> Option<ObjectId> {
    let inside = |module, (call, _): &(_, Key)| {
        graph.child_of(graph.find_call(module, smol_str::SmolStr::as_str(call))?)
    };
    graph.find_resource(module.steps().iter().try_fold(0, inside)?, name)
}
