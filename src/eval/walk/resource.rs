//! A resource block: its instances, and what is to become of each.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use smol_str::SmolStr;

use super::{
    InstanceScope, Phase,
    expansion::{Expansion, Member},
    instance::{Instance, Status},
    planned::made_up,
};
use crate::{
    address::{Key, Mode, ObjectId},
    config::Resource,
    eval::{EvalError, EvalErrorKind, EvalResult, Request},
    state::{State, Stored},
    value::{Cause, Certainty, Map, MapKind, MissingInput, Reason, Trace, Value},
};

/// A resource, in one instance of its module.
pub(super) struct ExpandedResource {
    pub(super) expansion: Expansion,
    /// One for each member.
    pub(super) instances: Vec<Arc<Instance>>,
    /// The block as an expression sees it, from 0.12 on.
    pub(super) value: Value,
    /// Present where an apply has something to do for it.
    pub(super) change: Option<Trace>,
    pub(super) only_deletes: bool,
    /// Kept, since each instance of another resource may ask for the same one.
    splats: Mutex<Vec<(SmolStr, Value)>>,
}

impl ExpandedResource {
    /// The list of one attribute of every instance, which `gather` works out the first time.
    pub(super) fn splat(&self, attribute: &str, gather: impl FnOnce() -> Option<Value>) -> Option<Value> {
        let mut splats = self.splats.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = splats.iter().find(|(name, _)| name == attribute) {
            return Some(known.clone());
        }
        gather().inspect(|list| splats.push((attribute.into(), list.clone())))
    }
}

