//! Gives a JSON file the shape of a native one. JSON does not say which objects are blocks and
//! which strings are templates: their place does.

use std::mem;

use super::{body::into_attribute, declarations::labels_of};
use crate::{
    diagnostic::{Finding, Rule},
    release::Release,
    syntax::{Attribute, Block, Body, Expr, ExprKind, File, Item, Name, Parsed, json},
};

/// `file` is what [`json::parse_file`] made of `text`.
pub(crate) fn blocks_from_json(file: File, text: &str, release: Release) -> Parsed<File> {
    Ok(File { body: Shaper { text, release }.body(file.body, BodyKind::Top)?, ..file })
}

/// The same for a file of variable values, in which no string is a template.
pub(crate) fn values_from_json(file: File, text: &str, release: Release) -> Parsed<File> {
    Ok(File { body: Shaper { text, release }.body(file.body, BodyKind::Verbatim)?, ..file })
}

/// The kind of a body.
#[derive(Clone, Copy, PartialEq)]
enum BodyKind {
    Top,
    Terraform,
    Variable,
    Output,
    Call,
    Resource,
    Provider,
    Lifecycle,
    Provisioner,
    Dynamic,
    Import,
    Check,
    /// Only a provider's schema knows which of its objects are blocks.
    Provided,
    Templates,
    Verbatim,
}

/// How to read one property of a body.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// With this many labels.
    Blocks(usize, BodyKind),
    /// A value whose objects may be blocks.
    Provided,
    Template,
    Expression,
    Verbatim,
}

struct Shaper<'a> {
    text: &'a str,
    release: Release,
}

