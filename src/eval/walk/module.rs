//! Module calls: their instances, and what their outputs are to the caller.

use std::sync::Arc;

use super::{
    Evaluated, InstanceScope, Phase, Walk,
    expansion::{ExpandedModule, Expansion},
    instance::Status,
};
use crate::{
    address::{Key, ModuleInstance, ObjectId},
    config::ModuleCall,
    eval::{EvalError, EvalErrorKind, EvalResult, Scope, legacy},
    graph::{Graph, Kind, Object},
    source::Span,
    syntax::Step,
    value::{Certainty, Hop, Map, MapKind, MissingInput, Reason, Trace, Value},
};

/// A module call, in one instance of its caller.
pub(super) struct Called {
    expansion: Expansion,
    pub(super) waits_for: Option<Trace>,
    /// Where its instances start among all those of the module.
    first_copy: usize,
    /// What stands for each instance of a module that is not installed.
    stand_in: Option<Value>,
}

impl Called {
    pub(super) fn is_same(&self, other: &Self) -> bool {
        [self, other].iter().all(|it| it.waits_for.is_none() && it.stand_in.is_none())
            && self.expansion.is_same(&other.expansion)
    }

    /// What a module that is not installed may be about to create.
    pub(super) fn presumed_change(&self) -> Option<Trace> {
        self.stand_in.as_ref()?.trace()
    }

    pub(super) fn add_copies(
        &mut self,
        call: &Object,
        parent: &ExpandedModule,
        at: usize,
        copies: &mut Vec<ExpandedModule>,
    ) {
        let Kind::Call(call, _) = call.kind else { return };
        self.first_copy = copies.len();
        copies.extend(self.expansion.list.iter().map(|member| ExpandedModule {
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
        matches!(self.evaluated(call, copy), Some(Evaluated::Call(called)) if called.expansion.vague.is_none())
    }
}

impl InstanceScope<'_> {
    pub(super) fn call(&self, call: &ModuleCall, child: Option<usize>) -> EvalResult<Called> {
        let expansion = self.expansion(&call.repetition)?;
        let own = self.awaited_changes().map(|trace| {
            let span = call.depends_on.first().map_or(call.span, |first| first.span);
            trace.through(Hop { object: self.object, span })
        });
        let waits_for = Trace::join(self.expanded_module().waits_for.clone().into_iter().chain(own));
        let stand_in = child.is_none().then(|| self.stand_in(call));
        Ok(Called { expansion, waits_for, first_copy: 0, stand_in })
    }

    /// An object whose outputs may all be unknown, until the module has been applied.
    fn stand_in(&self, call: &ModuleCall) -> Value {
        let (module, missing) = (&self.expanded_module().address, MissingInput::Module(self.object));
        let is_inside = |stored: &ModuleInstance| {
            stored
                .steps()
                .strip_prefix(module.steps())
                .and_then(<[_]>::first)
                .is_some_and(|(name, _)| *name == call.name)
        };
        let exists = self.walk.simulated.applied.contains(self.object)
            || self.walk.context.state.resources.keys().any(|(stored, _)| is_inside(stored));
        let status = if exists && self.walk.phase != Phase::Validate {
            Status::Settled(missing)
        } else {
            Status::Pending { reason: Reason::NotInstalled, certainty: Certainty::HingesOn(missing) }
        };
        let nothing = Map::new(MapKind::Object, std::collections::BTreeMap::new());
        Value::Resource(Arc::new(self.instance(Key::None, nothing, status)))
    }

    fn called(&self, call: ObjectId, span: Span) -> EvalResult<&Called> {
        match self.walk.evaluated(call, self.copy) {
            Some(Evaluated::Call(called)) => Ok(called),
            _ => Err(EvalError::new(span, EvalErrorKind::Upstream)),
        }
    }

    fn output_in(&self, output: ObjectId, copy: usize, span: Span) -> EvalResult {
        match self.walk.evaluated(output, copy) {
            Some(Evaluated::Value(value)) => Ok(value.clone()),
            _ => Err(EvalError::new(span, EvalErrorKind::Upstream)),
        }
    }

    pub(super) fn output_value(
        &self,
        call: ObjectId,
        key: Option<&Step>,
        output: ObjectId,
        span: Span,
    ) -> EvalResult {
        let Called { expansion, first_copy, .. } = self.called(call, span)?;
        let wanted = key.and_then(Step::literal_key);
        let Some(at) =
            wanted.map_or((!expansion.list.is_empty()).then_some(0), |key| expansion.position(&key))
        else {
            let kind = EvalErrorKind::AbsentInstance { resource: call, instances: expansion.list.len() };
            return Err(EvalError::new(span, kind));
        };
        let value = self.output_in(output, first_copy + at, span)?;
        // Where the instance is missing the reference fails, and `try` falls back on something else.
        Ok(match expansion.vague.as_ref().filter(|extent| !extent.has_some().is_certain()) {
            Some(extent) => Value::either(extent, &value, &extent.like(value.ty()).into()),
            None => value,
        })
    }

    pub(super) fn module_value<'s>(
        &self,
        call: ObjectId,
        steps: &'s [Step],
        span: Span,
    ) -> EvalResult<(Value, &'s [Step])> {
        let Called { expansion, first_copy, stand_in, .. } = self.called(call, span)?;
        if let (Some(Value::Resource(stand_in)), true) = (stand_in, self.release().has_flat_attributes()) {
            let name = steps.first().and_then(Step::attribute);
            let value = name.and_then(|name| stand_in.get(name)).map(|value| legacy::as_variable(&value));
            let value =
                value.ok_or_else(|| EvalError::invalid(span, "0.11 reads a module one output at a time"))?;
            return Ok((value, &steps[1..]));
        }
        let graph = self.graph();
        let kept = match self.walk.evaluated(Graph::whole_of(call), self.copy) {
            Some(Evaluated::WholeModule(kept)) => Some(kept),
            _ => None,
        };
        if let Some(value) = kept.and_then(|it| it.get()) {
            return Ok((value.clone(), steps));
        }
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
                .collect::<EvalResult<Vec<_>>>()
                .map(|entries| Value::map(MapKind::Object, entries)),
        };
        let objects: Vec<Value> = (0..expansion.list.len()).map(object).collect::<Result<_, _>>()?;
        let value = expansion.collect(objects.into_iter());
        kept.inspect(|it| _ = it.set(value.clone()));
        Ok((value, steps))
    }
}

/// An index converts, so `"0"` finds the first of a count, and `0` the key `"0"`.
pub(super) fn same_key(written: &Key, key: &Key) -> bool {
    match (written, key) {
        (Key::Index(at), Key::Name(name)) | (Key::Name(name), Key::Index(at)) => name.parse() == Ok(*at),
        _ => written == key,
    }
}
