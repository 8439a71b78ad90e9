//! What a plan does to the objects that exist: which it updates, replaces or deletes.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{
    InstanceScope, Walk,
    expansion::Member,
    instance::{Instance, Status},
};
use crate::{
    address::{Address, Key, Mode, ModuleInstance, ObjectId},
    config::Resource,
    eval::moves::declared,
    graph::Objects,
    provider::is_logical,
    state::Stored,
    value::{Certainty, Map, Opaque, Reason, Type, Value},
};

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub(crate) address: Address,
    /// `None` where the configuration no longer has its block.
    pub(crate) object: Option<ObjectId>,
    pub(crate) action: Action,
    /// False where it hinges on a provider, or on a value that we do not have.
    pub(crate) is_certain: bool,
    /// Its own, or that of something which depends on it.
    pub(crate) create_before_destroy: bool,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Action {
    Update,
    Replace,
    /// By the next apply too, since an argument does not settle.
    ReplaceAgain,
    Delete,
    DeleteDeposed,
}

impl Change {
    fn new(address: Address, object: Option<ObjectId>, (action, is_certain): (Action, bool)) -> Self {
        Self { address, object, action, is_certain, create_before_destroy: false }
    }

    pub(crate) fn destroys(&self) -> bool {
        self.action != Action::Update
    }

    pub(crate) fn replaces(&self) -> bool {
        matches!(self.action, Action::Replace | Action::ReplaceAgain)
    }
}

