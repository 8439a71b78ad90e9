//! A computed list of blocks as a `dynamic` block.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{
    address::Quoted,
    diagnostic::Rule,
    migrate::{
        code::{Code, Want},
        rewriter::Rewriter,
        shape::{Shape, Traits},
    },
    provider::{AttributeSchema, NestedSyntax, Presence, Schema},
    source::Span,
};

/// An iterator of such a name would hide what the name stands for.
const ROOTS: [&str; 8] = ["count", "data", "each", "local", "module", "path", "self", "var"];

/// An item that has no counterpart in the old text, in either notation.
pub(super) enum Made {
    Argument(String, String),
    Block(String, Option<String>, Vec<Made>),
}

impl Made {
    pub(super) fn native(&self, line_break: &str) -> String {
        match self {
            Self::Argument(name, value) => format!("{name} = {value}"),
            Self::Block(kind, label, items) => {
                let label = label.as_ref().map(|label| format!(" {}", Quoted(label))).unwrap_or_default();
                let lines = items.iter().enumerate().map(|(at, item)| {
                    let blank = if at > 0 && matches!(item, Self::Block(..)) { line_break } else { "" };
                    format!("{blank}{}{line_break}", item.native(line_break))
                });
                format!("{kind}{label} {{{line_break}{}}}", lines.format(""))
            }
        }
    }

    pub(super) fn json(&self) -> (&str, Value) {
        match self {
            Self::Argument(name, value) if name == "iterator" || (name == "type" && value == "any") => {
                (name, json!(value))
            }
            Self::Argument(name, value) => (name, json!(format!("${{{value}}}"))),
            Self::Block(kind, label, items) => {
                let mut body = serde_json::Map::new();
                for (name, value) in items.iter().map(Self::json) {
                    match (body.get_mut(name), value) {
                        (Some(Value::Object(blocks)), Value::Object(more)) => blocks.extend(more),
                        (_, value) => _ = body.insert(name.into(), value),
                    }
                }
                (kind, label.as_ref().map_or_else(|| json!(body), |label| json!({ label: body })))
            }
        }
    }
}

impl Rewriter<'_> {
    pub(super) fn dynamic(&self, name: &str, list: &Code, schema: Option<&Schema>) -> Made {
        let is_open =
            list.shape.all_traits().intersects(Traits::UNKNOWN) || list.shape.has(Traits::NOT_SHOWN);
        if schema.is_none() && is_open {
            let message = format!("tfstage cannot tell all the arguments of these `{name}` blocks");
            self.warn(Rule::UnknownSchema, list.span, message, "add those that are missing to `content`");
        }
        let each = Each { name, block: list.shape.member(), is_open, span: list.span };
        self.repeated(&each, list.enclosed(self.line_break), schema)
    }

    fn repeated(&self, each: &Each, list: String, schema: Option<&Schema>) -> Made {
        let iterator =
            if ROOTS.contains(&each.name) { format!("{}_block", each.name) } else { each.name.into() };
        let seen: BTreeSet<&str> =
            each.block.entries.iter().flat_map(|it| it.named.keys()).map(|it| &**it).collect();
        let has_others = each.is_open || each.block.entries.as_ref().is_none_or(|it| !it.others.is_nothing());
        let fields = match schema {
            Some(schema) => {
                let fields = schema.fields.iter().filter(|(_, spec)| spec.presence != Presence::Computed);
                let fields = fields.filter(|(name, _)| has_others || seen.contains(name.as_str()));
                fields.map(|(name, spec)| (name.as_str(), Some(spec))).collect_vec()
            }
            None => seen.iter().map(|&name| (name, None)).collect(),
        };
        let content = fields.into_iter().map(|(name, spec)| self.content(each, &iterator, name, spec));
        let content = content.sorted_by_key(|item| matches!(item, Made::Block(..))).collect();
        let mut items = vec![Made::Argument("for_each".into(), list)];
        items.extend((iterator != each.name).then(|| Made::Argument("iterator".into(), iterator)));
        items.push(Made::Block("content".into(), None, content));
        Made::Block("dynamic".into(), Some(each.name.into()), items)
    }

    fn content(&self, each: &Each, iterator: &str, name: &str, spec: Option<&AttributeSchema>) -> Made {
        let (shape, direct) = (each.block.entry(Some(name)), format!("{iterator}.value.{name}"));
        let nested =
            spec.and_then(|spec| spec.nested.as_ref()).filter(|it| it.syntax != NestedSyntax::Attribute);
        if let Some(nested) = nested {
            let list = format!("try({direct}, [])");
            // 0.11 takes one map in the place of a list of them.
            let list = if shape.is_list() == Some(true) && !each.is_open {
                list
            } else {
                format!("flatten([{list}])")
            };
            return self.repeated(&Each { name, block: shape.leaves(), ..*each }, list, Some(&nested.schema));
        }
        if let Some(spec) = spec {
            self.demand(&shape, &Want::of_type(&spec.ty), each.span);
        }
        let is_required = spec.is_some_and(|spec| spec.presence == Presence::Required);
        let value =
            if is_required { direct } else { format!("lookup({iterator}.value, {}, null)", Quoted(name)) };
        Made::Argument(name.into(), value)
    }
}

/// What is known of the blocks of one kind.
struct Each<'a> {
    name: &'a str,
    block: Shape,
    /// They may have keys that we do not see.
    is_open: bool,
    span: Span,
}
