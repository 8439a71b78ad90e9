//! The dependency graph: order, cycles, and what a target pulls in.
//!
//! A node is a block under one module call, whatever instances it may have.

mod cycle;
mod edges;
mod object;
mod providers;
mod resolve;
mod targets;

use fixedbitset::FixedBitSet;
pub(crate) use object::{Kind, Object};
use petgraph::{
    Direction,
    graph::{DiGraph, NodeIndex},
    visit::{EdgeFiltered, EdgeRef},
};
pub(crate) use resolve::{Referent, Undeclared};
use rustc_hash::FxHashMap;

use crate::{
    address::{Key, ObjectId},
    load::Project,
    provider::Provider,
    source::Span,
};

pub(crate) struct Graph<'p> {
    pub(crate) project: &'p Project,
    /// Edges run from an object to what it depends on.
    dependencies: DiGraph<Object<'p>, Edge>,
    names: resolve::Names<'p>,
    /// For each module, its objects and the call that made it.
    modules: Vec<ModuleObjects>,
    /// For each object, the length of the longest chain that it depends on. Empty where there is a cycle.
    depths: Vec<u32>,
    /// For each object, its provider, and the block that configures that.
    providers: Vec<(Option<&'p Provider>, Option<ObjectId>)>,
    /// By the span of each reference that names one instance of a repeated resource.
    keys: FxHashMap<Span, Key>,
    /// Where the arguments of a resource name that resource, which is wrong once it has an instance.
    pub(crate) self_references: FxHashMap<ObjectId, Span>,
    /// What names `terraform.workspace`.
    pub(crate) workspace_readers: Objects,
    /// What Terraform leaves out of its own graph, and so never evaluates.
    pruned: Objects,
    /// References to nothing, which Terraform refuses before it evaluates anything.
    pub(crate) undeclared: Vec<(ObjectId, Span, Undeclared)>,
}

struct ModuleObjects {
    objects: std::ops::Range<u32>,
    call: Option<ObjectId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) kind: EdgeKind,
    /// Where it is written, or else the dependent object.
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum EdgeKind {
    Reference,
    DependsOn,
    Provider,
    /// Between a module call and what is inside it, or an import and its resource.
    Structure,
    /// 0.11 reads `X.1.id` without waiting for `X`.
    Racing,
    /// A destroy provisioner reads it, which orders nothing when objects are created.
    Destroy,
    /// An argument of a module that is not installed, which any of its outputs may depend on. Also an action that
    /// a resource triggers, which may read that resource in turn.
    Presumed,
}

impl EdgeKind {
    /// Whether Terraform has this edge, so that a target pulls in its other end.
    pub(crate) fn pulls(self) -> bool {
        !matches!(self, Self::Racing | Self::Destroy)
    }

    /// Whether Terraform is sure to refuse a cycle through it.
    fn is_firm(self) -> bool {
        self.pulls() && self != Self::Presumed
    }
}

/// A set of objects of one graph.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) struct Objects(FixedBitSet);

impl Objects {
    pub(crate) fn contains(&self, id: ObjectId) -> bool {
        self.0.contains(id.index())
    }

    pub(crate) fn without(&self, others: &Self) -> Self {
        let mut rest = self.clone();
        rest.0.difference_with(&others.0);
        rest
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_clear()
    }

    /// Whether it is new.
    pub(crate) fn insert(&mut self, id: ObjectId) -> bool {
        let is_new = !self.contains(id);
        self.0.grow_and_insert(id.index());
        is_new
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = ObjectId> + Clone + use<> {
        let ids: Vec<ObjectId> = self.0.ones().map(|index| ObjectId(index as u32)).collect();
        ids.into_iter()
    }
}

impl Extend<ObjectId> for Objects {
    fn extend<I: IntoIterator<Item = ObjectId>>(&mut self, ids: I) {
        for id in ids {
            self.insert(id);
        }
    }
}

impl FromIterator<ObjectId> for Objects {
    fn from_iter<I: IntoIterator<Item = ObjectId>>(ids: I) -> Self {
        let mut objects = Self::default();
        objects.extend(ids);
        objects
    }
}

impl<'p> Graph<'p> {
    pub(crate) fn new(project: &'p Project) -> Self {
        let blocks = project.modules.iter().map(|module| module.config.block_count()).sum();
        let mut graph = Self {
            project,
            dependencies: DiGraph::with_capacity(blocks, 0),
            names: resolve::Names::with_capacity(blocks),
            modules: Vec::new(),
            depths: Vec::new(),
            providers: Vec::new(),
            keys: FxHashMap::default(),
            self_references: FxHashMap::default(),
            workspace_readers: Objects::default(),
            pruned: Objects::default(),
            undeclared: Vec::new(),
        };
        graph.add_objects();
        graph.add_edges();
        graph.add_providers();
        if project.release.prunes_unread_variables() {
            graph.prune_unread_variables();
        }
        graph.depths =
            graph.measured(|_| true).or_else(|| graph.measured(EdgeKind::is_firm)).unwrap_or_default();
        graph
    }

    /// From the innermost module out, since a variable may only be passed on to an unread one.
    fn prune_unread_variables(&mut self) {
        for object in (0..self.len() as u32).rev().map(ObjectId) {
            let is_read = |(reader, edge): (ObjectId, Edge)| edge.kind.pulls() && !self.is_pruned(reader);
            if matches!(self[object].kind, Kind::Variable(_, Some(_)))
                && !self.dependents(object).any(is_read)
            {
                self.pruned.insert(object);
            }
        }
    }

