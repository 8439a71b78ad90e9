use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{PendingMove, Symbols, Texts, modern::Templates, moves};
use crate::{
    address::{Address, Key, Mode, ModuleInstance, ObjectId},
    config::{Repetition, parse_address},
    graph::{EdgeKind, Graph, Kind, Objects},
    load::Project,
    provider::Schema,
    release::Release,
    state::State,
    syntax::ExprKind,
    value::{MissingInput, Type, Value},
};

/// Whether the function gives another result in every run.
pub(crate) fn is_impure(function: &str) -> bool {
    matches!(function, "bcrypt" | "plantimestamp" | "timestamp" | "uuid")
}

/// What is the same in every run over one configuration.
#[derive(Clone)]
pub(crate) struct EvalContext<'p> {
    pub(crate) project: &'p Project,
    pub(crate) graph: &'p Graph<'p>,
    pub(crate) release: Release,
    /// With every pending move made.
    pub(crate) state: std::borrow::Cow<'p, State>,
    pub(crate) moves: Vec<PendingMove>,
    /// What the user's own targets pull in, if there are any.
    targeted: Option<Objects>,
    /// Values that stand in for root variables, to ask what they would block.
    pub(crate) supposed: FxHashMap<ObjectId, Value>,
    pub(super) workspace: Value,
    /// Present where what we were not shown is to be compared.
    pub(crate) symbols: Option<Arc<Symbols>>,
    pub(super) templates: Arc<Templates>,
    /// Present where values are to be shown.
    pub(super) texts: Option<Arc<Texts>>,
    restless: OnceLock<Objects>,
    schemas: Arc<[Option<Arc<Schema>>]>,
    /// That of each variable, once it is worked out.
    pub(super) types: Arc<[OnceLock<Type>]>,
}

impl<'p> EvalContext<'p> {
    pub(crate) fn new(graph: &'p Graph<'p>) -> Self {
        let project = graph.project;
        let provided = graph.ids().map(|object| match graph[object].kind {
            Kind::Resource(it) => graph.provider_of(object).and_then(|provider| provider.resource(&it.name)),
            _ => graph.provider_of(object)?.settings(),
        });
        let schemas = provided.collect();
        let (state, moves) = moves::make(graph);
        let supposed = FxHashMap::default();
        Self {
            project,
            graph,
            release: project.release,
            state,
            moves,
            targeted: graph.targeted(),
            supposed,
            workspace: project.workspace.clone().into(),
            symbols: None,
            templates: Arc::default(),
            texts: None,
            restless: OnceLock::new(),
            schemas,
            types: graph.ids().map(|_| OnceLock::new()).collect(),
        }
    }

    /// Whether the run that the user has asked for plans it.
    pub(crate) fn is_asked_for(&self, object: ObjectId) -> bool {
        self.targeted.as_ref().is_none_or(|it| it.contains(object))
    }

    /// The same for a change to an instance. A target on one instance leaves the others of its resource alone.
    pub(crate) fn asks_for(&self, address: &Address, object: Option<ObjectId>) -> bool {
        let targets = &self.project.options.targets;
        let is_pulled_in = |object: ObjectId| {
            self.graph.dependents(object).any(|(it, edge)| edge.kind.pulls() && self.is_asked_for(it))
        };
        targets.is_empty()
            || targets.iter().any(|it| it.contains(address))
            || object.is_some_and(is_pulled_in)
    }

    /// For what holds in every workspace.
    pub(crate) fn in_any_workspace(self) -> Self {
        Self { workspace: Value::opaque(Type::String, MissingInput::Variable("workspace".into())), ..self }
    }

