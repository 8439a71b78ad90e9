use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Obstacle, PendingMove, Symbols, Texts, modern::Templates, moves, walk::involves_manifests};
use crate::{
    address::{Mode, ObjectId},
    config::Repetition,
    graph::{EdgeKind, Graph, Kind},
    load::Project,
    release::Release,
    schema::{Catalog, Schema},
    state::State,
    syntax::ExprKind,
    value::Value,
};

/// What is the same in every run over one configuration.
pub(crate) struct World<'p> {
    pub(crate) project: &'p Project,
    pub(crate) graph: &'p Graph<'p>,
    pub(crate) release: Release,
    pub(crate) catalog: &'p Catalog,
    /// With every pending move made.
    pub(super) state: std::borrow::Cow<'p, State>,
    pub(crate) moves: Vec<PendingMove>,
    /// Values that stand in for root variables, to ask what they would block.
    pub(crate) supposed: FxHashMap<ObjectId, Value>,
    /// Present where what we were not shown is to be compared.
    pub(crate) symbols: Option<Arc<Symbols>>,
    pub(super) templates: Templates,
    /// Present where values are to be shown.
    pub(super) texts: Option<Arc<Texts>>,
    schemas: Vec<Option<Arc<Schema>>>,
}

impl<'p> World<'p> {
    pub(crate) fn new(graph: &'p Graph<'p>, catalog: &'p Catalog) -> Self {
        let project = graph.project;
        let mut by_type = FxHashMap::default();
        let schemas = graph.ids().map(|object| match graph[object].kind {
            Kind::Resource(resource) => {
                let (mode, kind) = (resource.name.mode, resource.name.kind.as_str());
                by_type.entry((mode, kind)).or_insert_with(|| catalog.resource(mode, kind)).clone()
            }
            Kind::Provider(provider) => catalog.provider(&provider.name.name),
            _ => None,
        });
        let schemas = schemas.collect();
        let (state, moves) = moves::make(graph);
        let supposed = FxHashMap::default();
        Self {
            project,
            graph,
            release: project.release,
            catalog,
            state,
            moves,
            supposed,
            symbols: None,
            templates: Templates::default(),
            texts: None,
            schemas,
        }
    }

    /// Makes walks conceal every secret, and keep the text of each string that has holes.
    pub(crate) fn show_values(&mut self) -> Arc<Texts> {
        self.texts.get_or_insert_default().clone()
    }

    /// The schema of a resource or provider.
    pub(crate) fn schema(&self, object: ObjectId) -> Option<&Arc<Schema>> {
        self.schemas[object.index()].as_ref()
    }

    /// Whether a stage can change what a walk says of it, beyond values that nothing refuses.
    pub(crate) fn may_be_blocked(&self, object: ObjectId) -> bool {
        let graph = self.graph;
        let reads_something = |it| graph.dependencies(it).any(|(_, edge)| edge.kind == EdgeKind::Reference);
        let extent = graph[object].repetition().and_then(Repetition::expr);
        extent.is_some_and(|extent| !matches!(extent.kind, ExprKind::Integer(_) | ExprKind::String(_)))
            || match graph[object].kind {
                Kind::Provider(_) | Kind::Import(_) => true,
                Kind::Resource(resource) => {
                    involves_manifests(&resource.name)
                        || (resource.name.mode != Mode::Managed
                            && graph.dependency(object, EdgeKind::Provider).is_some_and(reads_something))
                }
                _ => false,
            }
    }

    /// Whether its expressions are the user's to change, and not part of a downloaded module.
    pub(crate) fn is_editable(&self, object: ObjectId) -> bool {
        !self.project.modules[self.graph.scope_of(object)].downloaded
    }

    /// Whether `tfstage fix` clears it.
    pub(crate) fn can_fix(&self, obstacle: &Obstacle) -> bool {
        obstacle.sink.is_mechanical() && self.is_editable(obstacle.object)
    }

    /// Whether the state that we were given holds an output, or an instance of a resource, outside repeated modules.
    pub(crate) fn is_stored(&self, object: ObjectId) -> bool {
        let module = || self.graph.module_path(self.graph[object].module);
        match self.graph[object].kind {
            Kind::Resource(resource) => {
                let instances = self.state.resources.get(&(module(), resource.name.clone()));
                instances.is_some_and(|instances| !instances.is_empty())
            }
            Kind::Output(output) => self.state.outputs.contains(&(module(), output.name.clone())),
            _ => false,
        }
    }
}