    pub(crate) fn is_pruned(&self, object: ObjectId) -> bool {
        self.pruned.contains(object)
    }

    fn measured(&self, follows: fn(EdgeKind) -> bool) -> Option<Vec<u32>> {
        let edges = EdgeFiltered::from_fn(&self.dependencies, |edge| follows(edge.weight().kind));
        let dependents_first = petgraph::algo::toposort(&edges, None).ok()?;
        let mut depths = vec![0; self.len()];
        for object in dependents_first.into_iter().rev().map(id) {
            let followed = self.dependencies(object).filter(|(_, edge)| follows(edge.kind));
            depths[object.index()] = followed.map(|(other, _)| depths[other.index()] + 1).max().unwrap_or(0);
        }
        Some(depths)
    }

    pub(crate) fn len(&self) -> usize {
        self.dependencies.node_count()
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = ObjectId> + Clone + use<> {
        (0..self.len() as u32).map(ObjectId)
    }

    pub(crate) fn has_cycle(&self) -> bool {
        self.depths.len() != self.len()
    }

    /// By [`Self::depth`], so that each comes after all that it depends on. Empty where there is a cycle.
    pub(crate) fn in_order(&self, objects: &Objects) -> Vec<ObjectId> {
        let mut ordered: Vec<ObjectId> = objects.iter().filter(|_| !self.has_cycle()).collect();
        ordered.sort_by_key(|&object| self.depth(object));
        ordered
    }

    pub(crate) fn depth(&self, object: ObjectId) -> u32 {
        self.depths.get(object.index()).copied().unwrap_or_default()
    }

    /// The objects that a module declares, without those of the modules that it calls.
    pub(crate) fn objects_of(&self, module: usize) -> impl Iterator<Item = ObjectId> + use<> {
        self.modules[module].objects.clone().map(ObjectId)
    }

    pub(crate) fn call_of(&self, module: usize) -> Option<ObjectId> {
        self.modules[module].call
    }

    pub(crate) fn dependencies(&self, of: ObjectId) -> impl Iterator<Item = (ObjectId, Edge)> {
        self.dependencies.edges(node(of)).map(|edge| (id(edge.target()), *edge.weight()))
    }

    pub(crate) fn dependents(&self, of: ObjectId) -> impl Iterator<Item = (ObjectId, Edge)> {
        let edges = self.dependencies.edges_directed(node(of), Direction::Incoming);
        edges.map(|edge| (id(edge.source()), *edge.weight()))
    }

    /// The one instance that an edge leads to, unless it leads to all.
    pub(crate) fn key_named(&self, edge: Edge) -> Option<&Key> {
        self.keys.get(&edge.span)
    }

    /// The first dependency of a kind: a resource's provider, say.
    pub(crate) fn dependency(&self, of: ObjectId, kind: EdgeKind) -> Option<ObjectId> {
        self.dependencies(of).find_map(|(other, edge)| (edge.kind == kind).then_some(other))
    }

    /// The targets and all that they pull in.
    pub(crate) fn pulled_in(&self, targets: impl IntoIterator<Item = ObjectId>) -> Objects {
        self.ancestors(targets, |_, kind| kind.pulls())
    }

    /// What creates its successor first for the sake of one of `objects`, which has `create_before_destroy`.
    pub(crate) fn creating_first(&self, objects: impl Iterator<Item = ObjectId>) -> Objects {
        self.pulled_in(objects.filter(|&it| self[it].creates_before_destroy()))
    }

    /// `from`, and what it depends on by way of the objects and edges that `follows` lets through.
    pub(crate) fn ancestors(
        &self,
        from: impl IntoIterator<Item = ObjectId>,
        follows: impl Fn(ObjectId, EdgeKind) -> bool,
    ) -> Objects {
        self.reach(from, Direction::Outgoing, follows)
    }

    /// `from`, and all that read it when objects are created, even without waiting for it.
    pub(crate) fn descendants(&self, from: impl IntoIterator<Item = ObjectId>) -> Objects {
        self.reach(from, Direction::Incoming, |_, kind| kind != EdgeKind::Destroy)
    }

    fn reach(
        &self,
        from: impl IntoIterator<Item = ObjectId>,
        direction: Direction,
        follows: impl Fn(ObjectId, EdgeKind) -> bool,
    ) -> Objects {
        let mut reached = Objects(FixedBitSet::with_capacity(self.len()));
        let mut pending: Vec<ObjectId> = from.into_iter().filter(|&start| reached.insert(start)).collect();
        if pending.len() == self.len() {
            return reached;
        }
        while let Some(current) = pending.pop() {
            for edge in self.dependencies.edges_directed(node(current), direction) {
                let next = id(if direction == Direction::Outgoing { edge.target() } else { edge.source() });
                if follows(next, edge.weight().kind) && reached.insert(next) {
                    pending.push(next);
                }
            }
        }
        reached
    }
}

impl<'p> std::ops::Index<ObjectId> for Graph<'p> {
    type Output = Object<'p>;

    fn index(&self, object: ObjectId) -> &Object<'p> {
        &self.dependencies[node(object)]
    }
}

fn node(object: ObjectId) -> NodeIndex {
    NodeIndex::new(object.index())
}

fn id(node: NodeIndex) -> ObjectId {
    ObjectId(node.index() as u32)
}