    /// For what holds whatever the variables of the root are.
    pub(crate) fn with_any_variables(mut self) -> Self {
        for object in self.graph.objects_of(0) {
            if let Kind::Variable(variable, _) = self.graph[object].kind {
                self.supposed
                    .insert(object, Value::opaque(Type::Any, MissingInput::Variable(variable.name.clone())));
            }
        }
        self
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
                    graph.provider_of(object).is_some_and(|it| it.facts.installs_kinds(&resource.name.kind))
                        || (resource.name.mode != Mode::Managed
                            && graph.provider_block_of(object).is_some_and(reads_something))
                }
                _ => false,
            }
    }

    /// Whether its expressions are the user's to change, and not part of a downloaded module.
    pub(crate) fn is_editable(&self, object: ObjectId) -> bool {
        !self.project.modules[self.graph.scope_of(object)].downloaded
    }

    /// The objects whose readers may be replaced by every apply.
    pub(crate) fn restless(&self) -> &Objects {
        self.restless.get_or_init(|| self.graph.ids().filter(|&it| self.never_settles(it)).collect())
    }

    pub(crate) fn never_settles(&self, object: ObjectId) -> bool {
        let object = self.graph[object];
        let mut differs = self.release.depends_on_always_defers()
            && object.resource().is_some_and(|it| it.name.mode == Mode::Data && !it.depends_on.is_empty());
        object.visit(&mut |expr| {
            differs |= matches!(&expr.kind, ExprKind::Call(call) if is_impure(&call.name.text));
        });
        differs
    }

    /// Whether the state holds an instance of a resource, or anything in a module, under any keys.
    pub(crate) fn has_stored(&self, object: ObjectId) -> bool {
        let Some(block) = self.graph.block_address(object) else { return false };
        self.stored_dependencies().any(|(address, _)| block.contains(&address.without_keys()))
    }

    /// The instances of a resource or a module call that the state holds in one instance of its module.
    pub(crate) fn stored_instances(&self, module: &ModuleInstance, object: ObjectId) -> Vec<Address> {
        let resources = &self.state.resources;
        match self.graph[object].kind {
            Kind::Resource(it) => {
                let keys =
                    resources.get(&(module.clone(), it.name.clone())).into_iter().flat_map(|it| it.keys());
                keys.map(|key| Address::instance(module, &it.name, key)).collect()
            }
            Kind::Call(call, _) => {
                let steps =
                    resources.keys().filter_map(|(it, _)| it.steps().strip_prefix(module.steps())?.first());
                let own = steps.filter(|(name, _)| *name == call.name).dedup();
                own.map(|(name, key)| Address {
                    module: module.child(name.clone(), key.clone()),
                    resource: None,
                })
                .collect()
            }
            _ => Vec::new(),
        }
    }

    /// What a target on a resource with no block pulls in.
    pub(crate) fn needed_to_delete(&self, orphan: &Address) -> Vec<ObjectId> {
        let stored = self
            .stored_dependencies()
            .filter(|(it, _)| it == orphan && self.release.orphans_pull_in_dependencies());
        let names = stored.flat_map(|(_, names)| names).filter_map(|name| parse_address(name)).collect_vec();
        let is_named =
            |&object: &ObjectId| self.graph.block_address(object).is_some_and(|it| names.contains(&it));
        let dependencies = self.graph.ids().filter(|it| !names.is_empty() && is_named(it));
        let whole = |it| if self.graph[it].resource().is_some() { it } else { Graph::whole_of(it) };
        self.graph.around_orphan(orphan).chain(dependencies.map(whole)).collect()
    }

    /// Whether the state holds that resource in that very instance of its module.
    pub(crate) fn is_stored_at(&self, Address { module, resource }: &Address) -> bool {
        resource
            .as_ref()
            .is_some_and(|(name, _)| self.state.resources.contains_key(&(module.clone(), name.clone())))
    }

    /// Each resource that has instances in the state, with what they depend on.
    pub(crate) fn stored_dependencies(
        &self,
    ) -> impl Iterator<Item = (Address, impl Iterator<Item = &SmolStr>)> {
        let stored = self.state.resources.iter().filter(|(_, instances)| !instances.is_empty());
        stored.map(|((module, name), instances)| {
            let dependencies = instances.values().map(|it| &*it.dependencies).dedup().flatten();
            (Address::instance(module, name, &Key::None), dependencies)
        })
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
