//! JSON files. Each value is rewritten as native code, and only what then differs is put back.

use itertools::Itertools;
use serde_json::json;

use super::{Context, context::Role, dynamic::Made, meta::provider_address};
use crate::{
    diagnostic::{Edit, apply_edits},
    migrate::{
        expression::{body_of, elements_of, escaped},
        rewriter::Rewriter,
    },
    provider::Nested,
    source::Span,
    syntax::{Attribute, Body, Expr, ExprKind, Item, Name, Part, modern},
};

/// How 0.12 reads the strings of a value.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Template,
    Verbatim,
    /// As a type, a keyword or a reference.
    Word,
}

impl Rewriter<'_> {
    pub(super) fn json_file(&self, body: &Body, context: Context) -> String {
        let text = &self.graph.project.files.sources.file(body.span.file).text;
        let mut edits = Vec::new();
        self.json_body(body, context, &mut edits);
        // An empty text fails the check of the result, which says so.
        apply_edits(text, edits.iter().unique()).unwrap_or_default()
    }

    fn json_body(&self, body: &Body, context: Context, edits: &mut Vec<Edit>) {
        for item in &body.items {
            match (self.role(context, item), item) {
                (Role::Block, Item::Block(block)) => {
                    let labels = block.labels.iter().zip(self.labels(block, context));
                    let renamed = labels.filter(|(old, new)| old.text != **new);
                    edits.extend(renamed.map(|(old, new)| Edit::replace(old.span, json!(new).to_string())));
                    self.inside(block, context, |inner| self.json_body(&block.body, inner, edits));
                }
                (Role::Blocks(nested), Item::Attribute(attribute)) => {
                    self.json_blocks(attribute, nested, edits);
                }
                (Role::Value, Item::Attribute(attribute)) => self.json_argument(attribute, context, edits),
                (Role::Dropped, _) => edits.extend(self.without_property(item.name())),
                _ => {}
            }
        }
        if let Some(missing) = self.missing(context, body) {
            let start = Span { end: body.span.start + 1, ..body.span };
            let comma = if body.items.is_empty() { "" } else { "," };
            edits.push(Edit::after(start, format!("{}{comma}", property(&missing))));
        }
    }

    fn json_blocks(
        &self,
        Attribute { name, value }: &Attribute,
        nested: Option<&Nested>,
        edits: &mut Vec<Edit>,
    ) {
        let schema = nested.map(|nested| &nested.schema);
        let bodies: Option<Vec<_>> = elements_of(value).iter().map(body_of).collect();
        let Some(bodies) = bodies else {
            let dynamic = self.dynamic(&name.text, &self.listed_blocks(value, value), schema);
            return edits.push(Edit::replace(name.span.to(value.span), property(&dynamic)));
        };
        for body in bodies {
            self.json_body(body, Context::Nested(schema), edits);
        }
    }

    fn json_argument(&self, Attribute { name, value }: &Attribute, context: Context, edits: &mut Vec<Edit>) {
        if let (Context::Call(_), "providers", Some(body)) = (context, name.text.as_str(), body_of(value)) {
            return body.visit_values(&mut |passed| {
                let renamed = passed.as_str().map(|name| json!(provider_address(name)).to_string());
                edits.extend(renamed.map(|text| Edit::replace(passed.span, text)));
            });
        }
        let Some((renamed, code)) = self.argument(context, name, &[value]) else {
            return edits.extend(self.without_property(name));
        };
        if renamed != name.text {
            edits.push(Edit::replace(name.span, json!(renamed).to_string()));
        }
        let reading = match (context, name.text.as_str()) {
            (Context::Variable(_), "type")
            | (Context::Resource(_) | Context::Output, "depends_on")
            | (Context::Resource(_), "provider")
            | (Context::Lifecycle(_), "ignore_changes")
            | (Context::Provisioner(_), "when" | "on_failure") => Reading::Word,
            (Context::Values | Context::Variable(_) | Context::Settings | Context::Backend, _)
            | (Context::Output, "description")
            | (Context::Call(_), "source") => Reading::Verbatim,
            _ => Reading::Template,
        };
        let text = code.enclosed("\n");
        match modern::parse_expression(&text, &|range| Span::new(value.span.file, range)) {
            Ok(new) => self.patch(value, &new, &Native { text: &text, reading }, edits),
            Err(_) => edits.push(Edit::replace(value.span, json!(format!("${{{text}}}")).to_string())),
        }
    }

    /// Takes out a property, with the comma after it, or else the one before.
    fn without_property(&self, name: &Name) -> Option<Edit> {
        let text = &self.graph.project.files.sources.file(name.span.file).text;
        let value = text.get(name.span.end as usize..)?.trim_start().strip_prefix(':')?;
        let mut reader = serde_json::Deserializer::from_str(value).into_iter::<serde::de::IgnoredAny>();
        reader.next()?.ok()?;
        let (before, after) = (&text[..name.span.start as usize], &value[reader.byte_offset()..]);
        let (before, after) = match after.trim_start().strip_prefix(',') {
            Some(next) => (before, next.trim_start()),
            None => (before.trim_end().trim_end_matches(','), after),
        };
        Some(Edit::replace(Span::new(name.span.file, before.len()..text.len() - after.len()), ""))
    }

    fn patch(&self, old: &Expr, new: &Expr, native: &Native, edits: &mut Vec<Edit>) {
        match (&old.kind, &new.kind) {
            (ExprKind::List(old), ExprKind::List(new)) if old.len() == new.len() => {
                return old.iter().zip(new).for_each(|(old, new)| self.patch(old, new, native, edits));
            }
            (ExprKind::Record(old), ExprKind::Object(new)) if old.items.len() == new.len() => {
                for (item, (key, value)) in old.items.iter().zip(new) {
                    let Item::Attribute(old) = item else { continue };
                    self.replace(old.name.span, &native.json(key), edits);
                    self.patch(&old.value, value, native, edits);
                }
                return;
            }
            _ => {}
        }
        self.replace(old.span, &native.json(new), edits);
    }

    fn replace(&self, old: Span, new: &serde_json::Value, edits: &mut Vec<Edit>) {
        if serde_json::from_str::<serde_json::Value>(self.source(old)).ok().as_ref() != Some(new) {
            edits.push(Edit::replace(old, new.to_string()));
        }
    }
}

