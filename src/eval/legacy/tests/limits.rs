//! Input that would exhaust memory or the stack.

use super::{Variables, check, show};
use crate::{
    diagnostic::Rule,
    source::FileId,
    syntax::{MAX_DEPTH, legacy::parse_expression},
    value::Value,
};

/// Sixty locals, of which each is `step` applied to the one before.
fn repeat(first: Value, step: &str) -> String {
    let mut variables = Variables::new();
    show(&(0..60).try_fold(first, |last, _| {
        variables.set("x", last);
        variables.local(step)
    }))
}

#[test]
fn a_value_cannot_double_for_ever() {
    let text = Value::from("x".repeat(1000));
    for step in [
        r#""${var.x}${var.x}""#,
        r#""${format("%s%s", var.x, var.x)}""#,
        r#""${join(var.x, list("", "", ""))}""#,
        r#""${list(var.x, var.x)}""#,
        r#""${map("a", var.x, "b", var.x)}""#,
        r#"["${var.x}", "${var.x}"]"#,
        r#"{ a = "${var.x}", b = "${var.x}" }"#,
    ] {
        assert_eq!(repeat(text.clone(), step), "limit", "{step}");
    }
    assert_eq!(repeat(super::list([text]), r#""${concat(var.x, var.x)}""#), "limit");
}

#[test]
fn one_call_cannot_build_too_much() {
    let mut variables = Variables::new();
    variables.set("long", "x".repeat(100_000).into());
    variables.set("huge", "x".repeat(20_000_000).into());
    let rows = [
        (r#"indent(9000000000000, "a")"#, "limit"),
        (r#"replace(var.long, "x", var.long)"#, "limit"),
        (r#"replace(var.long, "/x/", var.long)"#, "limit"),
        (r#"join(var.long, split("", var.long))"#, "limit"),
        (r#"formatlist("%s%s", var.long, split("", var.long))"#, "limit"),
        (r#"split("", var.huge)"#, "limit"),
    ];
    check(&rows, |expression| variables.interpolate(expression));
}

#[test]
fn a_value_cannot_nest_for_ever() {
    let nested = format!("\"${{{}var.x{}}}\"", "list(".repeat(10), ")".repeat(10));
    assert_eq!(repeat("x".into(), &nested), "limit");
}

#[test]
fn a_sum_that_parses_fits_the_stack() {
    let sum = |terms| vec!["1"; terms].join(" + ");
    let terms = MAX_DEPTH - 10;
    assert_eq!(show(&Variables::new().interpolate(&sum(terms))), format!("\"{terms}\""));
    assert_eq!(parse_expression(&sum(200_000), FileId::default()).unwrap_err().rule, Rule::Limit);
}

#[test]
fn calls_that_parse_fit_the_stack() {
    let depth = MAX_DEPTH - 10;
    let calls = format!("{}1{}", "abs(".repeat(depth), ")".repeat(depth));
    // A test's thread has far less stack than the command's.
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    let result = thread.spawn(move || show(&Variables::new().interpolate(&calls))).unwrap().join();
    assert_eq!(result.unwrap(), "\"1\"");
}
