//! What the refresh of 0.12 and 0.13 makes of a resource whose entry in the state does not fit its `count`.

use super::{InstanceScope, Phase, expansion::Expansion};
use crate::{
    address::{Key, Mode, ObjectId},
    eval::Scope,
    value::{ListKind, MissingInput, Reason, Trace, Type, Value},
};

impl InstanceScope<'_> {
    /// What refresh takes for the resource, where that is not its instances. `name` is the attribute wanted.
    pub(super) fn misread_at_refresh(
        &self,
        resource: ObjectId,
        expansion: &Expansion,
        name: &str,
    ) -> Option<Value> {
        if self.walk.phase != Phase::Refresh {
            return None;
        }
        if self.walk.simulated.is_from_legacy {
            return self.misread_after_upgrade(resource, expansion, name);
        }
        let is_managed = self.graph()[resource].is(Mode::Managed);
        let unlisted = |reason| Some(Value::unknown(Type::Any, self.cause(resource, name, reason)));
        let is_unlisted = expansion.list.is_empty() && self.stored_instances(resource).is_none();
        if !self.release().lists_empty_resources() {
            return if is_unlisted && is_managed { unlisted(Reason::NeverListed) } else { None };
        }
        if self.walk.simulated.applied.contains(resource) {
            return None;
        }
        if is_unlisted {
            return unlisted(Reason::AbsentAtRefresh);
        }
        // Refresh stops at the unknown count of a managed resource, and passes over the others.
        if let (Some(trace), false) = (&expansion.blocked_by, is_managed && expansion.is_counted()) {
            return self
                .stored_instances(resource)
                .is_none()
                .then(|| Value::unknown(Type::Any, trace.clone()));
        }
        // A second instance updates the entry.
        let is_lone = expansion.is_counted() && expansion.list.len() == 1 && expansion.vague.is_none();
        (is_managed && is_lone && self.is_stored_without_index(resource))
            .then(|| self.unindexed(resource, self.cause(resource, name, Reason::Unindexed)))
    }

    /// 0.11 lists no resource that has no instances, and gives a lone instance no index.
    fn misread_after_upgrade(&self, resource: ObjectId, expansion: &Expansion, name: &str) -> Option<Value> {
        let cause = |reason| self.cause(resource, name, reason);
        let count = match &expansion.vague {
            None => expansion.list.len(),
            Some(_) if self.walk.context.state.has_resources() => {
                self.stored_instances(resource).map_or(0, std::collections::BTreeMap::len)
            }
            Some(extent) => {
                return Some(Value::unknown(Type::Any, cause(Reason::Unlisted).doubted(&extent.missing)));
            }
        };
        // Reading a data source updates its entry, but refresh reads none whose count it does not know.
        let is_read = self.graph()[resource].is(Mode::Data) && expansion.blocked_by.is_none();
        match count {
            0 => Some(Value::unknown(Type::Any, cause(Reason::Unlisted))),
            _ if is_read || !expansion.is_counted() => None,
            1 => Some(self.unindexed(resource, cause(Reason::Unindexed))),
            _ => expansion.blocked_by.as_ref().map(|_| Value::opaque(Type::Any, MissingInput::Applied)),
        }
    }

    /// The state as we were given it, since the move to `[0]` is the very thing that is missing.
    fn is_stored_without_index(&self, resource: ObjectId) -> bool {
        let stored = self.stored_in(&self.walk.context.project.state, resource);
        stored.is_some_and(|instances| instances.contains_key(&Key::None))
    }

    /// One instance, of which nothing is known.
    fn unindexed(&self, resource: ObjectId, trace: Trace) -> Value {
        let ty = self.walk.context.schema(resource).map_or(Type::Any, |schema| {
            Type::object(schema.fields.iter().map(|(name, spec)| (name.clone(), spec.ty.clone())))
        });
        Value::list(ListKind::Tuple, [Value::unknown(ty, trace)])
    }
}
