//! Unknown, partial and opaque operands.

use super::{Variables, check, list, map, opaque, unknown};
use crate::{
    eval::EvalErrorKind,
    value::{Opaque, Type, Value},
};

pub(super) fn variables() -> Variables {
    let mut variables = Variables::new();
    let strings = Type::list(Type::String);
    let splat = |element| Opaque { element: Some(element), ..opaque(strings.clone()) }.into();
    for (name, value) in [
        ("a", unknown("a", Type::String)),
        ("b", unknown("b", Type::String)),
        ("c", unknown("c", Type::String)),
        ("ids", unknown("ids", strings.clone())),
        ("partial", list(["known".into(), unknown("p", Type::String), unknown("q", Type::Any)])),
        ("bracketed", list([unknown("ids", strings.clone())])),
        ("tags", map([("name", "web".into()), ("id", unknown("t", Type::String))])),
        ("text", opaque(Type::String).into()),
        ("any", opaque(Type::Any).into()),
        ("texts", opaque(strings.clone()).into()),
        ("splat", splat(unknown("s", Type::String))),
    ] {
        variables.set(name, value);
    }
    variables
}

fn check_expressions(rows: &[(&str, &str)]) {
    let variables = variables();
    check(rows, |expression| variables.interpolate(expression));
}

#[test]
fn a_result_has_the_causes_of_all_its_unknowns() {
    check_expressions(&[
        (r#""${var.a}-${var.b}-${var.c}""#, "unknown(a b c)"),
        ("var.a + var.b * var.c", "unknown(a b c)"),
        ("var.a ? var.b : var.c", "unknown(a b c)"),
        ("list(var.a, upper(var.b), var.a)", "unknown(a b)"),
        ("concat(var.ids, var.partial)", "unknown(ids p q)"),
        ("var.ids[var.a]", "unknown(a ids)"),
        ("var.partial[var.a]", "unknown(a p q)"),
        ("list(var.a, var.zones[9], var.b)", "unknown(a b)"),
        ("list(var.text, var.a)", "unknown(a)"),
    ]);
}

#[test]
fn nothing_short_circuits() {
    check_expressions(&[
        (r#"true ? "x" : var.a"#, "unknown(a)"),
        (r#"var.text ? "x" : var.a"#, "unknown(a)"),
        ("false && var.a", "unknown(a)"),
        ("true || var.a", "unknown(a)"),
        ("0 * var.a", "unknown(a)"),
        (r#"coalesce("x", var.a)"#, "unknown(a)"),
        (r#"lookup(var.sizes, "small", var.a)"#, "unknown(a)"),
    ]);
}

#[test]
fn only_an_index_sees_into_a_partial_value() {
    check_expressions(&[
        ("var.partial[0]", r#""known""#),
        ("var.partial[1]", "unknown(p)"),
        (r#"var.tags["name"]"#, r#""web""#),
        (r#"var.tags["absent"]"#, "error"),
        ("var.partial[var.text]", "unknown(p? q?)"),
        ("var.partial", "unknown(p q)"),
        ("length(var.partial)", "unknown(p q)"),
        ("element(var.partial, 0)", "unknown(p q)"),
        (r#"lookup(var.tags, "name")"#, "unknown(t)"),
        ("keys(var.tags)", "unknown(t)"),
        ("length(var.splat)", "unknown(s?)"),
        ("var.bracketed[1]", "shortened(ids)"),
        ("var.bracketed[-1]", "error"),
        // Nothing is spliced into a splat.
        ("aws_instance.partial[3]", "error"),
    ]);
}

#[test]
fn an_unknown_has_no_type_but_a_call_on_it_may() {
    check_expressions(&[
        ("var.ids + 1", "unknown(ids)"),
        ("upper(var.ids)", "unknown(ids)"),
        (r#""x${var.ids}""#, "unknown(ids)"),
        ("var.a[0]", "unknown(a)"),
        ("var.a % 1.5", "unknown(a)"),
        ("var.zones == var.a", "unknown(a)"),
        ("true ? var.ids : var.ids", "unknown(ids)"),
        ("true ? var.ids : var.zones", "unknown(ids)"),
        ("var.a ? var.zones : var.zones", "unknown(a)"),
        (r#"upper(split(",", var.a))"#, "unknown(a)"),
        (r#"join(var.a, "no list")"#, "unknown(a)"),
        ("join(var.zones, var.ids)", "error"),
        ("true ? var.zones : var.ids", "error"),
        ("upper(list(var.a))", "error"),
        ("length(var.ids) && true", "error"),
        ("upper(var.partial)", "error"),
        ("upper(var.a, var.b)", "error"),
        ("tostring(var.a)", "error"),
    ]);
}

#[test]
fn the_run_ends_at_the_first_unknown() {
    check_expressions(&[
        ("var.a + 1 / 0", "unknown(a)"),
        ("1 / 0 + var.a", "error"),
        (r#"length(var.ids) + "x""#, "unknown(ids)"),
        (r#""x" + length(var.ids)"#, "error"),
        ("list(var.a, var.empty[0])", "error"),
    ]);
}

#[test]
fn what_does_not_hinge_on_an_opaque_value_is_known() {
    check_expressions(&[
        ("length(list(var.text, var.text))", r#""2""#),
        (r#"element(list("x", var.text), 0)"#, r#""x""#),
        (r#"lookup(map("k", "v", "l", var.text), "k")"#, r#""v""#),
        (r#"var.text ? "x" : "x""#, r#""x""#),
        (r#"true ? "x" : var.any"#, r#""x""#),
        ("false && var.any", r#""false""#),
        ("0 * length(var.texts)", r#""0""#),
        (r#""x${var.text}" == """#, r#""false""#),
        ("(var.text ? 1 : 2) > 0", r#""true""#),
        (r#"length(split(",", var.text)) > 0"#, r#""true""#),
        ("var.text == var.text", "opaque"),
        ("length(compact(list(var.text)))", "opaque"),
        ("1 / var.any", "opaque"),
        (r#"var.any["k"]"#, "opaque"),
        ("lookup(var.sizes, var.text)", "opaque"),
    ]);
}

#[test]
fn what_differs_in_every_run_stays_so() {
    let variables = variables();
    for (expression, expected) in [
        ("uuid()", true),
        (r#"md5("${var.text}${timestamp()}")"#, true),
        (r#"timeadd(timestamp(), "1h")"#, true),
        (r#"bcrypt("x")"#, true),
        ("md5(var.text)", false),
    ] {
        let Ok(Value::Opaque(result)) = variables.interpolate(expression) else { panic!("{expression}") };
        assert_eq!(result.volatile, expected, "{expression}");
    }
}

#[test]
fn a_missing_function_hides_other_faults() {
    let fault = variables().interpolate("list(1 / 0, upper(var.zones), tostring(1))").unwrap_err();
    assert!(matches!(*fault.kind, EvalErrorKind::UnknownFunction(name) if name == "tostring"));
}

#[test]
fn a_tilde_is_the_home_folder() {
    check_expressions(&[(r#"pathexpand("~/.ssh/../key")"#, r#""/home/user/key""#)]);
}
