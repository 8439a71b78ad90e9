//! The instances that a block has.

use crate::{
    address::{Key, ModuleInstance},
    eval::modern::{self, Elements},
    value::{Certainty, ListKind, MapKind, MissingInput, Opaque, Trace, Type, Value},
};

#[derive(Clone, Debug)]
pub(super) struct Expansion {
    pub(super) shape: Shape,
    pub(super) list: Vec<Member>,
    /// Where we do not know the count or the keys: then one member stands for all.
    pub(super) vague: Option<Box<Opaque>>,
    /// Where Terraform does not know them either: why not.
    pub(super) blocked_by: Option<Trace>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Shape {
    Single,
    Counted,
    Keyed,
}

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub(super) key: Key,
    pub(super) shape: Shape,
    /// `count.index` or `each.key`.
    pub(super) index: Value,
    /// `each.value`.
    pub(super) value: Value,
    pub(super) exists: Certainty,
}

impl Member {
    pub(super) const ONLY: Self = Self {
        key: Key::None,
        shape: Shape::Single,
        index: Value::NULL,
        value: Value::NULL,
        exists: Certainty::Certain,
    };

    pub(super) fn binds(&self, root: &str) -> bool {
        matches!((root, self.shape), ("count", Shape::Counted) | ("each", Shape::Keyed))
    }

    /// The `each` of a block that takes any collection, as `import` does.
    pub(super) fn of_collection(collection: &Value) -> Vec<Self> {
        let member = |(index, value)| Self {
            key: Key::Any,
            shape: Shape::Keyed,
            index,
            value,
            exists: Certainty::Certain,
        };
        match collection.unmarked().0 {
            Value::Opaque(all) => Expansion::vague(Shape::Keyed, all, all.element.clone()).list,
            collection => pairs(collection).unwrap_or_default().into_iter().map(member).collect(),
        }
    }

    pub(super) fn keyed(key: &smol_str::SmolStr, value: Value) -> Self {
        Self {
            key: Key::Name(key.clone()),
            shape: Shape::Keyed,
            index: key.clone().into(),
            value,
            exists: Certainty::Certain,
        }
    }
}

impl Expansion {
    pub(super) fn single() -> Self {
        Self { shape: Shape::Single, list: vec![Member::ONLY], vague: None, blocked_by: None }
    }

    pub(super) fn counted(count: usize) -> Self {
        let member = |at: usize| Member {
            key: Key::Index(at),
            shape: Shape::Counted,
            index: at.into(),
            ..Member::ONLY
        };
        Self { shape: Shape::Counted, list: (0..count).map(member).collect(), vague: None, blocked_by: None }
    }

    /// `extent` is the count or the collection, and `value` stands for each `each.value`.
    pub(super) fn vague(shape: Shape, extent: &Opaque, value: Option<Value>) -> Self {
        let is_lone = extent.refinements.range.is_some_and(|(_, most)| most <= 1.0);
        let (key, index) = match shape {
            Shape::Single => (Key::None, Value::NULL),
            Shape::Counted if is_lone => (Key::Index(0), 0_i64.into()),
            Shape::Counted => (Key::Any, extent.like(Type::Number).into()),
            Shape::Keyed => (Key::Any, extent.like(Type::String).into()),
        };
        let value = value.unwrap_or_else(|| extent.like(extent.ty.element()).into());
        let may_be_none = extent.refinements.range.is_none_or(|(least, _)| least < 1.0);
        let exists = extent.has_some().and(&may_be_none.then_some(&MissingInput::Applied).into());
        Self {
            shape,
            list: vec![Member { key, shape, index, value, exists }],
            vague: Some(Box::new(extent.clone())),
            blocked_by: None,
        }
    }

    /// Where the member with a key is. An index converts, so `"0"` finds the first of a count, and `0` the key `"0"`.
    pub(super) fn position(&self, key: &Key) -> Option<usize> {
        let named = |name: &str| {
            self.list
                .binary_search_by_key(&Some(name), |it| it.index.as_str().map(smol_str::SmolStr::as_str))
                .ok()
        };
        match (self.shape, key) {
            _ if self.vague.is_some() => Some(0),
            (Shape::Single, Key::None) => Some(0),
            (Shape::Counted, Key::Index(at)) => Some(*at),
            (Shape::Counted, Key::Name(name)) => name.parse().ok(),
            (Shape::Keyed, Key::Name(name)) => named(name),
            (Shape::Keyed, Key::Index(at)) => named(&at.to_string()),
            _ => None,
        }
        .filter(|at| *at < self.list.len())
    }

    /// Whether they have the same members, all of which we know.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let members = |it: &Member| (it.key.clone(), it.value.clone());
        self.vague.is_none()
            && other.vague.is_none()
            && self.list.iter().map(members).eq(other.list.iter().map(members))
    }

    pub(super) fn is_counted(&self) -> bool {
        self.shape == Shape::Counted
    }

    /// The block as an expression sees it, given a value for each member.
    pub(super) fn collect(&self, mut values: impl Iterator<Item = Value>) -> Value {
        match (&self.vague, self.shape) {
            (Some(extent), Shape::Single) => {
                Value::either(extent, &values.next().unwrap_or(Value::NULL), &Value::NULL)
            }
            (None, Shape::Single) => values.next().unwrap_or(Value::NULL),
            (Some(extent), shape) => {
                let ty = if shape == Shape::Counted { Type::list(Type::Any) } else { Type::map(Type::Any) };
                let mut all = Opaque { element: values.next(), ..extent.like(ty) };
                (all.refinements.range, all.refinements.not_null) = (extent.refinements.range, true);
                all.into()
            }
            (None, Shape::Counted) => Value::list(ListKind::Tuple, values),
            (None, Shape::Keyed) => {
                let names = self.list.iter().filter_map(|member| member.index.as_str().cloned());
                Value::map(MapKind::Object, names.zip(values))
            }
        }
    }

    /// The number of instances.
    pub(super) fn count(&self) -> Value {
        self.vague.as_ref().map_or(self.list.len().into(), |extent| {
            Opaque { refinements: extent.refinements.clone(), ..extent.like(Type::Number) }.into()
        })
    }
}

/// The key and value of each element of a collection whose shape we know.
pub(super) fn pairs(collection: &Value) -> Option<Vec<(Value, Value)>> {
    match modern::elements(collection) {
        Ok(Elements::Known(pairs)) => Some(pairs),
        _ => matches!(collection, Value::Resource(_)).then(Vec::new),
    }
}

/// One instance of a module.
#[derive(Clone, Debug)]
pub(super) struct ExpandedModule {
    pub(super) address: ModuleInstance,
    /// Which instance of the calling module it belongs to.
    pub(super) parent: usize,
    pub(super) member: Member,
    pub(super) exists: Certainty,
    /// The pending changes for which the `depends_on` of its call, or of one above, waits.
    pub(super) waits_for: Option<Trace>,
}

impl ExpandedModule {
    pub(super) fn root() -> Self {
        Self {
            address: ModuleInstance::default(),
            parent: 0,
            member: Member::ONLY,
            exists: Certainty::Certain,
            waits_for: None,
        }
    }
}
