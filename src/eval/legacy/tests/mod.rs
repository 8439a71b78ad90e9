mod console;
mod limits;
mod structure;
mod undetermined;

use std::{collections::BTreeMap, path::Path};

use itertools::Itertools;
use serde_json::Value as Json;
use smol_str::SmolStr;

use super::{as_variable, evaluate, evaluate_constant};
use crate::{
    eval::{EvalErrorKind, EvalResult, Scope},
    load::Files,
    release::Release,
    source::{FileId, Span},
    syntax::{
        Expr, Item, Reference, Step,
        legacy::{parse_configuration, parse_expression},
    },
    value::{Cause, ListKind, MapKind, MissingInput, Opaque, Trace, Type, Value},
};

/// The variables of the folder in which the console was recorded, and any that a test adds.
struct Variables {
    values: BTreeMap<SmolStr, Value>,
    files: Files,
}

impl Variables {
    fn new() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/console/0.11");
        let text = std::fs::read_to_string(root.join("main.tf")).unwrap();
        let files = Files { root, home: Some("/home/user".into()), ..Files::default() };
        let mut variables = Self { values: BTreeMap::new(), files };
        for item in parse_configuration(&text, FileId::default()).unwrap().body.items {
            let Item::Block(block) = item else { panic!("not a variable") };
            block.body.visit_values(&mut |default| {
                let value = as_variable(&evaluate_constant(default, &variables).unwrap());
                variables.set(&block.labels[0].text, value);
            });
        }
        variables
    }

    fn set(&mut self, name: &str, value: Value) {
        self.values.insert(name.into(), value);
    }

    /// The value of `"${expression}"`.
    fn interpolate(&self, expression: &str) -> EvalResult {
        evaluate(&interpolation(expression).expect(expression), self)
    }

    /// The value of `local.x`, given `x = written`.
    fn local(&self, written: &str) -> EvalResult {
        let file = parse_configuration(&format!("locals {{\nx = {written}\n}}"), FileId::default());
        let mut value = None;
        file.expect(written).body.visit_values(&mut |expr| value = Some(evaluate(expr, self)));
        value.unwrap().map(|value| as_variable(&value))
    }
}

impl Scope for Variables {
    fn release(&self) -> Release {
        Release::V0_11
    }

    fn files(&self) -> &Files {
        &self.files
    }

    fn resolve<'a>(&self, reference: &'a Reference, _: Span) -> EvalResult<(Value, &'a [Step])> {
        let (name, rest) = reference.steps.split_first().unwrap();
        Ok((self.values[name.attribute().unwrap()].clone(), rest))
    }
}

fn interpolation(expression: &str) -> Option<Expr> {
    parse_expression(&format!("\"${{{expression}}}\""), FileId::default()).ok()
}

fn unknown(cause: &str, ty: Type) -> Value {
    Value::unknown(ty, Trace::new(Cause::Function { name: cause.into(), span: Span::default() }))
}

fn opaque(ty: Type) -> Opaque {
    Opaque::new(ty, MissingInput::Variable("unset".into()))
}

fn list(elements: impl IntoIterator<Item = Value>) -> Value {
    Value::list(ListKind::Tuple, elements)
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::map(MapKind::Object, entries.map(|(key, value)| (key.into(), value)))
}

/// JSON, with `opaque`, `unknown(causes)` or the kind of fault where there is no concrete value.
/// A cause that is in doubt ends with `?`.
fn show(result: &EvalResult) -> String {
    match result {
        Ok(value) => show_value(value),
        Err(fault) => match &*fault.kind {
            EvalErrorKind::Limit(_) => "limit".to_owned(),
            EvalErrorKind::ShortenedList(trace) => format!("shortened({})", causes(trace)),
            _ => "error".to_owned(),
        },
    }
}

fn show_value(value: &Value) -> String {
    let quoted = |text: &str| Json::from(text).to_string();
    match value {
        Value::String(text) => quoted(text),
        Value::List(list) => format!("[{}]", list.iter().map(show_value).join(",")),
        Value::Map(map) => {
            let mut entries = map.iter().map(|(key, value)| format!("{}:{}", quoted(key), show_value(value)));
            format!("{{{}}}", entries.join(","))
        }
        Value::Unknown(unknown) => format!("unknown({})", causes(&unknown.trace)),
        Value::Opaque(_) => match value.trace() {
            Some(trace) => format!("opaque({})", causes(&trace)),
            None => "opaque".to_owned(),
        },
        _ => panic!("0.11 passes on no {value:?}"),
    }
}

fn causes(trace: &Trace) -> String {
    let names = trace.routes().into_iter().map(|route| {
        let Cause::Function { name, .. } = route.cause else { panic!("not a cause of these tests") };
        format!("{name}{}", if route.certainty.is_certain() { "" } else { "?" })
    });
    names.sorted().join(" ")
}

/// Checks every row before it fails.
fn check(rows: &[(&str, &str)], evaluate: impl Fn(&str) -> EvalResult) {
    let wrong = rows.iter().filter_map(|(source, expected)| {
        let found = show(&evaluate(source));
        (found != *expected).then(|| format!("{source}: expected {expected}, found {found}"))
    });
    assert_none(wrong);
}

fn assert_none(complaints: impl IntoIterator<Item = String>) {
    let complaints = complaints.into_iter().join("\n");
    assert!(complaints.is_empty(), "\n{complaints}");
}
