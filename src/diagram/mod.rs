//! What `graph` draws: the stages, and in them what waits for what. `report` decides how it looks.

mod estate;
mod merge;
mod order;

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(crate) use self::estate::Root;
use crate::{
    address::{Address, ObjectId},
    diagnostic::{Finding, Rule, Severity},
    graph::{Graph, Kind, Objects},
    rules::Analysis,
    source::Span,
};

pub(crate) struct Diagram {
    /// By stage, and within it each after what it depends on.
    pub(crate) nodes: Vec<Node>,
    pub(crate) arrows: BTreeSet<Arrow>,
}

/// One object, or several that play the same part.
#[derive(Clone)]
pub(crate) struct Node {
    /// The stage that applies it, from 0. The plain apply follows the targeted ones.
    pub(crate) stage: usize,
    pub(crate) part: Part,
    pub(crate) members: Vec<Member>,
}

#[derive(Clone, Default, Eq, Hash, PartialEq)]
pub(crate) struct Part {
    /// The worst finding that blocks it.
    pub(crate) blocked: Option<(Severity, Rule)>,
    /// For a cause, the attributes that something waits for.
    pub(crate) cause: Option<BTreeSet<String>>,
    pub(crate) is_target: bool,
    pub(crate) is_hop: bool,
}

#[derive(Clone)]
pub(crate) struct Member {
    /// Empty for the root.
    pub(crate) module: String,
    pub(crate) name: String,
    pub(crate) span: Span,
    /// A function has none.
    object: Option<ObjectId>,
}

/// Between two places in [`Diagram::nodes`].
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Arrow {
    pub(crate) from: usize,
    pub(crate) to: usize,
    /// An unknown value goes this way. Otherwise it is only a dependency.
    pub(crate) carries: bool,
}

impl Diagram {
    /// `all` adds every resource to the causes, the hops, the targets and what is blocked.
    pub(crate) fn new(graph: &Graph, analysis: &Analysis, all: bool) -> Self {
        let mut sketch = Sketch::new(graph);
        let is_blocking = |it: &&Finding| it.is_problem() && !it.causes.is_empty();
        analysis.findings.iter().filter(is_blocking).for_each(|finding| sketch.add_finding(finding));
        let mut applied = Vec::new();
        for stage in analysis.stages.iter().flatten() {
            let targets = stage.targets.iter().filter_map(|it| targeted(graph, &it.address)).collect_vec();
            for &target in &targets {
                sketch.part(&graph.address(target), Span::default()).is_target = true;
            }
            applied.push(graph.pulled_in(targets));
        }
        let is_shown =
            |&object: &ObjectId| graph[object].resource().is_some() || graph.is_uninstalled(object);
        for object in graph.ids().filter(|_| all).filter(is_shown) {
            sketch.part(&graph.address(object), Span::default());
        }
        let mut diagram = sketch.in_order(&applied);
        diagram.add_dependencies(graph, all);
        diagram.merged()
    }

    /// The same arrows between other nodes. `place` gives the new place of each old one.
    fn with_nodes(&self, nodes: Vec<Node>, place: impl Fn(usize) -> usize) -> Self {
        let moved = self.arrows.iter().map(|it| Arrow { from: place(it.from), to: place(it.to), ..*it });
        Self { nodes, arrows: moved.filter(|arrow| arrow.from != arrow.to).collect() }
    }
}

fn targeted(graph: &Graph, address: &Address) -> Option<ObjectId> {
    let (mut module, mut last_call) = (Some(0), None);
    for (name, _) in address.module.steps() {
        last_call = graph.find_call(module?, name);
        module = graph.child_of(last_call?);
    }
    match &address.resource {
        Some((name, _)) => graph.find_resource(module?, name),
        None => last_call.map(Graph::whole_of),
    }
}

/// A diagram while its nodes are found by address.
struct Sketch<'a> {
    graph: &'a Graph<'a>,
    objects: FxHashMap<String, ObjectId>,
    places: FxHashMap<String, usize>,
    diagram: Diagram,
}

impl<'a> Sketch<'a> {
    fn new(graph: &'a Graph<'a>) -> Self {
        // These go by the address of another object.
        let named =
            graph.ids().filter(|&it| !matches!(graph[it].kind, Kind::WholeModule(_) | Kind::Import(_)));
        let objects = named.map(|object| (graph.address(object), object)).collect();
        let diagram = Diagram { nodes: Vec::new(), arrows: BTreeSet::new() };
        Self { graph, objects, places: FxHashMap::default(), diagram }
    }

    fn add_finding(&mut self, finding: &Finding) {
        let Some(blocked) = &finding.address else { return };
        let span = finding.span.unwrap_or_default();
        // The findings come worst first.
        self.part(blocked, span).blocked.get_or_insert((finding.severity, finding.rule));
        for cause in finding.causes.iter() {
            self.part(&cause.address, cause.span)
                .cause
                .get_or_insert_default()
                .extend(cause.attribute.clone());
            cause.path.iter().for_each(|hop| self.part(&hop.text, hop.span).is_hop = true);
            let hops = cause.path.iter().rev().map(|hop| &hop.text);
            let way = [&cause.address].into_iter().chain(hops).chain([blocked]).map(|it| self.places[it]);
            let arrows = way.tuple_windows().map(|(from, to)| Arrow { from, to, carries: true });
            self.diagram.arrows.extend(arrows);
        }
    }

    /// Adds the node if it is new. `span` is its place where it is no object.
    fn part(&mut self, address: &str, span: Span) -> &mut Part {
        let (graph, nodes) = (self.graph, &mut self.diagram.nodes);
        let place = *self.places.entry(address.into()).or_insert_with(|| {
            let member = match self.objects.get(address) {
                Some(&object) => Member {
                    module: graph.module_path(graph[object].module).name(),
                    name: graph[object].name(),
                    span: graph[object].span(),
                    object: Some(object),
                },
                None => Member { module: String::new(), name: address.into(), span, object: None },
            };
            nodes.push(Node { stage: 0, part: Part::default(), members: vec![member] });
            nodes.len() - 1
        });
        &mut nodes[place].part
    }

    /// `applied` is what each targeted stage pulls in.
    fn in_order(self, applied: &[Objects]) -> Diagram {
        let Self { graph, mut diagram, .. } = self;
        for node in &mut diagram.nodes {
            let stage =
                node.object().map_or(Some(0), |object| applied.iter().position(|it| it.contains(object)));
            node.stage = stage.unwrap_or(applied.len());
        }
        let nodes = diagram.nodes.iter().cloned().enumerate();
        let (old, nodes): (Vec<usize>, Vec<Node>) = nodes
            .sorted_by_key(|(_, node)| (node.stage, node.object().map(|it| (graph.depth(it), it))))
            .unzip();
        let places: FxHashMap<usize, usize> = old.into_iter().zip(0..).collect();
        diagram.with_nodes(nodes, |old| places[&old])
    }
}

impl Node {
    fn object(&self) -> Option<ObjectId> {
        self.members.first()?.object
    }
}