impl Shaper<'_> {
    fn reading(&self, place: BodyKind, name: &str, value: &Expr) -> Reading {
        use BodyKind::{
            Call, Check, Dynamic, Import, Lifecycle, Output, Provided, Provider, Provisioner, Resource,
            Templates, Terraform, Top, Variable, Verbatim,
        };
        let later = !self.release.has_first_block_schemas();
        match (place, name) {
            (Top, _) => Reading::Blocks(labels_of(name, self.release).map_or(0, <[_]>::len), top_level(name)),
            (Terraform, "backend" | "provider_meta" | "state_store") => Reading::Blocks(1, Verbatim),
            (Terraform, "cloud" | "required_providers") => Reading::Blocks(0, Verbatim),
            (Resource, "lifecycle") => Reading::Blocks(0, Lifecycle),
            (Resource, "provisioner") => Reading::Blocks(1, Provisioner),
            (Call, "lifecycle") if later => Reading::Blocks(0, Lifecycle),
            (Check, "data") => Reading::Blocks(2, Resource),
            (Resource | Provisioner, "connection")
            | (Call, "_")
            | (Variable, "validation")
            | (Output | Lifecycle, "precondition")
            | (Lifecycle, "postcondition")
            | (Check, "assert") => Reading::Blocks(0, Templates),
            (Resource | Provider | Provisioner | Provided, "dynamic") if later && is_dynamic(value) => {
                Reading::Blocks(1, Dynamic)
            }
            (Dynamic, "content") | (Resource | Provider | Provisioner, "_") => Reading::Blocks(0, Provided),
            (Variable | Output, "type")
            | (Dynamic, "iterator")
            | (Lifecycle, "replace_triggered_by")
            | (Import, "to")
                if later =>
            {
                Reading::Expression
            }
            (Verbatim | Terraform | Variable, _)
            | (Resource | Output, "depends_on")
            | (Resource | Import, "provider")
            | (Output, "description")
            | (Call, "providers")
            | (Provider, "alias" | "version")
            | (Lifecycle, "ignore_changes") => Reading::Verbatim,
            (Call, "depends_on") if later => Reading::Verbatim,
            (Resource | Provider, "for_each") => Reading::Template,
            (Resource | Provider | Provisioner | Provided, _) => Reading::Provided,
            _ => Reading::Template,
        }
    }

    fn body(&self, body: Body, place: BodyKind) -> Parsed<Body> {
        let mut items = Vec::with_capacity(body.items.len());
        for Attribute { name, mut value } in body.items.into_iter().map(into_attribute) {
            if self.is_comment(&name) {
                continue;
            }
            let reading = self.reading(place, &name.text, &value);
            if let Reading::Blocks(count, inner) = reading {
                if place == BodyKind::Top && labels_of(&name.text, self.release).is_none() {
                    items.push(Item::Block(Block { kind: name, labels: Vec::new(), body: Body::default() }));
                } else {
                    self.blocks(&name, &[], count, inner, value, &mut items)?;
                }
                continue;
            }
            self.read(&mut value, reading)?;
            match value.kind {
                // 0.11 takes an array of objects for one map, written in pieces.
                ExprKind::List(maps) if self.merges_objects(place, &maps) => items.extend(
                    maps.into_iter().map(|value| Item::Attribute(Attribute { name: name.clone(), value })),
                ),
                _ => items.push(Item::Attribute(Attribute { name, value })),
            }
        }
        Ok(Body { items, span: body.span })
    }

    /// Each level of objects gives one label until there are `count`. Any level may be an array.
    fn blocks(
        &self,
        kind: &Name,
        labels: &[Name],
        count: usize,
        place: BodyKind,
        value: Expr,
        items: &mut Vec<Item>,
    ) -> Parsed<()> {
        match value.kind {
            ExprKind::Null => {}
            ExprKind::List(elements) => {
                for element in elements {
                    self.blocks(kind, labels, count, place, element, items)?;
                }
            }
            ExprKind::Record(body) if labels.len() < count => {
                for Attribute { name, value } in body.items.into_iter().map(into_attribute) {
                    if !self.is_comment(&name) {
                        self.blocks(kind, &[labels, &[name]].concat(), count, place, value, items)?;
                    }
                }
            }
            ExprKind::Record(body) => {
                // The word for the kind is shared by many blocks, and may be far away.
                let kind = Name { text: kind.text.clone(), span: labels.last().unwrap_or(kind).span };
                items.push(Item::Block(Block {
                    kind,
                    labels: labels.to_vec(),
                    body: self.body(body, place)?,
                }));
            }
            _ => {
                let message = format!("expected an object here, for a `{}` block", kind.text);
                return Err(Box::new(Finding::error(Rule::InvalidConfiguration, value.span, message)));
            }
        }
        Ok(())
    }

    fn read(&self, value: &mut Expr, reading: Reading) -> Parsed<()> {
        match &mut value.kind {
            ExprKind::String(_) if reading == Reading::Expression => {
                *value = json::parse_expression(self.text, value.span)?;
            }
            ExprKind::String(text) if reading != Reading::Verbatim && text.contains(['$', '%']) => {
                *value = json::parse_template(self.text, value.span, self.release)?;
            }
            ExprKind::List(elements) => {
                elements.iter_mut().try_for_each(|element| self.read(element, reading))?;
            }
            ExprKind::Record(body) if self.release.blocks_are_maps() => {
                for item in &mut body.items {
                    if let Item::Attribute(attribute) = item {
                        self.read(&mut attribute.value, reading)?;
                    }
                }
            }
            ExprKind::Record(body) if reading == Reading::Provided && !has_template_key(body) => {
                *body = self.body(mem::take(body), BodyKind::Provided)?;
            }
            ExprKind::Record(body) => {
                let reading = if reading == Reading::Provided { Reading::Template } else { reading };
                let entry = |Attribute { name, mut value }| {
                    let mut key = Expr { kind: ExprKind::String(name.text), span: name.span };
                    self.read(&mut key, reading)?;
                    self.read(&mut value, reading)?;
                    Ok((key, value))
                };
                let entries = mem::take(&mut body.items).into_iter().map(into_attribute).map(entry);
                value.kind = ExprKind::Object(entries.collect::<Parsed<_>>()?);
            }
            _ => {}
        }
        Ok(())
    }

    fn is_comment(&self, name: &Name) -> bool {
        name.text == "//" && !self.release.has_first_block_schemas()
    }

    fn merges_objects(&self, place: BodyKind, elements: &[Expr]) -> bool {
        self.release.blocks_are_maps()
            && matches!(place, BodyKind::Variable | BodyKind::Call | BodyKind::Verbatim)
            && !elements.is_empty()
            && elements.iter().all(super::is_map)
    }
}

fn top_level(kind: &str) -> BodyKind {
    match kind {
        "terraform" => BodyKind::Terraform,
        "variable" => BodyKind::Variable,
        "output" => BodyKind::Output,
        "module" => BodyKind::Call,
        "resource" | "data" | "ephemeral" => BodyKind::Resource,
        "provider" => BodyKind::Provider,
        "import" => BodyKind::Import,
        "check" => BodyKind::Check,
        "locals" => BodyKind::Templates,
        _ => BodyKind::Verbatim,
    }
}

fn has_template_key(body: &Body) -> bool {
    body.items.iter().any(|item| ["${", "%{"].iter().any(|mark| item.name().text.contains(mark)))
}

/// A map may have a key named `dynamic`, but not one that leads to a `for_each` and a `content`.
fn is_dynamic(value: &Expr) -> bool {
    let mut found = false;
    value.visit(&mut |inner| {
        found |= matches!(&inner.kind, ExprKind::Record(body)
            if body.meta_argument("for_each").and(body.meta_argument("content")).is_some());
    });
    found
}
