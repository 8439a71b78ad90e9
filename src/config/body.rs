//! Taking a body apart. In 0.11, `name { … }` and `name = { … }` are the same, and names can repeat.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::Decoder;
use crate::{
    source::Span,
    syntax::{Attribute, Block, Body, Expr, ExprKind, Item},
};

impl Decoder<'_> {
    /// Removes the argument `name`. Of a repeated meta-argument, 0.11 reads the first.
    pub(super) fn take(&self, body: &mut Body, name: &str) -> Option<Expr> {
        let is_wanted = |item: &mut Item| {
            item.name().text == name && (self.release.blocks_are_maps() || matches!(item, Item::Attribute(_)))
        };
        let first = body.items.extract_if(.., is_wanted).reduce(|first, _| first)?;
        Some(into_attribute(first).value)
    }

    pub(super) fn take_required(&mut self, block: &mut Block, name: &str) -> Option<Expr> {
        let value = self.take(&mut block.body, name);
        if value.is_none() {
            self.refuse(header(block), format!("this `{}` block has no `{name}`", block.kind.text));
        }
        value
    }

    /// `unread` stands for one that is more than a literal.
    pub(super) fn take_flag(&self, body: &mut Body, name: &str, unread: bool) -> Option<bool> {
        self.take(body, name).map(|value| flag(&value).unwrap_or(unread))
    }

    pub(super) fn take_blocks(&self, body: &mut Body, kind: &str) -> Vec<Block> {
        let is_wanted = |item: &mut Item| match item {
            Item::Block(block) => block.kind.text == kind,
            Item::Attribute(Attribute { name, value }) => {
                name.text == kind && self.release.blocks_are_maps() && is_map(value)
            }
        };
        body.items.extract_if(.., is_wanted).filter_map(into_block).collect()
    }

    /// The conditions and messages of the blocks of `kind`.
    pub(super) fn take_conditions(&self, body: &mut Body, kind: &str) -> Vec<Expr> {
        if !self.release.has_conditions() {
            return Vec::new();
        }
        let items = self.take_blocks(body, kind).into_iter().flat_map(|block| block.body.items);
        items.map(|item| into_attribute(item).value).collect()
    }

    /// Reports what is left of a body, other than the `harmless` names.
    pub(super) fn finish(&mut self, body: &Body, harmless: &[&str], place: &str) {
        for item in body.items.iter().filter(|item| !harmless.contains(&item.name().text.as_str())) {
            self.unknown(item.name(), place);
        }
    }

    /// What is left of a body once its meta-arguments are taken.
    pub(super) fn remainder(&self, mut body: Body) -> Body {
        if self.release.blocks_are_maps() {
            settle_repeats(&mut body);
        } else {
            // A `_` block holds arguments that are named like meta-arguments.
            let escaped = self.take_blocks(&mut body, "_");
            body.items.extend(escaped.into_iter().flat_map(|block| block.body.items));
        }
        body
    }
}

pub(super) fn header(block: &Block) -> Span {
    block.labels.last().map_or(block.kind.span, |label| block.kind.span.to(label.span))
}

fn flag(value: &Expr) -> Option<bool> {
    match &value.lone_interpolation().unwrap_or(value).kind {
        ExprKind::Bool(flag) => Some(*flag),
        ExprKind::Parentheses(inner) => flag(inner),
        ExprKind::String(text) if matches!(text.as_str(), "true" | "1") => Some(true),
        ExprKind::String(text) if matches!(text.as_str(), "false" | "0") => Some(false),
        _ => None,
    }
}

pub(crate) fn is_map(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Record(_) | ExprKind::Object(_))
}

