//! A resource block: its instances, and what is to become of each.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use smol_str::SmolStr;

use super::{
    Outcome, Phase, Place,
    instance::{Instance, Status},
    module::same_key,
    repetition::{Member, Members},
};
use crate::{
    address::{Key, Mode, ObjectId},
    config::{Import, Resource},
    eval::{Fault, FaultKind, Request, Sink},
    graph::{EdgeKind, Kind},
    source::Span,
    state::{State, Stored},
    syntax::{Step, StepKind},
    value::{Attributes, Cause, Map, MapKind, Reason, Trace, Type, Unseen, Value},
};

/// A resource, in one instance of its module.
pub(super) struct Expanded {
    pub(super) members: Members,
    /// One for each member.
    pub(super) instances: Vec<Arc<Instance>>,
    /// The block as an expression sees it, from 0.12 on.
    value: Value,
    /// Present where an apply has something to do for it.
    pub(super) change: Option<Trace>,
    /// Kept, since each instance of another resource may ask for the same one.
    splats: Mutex<Vec<(SmolStr, Value)>>,
}

impl Expanded {
    /// The list of one attribute of every instance, which `gather` works out the first time.
    pub(super) fn splat(&self, attribute: &str, gather: impl FnOnce() -> Option<Value>) -> Option<Value> {
        let mut splats = self.splats.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = splats.iter().find(|(name, _)| name == attribute) {
            return Some(known.clone());
        }
        gather().inspect(|list| splats.push((attribute.into(), list.clone())))
    }
}

