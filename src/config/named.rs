//! Variables and outputs.

use smol_str::SmolStr;

use super::{
    Decoder, Output, Validation, Variable,
    body::{header, into_attribute, is_map, values},
    references::into_elements,
};
use crate::{
    source::Span,
    syntax::{Block, Body, Expr, ExprKind, Item, Part, legacy},
    value::Marks,
};

/// A module call would take such a name for a meta-argument.
pub(crate) fn is_reserved(variable: &str) -> bool {
    ["count", "depends_on", "for_each", "lifecycle", "locals", "provider", "providers", "source", "version"]
        .contains(&variable)
}

impl Decoder<'_> {
    pub(super) fn variable(&mut self, block: Block) -> Option<Variable> {
        let (name, span) = (block.labels.first()?.text.clone(), header(&block));
        let mut body = self.arguments_of(block.body, "default");
        let mut variable = Variable {
            name,
            span,
            ty: self.take(&mut body, "type"),
            default: self.take(&mut body, "default"),
            marks: Marks::NONE,
            nullable: true,
            validations: self.take_validations(&mut body),
        };
        if self.release.has_loose_variables() {
            self.finish(&body, &["description"], "in a variable");
            self.check_legacy_variable(&variable);
            return Some(variable);
        }

        variable.marks = self.take_marks(&mut body);
        variable.nullable = self.take_flag(&mut body, "nullable", true).unwrap_or(true);
        self.finish(&body, &["const", "deprecated", "description"], "in a variable");
        if is_reserved(&variable.name) {
            self.refuse(span, format!("since 0.12 a variable cannot be named `{}`", variable.name));
        }
        if let Some(span) = variable.default.as_ref().and_then(first_non_constant) {
            self.refuse(span, "a default cannot refer to anything or call a function");
        }
        Some(variable)
    }

    pub(super) fn output(&mut self, mut block: Block) -> Option<Output> {
        let depends_on = self.take(&mut block.body, "depends_on");
        block.body = self.arguments_of(block.body, "value");
        let value = self.take_required(&mut block, "value");
        let (span, body) = (header(&block), &mut block.body);
        let conditions = self.take_conditions(body, "precondition");
        let (ty, marks, depends_on) = if self.release.has_first_block_schemas() {
            // 0.11 does not check what an output depends on, and passes over what names nothing.
            let entries = depends_on.into_iter().flat_map(into_elements);
            let depends_on = entries.filter_map(|entry| self.dependency(entry)).collect();
            (None, Marks::SENSITIVE.when(self.take_flag(body, "sensitive", true) == Some(true)), depends_on)
        } else {
            (self.take(body, "type"), self.take_marks(body), self.dependencies(depends_on))
        };
        self.finish(body, &["description", "deprecated"], "in an output");
        let name = block.labels.pop()?.text;
        Some(Output { name, span, value: value?, ty, marks, depends_on, conditions })
    }

    /// In 0.11, one argument for each name. Later, `map` may no longer be written as a block.
    fn arguments_of(&mut self, mut body: Body, map: &str) -> Body {
        if self.release.blocks_are_maps() {
            return Body { span: body.span, items: values(body).into_iter().map(Item::Attribute).collect() };
        }
        for block in self.take_blocks(&mut body, map) {
            self.refuse_block(&block, &format!("since 0.12 `{map}`"));
            body.items.push(Item::Attribute(into_attribute(Item::Block(block))));
        }
        body
    }

    fn take_validations(&self, body: &mut Body) -> Vec<Validation> {
        let blocks =
            if self.release.has_conditions() { self.take_blocks(body, "validation") } else { Vec::new() };
        let validation = |mut block: Block| {
            let condition = self.take(&mut block.body, "condition")?;
            Some(Validation { condition, message: self.take(&mut block.body, "error_message") })
        };
        blocks.into_iter().filter_map(validation).collect()
    }

    fn take_marks(&self, body: &mut Body) -> Marks {
        let [sensitive, ephemeral] =
            ["sensitive", "ephemeral"].map(|name| self.take_flag(body, name, true) == Some(true));
        Marks { sensitive, ephemeral }
    }

    fn check_legacy_variable(&mut self, variable: &Variable) {
        if let Some(ty) = &variable.ty {
            match (ty.as_str().map(SmolStr::as_str), &variable.default) {
                (Some(name @ ("string" | "list" | "map")), Some(default)) if legacy_type(default) != name => {
                    let found = legacy_type(default);
                    self.refuse(
                        default.span,
                        format!("var.{} is a {name}, but its default is a {found}", variable.name),
                    );
                }
                (Some("" | "string" | "list" | "map"), _) => {}
                _ => self.refuse(ty.span, r#"the types of Terraform 0.11 are "string", "list" and "map""#),
            }
        }
        let Some(default) = &variable.default else { return };
        default.visit(&mut |value| {
            if holds_interpolation(value) {
                self.refuse(value.span, "a default cannot hold an interpolation");
            }
        });
    }
}

fn legacy_type(value: &Expr) -> &'static str {
    match value.kind {
        ExprKind::List(_) => "list",
        _ if is_map(value) => "map",
        _ => "string",
    }
}

/// 0.11 keeps the text of a default as it is, but first makes sure that it would not be evaluated.
fn holds_interpolation(value: &Expr) -> bool {
    let Some(text) = value.as_str().filter(|text| text.contains("${")) else { return false };
    let is_evaluated =
        |part: &Part| matches!(part, Part::Interpolation(inner, _) if inner.as_str().is_none());
    legacy::parse_template(text, value.span, &|_| value.span).is_ok_and(
        |parsed| matches!(&parsed.kind, ExprKind::Template(parts) if parts.iter().any(is_evaluated)),
    )
}

/// The first reference or function call, where only a constant may stand.
pub(crate) fn first_non_constant(value: &Expr) -> Option<Span> {
    let mut first = None;
    value.visit_references(&mut |_, span| first = first.or(Some(span)));
    value.visit(&mut |inner| {
        if let ExprKind::Call(call) = &inner.kind {
            first = first.or(Some(call.name.span));
        }
    });
    first
}
