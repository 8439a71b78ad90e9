use std::{
    ops::Deref,
    sync::{Arc, OnceLock},
};

use smol_str::SmolStr;

use super::{Marks, Trace, Type, Value};

/// What a value holds, at any depth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contents {
    pub(crate) unknown: bool,
    pub(crate) opaque: bool,
    pub(crate) marks: Marks,
    /// Elements plus bytes of text, with shared parts counted each time they occur.
    pub(crate) size: usize,
    pub(crate) depth: u32,
}

impl Contents {
    pub(crate) const SCALAR: Self =
        Self { unknown: false, opaque: false, marks: Marks::NONE, size: 1, depth: 0 };

    /// The most that a value may hold. Beyond it, evaluation stops with a `limit` finding.
    pub(crate) const MAX_SIZE: usize = 1 << 25;
    pub(crate) const MAX_DEPTH: u32 = 256;

    pub(crate) fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        values.into_iter().map(Value::contents).fold(Self::SCALAR, |all, one| Self {
            unknown: all.unknown || one.unknown,
            opaque: all.opaque || one.opaque,
            marks: all.marks | one.marks,
            size: all.size.saturating_add(one.size),
            depth: all.depth.max(one.depth + 1),
        })
    }

    pub(crate) fn exceeds_limits(self) -> bool {
        self.size > Self::MAX_SIZE || self.depth > Self::MAX_DEPTH
    }
}

/// Every list of 0.11 is a `Tuple`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum ListKind {
    Tuple,
    List,
    /// Whoever builds one keeps its elements distinct and in Terraform's order.
    Set,
}

#[derive(Clone, Debug)]
pub(crate) struct List {
    pub(crate) kind: ListKind,
    shared: Arc<Elements>,
}

#[derive(Debug)]
struct Elements {
    values: Vec<Value>,
    contents: Contents,
    /// Kept, since each instance of a resource may read one long splat.
    trace: OnceLock<Option<Trace>>,
    /// That of the elements, where there are none to show it.
    element: Option<Arc<Type>>,
}

impl List {
    pub(crate) fn new(kind: ListKind, values: Vec<Value>) -> Self {
        let contents = Contents::of(&values);
        Self { kind, shared: Arc::new(Elements { values, contents, trace: OnceLock::new(), element: None }) }
    }

    pub(super) fn typed(self, element: &Arc<Type>) -> Self {
        if !self.lacks_type(element) {
            return self;
        }
        let (contents, element) = (self.contents(), Some(Arc::clone(element)));
        Self {
            kind: self.kind,
            shared: Arc::new(Elements { values: Vec::new(), contents, trace: OnceLock::new(), element }),
        }
    }

    pub(super) fn lacks_type(&self, element: &Type) -> bool {
        self.is_empty()
            && self.kind != ListKind::Tuple
            && *element != Type::Any
            && self.element_type() != Some(element)
    }

    pub(super) fn element_type(&self) -> Option<&Type> {
        self.shared.element.as_deref()
    }

    pub(crate) fn contents(&self) -> Contents {
        self.shared.contents
    }

    pub(super) fn trace(&self) -> Option<Trace> {
        self.shared.trace.get_or_init(|| Trace::join(self.iter().filter_map(Value::trace))).clone()
    }
}

impl Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.shared.values
    }
}

/// Every map of 0.11 is an `Object`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum MapKind {
    Object,
    Map,
}

/// A sorted list, since most maps are small and never change, and a tree takes five times the memory.
#[derive(Clone, Debug)]
pub(crate) struct Map {
    pub(crate) kind: MapKind,
    shared: Arc<Entries>,
}

#[derive(Debug)]
struct Entries {
    sorted: Vec<(SmolStr, Value)>,
    contents: Contents,
    /// Kept, since each conditional asks for it, and a decoded file may be large.
    as_object: OnceLock<Type>,
    /// That of the elements, where there are none to show it.
    element: Option<Arc<Type>>,
}

impl Map {
    pub(super) fn object_type(&self) -> Type {
        let fields = || Type::object(self.iter().map(|(key, value)| (key.clone(), value.ty())));
        self.shared.as_object.get_or_init(fields).clone()
    }

    /// Of entries with one key, the last stands.
    pub(crate) fn new(kind: MapKind, entries: impl IntoIterator<Item = (SmolStr, Value)>) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            entries.reverse();
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            entries.dedup_by(|a, b| a.0 == b.0);
        }
        entries.shrink_to_fit();
        let contents = Contents::of(entries.iter().map(|(_, value)| value));
        Self {
            kind,
            shared: Arc::new(Entries {
                as_object: OnceLock::new(),
                sorted: entries,
                contents,
                element: None,
            }),
        }
    }

    pub(super) fn typed(self, element: &Arc<Type>) -> Self {
        if !self.lacks_type(element) {
            return self;
        }
        let (contents, element) = (self.contents(), Some(Arc::clone(element)));
        Self {
            kind: self.kind,
            shared: Arc::new(Entries { as_object: OnceLock::new(), sorted: Vec::new(), contents, element }),
        }
    }

    pub(super) fn lacks_type(&self, element: &Type) -> bool {
        self.is_empty()
            && self.kind == MapKind::Map
            && *element != Type::Any
            && self.element_type() != Some(element)
    }

    pub(super) fn element_type(&self) -> Option<&Type> {
        self.shared.element.as_deref()
    }

    pub(crate) fn contents(&self) -> Contents {
        self.shared.contents
    }

    pub(super) fn entries(&self) -> &[(SmolStr, Value)] {
        &self.shared.sorted
    }

    pub(crate) fn len(&self) -> usize {
        self.entries().len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    pub(crate) fn get_key_value(&self, key: &str) -> Option<(&SmolStr, &Value)> {
        let at = self.entries().binary_search_by(|(other, _)| other.as_str().cmp(key)).ok()?;
        let (key, value) = &self.entries()[at];
        Some((key, value))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        self.get_key_value(key).map(|(_, value)| value)
    }

    pub(crate) fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// By key.
    pub(crate) fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = (&SmolStr, &Value)> + DoubleEndedIterator + Clone {
        self.entries().iter().map(|(key, value)| (key, value))
    }

    pub(crate) fn keys(&self) -> impl ExactSizeIterator<Item = &SmolStr> + Clone {
        self.iter().map(|(key, _)| key)
    }

    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = &Value> + Clone {
        self.iter().map(|(_, value)| value)
    }
}
