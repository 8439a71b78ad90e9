//! The laws of values, tried on every recorded call with one part of it hidden.

use itertools::Itertools;

use crate::{
    eval::{
        EvalErrorKind,
        modern::{
            EvalResult, evaluate, functions,
            tests::{Names, assert_none, parse, show, unknown},
        },
    },
    release::Release,
    syntax::{ExprKind, Name},
    value::{ListKind, Marks, MissingInput, Opaque, Type, Value},
};

/// The answers to these hinge on a type or an emptiness that we do not suspect in an opaque value.
const EXEMPT: &[&str] = &[
    r#"lookup(tomap({ a = { x = 1 } }), "b", { x = 2, y = 3 })"#,
    r#"index([1, "1"], "1")"#,
    r#"contains([1], "1")"#,
    "contains([tolist([1])], [1])",
    "contains([var.s], 1)",
    r#"setproduct(["a"], [])"#,
];

struct Recorded<'a> {
    name: Name,
    arguments: Vec<Value>,
    scope: &'a Names,
}

impl Recorded<'_> {
    fn with(&self, arguments: &[Value]) -> EvalResult {
        functions::call(&self.name, arguments.to_vec(), self.name.span, self.scope)
    }

    fn describe(&self, arguments: &[Value]) -> String {
        let result =
            self.with(arguments).map_or_else(|fault| format!("{:?}", fault.kind), |value| show(&value));
        format!("{}({}) gives {result}", self.name.text, arguments.iter().map(show).join(", "))
    }
}

fn check_each(complaints: impl Fn(&Recorded) -> Vec<String>) {
    let recording = include_str!("../../../../../fixtures/console/functions.txt");
    assert_none([Release::V0_12, Release::TOFU].into_iter().flat_map(|release| {
        let scope = &Names::in_folder("functions", release);
        let calls = recording.lines().filter_map(|line| {
            let (question, _) =
                line.split_once(" ==> ").filter(|(question, _)| !EXEMPT.contains(question))?;
            let ExprKind::Call(call) = parse(question)?.kind else { return None };
            let arguments = call.arguments.iter().map(|argument| evaluate(argument, scope).ok());
            Some(Recorded { name: call.name.clone(), arguments: arguments.collect::<Option<_>>()?, scope })
        });
        calls
            .flat_map(|call| complaints(&call))
            .map(|complaint| format!("{release}: {complaint}"))
            .collect_vec()
    }));
}

/// `values` with one of them, or one of their members, replaced in each way that `replace` offers.
fn variants(values: &[Value], replace: &impl Fn(&Value) -> Vec<Value>) -> Vec<Vec<Value>> {
    let others = |value: &Value| {
        let inside = match value {
            Value::List(list) if list.kind != ListKind::Set => {
                variants(list, replace).into_iter().map(|elements| Value::list(list.kind, elements)).collect()
            }
            Value::Map(map) => variants(&map.values().cloned().collect_vec(), replace)
                .into_iter()
                .map(|values| Value::map(map.kind, map.keys().cloned().zip(values)))
                .collect(),
            _ => Vec::new(),
        };
        replace(value).into_iter().chain(inside)
    };
    let changed =
        |(at, value)| others(value).map(move |other| [&values[..at], &[other], &values[at + 1..]].concat());
    values.iter().enumerate().take(4).flat_map(changed).collect()
}

/// The ways in which we may fail to see a value that Terraform has.
fn disguises(value: &Value) -> Vec<Value> {
    let opaque = |ty| Opaque::new(ty, MissingInput::Variable("hidden".into()));
    let each = |ty, members: Vec<&Value>| {
        let element = Value::any_of(&opaque(Type::Any), members);
        Value::from(Opaque { element, chosen: true, ..opaque(ty) })
    };
    let mut all = match value {
        Value::Unknown(_) | Value::Marked(..) => return Vec::new(),
        Value::List(list) if list.kind == ListKind::Set => vec![each(value.ty(), list.iter().collect())],
        Value::List(list) => vec![each(Type::list(Type::Any), list.iter().collect())],
        Value::Map(map) => vec![each(Type::map(Type::Any), map.values().collect())],
        _ => Vec::new(),
    };
    if value.is_wholly_known() && !value.contents().marks.any() {
        all.extend([opaque(Type::Any).into(), opaque(value.ty()).into()]);
    }
    all
}

