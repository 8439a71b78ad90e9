//! A user's schema wins on all that an export can say. The rest comes from the shipped facts.

use super::{AttributeSchema, NestedSyntax, Schema};

impl Schema {
    pub(super) fn inheriting(mut self, shipped: Self) -> Self {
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
        for (name, other) in shipped.fields {
            if let Ok(at) = self.fields.binary_search_by(|(field, _)| field.cmp(&name)) {
                self.fields[at].1.inherit(other, same);
            }
        }
    }
}

impl AttributeSchema {
    fn inherit(&mut self, shipped: Self, same: bool) {
        if same {
            if shipped.default.is_some() {
                self.presence = shipped.presence;
            }
            self.default = shipped.default;
            self.replaces = shipped.replaces;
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
}
