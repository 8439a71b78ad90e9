//! The lists and maps around interpolations.

use super::{Variables, check, undetermined};

/// The console does not evaluate locals, so each answer is what 0.11.14 gave an output that read one.
#[test]
fn known_values_are_those_of_terraform() {
    let rows = [
        ("true", r#""1""#),
        (r#""${1 == 1}""#, r#""true""#),
        ("1.50", r#""1.5""#),
        (r#""$${a} $$ $b""#, r#""${a} $ $b""#),
        (r#"["${var.zones}", "d", "${var.empty}"]"#, r#"["a","b","c","d"]"#),
        (r#"["${var.nested}"]"#, r#"[["a","b"],["c"]]"#),
        (r#"[["a"], ["b", "c"]]"#, r#"["a","b","c"]"#),
        (r#"[["${var.zones}"], "d"]"#, r#"["a","b","c","d"]"#),
        (r#"[[["a"], "b"]]"#, r#"["a","b"]"#),
        (r#"[[[["a"]], "b"]]"#, r#"[["a"],"b"]"#),
        (r#"["${var.sizes}"]"#, r#"[{"0":"zero","large":"8","on":"1","small":"1"}]"#),
        (r#"[{ a = ["${var.zones}"] }, { b = "${var.name}" }]"#, r#"[{"a":["a","b","c"]},{"b":"web"}]"#),
        (r#"{ a = ["${var.zones}", "d"] }"#, r#"{"a":["a","b","c","d"]}"#),
        (r#"{ a = [["x"], ["y"]] }"#, r#"{"a":["x","y"]}"#),
        (r#"{ "${var.name}" = "v" }"#, r#"{"web":"v"}"#),
        (r#"{ a = "1", a = "2" }"#, r#"{"a":"2"}"#),
        (r#"{ a = ["1"], a = ["2"] }"#, r#"{"a":["1","2"]}"#),
        (r#"{ a = { x = "1" }, a = { y = "2" } }"#, r#"{"a":{"x":"1","y":"2"}}"#),
        ("{ a = [], b = {} }", r#"{"a":[],"b":{}}"#),
        (
            r#"{ a { x = "1" } a { x = "2", y = "3" } b "c" { z = "4" } }"#,
            r#"{"a":{"x":"2","y":"3"},"b":{"c":{"z":"4"}}}"#,
        ),
    ];
    let variables = Variables::new();
    check(&rows, |written| variables.local(written));
}

#[test]
fn brackets_and_braces_keep_a_shape_around_unknowns() {
    let rows = [
        (r#"["${var.a}", "x"]"#, r#"[unknown(a),"x"]"#),
        (r#"["${var.ids}", "${var.zones}"]"#, r#"[unknown(ids),"a","b","c"]"#),
        (r#"["${var.partial}"]"#, "[unknown(p q)]"),
        (r#"{ k = "${var.a}", l = "x" }"#, r#"{"k":unknown(a),"l":"x"}"#),
        (r#"{ "${var.a}" = "x", l = "${var.b}" }"#, "unknown(a b)"),
        (r#"["${var.text}", "x"]"#, r#"[opaque,"x"]"#),
        (r#"["${var.any}"]"#, "opaque"),
        (r#"["${var.texts}", "${var.a}", "${var.b}"]"#, "opaque(a b)"),
        (r#"{ "${var.text}" = "${var.a}" }"#, "opaque(a)"),
        // The run of one string ends at an unknown, but that of the next does not.
        (r#"["${var.a}", "${1 / 0}"]"#, "error"),
    ];
    let variables = undetermined::variables();
    check(&rows, |written| variables.local(written));
}