fn allows(found: &Value, real: &Value) -> bool {
    let (found, real) = (found.unmarked().0, real.unmarked().0);
    match (found, real) {
        (Value::Opaque(opaque), _) => {
            let size = match real {
                Value::Null(_) => return !opaque.refinements.not_null,
                Value::Number(number) => Some(number.as_float()),
                Value::Bool(_) | Value::Opaque(_) => None,
                _ => Some(functions::members::extent(real).0),
            };
            let members = functions::members::members(real);
            size.zip(opaque.refinements.range)
                .is_none_or(|(size, (least, most))| (least..=most).contains(&size))
                && real.as_str().is_none_or(|text| text.starts_with(opaque.refinements.prefix.as_str()))
                && opaque.element.iter().all(|each| members.iter().all(|member| allows(each, member)))
        }
        (Value::List(found), Value::List(real)) => {
            found.len() == real.len()
                && found.iter().zip(real.iter()).all(|(found, real)| allows(found, real))
        }
        (Value::Map(found), Value::Map(real)) => {
            found.keys().eq(real.keys()) && found.values().zip(real.values()).all(|(a, b)| allows(a, b))
        }
        // A hidden type may be the one that makes Terraform convert a number to a string.
        _ => show(found).trim_matches('"') == show(real).trim_matches('"'),
    }
}

#[test]
fn an_opaque_part_gives_no_fault_and_no_other_answer() {
    check_each(|call| {
        let real = call.with(&call.arguments).ok().filter(Value::is_concrete);
        let Some(real) = real.filter(|_| call.arguments.iter().all(Value::is_concrete)) else {
            return Vec::new();
        };
        let hidden = variants(&call.arguments, &disguises).into_iter();
        let wrong = hidden.filter(|arguments| !call.with(arguments).is_ok_and(|found| allows(&found, &real)));
        wrong
            .map(|arguments| format!("{}, but {}", call.describe(&call.arguments), call.describe(&arguments)))
            .collect()
    });
}

#[test]
fn an_opaque_part_hides_no_unknown_and_makes_none_certain() {
    check_each(|call| {
        let mut complaints = Vec::new();
        for partial in variants(&call.arguments, &|part| vec![unknown("part", part.ty())]) {
            let Ok(real) = call.with(&partial) else { continue };
            for hidden in variants(&partial, &disguises) {
                let is_wrong = match (call.with(&hidden).map(|found| found.trace()), real.trace()) {
                    (Ok(None), Some(_)) => true,
                    (Ok(Some(found)), None) => found.is_certain() && is_outermost(&call.with(&hidden)),
                    _ => false,
                };
                complaints.extend(
                    is_wrong.then(|| format!("{}, but {}", call.describe(&partial), call.describe(&hidden))),
                );
            }
        }
        complaints
    });
}

fn is_outermost(result: &EvalResult) -> bool {
    result.as_ref().is_ok_and(|value| matches!(value.unmarked().0, Value::Unknown(_)))
}

#[test]
fn a_secret_shows_in_no_message_and_in_no_unmarked_result() {
    const SECRET: &str = "hunter2";
    check_each(|call| {
        let secrets = variants(&call.arguments, &|_| vec![Value::from(SECRET).marked(Marks::SENSITIVE)]);
        let leaks = secrets.iter().filter(|arguments| match call.with(arguments) {
            Ok(result) => call.name.text != "nonsensitive" && shows(&result, SECRET),
            Err(fault) => matches!(*fault.kind, EvalErrorKind::Invalid(message) if message.contains(SECRET)),
        });
        leaks.map(|arguments| call.describe(arguments)).collect()
    });
}

fn shows(value: &Value, secret: &str) -> bool {
    match value {
        Value::String(text) => text.contains(secret),
        Value::Map(map) if map.keys().any(|key| key.contains(secret)) => true,
        Value::List(_) | Value::Map(_) => {
            functions::members::members(value).iter().any(|each| shows(each, secret))
        }
        Value::Marked(..) => false,
        _ => value.refinements().prefix.contains(secret),
    }
}
