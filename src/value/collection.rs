use std::{collections::BTreeMap, ops::Deref, sync::Arc};

use smol_str::SmolStr;

use super::Value;

/// What a value holds, at any depth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contents {
    pub(crate) unknown: bool,
    pub(crate) opaque: bool,
    pub(crate) sensitive: bool,
    /// Elements plus bytes of text, with shared parts counted each time they occur.
    pub(crate) size: usize,
    pub(crate) depth: u32,
}

impl Contents {
    pub(crate) const SCALAR: Self =
        Self { unknown: false, opaque: false, sensitive: false, size: 1, depth: 0 };

    /// The most that a value may hold. Beyond it, evaluation stops with a `limit` finding.
    pub(crate) const MAX_SIZE: usize = 1 << 25;
    pub(crate) const MAX_DEPTH: u32 = 256;

    pub(crate) fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        values.into_iter().map(Value::contents).fold(Self::SCALAR, |all, one| Self {
            unknown: all.unknown || one.unknown,
            opaque: all.opaque || one.opaque,
            sensitive: all.sensitive || one.sensitive,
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
    shared: Arc<(Vec<Value>, Contents)>,
}

impl List {
    pub(crate) fn new(kind: ListKind, elements: Vec<Value>) -> Self {
        let contents = Contents::of(&elements);
        Self { kind, shared: Arc::new((elements, contents)) }
    }

    pub(crate) fn contents(&self) -> Contents {
        self.shared.1
    }
}

impl Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.shared.0
    }
}

/// Every map of 0.11 is an `Object`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum MapKind {
    Object,
    Map,
}

#[derive(Clone, Debug)]
pub(crate) struct Map {
    pub(crate) kind: MapKind,
    shared: Arc<(BTreeMap<SmolStr, Value>, Contents)>,
}

impl Map {
    pub(crate) fn new(kind: MapKind, entries: BTreeMap<SmolStr, Value>) -> Self {
        let contents = Contents::of(entries.values());
        Self { kind, shared: Arc::new((entries, contents)) }
    }

    pub(crate) fn contents(&self) -> Contents {
        self.shared.1
    }
}

impl Deref for Map {
    type Target = BTreeMap<SmolStr, Value>;

    fn deref(&self) -> &Self::Target {
        &self.shared.0
    }
}
