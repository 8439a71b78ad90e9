//! Looking things up in a tree.

use smol_str::SmolStr;

use super::{Block, Body, Call, Expr, ExprKind, Item, Step, StepKind};
use crate::address::Key;

impl Body {
    /// The value of an attribute. Of repeats, 0.11 takes the last.
    pub(crate) fn attribute(&self, name: &str) -> Option<&Expr> {
        self.values_of(name).next_back()
    }

    /// Of a repeated meta-argument, 0.11 takes the first.
    pub(crate) fn meta_argument(&self, name: &str) -> Option<&Expr> {
        self.values_of(name).next()
    }

    fn values_of(&self, name: &str) -> impl DoubleEndedIterator<Item = &Expr> {
        self.items.iter().filter_map(move |item| match item {
            Item::Attribute(attribute) if attribute.name.text == name => Some(&attribute.value),
            _ => None,
        })
    }

    pub(crate) fn blocks(&self, kind: &str) -> impl Iterator<Item = &Block> {
        self.items.iter().filter_map(move |item| match item {
            Item::Block(block) if block.kind.text == kind => Some(block),
            _ => None,
        })
    }
}

impl Block {
    /// The name that a `dynamic` block gives to its current element.
    pub(crate) fn iterator(&self) -> Option<&str> {
        match self.body.attribute("iterator").map(|iterator| &iterator.kind) {
            Some(ExprKind::Reference(reference)) => Some(&reference.root),
            Some(ExprKind::String(name)) => Some(name),
            _ => self.labels.first().map(|label| label.text.as_str()),
        }
    }
}

impl Expr {
    /// The call, if this is one of `function`, bare or as a lone interpolation.
    pub(crate) fn call_of(&self, function: &str) -> Option<&Call> {
        match &self.lone_interpolation().unwrap_or(self).kind {
            ExprKind::Call(call) if call.name.text == function => Some(call),
            _ => None,
        }
    }
}

impl Step {
    pub(crate) fn is_index(&self) -> bool {
        matches!(self.kind, StepKind::Index(_))
    }

    pub(crate) fn attribute(&self) -> Option<&SmolStr> {
        match &self.kind {
            StepKind::Attribute(name) => Some(name),
            _ => None,
        }
    }

    /// The instance that `.0`, `[0]` or `["a"]` picks.
    pub(crate) fn literal_key(&self) -> Option<Key> {
        match &self.kind {
            StepKind::Position(at) => Some(Key::Index(*at)),
            StepKind::Index(key) => match &key.kind {
                ExprKind::Integer(at) => usize::try_from(*at).ok().map(Key::Index),
                ExprKind::String(name) => Some(Key::Name(name.clone())),
                _ => None,
            },
            _ => None,
        }
    }
}
