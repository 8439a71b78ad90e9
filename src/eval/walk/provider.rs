//! A provider block that holds unknown values, and the requests that it then cannot make.

use smol_str::SmolStr;

use super::{Evaluated, InstanceScope, Phase, expansion::Member};
use crate::{
    address::{Mode, ObjectId},
    config::{Provider, Resource},
    eval::{EvalError, EvalErrorKind, EvalResult, Request, Scope, ServerCall, Sink},
    graph::{Kind, Referent},
    provider::{Effect, holds},
    source::Span,
    value::{Certainty, Hop, Map, MissingInput, Opaque, Trace, Type, Value},
};

/// An unknown setting that matters.
struct Gap {
    setting: SmolStr,
    span: Span,
    trace: Trace,
    /// `None` where we have no record of the provider.
    effect: Option<Effect>,
}

impl InstanceScope<'_> {
    /// The settings of a provider, or null where nothing uses it.
    pub(super) fn provider(&self, provider: &Provider) -> EvalResult {
        let each = provider.for_each.as_ref().map(|each| self.static_collection(each)).transpose()?;
        let is_visited = |object| self.walk.selects(object);
        if !self.graph().users(self.object).any(is_visited) {
            return Ok(Value::NULL);
        }
        let expansion = each.as_ref().map_or(vec![Member::ONLY], Member::of_collection);
        let schema = self.walk.context.schema(self.object).map(|schema| &**schema);
        let each = expansion.iter().map(|it| self.of_member(it).arguments(&provider.body, schema));
        let Some(settings) = self.shared_settings(&each.collect::<EvalResult<Vec<_>>>()?) else {
            return Ok(Value::NULL);
        };
        if self.walk.phase == Phase::Validate {
            if self.release().validates_raw_arguments() {
                self.check_body(&provider.body, schema);
            }
            return Ok(Value::Map(settings));
        }
        for Gap { setting, span, trace, effect } in self.gaps(self.object, provider, &settings, Request::Plan)
        {
            let refuses = match effect {
                Some(Effect::Refuses) => Certainty::Certain,
                Some(Effect::MayRefuse) => self.up_to_provider(),
                _ => continue,
            };
            self.obstruct(Sink::ProviderSetting(setting), span, trace, &refuses);
        }
        Ok(Value::Map(settings))
    }

    /// What holds for each instance of a provider, since we do not follow which one a resource picks.
    fn shared_settings(&self, instances: &[Map]) -> Option<Map> {
        if let [only] = instances {
            return Some(only.clone());
        }
        let reason = Opaque::new(Type::Any, MissingInput::Provider(self.object));
        let shared = |name: &SmolStr| {
            let values: Vec<_> =
                instances.iter().map(|it| it.get(name).cloned().unwrap_or(Value::NULL)).collect();
            Some((name.clone(), Value::any_of(&reason, &values)?))
        };
        let names: std::collections::BTreeSet<_> = instances.iter().flat_map(Map::keys).collect();
        Some(Map::new(instances.first()?.kind, names.into_iter().filter_map(shared)))
    }

    /// OpenTofu works out the instances of a provider before anything else.
    fn static_collection(&self, expr: &crate::syntax::Expr) -> EvalResult {
        let mut dynamic = None;
        expr.visit_references(&mut |reference, span| {
            let resolved = self.graph().resolve(self.module, reference);
            if let Ok((Referent::Resource(_) | Referent::Module(_) | Referent::Output { .. }, _)) = resolved {
                dynamic.get_or_insert(span);
            }
        });
        let message = "for_each of a provider can use variables and locals, but no resource or module";
        dynamic.map_or_else(
            || self.evaluate(expr),
            |span| Err(EvalError::new(span, EvalErrorKind::Invalid(message.into()))),
        )
    }

    fn gaps(&self, block: ObjectId, provider: &Provider, settings: &Map, request: Request) -> Vec<Gap> {
        if !settings.contents().unknown {
            return Vec::new();
        }
        let gap = |path: &str, effect| {
            let name = path.split('.').next()?;
            let item = provider.body.items.iter().rfind(|item| item.name().text == name);
            let span =
                provider.body.attribute(name).map(|value| value.span).or(item.map(|item| item.name().span));
            Some(Gap {
                setting: name.into(),
                span: span.unwrap_or(provider.span),
                trace: setting(settings, path)?.trace()?,
                effect,
            })
        };
        let known = self.graph().provider_of(block);
        let Some((known, rules)) = known.and_then(|it| Some((it, it.facts.settings.as_ref()?))) else {
            let needs_server = self.walk.context.schema(block).is_some_and(|it| it.needs_server);
            return settings
                .keys()
                .filter_map(|name| gap(name, needs_server.then_some(Effect::MayRefuse)))
                .collect();
        };
        let mut gaps: Vec<Gap> = Vec::new();
        for rule in
            rules.iter().filter(|rule| known.is_since(rule.since) && any_holds(&rule.beside, settings))
        {
            let effect = rule.at_refresh.filter(|_| request == Request::Refresh).unwrap_or(rule.effect);
            for found in rule.unknown.iter().filter_map(|path| gap(path, Some(effect))) {
                if gaps.iter().all(|earlier| earlier.setting != found.setting) {
                    gaps.push(found);
                }
            }
        }
        gaps
    }

    /// The block that serves this resource, with its settings.
    pub(super) fn served_by(&self) -> Option<(ObjectId, &Provider, &Map)> {
        let block = self.graph().provider_block_of(self.object)?;
        // A module with a provider block has one instance, since such a module cannot be repeated.
        match (self.graph()[block].kind, self.walk.evaluated(block, 0)?) {
            (Kind::Provider(provider), Evaluated::Value(Value::Map(settings))) => {
                Some((block, provider, settings))
            }
            _ => None,
        }
    }

    /// Notes a blocker where the provider would call its server for this resource, and cannot.
    pub(super) fn request(&self, resource: &Resource, arguments: Option<&Map>, request: Request) {
        let Some((block, provider, settings)) = self.served_by().filter(|(.., it)| it.contents().unknown)
        else {
            return;
        };
        let request =
            if request == Request::Plan && self.awaits_import() { Request::Import } else { request };
        let is_made = match self.walk.phase {
            Phase::Refresh => request != Request::Plan,
            Phase::Plan if request == Request::Refresh => !self.release().has_refresh_walk(),
            Phase::Plan => request == Request::Plan || !self.release().reads_data_only_at_refresh(),
            Phase::Validate | Phase::Apply => false,
        };
        if !is_made {
            return;
        }
        let facts = self.graph().provider_of(block).map(|it| it.facts);
        let is_set =
            |name: &str| arguments.and_then(|it| it.get(name)).is_some_and(|it| *it != Value::Bool(false));
        let kind = resource.name.kind.as_str();
        let eager = facts.and_then(|facts| facts.eager.get(kind));
        let is_eager = match eager {
            Some(when) => when.is_empty() || arguments.is_some_and(|it| any_holds(when, it)),
            None => self.walk.context.schema(self.object).is_some_and(|it| it.needs_server),
        };
        let matches = |name: &String| name.strip_prefix('*').map_or(name == kind, |end| kind.ends_with(end));
        let is_offline = resource.name.mode != Mode::Managed
            && facts.is_some_and(|facts| facts.offline.iter().any(matches));
        let calls = is_eager || (request != Request::Plan && !is_offline);
        let gaps = self.gaps(block, provider, settings, request);
        if gaps.iter().any(|gap| gap.effect == Some(Effect::Refuses)) {
            return;
        }
        let takes =
            |name: &str| self.walk.context.schema(self.object).is_some_and(|it| it.field(name).is_some());
        let mut relevant = gaps.into_iter().filter(|gap| match gap.effect {
            Some(Effect::LeavesUnset) => {
                arguments.is_some() && takes(&gap.setting) && !is_set(&gap.setting) && !is_offline
            }
            Some(Effect::MayRefuse) => false,
            _ => calls,
        });
        let Some(first) = relevant.next() else { return };
        let hop = |gap: &Gap| gap.trace.through(Hop { object: block, span: gap.span });
        let Some(trace) = Trace::join([hop(&first)].into_iter().chain(relevant.map(|gap| hop(&gap)))) else {
            return;
        };
        let call = ServerCall { provider: block, setting: first.setting, request };
        let sink = if first.effect == Some(Effect::Misdirects) {
            Sink::Misdirected(call)
        } else {
            Sink::Connection(call)
        };
        // The facts were recorded on providers that 0.11 cannot run.
        let is_certain = first.effect == Some(Effect::Disconnects) && !self.release().needs_migration();
        let hinge = (!is_certain || resource.in_check).then_some(MissingInput::Provider(block));
        self.obstruct(sink, resource.span, trace, &hinge.as_ref().into());
    }
}

fn any_holds(conditions: &[String], arguments: &Map) -> bool {
    conditions.is_empty() || conditions.iter().any(|it| holds(it, arguments))
}

/// The value at a path such as `kubernetes.0`.
fn setting<'a>(settings: &'a Map, path: &str) -> Option<&'a Value> {
    match path.split_once('.') {
        None => settings.get(path),
        Some((name, _)) => match settings.get(name)? {
            Value::List(blocks) => blocks.first(),
            _ => None,
        },
    }
}