impl Place<'_> {
    pub(super) fn resource(&self, resource: &Resource) -> Result<Expanded, Fault> {
        if self.walk.selected.as_ref().is_some_and(|selected| !selected.contains(self.object)) {
            return Err(Fault::new(resource.span, FaultKind::Upstream));
        }
        let members = self.members(&resource.repetition)?;
        let stored = self.stored_instances(self.object);
        let instances = members.list.iter().map(|member| {
            let place = self.of_member(member);
            let instance = place.member_instance(resource, &members, member, stored);
            instance.map(Arc::new).map_err(|fault| {
                place.fail(fault);
                Fault::new(resource.span, FaultKind::Upstream)
            })
        });
        let instances: Vec<_> = instances.collect::<Result<_, _>>()?;
        let is_applied = self.walk.progress.applied.contains(self.object);
        let leftovers = stored.map_or(0, BTreeMap::len) > instances.len() && members.vague.is_none();
        let change =
            instances.iter().find_map(|instance| Self::change_of(instance, is_applied)).or_else(|| {
                (leftovers && !is_applied && resource.name.mode == Mode::Managed)
                    .then(|| self.cause(self.object, "", Reason::Updated))
            });
        if resource.name.mode == Mode::Managed && stored.is_some_and(|stored| !stored.is_empty()) {
            self.request(resource, None, Request::Refresh);
        }
        let value = members.collect(instances.iter().map(|instance| Value::Resource(instance.clone())));
        Ok(Expanded { members, instances, value, change, splats: Mutex::default() })
    }

    pub(super) fn stored_instances(&self, object: ObjectId) -> Option<&BTreeMap<Key, Stored>> {
        self.stored_in(&self.walk.world.state, object)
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
        resources.get(&(self.module_copy().address.clone(), self.graph()[object].resource()?.name.clone()))
    }

    fn member_instance(
        &self,
        resource: &Resource,
        members: &Members,
        member: &Member,
        stored: Option<&BTreeMap<Key, Stored>>,
    ) -> Result<Instance, Fault> {
        let (phase, key) = (self.walk.phase, member.key.clone());
        let is_applied = self.walk.progress.applied.contains(self.object);
        let found = stored.and_then(|stored| stored.get(&key));
        if let (Some(found), Phase::Refresh, Mode::Managed, false) =
            (found, phase, resource.name.mode, is_applied)
        {
            let status = Status::Stored { attributes: found.attributes.clone(), updated: Vec::new() };
            return Ok(self.instance(key, Map::new(MapKind::Object, []), status));
        }
        let schema = self.walk.world.schema(self.object).map(|schema| &**schema);
        if phase == Phase::Validate {
            self.validate(resource, schema)?;
            let status = Status::Pending { reason: Reason::Validating, doubt: None };
            return Ok(self.instance(key, Map::new(MapKind::Object, []), status));
        }
        let arguments = self.arguments(&resource.body, schema)?;
        let status = match resource.name.mode {
            Mode::Managed => self.managed_status(resource, members, &arguments, found, stored),
            Mode::Data | Mode::Ephemeral => self.data_status(resource, members, member, &arguments),
        };
        let mut instance = self.instance(key, arguments, status);
        instance.worked_out = self.worked_out(resource, &instance)?;
        match (resource.name.mode, &instance.status) {
            (Mode::Managed, _) => {
                self.request(resource, Some(&instance.arguments), Request::Plan);
                self.note_manifest(resource, &instance);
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
        members: &Members,
        arguments: &Map,
        found: Option<&Stored>,
        stored: Option<&BTreeMap<Key, Stored>>,
    ) -> Status {
        if self.walk.progress.applied.contains(self.object) {
            return self.status_after_apply(resource, arguments, found);
        }
        let created = |doubt| Status::Pending { reason: Reason::Created, doubt };
        let has_any = match stored {
            _ if self.module_copy().address.is_exact() => stored.is_some_and(|stored| !stored.is_empty()),
            _ => self.is_stored_in_some_copy(resource),
        };
        let is_vague = members.vague.is_some() || !self.module_copy().address.is_exact();
        match found {
            Some(stored) => self.status_against(resource, arguments, stored),
            // The keys come from an earlier stage, and may or may not be those in the state.
            None if has_any && members.vague.as_ref().is_some_and(|it| it.unseen == Unseen::Applied) => {
                created(Some(Unseen::Applied))
            }
            // We cannot match the keys, so the state is taken to be up to date.
            None if has_any && is_vague => Status::Settled(Unseen::Provider(self.object)),
            None if self.is_imported() => Status::Settled(Unseen::Provider(self.object)),
            None => created(None),
        }
    }

    fn is_stored_in_some_copy(&self, resource: &Resource) -> bool {
        let calls = |module: &crate::address::ModuleInstance| {
            module.steps().iter().map(|(call, _)| call.clone()).collect::<Vec<_>>()
        };
        let own = calls(&self.module_copy().address);
        let mut stored = self.walk.world.state.resources.iter();
        stored.any(|((module, name), instances)| {
            *name == resource.name && !instances.is_empty() && calls(module) == own
        })
    }

    fn is_imported(&self) -> bool {
        self.graph().dependencies(self.object).any(|(other, edge)| {
            edge.kind == EdgeKind::Structure && matches!(self.graph()[other].kind, Kind::Import(_))
        })
    }

    fn change_of(instance: &Instance, is_applied: bool) -> Option<Trace> {
        match &instance.status {
            Status::Stored { updated, .. } if !updated.is_empty() && !is_applied => {
                Some(instance.cause("", Reason::Updated))
            }
            _ => instance.awaited(""),
        }
    }

    pub(super) fn cause(&self, object: ObjectId, name: &str, reason: Reason) -> Trace {
        let module = self.module_copy().address.clone();
        Trace::new(Cause::Attribute { object, module, key: Key::None, name: name.into(), reason })
    }

    pub(super) fn import(&self, import: &Import) -> Result<Value, Fault> {
        let Some(target) = self.graph().imported_by(self.object) else { return Ok(Value::Null) };
        let is_done = self.walk.progress.applied.contains(target) || self.walk.world.is_stored(target);
        let each = import.for_each.as_ref().map(|each| self.evaluate(each)).transpose()?;
        if let (Some(Value::Unknown(unknown)), Some(expr)) = (&each, &import.for_each) {
            self.obstruct(Sink::ForEach, expr.span, unknown.trace.clone(), None);
            return Ok(Value::Null);
        }
        let members = each.as_ref().map_or(vec![Member::ONLY], Member::of_collection);
        for member in &members {
            let place = self.of_member(member);
            if let Some(trace) = place.evaluate(&import.id)?.trace() {
                place.obstruct(Sink::ImportId, import.id.span, trace, None);
            }
        }
        Ok((!is_done && !members.is_empty()).into())
    }

    /// The outcome of a resource, unless this walk leaves it out.
    pub(super) fn expanded(&self, resource: ObjectId, span: Span) -> Result<Option<&Expanded>, Fault> {
        let is_left_out = self.walk.selected.as_ref().is_some_and(|selected| !selected.contains(resource));
        match self.walk.outcome(resource, self.copy) {
            Some(Outcome::Resource(expanded)) => Ok(Some(expanded)),
            Some(_) if !is_left_out => Err(Fault::new(span, FaultKind::Upstream)),
            _ => Ok(None),
        }
    }

    /// Why nothing is known of a resource that this walk leaves out.
    pub(super) fn absence(&self, resource: ObjectId) -> Reason {
        match self.walk.phase {
            Phase::Validate => Reason::Validating,
            Phase::Refresh if self.graph()[resource].is(Mode::Data) => Reason::Untargeted,
            Phase::Refresh => Reason::AbsentAtRefresh,
            Phase::Plan | Phase::Apply => Reason::Created,
        }
    }

    /// A resource block from 0.12 on, with those of `steps` that are still to be taken from it.
    pub(super) fn resource_value<'s>(
        &self,
        resource: ObjectId,
        steps: &'s [Step],
        span: Span,
    ) -> Result<(Value, &'s [Step]), Fault> {
        let whole = self.whole_resource(resource, steps, span)?;
        if let Value::List(instances) = &whole
            && matches!(instances.first(), Some(Value::Resource(_)))
            && let Some((name, rest)) = splat_of_one_attribute(steps)
            && let Some(expanded) = self.walk.expansion(resource, self.copy)
            && let Some(list) = expanded.splat(name, || {
                let values: Option<Vec<_>> = expanded.instances.iter().map(|it| it.get(name)).collect();
                Some(Value::list(instances.kind, values?))
            })
        {
            return Ok((list, rest));
        }
        Ok((whole, steps))
    }

    fn whole_resource(&self, resource: ObjectId, steps: &[Step], span: Span) -> Result<Value, Fault> {
        let name = steps.iter().find_map(Step::attribute).map_or("", |name| name.as_str());
        let absent = || Ok(Value::unknown(Type::Any, self.cause(resource, name, self.absence(resource))));
        let Some(expanded) =
            self.expanded(resource, span).transpose().filter(|_| self.walk.phase != Phase::Validate)
        else {
            return absent();
        };
        let Expanded { members, value, .. } = expanded?;
        if let Some(misread) = self.misread_at_refresh(resource, members, name) {
            return Ok(misread);
        }
        let is_repeated = self.graph()[resource].is_repeated();
        if let Some(key) =
            steps.first().and_then(Step::literal_key).filter(|_| is_repeated && members.vague.is_none())
        {
            let exists = match key {
                Key::Index(at) if members.is_counted() => at < members.list.len(),
                _ => members.list.iter().any(|member| same_key(&key, &member.key)),
            };
            if !exists {
                return Err(Fault::new(
                    span,
                    FaultKind::AbsentInstance { resource, instances: members.list.len() },
                ));
            }
        }
        Ok(value.clone())
    }
}

/// The name in `[*].name` or `.*.name`, with the steps that then apply to the whole list.
fn splat_of_one_attribute(steps: &[Step]) -> Option<(&str, &[Step])> {
    let [splat, attribute, rest @ ..] = steps else { return None };
    let ends = match splat.kind {
        StepKind::FullSplat => rest.is_empty(),
        StepKind::AttributeSplat => rest.first().is_none_or(Step::is_index),
        _ => false,
    };
    attribute.attribute().filter(|_| ends).map(|name| (name.as_str(), rest))
}
