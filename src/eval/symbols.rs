//! Stand-ins for the values that we were not shown, so that two configurations can be compared on them.

use crate::{
    address::{Key, ModuleInstance, ObjectId},
    value::{ListKind, MapKind, Type, Value},
};

/// Each symbol is a text that names what it stands for, such as `(aws_vpc.main.id)`.
#[derive(Debug)]
pub(crate) struct Symbols {
    /// The address of each object. Both configurations use these, since a rewrite may rename one.
    addresses: Vec<String>,
    /// What each variable is instead, since arithmetic and counts refuse other text.
    numeral: Option<&'static str>,
}

impl Symbols {
    pub(crate) fn new(addresses: Vec<String>, numeral: Option<&'static str>) -> Self {
        Self { addresses, numeral }
    }

    /// A root variable with no value.
    pub(super) fn variable(&self, variable: ObjectId, ty: &Type) -> Value {
        let address = &self.addresses[variable.index()];
        let symbol = |part: &str| Value::from(format!("({address}{part})"));
        match ty {
            Type::List(_) => Value::list(ListKind::Tuple, ["[0]", "[1]"].map(symbol)),
            Type::Map(_) => Value::map(MapKind::Object, [("key".into(), symbol(".key"))]),
            _ => self.numeral.map_or_else(|| symbol(""), Value::from),
        }
    }

    /// A string that a provider computes.
    pub(super) fn attribute(
        &self,
        resource: ObjectId,
        module: &ModuleInstance,
        key: &Key,
        name: &str,
    ) -> Value {
        // 0.11 does not tell the first instance from the only one.
        let key = if *key == Key::Index(0) { &Key::None } else { key };
        let copy: String = module.steps().iter().map(|(_, key)| key.to_string()).collect();
        format!("({}{copy}{key}.{name})", self.addresses[resource.index()]).into()
    }
}
