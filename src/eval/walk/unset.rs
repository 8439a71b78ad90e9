//! What a provider plans for a field that is not set.

use super::instance::{Instance, Status};
use crate::{
    provider::{AttributeSchema, Planned, Presence},
    value::{Certainty, ListKind, MissingInput, Opaque, Reason, Trace, Type, Value},
};

impl Instance {
    /// `None` where 0.11 has no such attribute.
    pub(super) fn unset(&self, name: &str, spec: Option<&AttributeSchema>) -> Option<Value> {
        let (Some(schema), Some(spec)) = (self.schema(), spec) else {
            let value = self.computed(name, if name == "id" { Type::String } else { Type::Any });
            // The schema is of one version of the provider, and another may have this attribute.
            let is_stranger = self.schema().is_some() && name != "id";
            return Some(if is_stranger { value.doubted(&self.provider()) } else { value });
        };
        if let Some(value) = self.beside_arguments(name, spec).or_else(|| self.planned(name, spec)) {
            return Some(value);
        }
        let (ty, is_pending) = (spec.ty.clone(), self.awaited(name).is_some());
        let is_flat = self.release.has_flat_attributes();
        Some(match spec.presence {
            Presence::Computed | Presence::OptionalComputed => self.computed(name, ty),
            // A schema does not say which blocks the provider fills in where there are none.
            _ if !schema.fully_recorded && spec.nested.is_some() => {
                self.computed(name, ty).doubted(&self.provider())
            }
            _ if !schema.fully_recorded => self.unrecorded(ty),
            _ if is_flat && ty.is_primitive() && is_pending => return None,
            // After an apply, the SDK has whatever the server says.
            _ if is_flat || !(is_pending || schema.verbatim || schema.framework) => self.unrecorded(ty),
            _ if spec.nested.is_some() && ty.is_sequence() => {
                Value::list(if matches!(ty, Type::Set(_)) { ListKind::Set } else { ListKind::List }, [])
            }
            _ => Value::NULL,
        })
    }

    fn provider(&self) -> MissingInput {
        MissingInput::Provider(self.object)
    }

    fn planned(&self, name: &str, spec: &AttributeSchema) -> Option<Value> {
        let (ty, unset) = (spec.ty.clone(), &spec.unset);
        if unset.derived
            && let Some(trace) = self.required_unknowns()
        {
            return Some(Value::unknown(ty, trace.through(self.hop())).doubted(&self.provider()));
        }
        Some(match &unset.planned {
            None => unset.default.clone()?,
            Some(Planned::Known) => self.unrecorded(ty),
            Some(Planned::Either) => self.computed(name, ty).doubted(&self.provider()),
            Some(Planned::Partly) => {
                let mut all = Opaque::new(ty, self.provider());
                all.refinements.range = Some((1.0, f64::INFINITY));
                Opaque { element: Some(self.computed(name, all.ty.element())), ..all }.into()
            }
            // The environment stands in for a setting that is not there, or is unknown.
            Some(Planned::Setting(setting)) => {
                let given =
                    self.settings.as_ref().and_then(|it| it.get(setting)).filter(|it| it.is_wholly_known());
                given.map_or_else(|| self.unrecorded(ty), |it| it.unmarked().0.clone())
            }
        })
    }

    fn required_unknowns(&self) -> Option<Trace> {
        let schema = self.schema().filter(|_| matches!(self.status, Status::Pending { .. }))?;
        let is_required = |name: &str| schema.field(name).is_some_and(|it| it.presence == Presence::Required);
        Trace::join(
            self.arguments.iter().filter(|(name, _)| is_required(name)).filter_map(|(_, it)| it.trace()),
        )
    }

    /// Where an argument is set that has a say in it.
    fn beside_arguments(&self, name: &str, spec: &AttributeSchema) -> Option<Value> {
        let set = spec
            .unset
            .varies_with
            .iter()
            .filter_map(|(it, is_unknown)| Some((self.arguments.get(it)?, *is_unknown)));
        let (given, is_unknown) =
            set.max_by_key(|(given, is_unknown)| (*is_unknown, !given.is_wholly_known()))?;
        let ty = spec.ty.clone();
        Some(match given.trace().filter(|_| matches!(self.status, Status::Pending { .. })) {
            _ if is_unknown => self.computed(name, ty).doubted(&self.provider()),
            Some(trace) => Value::unknown(ty, trace.through(self.hop())).doubted(&self.provider()),
            None => self.unrecorded(ty),
        })
    }

    /// Where an update in place makes it unknown again.
    pub(super) fn recomputed(&self, name: &str, spec: &AttributeSchema) -> Option<Value> {
        let Status::Stored { updated, .. } = &self.status else { return None };
        let schema = self.schema().filter(|_| self.path.is_empty() && !updated.is_empty())?;
        let changes = || updated.iter().filter_map(|it| schema.field(it)).map(|it| &it.changed);
        let has = |names: &[smol_str::SmolStr]| names.iter().any(|it| it == name);
        let beside = changes().flat_map(|it| &it.beside).filter(|it| has(&it.makes_unknown));
        let beside = beside.filter_map(|it| it.applies(schema, &self.arguments)).min();
        // A switch that makes it unknown beside other changes does so by itself only at that same value.
        let is_off = |switch: &str| {
            let mut rules = schema.fields.iter().flat_map(|(_, it)| &it.changed.beside);
            rules.any(|it| {
                it.argument == switch
                    && has(&it.makes_unknown)
                    && it.applies(schema, &self.arguments).is_none()
            })
        };
        let makes_unknown = |it: &smol_str::SmolStr| {
            schema.field(it).is_some_and(|spec| has(&spec.changed.makes_unknown)) && !is_off(it)
        };
        let certainty = if spec.changed.unknown_on_update || updated.iter().any(makes_unknown) {
            Certainty::Certain
        } else if spec.changed.may_be_unknown_on_update || changes().any(|it| has(&it.may_make_unknown)) {
            Certainty::HingesOn(self.provider())
        } else {
            beside?
        };
        Some(if self.is_applied {
            Value::opaque(spec.ty.clone(), MissingInput::Applied)
        } else {
            Value::unknown(spec.ty.clone(), self.cause(name, Reason::Updated).and(&certainty))
        })
    }
}
