//! Module calls: their instances, and what their outputs are to the caller.

use std::sync::Arc;

use super::{
    Outcome, Phase, Place, Walk,
    instance::Status,
    repetition::{Member, Members},
};
use crate::{
    address::{Key, ModuleInstance, ObjectId},
    config::ModuleCall,
    eval::{Fault, FaultKind, Scope, legacy},
    graph::{Kind, Object},
    source::Span,
    syntax::Step,
    value::{Certainty, Hop, Map, MapKind, Reason, Trace, Unseen, Value},
};

/// One instance of a module.
#[derive(Clone, Debug)]
pub(super) struct ModuleCopy {
    pub(super) address: ModuleInstance,
    /// Which instance of the calling module it belongs to.
    pub(super) parent: usize,
    pub(super) member: Member,
    pub(super) exists: Certainty,
    /// The pending changes for which the `depends_on` of its call, or of one above, waits.
    pub(super) waits_for: Option<Trace>,
}

impl ModuleCopy {
    pub(super) fn root() -> Self {
        Self {
            address: ModuleInstance::default(),
            parent: 0,
            member: Member::ONLY,
            exists: Certainty::Certain,
            waits_for: None,
        }
    }
}

/// A module call, in one instance of its caller.
pub(super) struct Called {
    members: Members,
    waits_for: Option<Trace>,
    /// Where its instances start among all those of the module.
    first_copy: usize,
    /// What stands for each instance of a module that is not installed.
    stand_in: Option<Value>,
}

impl Called {
    /// What a module that is not installed may be about to create.
    pub(super) fn unseen_change(&self) -> Option<Trace> {
        self.stand_in.as_ref()?.trace()
    }

    pub(super) fn add_copies(
        &mut self,
        call: &Object,
        parent: &ModuleCopy,
        at: usize,
        copies: &mut Vec<ModuleCopy>,
    ) {
        let Kind::Call(call, _) = call.kind else { return };
        self.first_copy = copies.len();
        copies.extend(self.members.list.iter().map(|member| ModuleCopy {
            address: parent.address.child(call.name.clone(), member.key.clone()),
            parent: at,
            member: member.clone(),
            exists: member.exists.and(&parent.exists),
            waits_for: self.waits_for.clone(),
        }));
    }
}

impl Walk<'_> {
    pub(super) fn has_known_instances(&self, call: ObjectId, copy: usize) -> bool {
        matches!(self.outcome(call, copy), Some(Outcome::Call(called)) if called.members.vague.is_none())
    }
}

impl Place<'_> {
    pub(super) fn call(&self, call: &ModuleCall, child: Option<usize>) -> Result<Called, Fault> {
        let members = self.members(&call.repetition)?;
        let own = self.awaited_changes().map(|trace| {
            let span = call.depends_on.first().map_or(call.span, |first| first.span);
            trace.through(Hop { object: self.object, span })
        });
        let waits_for = Trace::join(self.module_copy().waits_for.clone().into_iter().chain(own));
        let stand_in = child.is_none().then(|| self.stand_in(call));
        Ok(Called { members, waits_for, first_copy: 0, stand_in })
    }

    /// An object whose outputs may all be unknown, until the module has been applied.
    fn stand_in(&self, call: &ModuleCall) -> Value {
        let (module, unseen) = (&self.module_copy().address, Unseen::Module(self.object));
        let is_inside = |stored: &ModuleInstance| {
            stored
                .steps()
                .strip_prefix(module.steps())
                .and_then(<[_]>::first)
                .is_some_and(|(name, _)| *name == call.name)
        };
        let exists = self.walk.progress.applied.contains(self.object)
            || self.walk.world.state.resources.keys().any(|(stored, _)| is_inside(stored));
        let status = if exists && self.walk.phase != Phase::Validate {
            Status::Settled(unseen)
        } else {
            Status::Pending { reason: Reason::NotInstalled, certainty: Certainty::HingesOn(unseen) }
        };
        let nothing = Map::new(MapKind::Object, std::collections::BTreeMap::new());
        Value::Resource(Arc::new(self.instance(Key::None, nothing, status)))
    }

    fn called(&self, call: ObjectId, span: Span) -> Result<&Called, Fault> {
        match self.walk.outcome(call, self.copy) {
            Some(Outcome::Call(called)) => Ok(called),
            _ => Err(Fault::new(span, FaultKind::Upstream)),
        }
    }

    fn output_in(&self, output: ObjectId, copy: usize, span: Span) -> Result<Value, Fault> {
        match self.walk.outcome(output, copy) {
            Some(Outcome::Value(value)) => Ok(value.clone()),
            _ => Err(Fault::new(span, FaultKind::Upstream)),
        }
    }

    pub(super) fn output_value(
        &self,
        call: ObjectId,
        key: Option<&Step>,
        output: ObjectId,
        span: Span,
    ) -> Result<Value, Fault> {
        let Called { members, first_copy, .. } = self.called(call, span)?;
        let wanted = key.and_then(Step::literal_key);
        let is_wanted = |member: &Member| {
            members.vague.is_some() || wanted.as_ref().is_none_or(|wanted| same_key(wanted, &member.key))
        };
        let Some(at) = members.list.iter().position(is_wanted) else {
            let kind = FaultKind::AbsentInstance { resource: call, instances: members.list.len() };
            return Err(Fault::new(span, kind));
        };
        let value = self.output_in(output, first_copy + at, span)?;
        // Where the instance is missing the reference fails, and `try` falls back on something else.
        Ok(match members.vague.as_ref().filter(|extent| !extent.has_some().is_certain()) {
            Some(extent) => Value::either(extent, &value, &extent.like(value.ty()).into()),
            None => value,
        })
    }

    pub(super) fn module_value<'s>(
        &self,
        call: ObjectId,
        steps: &'s [Step],
        span: Span,
    ) -> Result<(Value, &'s [Step]), Fault> {
        let Called { members, first_copy, stand_in, .. } = self.called(call, span)?;
        if let (Some(Value::Resource(stand_in)), true) = (stand_in, self.release().is_legacy()) {
            let name = steps.first().and_then(Step::attribute);
            let value = name.and_then(|name| stand_in.get(name)).map(|value| legacy::as_variable(&value));
            let value =
                value.ok_or_else(|| Fault::invalid(span, "0.11 reads a module one output at a time"))?;
            return Ok((value, &steps[1..]));
        }
        let graph = self.graph();
        let outputs: Vec<(ObjectId, &smol_str::SmolStr)> = (graph.child_of(call).into_iter())
            .flat_map(|child| graph.objects_of(child))
            .filter_map(|object| match graph[object].kind {
                Kind::Output(output) => Some((object, &output.name)),
                _ => None,
            })
            .collect();
        let object = |at: usize| match stand_in {
            Some(stand_in) => Ok(stand_in.clone()),
            None => (outputs.iter())
                .map(|&(output, name)| Ok((name.clone(), self.output_in(output, first_copy + at, span)?)))
                .collect::<Result<Vec<_>, Fault>>()
                .map(|entries| Value::map(MapKind::Object, entries)),
        };
        let objects: Vec<Value> = (0..members.list.len()).map(object).collect::<Result<_, _>>()?;
        Ok((members.collect(objects.into_iter()), steps))
    }
}

/// An index converts, so `"0"` finds the first of a count, and `0` the key `"0"`.
pub(super) fn same_key(written: &Key, key: &Key) -> bool {
    match (written, key) {
        (Key::Index(at), Key::Name(name)) | (Key::Name(name), Key::Index(at)) => name.parse() == Ok(*at),
        _ => written == key,
    }
}