impl InstanceScope<'_> {
    pub(super) fn resource(&self, resource: &Resource) -> EvalResult<ExpandedResource> {
        if !self.walk.selects(self.object) {
            return Err(EvalError::new(resource.span, EvalErrorKind::Upstream));
        }
        let expansion = self.expansion(&resource.repetition)?;
        let stored = self.stored_instances(self.object);
        let instances = expansion.list.iter().map(|member| {
            let scope = self.of_member(member);
            let instance = scope.member_instance(resource, &expansion, member, stored);
            instance.map(Arc::new).map_err(|fault| {
                scope.fail(fault);
                EvalError::new(resource.span, EvalErrorKind::Upstream)
            })
        });
        let instances: Vec<_> = instances.collect::<Result<_, _>>()?;
        let is_applied = self.walk.simulated.applied.contains(self.object);
        let leftovers = stored.map_or(0, BTreeMap::len) > instances.len() && expansion.vague.is_none();
        let change = instances.iter().find_map(|instance| Self::change_of(instance, is_applied));
        let only_deletes =
            change.is_none() && leftovers && !is_applied && resource.name.mode == Mode::Managed;
        let change = change.or_else(|| only_deletes.then(|| self.cause(self.object, "", Reason::Updated)));
        if resource.name.mode == Mode::Managed && stored.is_some_and(|stored| !stored.is_empty()) {
            self.request(resource, None, Request::Refresh);
        }
        let value = expansion.collect(instances.iter().map(|instance| Value::Resource(instance.clone())));
        Ok(ExpandedResource { expansion, instances, value, change, only_deletes, splats: Mutex::default() })
    }

    pub(super) fn stored_instances(&self, object: ObjectId) -> Option<&BTreeMap<Key, Stored>> {
        self.stored_in(&self.walk.context.state, object)
    }

    pub(super) fn stored_in<'s>(
        &self,
        state: &'s State,
        object: ObjectId,
    ) -> Option<&'s BTreeMap<Key, Stored>> {
        let resources = &state.resources;
        if resources.is_empty() {
            return None;
        }
        resources
            .get(&(self.expanded_module().address.clone(), self.graph()[object].resource()?.name.clone()))
    }

    fn member_instance(
        &self,
        resource: &Resource,
        expansion: &Expansion,
        member: &Member,
        stored: Option<&BTreeMap<Key, Stored>>,
    ) -> EvalResult<Instance> {
        let (phase, key) = (self.walk.phase, member.key.clone());
        let is_applied = self.walk.simulated.applied.contains(self.object);
        let found = stored.and_then(|stored| stored.get(&key));
        let is_stored = resource.name.mode == Mode::Managed || self.walk.simulated.has_stored_answers;
        if let (Some(found), Phase::Refresh, true, false) = (found, phase, is_stored, is_applied) {
            let status = Status::Stored { attributes: found.attributes.clone(), updated: Vec::new() };
            return Ok(self.instance(key, Map::new(MapKind::Object, []), status));
        }
        let schema = self.walk.context.schema(self.object).map(|schema| &**schema);
        if phase == Phase::Validate {
            self.validate(resource, schema)?;
            let status = Status::Pending { reason: Reason::Validating, certainty: Certainty::Certain };
            return Ok(self.instance(key, Map::new(MapKind::Object, []), status));
        }
        if let Some(&span) = self.graph().self_references.get(&self.object) {
            return Err(EvalError::invalid(
                span,
                "the arguments of a resource cannot refer to that resource",
            ));
        }
        if resource.name.mode == Mode::Action {
            // Its settings may be unknown, and nothing can read them.
            return Ok(self.instance(
                key,
                Map::new(MapKind::Object, []),
                Status::Settled(MissingInput::Applied),
            ));
        }
        let arguments = self.arguments(&resource.body, schema)?;
        let status = match resource.name.mode {
            Mode::Managed => self.managed_status(resource, expansion, &arguments, found, stored),
            _ => self.data_status(resource, expansion, member, &arguments),
        };
        let arguments = match (&status, resource.name.mode) {
            (Status::Settled(_), Mode::Data) => self.arguments_as_read(expansion, member, arguments),
            _ => arguments,
        };
        let mut instance = self.instance(key, arguments, status);
        if self.walk.simulated.has_symbolic_ids
            && matches!(instance.status, Status::Settled(MissingInput::Applied))
        {
            instance.symbolic = made_up(resource, &instance.arguments, found);
        }
        instance.worked_out = self.worked_out(resource, &instance)?;
        match (resource.name.mode, &instance.status) {
            (Mode::Managed, _) => {
                self.request(resource, Some(&instance.arguments), Request::Plan);
                self.note_manifest(resource, &instance);
                self.check_loose_types(resource);
                self.check_dynamic_blocks(resource, &instance);
                if phase == Phase::Plan {
                    self.provision(resource, &instance);
                }
            }
            (_, Status::Settled(_)) => self.request(resource, Some(&instance.arguments), Request::Read),
            _ => {}
        }
        Ok(instance)
    }

    fn managed_status(
        &self,
        resource: &Resource,
        expansion: &Expansion,
        arguments: &Map,
        found: Option<&Stored>,
        stored: Option<&BTreeMap<Key, Stored>>,
    ) -> Status {
        if self.walk.simulated.applied.contains(self.object) {
            return self.status_after_apply(resource, arguments, found);
        }
        let created = |certainty| Status::Pending { reason: Reason::Created, certainty };
        let has_any = match stored {
            _ if self.expanded_module().address.is_exact() => stored.is_some_and(|stored| !stored.is_empty()),
            _ => self.is_stored_in_some_copy(resource),
        };
        let is_vague = expansion.vague.is_some() || !self.expanded_module().address.is_exact();
        match found {
            Some(stored) => self.status_against(resource, arguments, stored),
            // The keys come from an earlier stage, and may or may not be those in the state.
            None if has_any
                && expansion.vague.as_ref().is_some_and(|it| it.missing == MissingInput::Applied) =>
            {
                created(Certainty::HingesOn(MissingInput::Applied))
            }
            // We cannot match the keys, so the state is taken to be up to date.
            None if has_any && is_vague => Status::Settled(MissingInput::Provider(self.object)),
            None if self.is_imported(self.member.map_or(&Key::None, |member| &member.key)) => {
                // Its import brings nothing but an id.
                let is_bare = resource.name.kind == "terraform_data";
                match arguments.get("triggers_replace").filter(|it| is_bare && !matches!(it, Value::Null(_)))
                {
                    Some(_) => Status::Pending {
                        reason: Reason::Replaced("triggers_replace".into()),
                        certainty: Certainty::Certain,
                    },
                    None => Status::Settled(MissingInput::Provider(self.object)),
                }
            }
            None => created(Certainty::Certain),
        }
    }

    fn is_stored_in_some_copy(&self, resource: &Resource) -> bool {
        let calls = |module: &crate::address::ModuleInstance| {
            module.steps().iter().map(|(call, _)| call.clone()).collect::<Vec<_>>()
        };
        let own = calls(&self.expanded_module().address);
        let mut stored = self.walk.context.state.resources.iter();
        stored.any(|((module, name), instances)| {
            *name == resource.name && !instances.is_empty() && calls(module) == own
        })
    }

    pub(super) fn change_of(instance: &Instance, is_applied: bool) -> Option<Trace> {
        match &instance.status {
            Status::Stored { updated, .. } if !updated.is_empty() && !is_applied => {
                Some(instance.cause("", Reason::Updated))
            }
            _ => instance.awaited(""),
        }
    }

    pub(super) fn cause(&self, object: ObjectId, name: &str, reason: Reason) -> Trace {
        let module = self.expanded_module().address.clone();
        Trace::new(Cause::Attribute { object, module, key: Key::None, name: name.into(), reason })
    }
}
