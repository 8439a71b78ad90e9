//! Whether an instance that exists stays, is updated in place, or is replaced.

use smol_str::SmolStr;

use super::{
    InstanceScope, Phase,
    comparison::{Comparison, Guess, has_other_type, scalar_text},
    instance::Status,
    module::same_key,
};
use crate::{
    address::{Address, Key},
    config::Resource,
    graph::Referent,
    provider::{AttributeSchema, Edit, Outcome, Planned},
    state::Stored,
    syntax::{Expr, ExprKind, Step, StepKind},
    value::{Attributes, Certainty, Map, MapKind, MissingInput, Opaque, Reason, Type, Value},
};

/// Every provider that we know of updates these in place.
const LABELS: [&str; 4] = ["labels", "tags", "tags_all", "timeouts"];

/// Where we cannot see, the state is taken to be up to date.
fn likely_differs(value: &Value) -> bool {
    match value {
        Value::Opaque(opaque) if value.is_wholly_known() => {
            opaque.volatile || opaque.missing == MissingInput::Applied
        }
        _ => true,
    }
}

impl InstanceScope<'_> {
    pub(super) fn status_against(&self, resource: &Resource, arguments: &Map, stored: &Stored) -> Status {
        self.status_guessing(resource, arguments, stored, &likely_differs)
    }

    pub(super) fn status_guessing(
        &self,
        resource: &Resource,
        arguments: &Map,
        stored: &Stored,
        guess: Guess,
    ) -> Status {
        if stored.tainted {
            return Status::Pending { reason: Reason::Tainted, certainty: Certainty::Certain };
        }
        if resource.lifecycle.replace_triggered_by.iter().any(|trigger| self.fires(trigger, guess)) {
            return Status::Pending {
                reason: Reason::Replaced("replace_triggered_by".into()),
                certainty: Certainty::Certain,
            };
        }
        let (schema, comparison) = (self.walk.context.schema(self.object), self.comparison(guess));
        let implied = schema.iter().flat_map(|it| Comparison::implied(it, arguments, &stored.attributes));
        let given = arguments.iter().chain(implied).chain(self.taken_from_settings(arguments, stored));
        let compared = given.map(|(name, now)| (name.as_str(), now, self.before(stored, name)));
        let default_tags = self.default_tags_against(arguments, stored);
        let changed = compared.chain(default_tags.iter().map(|(name, now, before)| (*name, now, before)));
        let changed = changed.filter_map(|(name, now, before)| {
            let (now, before) = (
                without_ignored_changes(resource, name, now)?,
                without_ignored_changes(resource, name, before)?,
            );
            let outcome = match comparison.outcome(&now, &before, self.spec(name)) {
                Outcome::Nothing => self.retyped(resource, name, &now, stored).unwrap_or(Outcome::Nothing),
                outcome => outcome,
            };
            (outcome != Outcome::Nothing).then(|| (SmolStr::from(name), outcome))
        });
        let changed: Vec<_> = changed.collect();
        self.replacement(&changed, arguments, Reason::Replaced).unwrap_or_else(|| Status::Stored {
            attributes: stored.attributes.clone(),
            updated: changed.into_iter().map(|(name, _)| name).collect(),
        })
    }

    /// An attribute of no fixed type also changes with its type. We are sure of that where the code alone gives it.
    fn retyped(&self, resource: &Resource, name: &str, now: &Value, stored: &Stored) -> Option<Outcome> {
        let spec = self.spec(name).filter(|it| it.ty == Type::Any)?;
        let Value::Map(typed) = stored.attributes.get(name)? else { return None };
        typed.get("type").filter(|it| has_other_type(now, it))?;
        let (graph, span) = (self.graph(), resource.body.attribute(name)?.span);
        let read =
            graph.dependencies(self.object).filter(|(_, edge)| span.contains(edge.span)).map(|(it, _)| it);
        let is_ignored =
            resource.lifecycle.ignore_changes.iter().any(|it| it.first().is_some_and(|it| it == name));
        let is_sure =
            !is_ignored && graph.ancestors(read, |_, _| true).iter().all(|it| graph[it].resource().is_none());
        spec.changed.outcome(Edit::Raise).filter(|_| is_sure)
    }

    fn comparison<'c>(&self, guess: Guess<'c>) -> Comparison<'c> {
        Comparison {
            guess,
            is_verbatim: self.walk.context.schema(self.object).is_some_and(|it| it.verbatim),
            synonyms: self.graph().provider_of(self.object).map_or(&[], |it| &it.facts.synonyms),
        }
    }

    /// The arguments that are left to the provider's block, such as a region.
    fn taken_from_settings<'s>(
        &'s self,
        arguments: &'s Map,
        stored: &'s Stored,
    ) -> impl Iterator<Item = (&'s SmolStr, &'s Value)> {
        let fields = self.walk.context.schema(self.object).into_iter().flat_map(|it| &it.fields);
        fields.filter_map(|(name, spec)| {
            let Some(Planned::Setting(setting)) = &spec.unset.planned else { return None };
            stored
                .attributes
                .get(name)?
                .as_str()
                .filter(|it| !it.is_empty() && !arguments.contains_key(name))?;
            Some((name, self.served_by()?.2.get(setting).filter(|it| it.is_wholly_known())?))
        })
    }

    /// An attribute of no fixed type is stored beside its type.
    fn before<'s>(&self, stored: &'s Stored, name: &str) -> &'s Value {
        let before = stored.attributes.get(name).unwrap_or(&Value::NULL);
        match (self.spec(name), before) {
            (Some(spec), Value::Map(typed)) if spec.ty == Type::Any => typed.get("value").unwrap_or(before),
            _ => before,
        }
    }

    /// An earlier stage has brought it up to date, which lasts unless an argument never settles.
    pub(super) fn status_after_apply(
        &self,
        resource: &Resource,
        arguments: &Map,
        stored: Option<&Stored>,
    ) -> Status {
        let is_restless = |value: Value| {
            !value.is_wholly_known() || Opaque::derived(Type::Any, [&value]).is_some_and(|it| it.volatile)
        };
        let restless = arguments
            .iter()
            .filter(|(name, value)| without_ignored_changes(resource, name, value).is_some_and(is_restless));
        let outcome = |name| self.spec(name).and_then(|it| it.changed.outcome(Edit::ToUnknown));
        let restless: Vec<_> =
            restless.map(|(name, _)| (name.clone(), outcome(name).unwrap_or(Outcome::Varies))).collect();
        if self.walk.phase == Phase::Plan
            && let Some(status) = self.replacement(&restless, arguments, Reason::Unsettled)
        {
            return status;
        }
        let key = self.member.map_or(&Key::None, |member| &member.key);
        let address = || Address::instance(&self.expanded_module().address, &resource.name, key);
        let stored = stored.filter(|_| !self.walk.simulated.replaced.contains(&address()));
        match stored.map(|stored| self.status_against(resource, arguments, stored)) {
            Some(unchanged @ Status::Stored { .. }) => unchanged,
            _ => Status::Settled(MissingInput::Applied),
        }
    }

    fn spec(&self, name: &str) -> Option<&AttributeSchema> {
        self.walk.context.schema(self.object)?.field(name)
    }

    /// The status where one of the `changed` arguments replaces the instance, or may.
    fn replacement(
        &self,
        changed: &[(SmolStr, Outcome)],
        arguments: &Map,
        reason: fn(SmolStr) -> Reason,
    ) -> Option<Status> {
        let beside = |name: &str| {
            let schema = self.walk.context.schema(self.object)?;
            let replacing = schema.field(name)?.changed.beside.iter().filter(|it| it.replaces);
            replacing.filter_map(|it| it.applies(schema, arguments)).min()
        };
        let replacing = changed.iter().filter_map(|(name, outcome)| match outcome {
            Outcome::Replace => Some((name, Certainty::Certain)),
            Outcome::Varies if !LABELS.contains(&name.as_str()) => Some((name, self.up_to_provider())),
            _ => Some((name, beside(name)?)),
        });
        let (name, certainty) = replacing.min_by(|a, b| a.1.cmp(&b.1))?;
        Some(Status::Pending { reason: reason(name.clone()), certainty })
    }

    /// Whether an entry of `replace_triggered_by` names an instance that is updated or replaced, or an
    /// attribute that this changes.
    fn fires(&self, trigger: &Expr, guess: Guess) -> bool {
        let ExprKind::Reference(reference) = &trigger.kind else { return false };
        let Ok((Referent::Resource(other), steps)) = self.graph().resolve(self.module, reference) else {
            return false;
        };
        let (Some(expanded), Some(stored), false) = (
            self.walk.expanded_resource(other, self.copy),
            self.stored_instances(other),
            self.walk.simulated.applied.contains(other),
        ) else {
            return false;
        };
        let (key, path) = match steps {
            [first, rest @ ..] if first.attribute().is_none() => (self.key_of(first), rest),
            _ => (None, steps),
        };
        let source = InstanceScope::new(self.walk, other, self.copy);
        expanded.expansion.list.iter().zip(&expanded.instances).any(|(member, instance)| {
            let is_named = key.as_ref().is_none_or(|key| same_key(key, &member.key));
            let Some(stored) = stored.get(&member.key).filter(|_| is_named) else { return false };
            Self::change_of(instance, false).is_some()
                && match path {
                    [] => true,
                    [step] if let Some(name) = step.attribute() => instance.get(name).is_some_and(|now| {
                        source.comparison(guess).differs(&now, source.before(stored, name), source.spec(name))
                    }),
                    _ => self.evaluate(trigger).is_ok_and(|value| !value.is_wholly_known()),
                }
        })
    }

    fn key_of(&self, step: &Step) -> Option<Key> {
        let StepKind::Index(key) = &step.kind else { return step.literal_key() };
        scalar_text(&self.evaluate(key).ok()?).map(Key::Name)
    }
}

/// What `ignore_changes` leaves of an argument.
pub(super) fn without_ignored_changes(resource: &Resource, name: &str, value: &Value) -> Option<Value> {
    let mut paths =
        resource.lifecycle.ignore_changes.iter().filter(|it| it.first().is_none_or(|first| first == name));
    paths.try_fold(value.clone(), |value, path| without(&value, path.get(1..)?))
}

/// `None` where nothing is left of it, or we cannot tell what is.
fn without(value: &Value, path: &[SmolStr]) -> Option<Value> {
    let (step, rest) = path.split_first()?;
    Some(match value.unmarked().0 {
        Value::Map(map) => {
            let entry = |(key, it): (&SmolStr, &Value)| {
                Some((key.clone(), if key == step { without(it, rest)? } else { it.clone() }))
            };
            Value::map(MapKind::Object, map.iter().filter_map(entry))
        }
        Value::List(list) => {
            let ignored: usize = step.parse().ok()?;
            let element =
                |(at, it): (usize, &Value)| if at == ignored { without(it, rest) } else { Some(it.clone()) };
            Value::list(list.kind, list.iter().enumerate().filter_map(element))
        }
        Value::Null(_) => Value::NULL,
        _ => return None,
    })
}
