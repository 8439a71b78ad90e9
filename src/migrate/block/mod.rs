//! The bodies of a native file: what stays a block, what becomes an argument, and what goes.

mod argument;
mod connection;
mod context;
mod dynamic;
mod json;
mod meta;
mod variable;

use std::borrow::Cow;

use itertools::Itertools;

use self::context::Role;
pub(super) use self::{argument::LEAST_RELEASE, context::Context};
use super::{
    code::{Binding, Want},
    expression::{body_of, elements_of, surviving},
    layout::{Frame, Piece},
    rewriter::Rewriter,
};
use crate::{
    address::Quoted,
    config,
    provider::{Nested, NestedSyntax},
    syntax::{Attribute, Block, Body, Expr, ExprKind, Item},
};

impl Rewriter<'_> {
    /// The new text of a whole file, before it is tidied.
    pub(super) fn file(&self, body: &Body, context: Context) -> String {
        if self.was_json && self.stays_json {
            self.json_file(body, context)
        } else {
            self.body(body, context, Frame::File)
        }
    }

    fn body(&self, body: &Body, context: Context, frame: Frame) -> String {
        let roles = body.items.iter().map(|item| self.role(context, item)).collect_vec();
        let as_value = |(item, role): (&Item, &Role)| {
            matches!(role, Role::Value | Role::Blocks(_)).then(|| config::into_attribute(item.clone()))
        };
        let attributes = body.items.iter().zip(&roles).map(as_value).collect_vec();
        let values = attributes.iter().flatten().map(|it| (&it.name.text, &it.value)).into_group_map();
        let piece = |((item, role), attribute): ((&Item, &Role), &Option<Attribute>)| {
            let all =
                attribute.as_ref().and_then(|it| values.get(&it.name.text)).map_or(&[][..], Vec::as_slice);
            let (text, needs_own_line) = match (role, attribute) {
                (Role::Block, _) => (as_block(item).map(|block| self.block(&block, context)), true),
                (Role::Blocks(nested), Some(it)) => (self.blocks(it, all, *nested), true),
                (Role::Value, Some(it))
                    if surviving(all).first().is_some_and(|first| first.span == it.value.span) =>
                {
                    let argument = self.argument(context, &it.name, all);
                    let is_heredoc =
                        argument.as_ref().is_some_and(|(_, code)| code.binding == Binding::Heredoc);
                    (
                        argument.map(|(name, code)| format!("{name} = {}", code.enclosed(self.line_break))),
                        is_heredoc,
                    )
                }
                _ => (None, false),
            };
            Piece { span: item.span(), text, needs_own_line }
        };
        let pieces = body.items.iter().zip(&roles).zip(&attributes).map(piece).collect_vec();
        let added =
            self.missing(context, body).into_iter().map(|it| it.native(self.line_break)).collect_vec();
        if (frame == Frame::File && !self.was_json) || self.is_framed(body.span, '{') {
            return self.lay_out(frame, body.span, pieces, &added);
        }
        let items = pieces.into_iter().filter_map(|piece| piece.text).chain(added).collect_vec();
        match frame {
            Frame::File => items.into_iter().flat_map(|item| [item, self.line_break.into()]).collect(),
            _ => self.fresh(["{", "}"], &items, true),
        }
    }

    /// A block of the language itself.
    fn block(&self, block: &Block, outer: Context) -> String {
        let labels = self.labels(block, outer);
        let header = labels.iter().map(|label| format!(" {}", Quoted(label))).join("");
        let body = self.inside(block, outer, |context| self.body(&block.body, context, Frame::Block));
        format!("{}{header} {body}", block.kind.text)
    }

    /// The blocks of a provider, which 0.11 also takes as a map, or as a list of maps.
    fn blocks(&self, attribute: &Attribute, all: &[&Expr], nested: Option<&Nested>) -> Option<String> {
        let Attribute { name, value } = attribute;
        let is_computed = |value: &Expr| value.lone_interpolation().is_some();
        if is_computed(value) && all.last().is_some_and(|last| last.span != value.span && is_computed(last)) {
            return None;
        }
        let elements = elements_of(value).iter().collect_vec();
        if elements.is_empty() {
            let empties =
                nested.is_some_and(|it| it.syntax == NestedSyntax::AttributeOrBlock) && all.len() == 1;
            return empties.then(|| format!("{} = []", name.text));
        }
        let schema = nested.map(|nested| &nested.schema);
        let block = |element: &Expr| match body_of(element) {
            Some(body) => format!("{} {}", name.text, self.body(body, Context::Nested(schema), Frame::Block)),
            None => {
                self.dynamic(&name.text, &self.listed_blocks(element, value), schema).native(self.line_break)
            }
        };
        let is_list = matches!(value.kind, ExprKind::List(_)) && self.is_framed(value.span, '[');
        let gaps = if is_list { self.list_gaps(&elements, value.span) } else { Vec::new() };
        let comments = |at: usize| gaps.get(at).map(|gap| gap.text.trim()).filter(|text| !text.is_empty());
        let blocks = elements.iter().enumerate().map(|(at, element)| {
            comments(at).into_iter().map(String::from).chain([block(element)]).join(self.line_break)
        });
        Some(blocks.collect_vec().join(&self.line_break.repeat(2)))
    }

    /// What to make blocks from. `element` is `whole`, or one of its elements.
    fn listed_blocks(&self, element: &Expr, whole: &Expr) -> super::code::Code {
        let want = Want::Set(Box::new(Want::Keep));
        if element.span == whole.span {
            return self.stored(element, &want);
        }
        self.stored(&Expr { kind: ExprKind::List(vec![element.clone()]), span: element.span }, &want)
    }
}

fn as_block(item: &Item) -> Option<Cow<'_, Block>> {
    match item {
        Item::Block(block) => Some(Cow::Borrowed(block)),
        Item::Attribute(_) => config::into_block(item.clone()).map(Cow::Owned),
    }
}
