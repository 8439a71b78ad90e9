//! The few types of resource whose computed attributes we can work out ourselves.

use super::{
    InstanceScope,
    change::without_ignored_changes,
    instance::{Instance, Status},
};
use crate::{
    address::Mode,
    config::Resource,
    eval::{EvalResult, Scope},
    value::{Attributes, Map, MapKind, MissingInput, Reason, Refinements, Type, Unknown, Value},
};

impl InstanceScope<'_> {
    /// The computed attributes that follow from the arguments alone.
    pub(super) fn worked_out(
        &self,
        resource: &Resource,
        instance: &Instance,
    ) -> EvalResult<Vec<(&'static str, Value)>> {
        let argument = |name| instance.arguments.get(name).cloned();
        Ok(match (resource.name.mode, resource.name.kind.as_str(), &instance.status) {
            (Mode::Data, "null_data_source", Status::Settled(_)) => {
                let inputs = instance.get("inputs").filter(|_| argument("inputs").is_some());
                inputs.map(|inputs| ("outputs", inputs)).into_iter().collect()
            }
            (Mode::Data, "template_file", status) => {
                let rendered = self.template_file(resource, &instance.arguments)?;
                let read = rendered.and_then(|text| match status {
                    Status::Settled(_) => Some(text),
                    _ => {
                        Some(self.carried(&text, Value::unknown(Type::String, instance.awaited("rendered")?)))
                    }
                });
                read.map(|text| ("rendered", text)).into_iter().collect()
            }
            (Mode::Data, "terraform_remote_state", Status::Settled(_)) => {
                self.remote_outputs(&instance.arguments).map(|it| ("outputs", it)).into_iter().collect()
            }
            (Mode::Managed, "terraform_data", _) => {
                self.terraform_data(resource, instance, argument("input"))
            }
            (Mode::Managed, ..) => self
                .all_tags(instance)
                .into_iter()
                .chain(self.validation_options(resource, instance))
                .collect(),
            (Mode::Data, kind, Status::Settled(_))
                if let Some(facts) = self.tag_facts().filter(|it| it.source == kind) =>
            {
                let defaults = Some(self.default_tags(facts))
                    .filter(|it| matches!(it, Value::Map(_)) && it.is_wholly_known());
                defaults.map(|it| (facts.own.as_str(), it)).into_iter().collect()
            }
            _ => Vec::new(),
        })
    }

    /// Where the state is that of another root of the estate. `defaults` fills the gaps.
    fn remote_outputs(&self, arguments: &Map) -> Option<Value> {
        let project = self.walk.context.project;
        if project.remote_outputs.is_empty() || self.release().has_flat_attributes() {
            return None;
        }
        let outputs = project.remote_outputs.get(&project.state_read_by(arguments)?)?;
        let defaults = match arguments.get("defaults") {
            Some(Value::Map(defaults)) => Some(defaults),
            None | Some(Value::Null(_)) => None,
            Some(_) => return None,
        };
        let gaps = defaults.into_iter().flat_map(Map::iter).filter(|(name, _)| !outputs.contains_key(name));
        Some(Value::map(
            MapKind::Object,
            gaps.chain(outputs.iter()).map(|(name, it)| (name.clone(), it.clone())),
        ))
    }

    fn terraform_data(
        &self,
        resource: &Resource,
        instance: &Instance,
        input: Option<Value>,
    ) -> Vec<(&'static str, Value)> {
        let is_updated = matches!(&instance.status, Status::Stored { updated, .. } if updated.iter().any(|it| it == "input"));
        let is_waiting = is_updated && !self.walk.simulated.applied.contains(self.object);
        let awaited = instance
            .awaited("output")
            .or_else(|| is_waiting.then(|| instance.cause("output", Reason::Updated)));
        // An input that is always unknown is an update in every plan.
        let restless = input.as_ref().and_then(|it| without_ignored_changes(resource, "input", it)?.trace());
        let restless = restless.filter(|it| it.routes().iter().any(|it| it.cause.is_always_unknown()));
        let awaited = restless.map(|it| it.through(instance.hop())).or(awaited);
        let output = match (input, awaited) {
            (None, _) => Value::NULL,
            (Some(input), Some(trace)) => Value::unknown(input.ty(), trace),
            (Some(input), None) => {
                input.map_unknowns(&|unknown| Value::opaque(unknown.ty.clone(), MissingInput::Applied))
            }
        };
        let id = instance.awaited("id").map(|trace| {
            let mut id = Unknown { ty: Type::String, trace, refinements: Refinements::default() };
            id.refinements.not_null = self.release().refines_expressions();
            ("id", id.into())
        });
        [("output", output)].into_iter().chain(id).collect()
    }
}
