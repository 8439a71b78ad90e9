//! A type as Terraform writes it in a schema or a state.

use std::sync::Arc;

use serde_json::Value as Json;

use super::Type;

impl Type {
    pub(crate) fn from_json(json: &Json) -> Option<Self> {
        let (kind, detail) = match json {
            Json::Array(parts) => (parts.first()?.as_str()?, parts.get(1)),
            _ => (json.as_str()?, None),
        };
        Some(match (kind, detail) {
            ("string", None) => Self::String,
            ("number", None) => Self::Number,
            ("bool", None) => Self::Bool,
            ("dynamic", None) => Self::Any,
            ("list", Some(element)) => Self::list(Self::from_json(element)?),
            ("set", Some(element)) => Self::set(Self::from_json(element)?),
            ("map", Some(element)) => Self::map(Self::from_json(element)?),
            ("tuple", Some(Json::Array(elements))) => {
                Self::Tuple(elements.iter().map(Self::from_json).collect::<Option<Arc<_>>>()?)
            }
            ("object", Some(Json::Object(fields))) => {
                let fields = fields.iter().map(|(name, ty)| Some((name.into(), Self::from_json(ty)?)));
                Self::object(fields.collect::<Option<Vec<_>>>()?)
            }
            _ => return None,
        })
    }
}