impl Walk<'_> {
    /// The changes to the instances of the given state, but for those of resources that a stage has applied.
    ///
    /// `earlier` holds what earlier stages have changed. An opaque value below that may differ from the
    /// state, and so may the answer to a new question to a data source. Any other is taken to be the same.
    pub(crate) fn changes(&self, earlier: impl Iterator<Item = ObjectId>) -> Vec<Change> {
        let (context, graph) = (self.context, self.context.graph);
        if !context.state.has_resources() {
            return Vec::new();
        }
        let asked_anew = graph.ids().filter(|&it| graph[it].is(Mode::Data) && self.has_other_arguments(it));
        let in_doubt = graph.descendants(earlier.chain(asked_anew));
        let copies = self.copies.iter().flat_map(|copies| copies.iter().enumerate());
        let copies: FxHashMap<&ModuleInstance, usize> = copies.map(|(at, it)| (&it.address, at)).collect();
        let creates_first = graph.creating_first(graph.ids());
        let mut changes = Vec::new();
        for ((module, name), instances) in
            context.state.resources.iter().filter(|(it, _)| it.1.mode == Mode::Managed)
        {
            let object = declared(graph, &(module.clone(), name.clone(), Key::None));
            let actions = match (object, copies.get(module)) {
                (Some(object), _) if self.simulated.applied.contains(object) => continue,
                (Some(object), _) if graph[object].resource().is_some_and(|it| it.lifecycle.forgets) => {
                    continue;
                }
                (Some(object), Some(&copy)) => InstanceScope::new(self, object, copy)
                    .actions(instances.iter(), in_doubt.contains(object)),
                _ => vec![
                    self.orphaned(&Address::instance(module, name, &Key::None), &in_doubt);
                    instances.len()
                ],
            };
            changes.extend(instances.iter().zip(actions).filter_map(|((key, stored), action)| {
                let (action, address) = (action?, Address::instance(module, name, key));
                Some(Change {
                    create_before_destroy: object
                        .map_or(stored.create_before_destroy, |it| creates_first.contains(it)),
                    ..Change::new(address, object, action)
                })
            }));
        }
        changes.extend(context.state.deposed.iter().filter_map(|address| {
            let (name, key) = address.resource.clone()?;
            let object = declared(graph, &(address.module.clone(), name, key));
            Some(Change::new(address.clone(), object, (Action::DeleteDeposed, true)))
        }));
        changes.retain(|it| context.asks_for(&it.address, it.object));
        changes
    }

    /// The instances that a stage has applied, and that the next apply replaces again. It may do so with
    /// those among `unsettled`.
    pub(crate) fn repeated_changes(&self, unsettled: &Objects) -> Vec<Change> {
        let mut changes = Vec::new();
        for scope in self.simulated.applied.iter().flat_map(|object| self.scopes(object)) {
            let resource = scope.graph()[scope.object].resource().filter(|it| it.name.mode == Mode::Managed);
            let Some((resource, expanded)) = resource.zip(self.expanded_resource(scope.object, scope.copy))
            else {
                continue;
            };
            for (member, instance) in expanded.expansion.list.iter().zip(&expanded.instances) {
                let address =
                    Address::instance(&scope.expanded_module().address, &resource.name, &member.key);
                let is_exact = member.key != Key::Any && address.module.is_exact();
                let action = match &instance.status {
                    Status::Pending { reason: Reason::Unsettled(_), certainty } => {
                        (Action::ReplaceAgain, certainty.is_certain() && is_exact)
                    }
                    _ if unsettled.contains(scope.object) => (Action::ReplaceAgain, false),
                    _ => continue,
                };
                changes.push(Change::new(address, Some(scope.object), action));
            }
        }
        changes
    }

    /// The instances of a resource that have a change, unless we lack a key.
    pub(crate) fn changed_instances(&self, object: ObjectId) -> Option<Vec<Address>> {
        let (name, mut changed) = (&self.context.graph[object].resource()?.name, Vec::new());
        for scope in self.scopes(object) {
            let module = Some(&scope.expanded_module().address).filter(|it| it.is_exact())?;
            let expanded =
                self.expanded_resource(object, scope.copy).filter(|it| it.expansion.vague.is_none())?;
            let expansion = expanded.expansion.list.iter().zip(&expanded.instances);
            let expansion =
                expansion.filter(|(_, instance)| InstanceScope::change_of(instance, false).is_some());
            changed.extend(expansion.map(|(member, _)| Address::instance(module, name, &member.key)));
        }
        Some(changed)
    }

    fn has_other_arguments(&self, source: ObjectId) -> bool {
        self.scopes(source).any(|scope| {
            let (Some(resource), Some(expanded)) =
                (scope.graph()[source].resource(), self.expanded_resource(source, scope.copy))
            else {
                return false;
            };
            expanded.expansion.list.iter().zip(&expanded.instances).any(|(member, instance)| {
                scope.stored_instances(source).and_then(|all| all.get(&member.key)).is_none_or(|stored| {
                    let status = scope.status_against(resource, &instance.arguments, stored);
                    !matches!(status, Status::Stored { updated, .. } if updated.is_empty())
                })
            })
        })
    }

    /// What becomes of a resource whose block, or whose instance of a module, the walk did not meet.
    fn orphaned(&self, resource: &Address, in_doubt: &Objects) -> Option<(Action, bool)> {
        let (graph, steps) = (self.context.graph, resource.module.steps());
        let (mut module, mut action) = (0, Some((Action::Delete, true)));
        for depth in 0.. {
            let inside = Address { module: steps[depth..].iter().cloned().collect(), ..resource.clone() };
            let forgotten = &graph.project.modules[module].config.forgotten;
            if forgotten.iter().any(|it| it.contains(&inside.without_keys())) {
                return None;
            }
            let Some(call) = steps.get(depth).and_then(|(name, _)| graph.find_call(module, name)) else {
                break;
            };
            // What a module that is not installed declares, we cannot know.
            module = graph.child_of(call)?;
            let has_known_keys = self.scopes(call).all(|it| self.has_known_instances(call, it.copy));
            let is_declared = |name| graph.find_resource(module, name).is_some();
            let goes_anyway =
                depth + 1 == steps.len() && !resource.resource.iter().any(|it| is_declared(&it.0));
            if goes_anyway {
                action = Some((Action::Delete, true));
            } else if !has_known_keys {
                action = in_doubt.contains(call).then_some((Action::Delete, false));
            }
        }
        action
    }
}

