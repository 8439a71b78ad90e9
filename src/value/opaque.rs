use smol_str::SmolStr;

use super::{Certainty, Map, MissingInput, Refinements, Type, Value};

/// A value that Terraform knows at plan time, and we do not.
#[derive(Clone, Debug)]
pub(crate) struct Opaque {
    pub(crate) ty: Type,
    /// Of all that went into it, what leaves the most in doubt.
    pub(crate) missing: MissingInput,
    /// It is one of the two results of a condition that we cannot decide.
    pub(crate) chosen: bool,
    /// It differs in every run, as `uuid()` does in 0.11.
    pub(crate) volatile: bool,
    /// For a collection whose length or keys we do not know: a value that stands for each element.
    /// Terraform knows the shape, but this may hold unknowns.
    pub(crate) element: Option<Value>,
    /// For a map: what these keys lead to if it has them. No other key leads to an unknown.
    /// `element` stands for these too.
    pub(crate) entries: Option<Map>,
    /// What we know of it. Unlike an unknown's, these hold on every release.
    pub(crate) refinements: Refinements,
}

impl Opaque {
    /// What stands for each element of a collection that may have none.
    pub(crate) fn representative(&self) -> Value {
        self.element().unwrap_or_else(|| self.like(self.ty.element()).into())
    }

    /// One element of a collection, given that it is there.
    pub(crate) fn picked(&self) -> Value {
        match &self.element {
            // Different elements were joined, so an unknown may belong to another place.
            Some(element) if self.chosen => element.perhaps(self),
            Some(element) => element.clone(),
            None => self.like(self.ty.element()).into(),
        }
    }

    pub(crate) fn new(ty: Type, missing: MissingInput) -> Self {
        Self {
            ty,
            missing,
            chosen: false,
            volatile: false,
            element: None,
            entries: None,
            refinements: Refinements::default(),
        }
    }

    /// An opaque result of `operands`, or `None` where nothing in them is opaque.
    ///
    /// The caller answers for the unknowns in them.
    pub(crate) fn derived<'a>(ty: Type, operands: impl IntoIterator<Item = &'a Value>) -> Option<Self> {
        let mut result = None;
        for operand in operands {
            absorb(&mut result, operand);
        }
        result.map(|result| Self { ty, ..result })
    }

    /// Another value that we do not know for the same reason.
    pub(crate) fn like(&self, ty: Type) -> Self {
        Self { chosen: self.chosen, volatile: self.volatile, ..Self::new(ty, self.missing.clone()) }
    }

    /// What stands for each element, with its unknowns in doubt where there may be no element.
    pub(crate) fn element(&self) -> Option<Value> {
        let element = self.element.as_ref()?;
        Some(element.and(&self.has_some()))
    }

    /// What `key` leads to if it is there, where we can tell one key from another.
    pub(crate) fn entry(&self, key: &str) -> Option<Value> {
        let named = self.entries.as_ref()?.get(key);
        Some(named.cloned().unwrap_or_else(|| self.like(Type::Any).into()))
    }

    /// The same collection, with all that stands for its members changed.
    pub(crate) fn map_members(&self, change: impl Fn(&Value) -> Value) -> Self {
        let entry = |(key, value): (&SmolStr, &Value)| (key.clone(), change(value));
        let entries = self.entries.as_ref().map(|map| Map::new(map.kind, map.iter().map(entry)));
        Self { element: self.element.as_ref().map(&change), entries, ..self.clone() }
    }

    /// Of what holds only for some of its values.
    pub(crate) fn certainty(&self) -> Certainty {
        Certainty::HingesOn(self.missing.clone())
    }

    /// That there is any instance or element, where this is a count or a collection.
    pub(crate) fn has_some(&self) -> Certainty {
        match self.missing {
            _ if self.refinements.range.is_some_and(|(least, _)| least >= 1.0) => Certainty::Certain,
            MissingInput::Function(_) | MissingInput::DataSource(_) if !self.chosen => Certainty::Certain,
            _ => self.certainty().after_earlier_stages(),
        }
    }
}

fn absorb(result: &mut Option<Opaque>, value: &Value) {
    match value {
        _ if !value.contents().opaque => {}
        Value::Opaque(opaque) => {
            let result = result.get_or_insert_with(|| opaque.like(Type::Any));
            result.chosen |= opaque.chosen;
            result.volatile |= opaque.volatile;
            if opaque.missing > result.missing {
                result.missing = opaque.missing.clone();
            }
        }
        Value::List(list) => list.iter().for_each(|element| absorb(result, element)),
        Value::Map(map) => map.values().for_each(|element| absorb(result, element)),
        Value::Resource(resource) => absorb(result, &resource.expand()),
        Value::Marked(_, inner) => absorb(result, inner),
        _ => {}
    }
}
