//! One schema from two: a user's export over a record, or the records on both sides of a version.

use smol_str::SmolStr;

use super::{AttributeSchema, Changed, NestedSyntax, Outcome, Planned, Presence, Schema, Unset};

impl Schema {
    /// A user's schema wins on all that it can say. The rest comes from the shipped facts.
    pub(super) fn inheriting(mut self, shipped: Self) -> Self {
        if self.fully_recorded {
            return self;
        }
        // Other fields mean another version of the provider, whose defaults may differ too.
        let same = self.fields.len() == shipped.fields.len()
            && self
                .fields
                .iter()
                .zip(&shipped.fields)
                .all(|((name, spec), (other_name, other))| name == other_name && spec.ty == other.ty);
        self.inherit_fields(shipped, same);
        self
    }

    fn inherit_fields(&mut self, shipped: Self, same: bool) {
        self.fully_recorded = same && shipped.fully_recorded;
        (self.verbatim, self.needs_server) = (shipped.verbatim, shipped.needs_server);
        self.pair_fields(shipped, |own, other| own.inherit(other, same));
    }

    /// Puts in doubt all on which `other` disagrees.
    pub(super) fn agree_with(&mut self, other: Self) {
        self.fully_recorded &= other.fully_recorded;
        self.needs_server &= other.needs_server;
        let mut added = Vec::new();
        for (name, spec) in other.fields {
            match self.fields.binary_search_by(|(field, _)| field.cmp(&name)) {
                Ok(at) => self.fields[at].1.agree_with(spec),
                Err(_) => added.push((name, spec)),
            }
        }
        self.fields.append(&mut added);
        self.fields.sort_by(|a, b| a.0.cmp(&b.0));
    }

    /// For a later major version than any record, which keeps most fields and may plan them anew.
    pub(super) fn forget_plans(&mut self) {
        self.fully_recorded = false;
        for (_, spec) in &mut self.fields {
            let is_known = spec.unset.default.is_some() || spec.unset.planned.is_some();
            spec.unset = Unset { planned: is_known.then_some(Planned::Known), ..Unset::default() };
            spec.changed = Changed::default();
            spec.nested.iter_mut().for_each(|it| it.schema.forget_plans());
        }
    }

    fn pair_fields(&mut self, other: Self, merge: impl Fn(&mut AttributeSchema, AttributeSchema)) {
        for (name, spec) in other.fields {
            if let Ok(at) = self.fields.binary_search_by(|(field, _)| field.cmp(&name)) {
                merge(&mut self.fields[at].1, spec);
            }
        }
    }
}

impl AttributeSchema {
    fn inherit(&mut self, shipped: Self, same: bool) {
        if same {
            (self.presence, self.unset, self.changed) = (shipped.presence, shipped.unset, shipped.changed);
        }
        let (Some(nested), Some(other)) = (&mut self.nested, shipped.nested) else { return };
        if nested.syntax == NestedSyntax::AttributeOrBlock && other.syntax == nested.syntax {
            // The export has only the types of these fields.
            for (name, spec) in &mut nested.schema.fields {
                if let Some(other) = other.schema.field(name) {
                    spec.presence = other.presence;
                }
            }
        }
        nested.schema.inherit_fields(other.schema, same);
    }

    fn agree_with(&mut self, other: Self) {
        let unknown = [self.is_planned_unknown(), other.is_planned_unknown()];
        let is_optional = self.presence != Presence::Required && other.presence != Presence::Required;
        let is_alike =
            (&self.unset.default, &self.unset.planned) == (&other.unset.default, &other.unset.planned);
        if is_optional && (unknown[0] != unknown[1] || !is_alike) {
            let planned = if unknown.contains(&true) { Planned::Either } else { Planned::Known };
            self.unset = Unset { planned: Some(planned), ..Unset::default() };
        }
        self.sensitive &= other.sensitive;
        self.changed.agree_with(&other.changed);
        if let (Some(nested), Some(other)) = (&mut self.nested, other.nested) {
            nested.schema.agree_with(other.schema);
        }
    }

    fn is_planned_unknown(&self) -> bool {
        match &self.unset.planned {
            Some(planned) => matches!(planned, Planned::Either | Planned::Partly),
            None => {
                self.unset.default.is_none()
                    && matches!(self.presence, Presence::Computed | Presence::OptionalComputed)
            }
        }
    }
}

impl Changed {
    fn agree_with(&mut self, other: &Self) {
        for (own, other) in self.effects.iter_mut().zip(other.effects) {
            *own = match (*own, other) {
                (Some(own), Some(other)) if own != other => Some(own.max(other).min(Outcome::Varies)),
                (own, other) => own.or(other),
            };
        }
        let one_sided = |own: &[SmolStr], other: &[SmolStr]| {
            own.iter().filter(|it| !other.contains(it)).cloned().collect::<Vec<_>>()
        };
        self.may_make_unknown = one_sided(&self.makes_unknown, &other.makes_unknown);
        self.may_make_unknown.extend(one_sided(&other.makes_unknown, &self.makes_unknown));
        self.makes_unknown.retain(|it| other.makes_unknown.contains(it));
        self.beside.retain(|it| other.beside.contains(it));
        self.may_be_unknown_on_update = self.unknown_on_update != other.unknown_on_update;
        self.unknown_on_update &= other.unknown_on_update;
    }
}
