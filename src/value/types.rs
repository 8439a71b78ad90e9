use std::{collections::BTreeMap, sync::Arc};

use smol_str::SmolStr;

use super::{ListKind, MapKind, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Type {
    /// No constraint, or a type that is not known.
    #[default]
    Any,
    String,
    Number,
    Bool,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<[Type]>),
    Object(Arc<BTreeMap<SmolStr, Field>>),
}

/// An attribute of an object type.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub(crate) ty: Type,
    /// What `optional()` fills in: its default, or null.
    pub(crate) default: Option<Value>,
}

impl Type {
    /// The types of its elements or attributes.
    pub(crate) fn members(&self) -> Vec<&Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => vec![element],
            Self::Tuple(types) => types.iter().collect(),
            Self::Object(fields) => fields.values().map(|field| &field.ty).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether any part of it is left open.
    pub(crate) fn has_any(&self) -> bool {
        *self == Self::Any || self.members().into_iter().any(Self::has_any)
    }

    pub(crate) fn list(element: Self) -> Self {
        Self::List(Arc::new(element))
    }

    pub(crate) fn set(element: Self) -> Self {
        Self::Set(Arc::new(element))
    }

    pub(crate) fn map(element: Self) -> Self {
        Self::Map(Arc::new(element))
    }

    pub(crate) fn object(fields: impl IntoIterator<Item = (SmolStr, Self)>) -> Self {
        let required = |(name, ty)| (name, Field { ty, default: None });
        Self::Object(Arc::new(fields.into_iter().map(required).collect()))
    }

    pub(crate) fn is_primitive(&self) -> bool {
        matches!(self, Self::String | Self::Number | Self::Bool)
    }

    pub(crate) fn is_sequence(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_) | Self::Tuple(_))
    }

    pub(crate) fn is_mapping(&self) -> bool {
        matches!(self, Self::Map(_) | Self::Object(_))
    }

    /// The type of every element of a list, set or map, and `Any` for the rest.
    pub(crate) fn element(&self) -> Self {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Self::clone(element),
            _ => Self::Any,
        }
    }
}

impl Value {
    /// A null, and the element of an empty collection, is `Any` until it is converted.
    pub(crate) fn ty(&self) -> Type {
        fn element<'a>(values: impl Iterator<Item = &'a Value>, given: Option<&Type>) -> Type {
            values.map(Value::ty).find(|ty| *ty != Type::Any).or_else(|| given.cloned()).unwrap_or_default()
        }
        match self {
            Self::Null(Some(ty)) => Type::clone(ty),
            Self::Null(None) | Self::Resource(_) => Type::Any,
            Self::Bool(_) => Type::Bool,
            Self::Number(_) => Type::Number,
            Self::String(_) => Type::String,
            Self::List(list) => match list.kind {
                ListKind::Tuple => Type::Tuple(list.iter().map(Self::ty).collect()),
                ListKind::List => Type::list(element(list.iter(), list.element_type())),
                ListKind::Set => Type::set(element(list.iter(), list.element_type())),
            },
            Self::Map(map) => match map.kind {
                MapKind::Object => map.object_type(),
                MapKind::Map => Type::map(element(map.values(), map.element_type())),
            },
            Self::Opaque(opaque) => opaque.ty.clone(),
            Self::Unknown(unknown) => unknown.ty.clone(),
            Self::Marked(_, inner) => inner.ty(),
        }
    }
}
