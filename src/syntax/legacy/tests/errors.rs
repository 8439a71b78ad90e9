use super::*;
use crate::{diagnostic::Rule, syntax::MAX_DEPTH};

/// Each text, with the error's place between `«` and `»`, then its message and help.
fn report(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let describe = |text: &str| {
        let error = configuration(text).expect_err(text);
        assert_eq!(error.rule, Rule::Syntax);
        let range = error.span.unwrap().range();
        let marked = format!("{}«{}»{}", &text[..range.start], &text[range.clone()], &text[range.end..]);
        let help = error.help.iter().map(|help| format!("  help: {help}\n")).join("");
        format!("{}\n  {}\n{help}", marked.replace('\n', "⏎").replace('\0', "␀"), error.message)
    };
    texts.into_iter().map(|text| describe(text.as_ref())).join("\n")
}

fn snapshot(name: &str, report: &str) {
    insta::with_settings!({
        snapshot_path => concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots/syntax"),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, { insta::assert_snapshot!(name, report) });
}

#[test]
fn outside_strings() {
    let texts = [
        "a = var.b",
        "a = f(1)",
        "a = null",
        "a = True",
        "a = ${b}",
        "a = [for b in c : b]",
        "a = { for k, v in c : k => v }",
        "variable v { type = string }",
        "variable v { type = list(string) }",
        "a = 1 + 2",
        "a = 'b'",
        "a = “b”",
        "a =\u{a0}1",
        "a = { \"b\": 1 }",
        "a b = {}",
        "a \"b\"\nc = 1",
        "a { b }",
        "a { b = }",
        "a { b = 1",
        "a {}}",
        "a = 1,,",
        "true = 1",
        "1a = 1",
        "a = [1 2]",
        "a = [{} {}]",
        "a = [1,",
        "/* a",
        "a\0 = 1",
        "a = 089",
        "a = 0x",
        "a = 1e",
        "a = .5e3",
        "a = -.5",
        "a = 9223372036854775808",
        "a = 1e999",
    ];
    snapshot("legacy_structure_errors", &report(texts));
}

#[test]
fn in_strings_and_heredocs() {
    let texts = [
        "a = \"b\nc = 1",
        "a = \"${b\"",
        "a {\nb = \"${c\"\n}\n",
        r#"a = "\d""#,
        r#"a = "\${b}""#,
        r#"a = "C:\users""#,
        r#"a = "\400""#,
        r#"a = "${f("\.")}""#,
        r#"a = "${f("\t")}""#,
        r#"a { "${}" = 1 }"#,
        "a = \"${\"\u{FFFD}\"}\"",
        "a = <<E\nb\n",
        "a = <<E\nb\nE",
        "a = <<E\nb\nE \n",
        "a = <<-E\nb\nE\n",
        "a = <<E-F\nE-F\n",
        "a = << E\nE\n",
        "a = <<E\n${\"b}\nE\n",
    ];
    snapshot("legacy_string_errors", &report(texts));
}

#[test]
fn in_interpolations() {
    let expressions = [
        "",
        "var.a == 1 : 1 ? 0",
        "HOME:-/root",
        "a ? b",
        "a = b",
        "f(a b)",
        "f(,)",
        "f('a')",
        r#"f(\"a\")"#,
        "a.b.c.#",
        "a.b.c.%",
        "a.*b",
        "a[*].b",
        "a[0].b",
        "f(a)[0]",
        "[1]",
        "[for a in b : a]",
        "f(${a})",
        "1.",
        "1e3",
        "+1",
    ];
    snapshot("legacy_interpolation_errors", &report(expressions.map(|text| format!("a = \"${{{text}}}\""))));
}

#[test]
fn nesting_is_limited() {
    let shapes: [fn(usize) -> String; 9] = [
        |n| format!("a = {}{}", "[".repeat(n), "]".repeat(n)),
        |n| format!("{}{}", "a {".repeat(n), "}".repeat(n)),
        |n| format!("{}{{}}", "a ".repeat(n)),
        |n| format!("a = {}1{}", "\"${".repeat(n), "}\"".repeat(n)),
        |n| format!("a = \"${{{}1{}}}\"", "f(".repeat(n), ")".repeat(n)),
        |n| format!("a = \"${{{}1}}\"", "!".repeat(n)),
        |n| format!("a = \"${{{}1}}\"", "1 + ".repeat(n)),
        |n| format!("a = \"${{{}1}}\"", "a ? 1 : ".repeat(n)),
        |n| format!("a = \"${{({0}1) + {0}1}}\"", "1 + ".repeat(n / 2)),
    ];
    let check = move || {
        for shape in shapes {
            assert!(configuration(&shape(MAX_DEPTH - 5)).is_ok(), "{}", shape(2));
            for depth in [MAX_DEPTH + 1, 20 * MAX_DEPTH] {
                assert_eq!(configuration(&shape(depth)).unwrap_err().rule, Rule::Limit, "{}", shape(2));
            }
        }
        assert!(expression(&format!("f({})", "1 + 1, ".repeat(2 * MAX_DEPTH))).is_ok());
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
}
