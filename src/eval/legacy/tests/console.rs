//! The answers of the real console, and the laws of values tried on every part of every question.

use serde_json::Value as Json;

use super::{Variables, assert_none, interpolation, opaque, show, unknown};
use crate::{
    eval::{
        EvalErrorKind,
        legacy::{Kind, bounds::Bounds, evaluate, evaluate_bare, function_names, signature},
    },
    source::FileId,
    syntax::{ExprKind, legacy::parse_expression},
    value::{Number, Type, Value},
};

/// Terraform has an answer or an error, and we claim neither.
const NOT_WORKED_OUT: &[&str] = &[
    "pow(2, 1.5)",
    r#"substr("éa", 0, 1)"#,
    r#"replace("a", "/(*)/", "")"#,
    r#"replace("a", "/[z-a]/", "")"#,
    r#"format("%v", var.zones)"#,
    r#"base64decode("/w==")"#,
    r#"base64gzip("a")"#,
    r#"rsadecrypt("?", "key")"#,
    r#"rsadecrypt("YQ==", "key")"#,
    r#"length(bcrypt("a", 4))"#,
    "length(uuid())",
    "length(timestamp())",
    r#"file("absent.txt")"#,
    r#"cidrsubnet("10.0.0.0/16", -1, 0)"#,
];

/// Each question with its answer, or with `None` for an error.
fn recorded() -> impl Iterator<Item = (&'static str, Option<Json>)> {
    let lines = include_str!("../../../../fixtures/console/0.11.txt").lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (question, answer) = line.split_once(" ==> ").expect(line);
        (question, (answer != "error").then(|| serde_json::from_str(answer).expect(line)))
    })
}

#[test]
fn answers_are_those_of_terraform() {
    let variables = Variables::new();
    assert_none(recorded().filter_map(|(question, answer)| {
        let found = interpolation(question).map(|expr| show(&evaluate(&expr, &variables)));
        let found = found.unwrap_or("error".to_owned());
        let expected = match answer {
            _ if NOT_WORKED_OUT.contains(&question) => "opaque".to_owned(),
            Some(answer) => answer.to_string(),
            None => "error".to_owned(),
        };
        (found != expected).then(|| format!("{question}: expected {expected}, found {found}"))
    }));
}

#[test]
fn every_function_is_found_and_recorded() {
    for name in function_names() {
        let call = format!("{name}(");
        assert!(signature(name).is_some(), "{name} is out of order");
        assert!(recorded().any(|(question, _)| question.starts_with(&call)), "{name} is not recorded");
    }
}

#[test]
fn an_opaque_part_gives_no_fault_and_no_other_answer() {
    let mut variables = Variables::new();
    let mut complaints = Vec::new();
    for (question, answer) in recorded() {
        let Some(answer) = answer else { continue };
        for (changed, part) in parts(question, &variables) {
            for disguise in disguises(&part) {
                variables.set("part", disguise.clone());
                let found = variables.interpolate(&changed);
                if !found.as_ref().is_ok_and(|found| allows(found, &answer)) {
                    complaints.push(format!("{question} as {changed} with {disguise:?}: {found:?}"));
                }
            }
        }
    }
    assert_none(complaints);
}

#[test]
fn an_unknown_part_makes_the_whole_unknown() {
    let mut variables = Variables::new();
    let mut complaints = Vec::new();
    for (question, _) in recorded().filter(|(_, answer)| answer.is_some()) {
        for (changed, part) in parts(question, &variables) {
            variables.set("part", unknown("part", Kind::of(&part).ty()));
            let found = show(&variables.interpolate(&changed));
            complaints.extend((found != "unknown(part)").then(|| format!("{changed}: {found}")));
        }
    }
    assert_none(complaints);
}

#[test]
fn no_message_quotes_a_value() {
    const SECRET: &str = "hunter2";
    let mut variables = Variables::new();
    let mut messages = 0;
    for (question, _) in recorded() {
        for (changed, _) in parts(question, &variables) {
            for secret in [SECRET.into(), super::list([SECRET.into()]), super::map([(SECRET, SECRET.into())])]
            {
                variables.set("part", secret);
                if let Err(fault) = variables.interpolate(&changed)
                    && let EvalErrorKind::Invalid(message) = *fault.kind
                {
                    assert!(!message.contains(SECRET), "{changed}: {message}");
                    messages += 1;
                }
            }
        }
    }
    assert!(messages > 1000);
}

/// For each part of `question`: the question with `var.part` in its place, and the value that it had.
fn parts(question: &str, variables: &Variables) -> Vec<(String, Value)> {
    let mut parts = Vec::new();
    let Ok(whole) = parse_expression(question, FileId::default()) else { return parts };
    whole.visit(&mut |part| {
        let mut range = part.span.range();
        let mut value = evaluate_bare(part, variables);
        if let ExprKind::Reference(reference) = &part.kind {
            range.end = reference.steps[0].span.range().end;
            value = Ok(variables.values[reference.steps[0].attribute().unwrap()].clone());
        }
        let changed = format!("{} var.part {}", &question[..range.start], &question[range.end..]);
        parts.extend(value.ok().filter(Value::is_concrete).map(|value| (changed, value)));
    });
    parts
}

/// Values that may stand for `value` where we were not shown all of it.
fn disguises(value: &Value) -> Vec<Value> {
    let typed = opaque(Kind::of(value).ty());
    let either = |other: Value| Value::either(&opaque(Type::Bool), value, &other);
    let mut all = match value {
        // No reference is a float.
        Value::Number(Number::Float(_)) => return Vec::new(),
        Value::Number(_) => return vec![typed.into(), either(0_i64.into()), either(3_i64.into())],
        Value::Bool(_) => return vec![typed.into()],
        Value::List(list) => {
            let hidden = |at| {
                let mut elements = list.to_vec();
                let disguises = disguises(&list[at]).into_iter();
                disguises.map(move |disguise| {
                    elements[at] = disguise;
                    super::list(elements.clone())
                })
            };
            let others = [either(super::list([])), either(super::list(["other".into()]))];
            (0..list.len()).flat_map(hidden).chain(others).collect()
        }
        Value::Map(map) => {
            let hidden = map.keys().map(|key| (key.clone(), opaque(Type::Any).into()));
            vec![Value::map(map.kind, hidden), either(super::map([]))]
        }
        _ => vec![either("".into())],
    };
    all.extend([opaque(Type::Any).into(), typed.clone().into(), Bounds::of_length(value).refine(typed)]);
    all
}

/// Whether all that `value` claims is true of `answer`.
fn allows(value: &Value, answer: &Json) -> bool {
    match (value, answer) {
        (Value::String(text), Json::String(answer)) => text == answer,
        (Value::List(list), Json::Array(answer)) => {
            list.len() == answer.len() && list.iter().zip(answer).all(|(value, answer)| allows(value, answer))
        }
        (Value::Map(map), Json::Object(answer)) => {
            map.keys().eq(answer.keys())
                && map.values().zip(answer.values()).all(|(value, answer)| allows(value, answer))
        }
        (Value::Opaque(opaque), _) => {
            let (kind, length, elements) = match answer {
                Json::Array(list) => (Kind::List, list.len(), list.iter().collect()),
                Json::Object(map) => (Kind::Map, map.len(), map.values().collect()),
                _ => (Kind::String, answer.as_str().unwrap().len(), Vec::new()),
            };
            Kind::of(value).may_be(kind)
                && !Bounds::of_length(value).excludes(Bounds::exactly(length as f64))
                && opaque.element.iter().all(|each| elements.iter().all(|element| allows(each, element)))
        }
        _ => false,
    }
}
