//! Whether an instance that exists stays, is updated in place, or is replaced.

use smol_str::SmolStr;

use super::{InstanceScope, Phase, instance::Status, module::same_key};
use crate::{
    address::{Address, Key},
    config::Resource,
    eval::go::text::parse_bool,
    graph::Referent,
    provider::{AttributeSchema, Presence},
    state::Stored,
    syntax::{Expr, ExprKind, Step, StepKind},
    value::{Attributes, Certainty, ListKind, Map, MapKind, MissingInput, Opaque, Reason, Type, Value},
};

/// Every provider that we know of updates these in place.
const LABELS: [&str; 4] = ["labels", "tags", "tags_all", "timeouts"];

/// Says whether a value that is unknown or opaque counts as a change.
pub(super) type Guess<'a> = &'a dyn Fn(&Value) -> bool;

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
        let specs = self.walk.context.schema(self.object).filter(|schema| schema.fully_recorded);
        let dropped = specs.iter().flat_map(|schema| &schema.fields).filter_map(|(name, spec)| {
            let is_dropped = spec.presence == Presence::Optional && !arguments.contains_key(name);
            is_dropped.then(|| (name, spec.default.as_ref().unwrap_or(&Value::Null)))
        });
        let changed: Vec<SmolStr> = (arguments.iter().chain(dropped))
            .filter(|&(name, value)| {
                match (
                    without_ignored_changes(resource, name, value),
                    without_ignored_changes(resource, name, self.before(stored, name)),
                ) {
                    (Some(now), Some(before)) => differs(&now, &before, self.spec(name), guess),
                    _ => false,
                }
            })
            .map(|(name, _)| name.clone())
            .collect();
        self.replacement(&changed, Reason::Replaced)
            .unwrap_or_else(|| Status::Stored { attributes: stored.attributes.clone(), updated: changed })
    }

    /// An attribute of no fixed type is stored beside its type.
    fn before<'s>(&self, stored: &'s Stored, name: &str) -> &'s Value {
        let before = stored.attributes.get(name).unwrap_or(&Value::Null);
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
        let restless: Vec<SmolStr> = restless.map(|(name, _)| name.clone()).collect();
        if self.walk.phase == Phase::Plan
            && let Some(status) = self.replacement(&restless, Reason::Unsettled)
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
    fn replacement(&self, changed: &[SmolStr], reason: fn(SmolStr) -> Reason) -> Option<Status> {
        let replaces = |name: &SmolStr| {
            self.spec(name)
                .and_then(|spec| spec.replaces)
                .or(LABELS.contains(&name.as_str()).then_some(false))
        };
        let certain =
            changed.iter().find(|name| replaces(name) == Some(true)).map(|name| (name, Certainty::Certain));
        let possible = || changed.iter().find(|name| replaces(name).is_none());
        let (name, certainty) = certain.or_else(|| Some((possible()?, self.up_to_provider())))?;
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
                        differs(&now, source.before(stored, name), source.spec(name), guess)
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
fn without_ignored_changes(resource: &Resource, name: &str, value: &Value) -> Option<Value> {
    let mut value = value.clone();
    for path in &resource.lifecycle.ignore_changes {
        match (path.as_slice(), &value) {
            ([first, ..], _) if first != name => {}
            ([_, key], Value::Map(map)) => {
                let kept = map.iter().filter(|(other, _)| *other != key);
                value = Value::map(MapKind::Object, kept.map(|(key, value)| (key.clone(), value.clone())));
            }
            _ => return None,
        }
    }
    Some(value)
}

/// Whether a plan shows a change.
fn differs(now: &Value, before: &Value, spec: Option<&AttributeSchema>, guess: Guess) -> bool {
    let is_empty = |value: &Value| match value {
        Value::Null => true,
        Value::List(list) => list.is_empty(),
        Value::Map(map) => map.is_empty(),
        Value::String(text) => text.is_empty(),
        _ => false,
    };
    let nested = spec.and_then(|spec| spec.nested.as_ref());
    let is_untyped = spec.is_some_and(|spec| spec.ty == Type::Any && spec.replaces.is_some());
    match (now.unmarked().0, before) {
        (now, _) if !now.is_wholly_known() || matches!(now, Value::Opaque(_)) => guess(now),
        (Value::Resource(_), _) => false,
        // An attribute of no fixed type keeps its value exactly.
        (now, before) if is_untyped && (now.ty().is_primitive() || before.ty().is_primitive()) => {
            now != before
        }
        // Providers leave some arguments out of the state, secrets above all.
        (now, Value::Null) => !is_empty(now) && spec.is_some_and(|spec| spec.replaces.is_some()),
        (Value::Null, before) => {
            !is_empty(before) && !matches!(scalar_text(before).as_deref(), Some("0" | "false"))
        }
        (Value::List(now), Value::List(before)) if now.len() != before.len() => nested.is_none(),
        (Value::List(list), Value::List(before)) => {
            let is_set =
                list.kind == ListKind::Set || spec.is_none_or(|spec| matches!(spec.ty, Type::Set(_)));
            list.iter().zip(before.iter()).any(|(now, same_place)| {
                differs(now, same_place, spec, guess)
                    && (!is_set || before.iter().all(|other| differs(now, other, spec, guess)))
            })
        }
        (Value::Map(now), Value::Map(before)) => {
            let is_plain_map = spec.is_some_and(|spec| spec.nested.is_none());
            let field = |name: &str| nested.map_or(spec, |nested| nested.schema.field(name));
            (is_plain_map && !now.keys().eq(before.keys()))
                || now.iter().any(|(name, now)| {
                    differs(now, before.get(name).unwrap_or(&Value::Null), field(name), guess)
                })
        }
        (now, before) => match (scalar_text(now), scalar_text(before)) {
            (Some(now), Some(before)) => !same_text(&now, &before, spec),
            _ => false,
        },
    }
}

/// Allows for the ways in which providers respell what they store.
fn same_text(now: &str, before: &str, spec: Option<&AttributeSchema>) -> bool {
    let is_digest = matches!(before.len(), 40 | 64) && before.bytes().all(|byte| byte.is_ascii_hexdigit());
    // Only a boolean argument takes "T" for true.
    let is_boolean = spec.is_some_and(|spec| spec.ty == Type::Bool);
    let flag = |text| parse_bool(text).filter(|_| is_boolean || matches!(text, "1" | "true" | "0" | "false"));
    let json = |text| serde_json::from_str::<serde_json::Value>(text).ok();
    let is_recorded = spec.is_some_and(|spec| spec.replaces.is_some());
    // Among the recorded providers, only tls stores a digest in place of an argument.
    let may_be_hashed =
        if is_recorded { now.contains("-----BEGIN") } else { spec.is_none_or(|it| it.ty == Type::String) };
    now == before
        || (is_digest && may_be_hashed && now.len() != before.len())
        || (flag(now).is_some() && flag(now) == flag(before))
        || (!is_recorded
            && (now.eq_ignore_ascii_case(before) || json(now).is_some_and(|now| Some(now) == json(before))))
}

fn scalar_text(value: &Value) -> Option<SmolStr> {
    crate::value::convert::convert(value, &crate::value::Type::String).ok()?.as_str().cloned()
}
