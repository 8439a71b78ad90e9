//! The accepted forms and their values are those of Terraform 0.11.14.

mod errors;
mod forms;
mod lossless;
mod spans;

use itertools::Itertools;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::syntax::{Body, ExprKind, Item, Part, StepKind};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Config::default() }
}

fn configuration(text: &str) -> Parsed<File> {
    parse_configuration(text, FileId::default())
}

fn expression(text: &str) -> Parsed<Expr> {
    parse_expression(text, FileId::default())
}

/// A tree on one line. Operators are in prefix form, and a template's parts are in `<…>`.
fn show_body(body: &Body) -> String {
    let show_item = |item: &Item| match item {
        Item::Attribute(attribute) => format!("{}={}", attribute.name.text, show(&attribute.value)),
        Item::Block(block) => {
            let names = [&block.kind].into_iter().chain(&block.labels).map(|name| &name.text).join(" ");
            format!("{names}{{{}}}", show_body(&block.body))
        }
    };
    body.items.iter().map(show_item).join("; ")
}

fn show(expr: &Expr) -> String {
    let all = |exprs: &[Expr]| exprs.iter().map(show).join(" ");
    let show_part = |part: &Part| match part {
        Part::Text(text, _) => format!("{text:?}"),
        Part::Interpolation(inner, _) => show(inner),
        other => panic!("0.11 has no {other:?}"),
    };
    let show_step = |step: &StepKind| match step {
        StepKind::Attribute(name) => format!(".{name}"),
        StepKind::Position(position) => format!("#{position}"),
        StepKind::Index(key) => format!("[{}]", show(key)),
        StepKind::AttributeSplat => "*".to_owned(),
        StepKind::FullSplat => panic!("0.11 has no full splat"),
    };
    match &expr.kind {
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Integer(value) => value.to_string(),
        ExprKind::Float(value) => format!("{value:?}"),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Template(parts) => format!("<{}>", parts.iter().map(show_part).join(" ")),
        ExprKind::List(elements) => format!("[{}]", all(elements)),
        ExprKind::Record(body) => format!("{{{}}}", show_body(body)),
        ExprKind::Reference(reference) => {
            format!("{}{}", reference.root, reference.steps.iter().map(|step| show_step(&step.kind)).join(""))
        }
        ExprKind::Call(call) => format!("{}({})", call.name.text, all(&call.arguments)),
        ExprKind::Parentheses(inner) => format!("({})", show(inner)),
        ExprKind::Unary(operator, operand) => format!("{operator:?}({})", show(operand)),
        ExprKind::Binary(operator, operands) => format!("{operator:?}({})", all(&**operands)),
        ExprKind::Conditional(operands) => format!("If({})", all(&**operands)),
        other => panic!("0.11 has no {other:?}"),
    }
}