impl InstanceScope<'_> {
    /// One for each stored instance, with whether it is certain.
    fn actions<'s>(
        &self,
        stored: impl Iterator<Item = (&'s Key, &'s Stored)>,
        is_in_doubt: bool,
    ) -> Vec<Option<(Action, bool)>> {
        let expanded = self.walk.expanded_resource(self.object, self.copy);
        let known =
            expanded.filter(|it| it.expansion.vague.is_none()).zip(self.graph()[self.object].resource());
        let Some((expanded, resource)) = known else {
            let is_in_doubt = is_in_doubt || expanded.is_some_and(|it| it.expansion.blocked_by.is_some());
            return stored.map(|_| is_in_doubt.then_some((Action::Delete, false))).collect();
        };
        let expansion = expanded.expansion.list.iter().zip(&expanded.instances);
        let expansion: FxHashMap<_, _> = expansion.map(|it| (&it.0.key, it)).collect();
        let action = |(key, stored)| match expansion.get(key) {
            Some((member, instance)) => self.action(resource, member, instance, stored, is_in_doubt),
            None => Some((Action::Delete, true)),
        };
        stored.map(action).collect()
    }

    fn action(
        &self,
        resource: &Resource,
        member: &Member,
        instance: &Instance,
        stored: &Stored,
        is_in_doubt: bool,
    ) -> Option<(Action, bool)> {
        if Self::change_of(instance, false).is_none() && !is_in_doubt {
            return None;
        }
        let (scope, arguments) = (self.of_member(member), &instance.arguments);
        let surely = |value: &Value| is_volatile(value) || value.trace().is_some_and(|it| it.is_certain());
        let perhaps = |value: &Value| is_in_doubt || is_volatile(value) || !value.is_wholly_known();
        let least = scope.status_guessing(resource, arguments, stored, &surely);
        let replacement = |reason: &Reason| match reason {
            Reason::Replaced(name) if arguments.get(name).is_some_and(never_settles) => Action::ReplaceAgain,
            _ => Action::Replace,
        };
        if let Status::Pending { reason, certainty: Certainty::Certain } = &least {
            return Some((replacement(reason), true));
        }
        match scope.status_guessing(resource, arguments, stored, &perhaps) {
            Status::Pending { reason, .. } => Some((replacement(&reason), false)),
            Status::Stored { updated, .. } if !updated.is_empty() => {
                Some((Action::Update, matches!(least, Status::Stored { updated, .. } if !updated.is_empty())))
            }
            _ => None,
        }
    }
}

fn is_volatile(value: &Value) -> bool {
    Opaque::derived(Type::Any, [value]).is_some_and(|it| it.volatile)
}

fn never_settles(value: &Value) -> bool {
    is_volatile(value)
        || value.trace().is_some_and(|it| it.routes().iter().any(|it| it.cause.is_always_unknown()))
}

/// The attributes whose value a new object makes up. `old` is the object that it replaces.
pub(super) fn made_up(resource: &Resource, arguments: &Map, old: Option<&Stored>) -> Vec<SmolStr> {
    let Some(Stored { attributes, .. }) = old else { return vec!["id".into()] };
    // A short one may come up again, and many an id is a name that the resource is given.
    let is_made_up = |value: &&SmolStr| {
        let mut given = arguments.values().filter_map(Value::as_str);
        value.len() > 5 && !given.any(|text| value.split([':', '/']).any(|part| part == text))
    };
    let id = attributes.get("id").and_then(Value::as_str).filter(is_made_up);
    let is_new = |value: &SmolStr| {
        id.is_some_and(|id| value.contains(id.as_str()))
            || (is_logical(&resource.name.kind) && is_made_up(&value))
    };
    attributes
        .iter()
        .filter(|(_, value)| value.as_str().is_some_and(is_new))
        .map(|(name, _)| name.clone())
        .collect()
}
