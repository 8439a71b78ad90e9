//! The attribute in which a provider plans a resource's own tags over its default ones.

use super::{
    InstanceScope,
    instance::{Instance, Status},
};
use crate::{
    eval::{Inconsistency, Scope},
    provider::Tags,
    state::Stored,
    value::{Map, MapKind, Opaque, Reason, Type, Value, convert::without_marks},
};

impl InstanceScope<'_> {
    pub(super) fn tag_facts(&self) -> Option<&'static Tags> {
        self.graph().provider_of(self.object)?.facts.tags.as_ref()
    }

    /// As the provider's block has them.
    pub(super) fn default_tags(&self, facts: &Tags) -> Value {
        let block = self.served_by().and_then(|(.., settings)| settings.get(&facts.defaults));
        let tags = match block {
            Some(Value::List(blocks)) if let Some(Value::Map(block)) = blocks.first() => {
                block.get(&facts.own).cloned()
            }
            Some(Value::Opaque(blocks)) => Some(blocks.like(Type::map(Type::String)).into()),
            Some(unknown @ Value::Unknown(_)) => Some(unknown.clone()),
            _ => None,
        };
        tags.map_or_else(no_tags, |it| without_marks(&it))
    }

    fn ignores_tags(&self, facts: &Tags) -> bool {
        self.served_by().is_some_and(|(.., settings)| settings.contains_key(&facts.ignored))
    }

    /// `None` where the state or the record has the answer.
    pub(super) fn all_tags(&self, instance: &Instance) -> Option<(&'static str, Value)> {
        let (facts, schema) = (self.tag_facts()?, instance.schema()?);
        let name = facts.all.as_str();
        schema.field(name).filter(|_| !instance.arguments.contains_key(name))?;
        let is_retagged =
            |updated: &[smol_str::SmolStr]| updated.iter().any(|it| *it == facts.own || it == name);
        if matches!(&instance.status, Status::Stored { updated, .. } if !is_retagged(updated)) {
            return None;
        }
        let ty = Type::map(Type::String);
        let own = instance.arguments.get(&facts.own).map_or_else(no_tags, without_marks);
        let provider = self.graph().provider_of(self.object)?;
        let sees_unknowns = provider.is_since(facts.sees_unknowns_since);
        let is_emptied = matches!(instance.status, Status::Stored { .. }) && sees_unknowns;
        let seen = |tags: &Value| if tags.is_wholly_known() { tags.clone() } else { no_tags() };
        let defaults = self.default_tags(facts);
        let all = merged(&seen(&defaults), &seen(&own));
        let is_done = instance.is_applied || matches!(instance.status, Status::Settled(_));
        let unplanned = || instance.awaited(name).unwrap_or_else(|| instance.cause(name, Reason::Updated));
        let is_empty = matches!(&all, Value::Map(it) if it.is_empty());
        let has_blank = matches!(&all, Value::Map(it) if it.values().any(|it| it.as_str().is_some_and(smol_str::SmolStr::is_empty)));
        let value = match own.trace() {
            _ if is_done && !(own.is_wholly_known() && defaults.is_wholly_known()) => {
                instance.computed(name, ty)
            }
            Some(trace) if sees_unknowns || (is_empty && !schema.framework) => {
                Value::unknown(ty, trace.through(instance.hop()))
            }
            _ if is_empty && is_emptied && provider.is_since(facts.empties_since) => all,
            _ if is_empty && is_emptied && !is_done && !schema.framework => {
                Value::unknown(ty, unplanned().and(&self.up_to_provider()))
            }
            // The SDK takes what is empty for not set.
            _ if !is_done && !schema.framework && (is_empty || (has_blank && sees_unknowns)) => {
                Value::unknown(ty, unplanned())
            }
            _ if self.ignores_tags(facts) => instance.unrecorded(ty),
            _ => all,
        };
        if !is_done && value.is_wholly_known() {
            self.check_tags(facts, &own, &defaults, &value);
        }
        Some((name, value))
    }

    /// The tags that `planned` lacks will be there at the apply.
    fn check_tags(&self, facts: &Tags, own: &Value, defaults: &Value, planned: &Value) {
        let is_overridden = matches!((defaults, own), (Value::Map(defaults), Value::Map(own)) if defaults.keys().all(|it| own.contains_key(it)));
        let certainty = Opaque::derived(Type::Any, [planned]).filter(|_| matches!(planned, Value::Opaque(_)));
        let certainty = certainty.map(|it| it.certainty()).unwrap_or_default();
        if let Some(trace) = own.trace() {
            self.inconsistent(Inconsistency::Tags, &facts.own, trace, &certainty);
        } else if let Some((trace, (block, provider, _))) =
            defaults.trace().filter(|_| !is_overridden).zip(self.served_by())
        {
            let span =
                provider.body.blocks(&facts.defaults).next().and_then(|it| it.body.attribute(&facts.own));
            let hop = crate::value::Hop { object: block, span: span.map_or(provider.span, |it| it.span) };
            self.inconsistent(Inconsistency::DefaultTags, "", trace.through(hop), &certainty);
        }
    }

    /// The default tags as they are and as they were, where the resource does not override them.
    pub(super) fn default_tags_against(
        &self,
        arguments: &Map,
        stored: &Stored,
    ) -> Option<(&'static str, Value, Value)> {
        let facts =
            self.tag_facts().filter(|it| !self.ignores_tags(it) && !self.release().has_flat_attributes())?;
        let Value::Map(before) = stored.attributes.get(&facts.all)? else { return None };
        let own = [arguments, &stored.attributes].map(|it| it.get(&facts.own).map(without_marks));
        let is_own =
            |key: &str| own.iter().flatten().any(|it| matches!(it, Value::Map(own) if own.contains_key(key)));
        let others = |tags: &Map| {
            Value::map(
                MapKind::Map,
                tags.iter().filter(|(key, _)| !is_own(key)).map(|(k, v)| (k.clone(), v.clone())),
            )
        };
        let now = match self.default_tags(facts) {
            unknown if !unknown.is_wholly_known() => no_tags(),
            Value::Map(defaults) => others(&without_nulls(&defaults)),
            opaque => opaque,
        };
        Some((facts.all.as_str(), now, others(before)))
    }
}

fn no_tags() -> Value {
    Value::map(MapKind::Map, [])
}

fn without_nulls(tags: &Map) -> Map {
    Map::new(
        MapKind::Map,
        tags.iter().filter(|(_, it)| **it != Value::NULL).map(|(k, v)| (k.clone(), v.clone())),
    )
}

fn merged(defaults: &Value, own: &Value) -> Value {
    match (defaults, own) {
        (Value::Map(defaults), Value::Map(own)) => {
            let all = [defaults, own].map(without_nulls);
            Value::map(MapKind::Map, all.iter().flat_map(Map::iter).map(|(k, v)| (k.clone(), v.clone())))
        }
        _ => Value::undetermined(Type::map(Type::String), [defaults, own]).unwrap_or_else(no_tags),
    }
}
