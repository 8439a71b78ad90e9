//! Input that would exhaust the stack, the memory or the user's patience, on both syntaxes.

use itertools::Itertools;

use crate::sandbox::Sandbox;

const RELEASES: [&str; 2] = ["0.11", "1"];
const MANY: usize = 100_000;

fn with_output(value: &str) -> Sandbox {
    Sandbox::new().file("main.tf", format!("output \"o\" {{\n  value = {value}\n}}\n"))
}

fn nested(open: &str, close: &str) -> String {
    format!("{}1{}", open.repeat(MANY), close.repeat(MANY))
}

/// Locals of which each is `step`, with the one before in place of `X`.
fn chain(first: &str, step: &str, length: usize) -> Sandbox {
    let local = |at: usize| format!("l{} = {}", at + 1, step.replace('X', &format!("local.l{at}")));
    let locals = format!("locals {{\nl0 = {first}\n{}\n}}\n", (0..length).map(local).join("\n"));
    with_output(&format!("\"${{local.l{length}}}\"")).file("locals.tf", locals)
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, releases: &[&str]) {
    for release in releases {
        let ran = sandbox.run(&format!("plan --format json --terraform {release}"));
        let finding = &ran.json()["findings"][0];
        assert!(ran.code == 1 && finding["rule"] == "limit" && finding["location"].is_object(), "{ran}");
    }
}

#[track_caller]
fn assert_planned(sandbox: &Sandbox) {
    for release in RELEASES {
        let ran = sandbox.run(&format!("plan --format json --terraform {release}"));
        assert_eq!(ran.json()["outcome"], "single", "{ran}");
    }
}

#[test]
fn deep_nesting() {
    for (open, close) in [("[", "]"), ("{ a = ", "}"), ("\"${", "}\"")] {
        assert_refused(&with_output(&nested(open, close)), &RELEASES);
    }
    for (open, close) in [("(", ")"), ("abs(", ")"), ("-", ""), ("true ? 1 : ", "")] {
        assert_refused(&with_output(&format!("\"${{{}}}\"", nested(open, close))), &RELEASES);
    }
    let list = nested("[", "]");
    assert_refused(&with_output("1").file("terraform.tfvars", format!("a = {list}")), &RELEASES);
    assert_refused(
        &Sandbox::new().file("main.tf.json", format!(r#"{{"locals": {{"a": {list}}}}}"#)),
        &RELEASES,
    );
}

#[test]
fn a_long_sum() {
    let sum = |terms| with_output(&format!("\"${{{}}}\"", vec!["1"; terms].join(" + ")));
    assert_planned(&sum(128));
    assert_refused(&sum(200_000), &RELEASES);
}

#[test]
fn a_long_row_of_splats() {
    let sandbox = with_output(&format!("var.a{}", "[*]".repeat(MANY)));
    assert_refused(&sandbox.file("variables.tf", "variable \"a\" {}"), &["1"]);
}

#[test]
fn a_long_chain_of_locals() {
    assert_planned(&chain("1", "\"${X}\"", MANY));
}

#[test]
fn locals_that_double() {
    assert_refused(&chain("\"a\"", r#""${X}${X}""#, 60), &RELEASES);
    assert_refused(&chain("[1]", r#"["${X}", "${X}"]"#, 60), &RELEASES);
    assert_refused(&chain("[1]", r#""${concat(X, X)}""#, 60), &RELEASES);
}

#[test]
fn modules_that_fan_out() {
    let calls =
        |to: String| ["a", "b"].map(|name| format!("module \"{name}\" {{ source = \"{to}\" }}\n")).concat();
    let ends = Sandbox::new().file("main.tf", calls("./0".into())).file("30/main.tf", "");
    let add = |sandbox: Sandbox, level| {
        sandbox.file(format!("{level}/main.tf"), calls(format!("../{}", level + 1)))
    };
    assert_refused(&(0..30).fold(ends, add), &RELEASES);
}

#[test]
fn a_huge_count() {
    assert_refused(
        &Sandbox::new().file("main.tf", r#"resource "a_b" "c" { count = 1000000000 }"#),
        &RELEASES,
    );
}

#[cfg(unix)]
#[test]
fn a_file_without_end() {
    assert_planned(&with_output(r#""${file("/dev/zero")}""#));
    for flag in ["--state", "--var-file", "--schema"] {
        let ran = with_output("1").run(&format!("plan {flag} /dev/zero"));
        assert_eq!(ran.stderr, "error: cannot read /dev/zero: it is larger than 256 MiB\n");
    }
}