fn property(item: &Made) -> String {
    let (name, value) = item.json();
    format!("{}: {value}", json!(name))
}

/// The native code of one value.
struct Native<'a> {
    text: &'a str,
    reading: Reading,
}

impl Native<'_> {
    fn json(&self, expr: &Expr) -> serde_json::Value {
        let source = |span: Span| self.text.get(span.range()).unwrap_or_default();
        match &expr.kind {
            ExprKind::Null => serde_json::Value::Null,
            ExprKind::Bool(value) => json!(value),
            ExprKind::Integer(value) => json!(value),
            ExprKind::Float(value) => json!(value),
            ExprKind::String(text) if self.reading == Reading::Template => json!(escaped(text)),
            ExprKind::String(text) => json!(text.as_str()),
            ExprKind::List(elements) => elements.iter().map(|element| self.json(element)).collect(),
            ExprKind::Object(entries) => {
                let key = |key| self.json(key).as_str().unwrap_or_default().to_owned();
                entries.iter().map(|(name, value)| (key(name), self.json(value))).collect()
            }
            ExprKind::Template(parts) => {
                let part = |part: &Part| match part {
                    Part::Text(text, _) => escaped(text),
                    Part::Interpolation(_, span) => source(*span).into(),
                    Part::If { .. } | Part::For { .. } => String::new(),
                };
                json!(parts.iter().map(part).join(""))
            }
            _ if self.reading == Reading::Word => json!(source(expr.span)),
            _ => source(expr.span)
                .parse()
                .map_or_else(|_| json!(format!("${{{}}}", source(expr.span))), serde_json::Value::Number),
        }
    }
}