/// One value for each name of a 0.11 body, with the maps of one name merged.
pub(crate) fn values(mut body: Body) -> Vec<Attribute> {
    settle_repeats(&mut body);
    let mut places = FxHashMap::default();
    let mut groups: Vec<(Attribute, Vec<Body>)> = Vec::with_capacity(body.items.len());
    for attribute in body.items.into_iter().map(into_attribute) {
        let place = *places.entry(attribute.name.text.clone()).or_insert(groups.len());
        match (groups.get_mut(place), attribute) {
            (None, attribute) => groups.push((attribute, Vec::new())),
            (Some((first, more)), Attribute { value: Expr { kind: ExprKind::Record(map), .. }, .. })
                if is_map(&first.value) =>
            {
                more.push(map);
            }
            (Some(group), attribute) => *group = (attribute, Vec::new()),
        }
    }
    let merge = |(mut first, more): (Attribute, Vec<Body>)| {
        if let ExprKind::Record(map) = &mut first.value.kind {
            overlay(map, more, |item| &item.name().text);
        }
        first
    };
    groups.into_iter().map(merge).collect()
}

/// Adds the items of each layer in turn, in place of all the earlier ones with the same `key`.
pub(super) fn overlay(base: &mut Body, layers: Vec<Body>, key: impl Fn(&Item) -> &SmolStr) {
    if layers.is_empty() {
        return;
    }
    let mut layers: Vec<_> = layers.into_iter().map(|layer| layer.items).collect();
    let mut replaced = FxHashSet::default();
    for items in layers.iter_mut().rev().chain([&mut base.items]) {
        items.retain(|item| !replaced.contains(key(item)));
        replaced.extend(items.iter().map(|item| key(item).clone()));
    }
    base.items.extend(layers.into_iter().flatten());
}

/// `a "b" { … }` is `a = { b { … } }`.
pub(crate) fn into_attribute(item: Item) -> Attribute {
    match item {
        Item::Attribute(attribute) => attribute,
        Item::Block(block) => {
            let Block { kind, body, .. } = without_labels(block);
            Attribute { name: kind, value: Expr { span: body.span, kind: ExprKind::Record(body) } }
        }
    }
}

pub(crate) fn into_block(item: Item) -> Option<Block> {
    match item {
        Item::Block(block) => Some(block),
        Item::Attribute(Attribute { name, value: Expr { kind: ExprKind::Record(body), .. } }) => {
            Some(Block { kind: name, labels: Vec::new(), body })
        }
        Item::Attribute(_) => None,
    }
}

/// `a "b" "c" { … }` is `a { b "c" { … } }`.
pub(super) fn without_labels(mut block: Block) -> Block {
    let mut labels = mem::take(&mut block.labels).into_iter();
    if let Some(kind) = labels.next() {
        let span = kind.span.to(block.body.span);
        let inner = Block { kind, labels: labels.collect(), body: block.body };
        block.body = Body { items: vec![Item::Block(inner)], span };
    }
    block
}

/// In 0.11 the last of a repeated scalar wins, and repeated lists are joined. Maps stay repeated,
/// since they may be blocks.
fn settle_repeats(body: &mut Body) {
    for item in &mut body.items {
        match item {
            Item::Attribute(attribute) => settle_repeats_in(&mut attribute.value),
            Item::Block(block) => settle_repeats(&mut block.body),
        }
    }
    if body.items.len() < 2 {
        return;
    }
    let mut places = FxHashMap::with_capacity_and_hasher(body.items.len(), rustc_hash::FxBuildHasher);
    let mut settled: Vec<Item> = Vec::with_capacity(body.items.len());
    for item in mem::take(&mut body.items) {
        match item {
            Item::Attribute(mut later) if !is_map(&later.value) => {
                let place = *places.entry(later.name.text.clone()).or_insert(settled.len());
                let Some(Item::Attribute(earlier)) = settled.get_mut(place) else {
                    settled.push(Item::Attribute(later));
                    continue;
                };
                match (&mut earlier.value.kind, &mut later.value.kind) {
                    (ExprKind::List(elements), ExprKind::List(more)) => elements.append(more),
                    _ => *earlier = later,
                }
            }
            _ => settled.push(item),
        }
    }
    body.items = settled;
}

pub(super) fn settle_repeats_in(value: &mut Expr) {
    match &mut value.kind {
        ExprKind::Record(body) => settle_repeats(body),
        ExprKind::List(elements) => elements.iter_mut().for_each(settle_repeats_in),
        _ => {}
    }
}
