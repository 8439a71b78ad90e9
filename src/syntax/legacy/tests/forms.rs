use super::*;

#[track_caller]
fn check(rows: &[(&str, &str)]) {
    for (text, expected) in rows {
        let file = configuration(text).unwrap_or_else(|error| panic!("{text:?}: {}", error.message));
        assert_eq!(show_body(&file.body), *expected, "{text:?}");
        spans::verify(text, &file);
    }
}

#[track_caller]
fn check_values(rows: &[(&str, &str)]) {
    for (value, expected) in rows {
        check(&[(&format!("a = {value}\n"), &format!("a={expected}"))]);
    }
}

#[track_caller]
fn check_expressions(rows: &[(&str, &str)]) {
    for (text, expected) in rows {
        assert_eq!(show(&expression(text).unwrap()), *expected, "{text:?}");
        check_values(&[(&format!("\"${{{text}}}\""), &format!("<{expected}>"))]);
    }
}

#[test]
fn bodies() {
    check(&[
        ("", ""),
        (r#"tags { "Name" = "a" }"#, r#"tags{Name="a"}"#),
        ("a = 1\na = 2", "a=1; a=2"),
        ("tags { a.b = 1, c-d = 2, größe = 3 }", "tags{a.b=1; c-d=2; größe=3}"),
        ("b {\nx = 1,\n},", "b{x=1}"),
        ("x = { y { z = 1 } }", "x={y{z=1}}"),
        ("data \"a\" b\n{\n}", "data a b{}"),
        ("x = { a = 1 b = 2 }", "x={a=1; b=2}"),
        ("a\n=\n1b = true", "a=1; b=true"),
        ("a = 1\0", "a=1"),
    ]);
}

#[test]
fn items_that_terraform_silently_drops() {
    check(&[("a = 1\nb =\n", "a=1"), ("b { x = 1 y = } }", "b{x=1}"), ("b { x = [1 } }", "b{}")]);
}

#[test]
fn lists() {
    check_values(&[
        ("[]", "[]"),
        ("[,1,,true,]", "[1 true]"),
        ("[[1] [2] 3]", "[[1] [2] 3]"),
        ("[{ b = 1 }, {}]", "[{b=1} {}]"),
        ("[<<E\nx\nE\n, 1]", r#"["x\n" 1]"#),
    ]);
}

#[test]
fn numbers() {
    check_values(&[
        ("0644", "420"),
        ("-010", "-8"),
        ("0", "0"),
        ("0xFF", "255"),
        ("-0X10", "-16"),
        ("-9223372036854775808", "-9223372036854775808"),
        ("09.5", "9.5"),
        ("1.", "1.0"),
        (".5", "0.5"),
        ("1e3", "1000.0"),
        ("-1.E-1", "-0.1"),
    ]);
    check_expressions(&[("010", "10"), ("1.50", "1.5"), ("-1", "Negate(1)")]);
}

#[test]
fn strings() {
    check_values(&[
        (r#""""#, r#""""#),
        (r#""%{Referer}i %%{a}""#, r#""%{Referer}i %%{a}""#),
        (r#""\x41\101\u00e9\U0001F600\t\"\\""#, r#""AAé😀\t\"\\""#),
        (r#""\xc3\xa9""#, r#""é""#),
        (r#""$$ $ $$$""#, r#""$ $ $$""#),
        (r#""$$${var.n}""#, r#"<"$" var.n>"#),
        (r#""$${m["k"]}""#, r#""${m[\"k\"]}""#),
        // HCL1 leaves the escapes between braces to HIL, which sees no interpolation here.
        (r#""$${a\n}\n""#, r#""${a\\n}\n""#),
        (r#""\u0024{a}""#, "<a>"),
        (r#""a${b}${c}d""#, r#"<"a" b c "d">"#),
        ("\"${f(\r\n\"a\r\nb\")}\"", r#"<f("a\nb")>"#),
    ]);
    check_expressions(&[
        (r#""a\n\\\"$$ $${b}""#, r#""a\n\\\"$ ${b}""#),
        (r#""a${f("${b}")}""#, r#"<"a" f(<b>)>"#),
        (r#""""#, r#""""#),
    ]);
}

#[test]
fn heredocs() {
    let rows = [
        ("<<E\nE", r#""""#),
        ("<<E\naE", r#""a""#),
        ("<<E\na\n  E", r#""a\n  ""#),
        ("<<E\nE \n\\n\"\nE", r#""E \n\\n\"\n""#),
        ("<<E\n$${a} ${\"\\n\"}\nE", r#"<"${a} " "\n" "\n">"#),
        ("<<-E\n    a\n  E", r#""  a\n""#),
        ("<<-E\n a\n  E", r#"" a\n""#),
        ("<<-E\n  a\n\n  b\n  E", r#""  a\n\n  b\n""#),
        ("<<-E\n  ${f(\n  a)}\n  E", r#"<f(a) "\n">"#),
        ("<<-E\nE\n E", r#""E\n""#),
        ("<<-E\na\nbcE", r#""a\nb""#),
        ("<<-E\nxa\nxE", r#""a\n""#),
    ];
    check_values(&rows);
    for (value, expected) in rows {
        check(&[(&format!("a = {value}\n").replace('\n', "\r\n"), &format!("a={expected}"))]);
    }
}

#[test]
fn references_and_calls() {
    check_expressions(&[
        ("a.b.0.id", "a.b#0.id"),
        ("a.b.01", "a.b.01"),
        ("a.*.b.0", "a*.b#0"),
        ("a.*.b [0]", "a*.b[0]"),
        ("var.1a", "var.1a"),
        ("var.a-1", "var.a-1"),
        ("var.a -1", "Subtract(var.a 1)"),
        ("var.a*2", "Multiply(var.a 2)"),
        ("a.**2", "Multiply(a* 2)"),
        ("var.a.", "var.a."),
        ("true.x", "true.x"),
        ("f ()", "f()"),
        ("a.f(1,\n false,)", "a.f(1 false)"),
    ]);
}

#[test]
fn operators() {
    check_expressions(&[
        ("a || b && c == d < e + f * g", "Or(a And(b Equal(c Less(d Add(e Multiply(f g))))))"),
        (
            "a % b - c >= d != e && f || g",
            "Or(And(NotEqual(GreaterOrEqual(Subtract(Modulo(a b) c) d) e) f) g)",
        ),
        ("1 - 2 - 3 / 4 / 5", "Subtract(Subtract(1 2) Divide(Divide(3 4) 5))"),
        ("(7 + 1) * 2", "Multiply((Add(7 1)) 2)"),
        ("!a == - -b * c", "Equal(Not(a) Multiply(Negate(Negate(b)) c))"),
        ("a <= b ? c ? 1 : 2 : d > e ? 3 : 4", "If(LessOrEqual(a b) If(c 1 2) If(Greater(d e) 3 4))"),
    ]);
}

/// `@` marks the value.
#[test]
fn where_strings_are_interpolated() {
    let is_interpolated = |shape: &str| {
        let file = configuration(&shape.replace('@', "\"$$\"")).unwrap();
        !show_body(&file.body).contains("$$")
    };
    let is_checked = |shape: &str| configuration(&shape.replace('@', "\"${}\"")).is_err();
    for shape in [
        "locals { description = @ }",
        "module m { a { source = @ } }",
        "output o { value = @ }",
        "provider p { region = @ }",
        "data t n { lifecycle { a = @ } }",
        "resource t n { count = @ }",
        "resource t n { provisioner p { command = @ } }",
    ] {
        assert!(is_interpolated(shape) && is_checked(shape), "{shape}");
    }
    for shape in [
        "module m { source = @ }",
        "module m { providers = { a = @ } }",
        "terraform { backend b { path = @ } }",
    ] {
        assert!(!is_interpolated(shape) && is_checked(shape), "{shape}");
    }
    for shape in [
        "variable v { default = [{ @ = @ }] }",
        "atlas { name = @ }",
        "terraform { required_version = @ }",
        "output o { description = @ }",
        "provider p { alias = @ }",
        "data t n { depends_on = [@] }",
        "resource t n { lifecycle { ignore_changes = [@] } }",
    ] {
        assert!(!is_interpolated(shape) && !is_checked(shape), "{shape}");
    }
}

#[test]
fn variable_files_and_lone_values_are_verbatim() {
    let file = parse_values("a = \"$${b} ${\\n}\\n\"", FileId::default()).unwrap();
    assert_eq!(show_body(&file.body), r#"a="$${b} ${\\n}\n""#);
    assert_eq!(show(&parse_value(r#" ["${a}", 1] "#, FileId::default()).unwrap()), r#"["${a}" 1]"#);
    assert!(parse_value("[1] [2]", FileId::default()).is_err());
    assert!(parse_value("", FileId::default()).is_err());
}

#[test]
fn keys_are_templates_on_request() {
    let text = r#"tags { "k-${var.k}" = 1, "a$$" = 2, "$a" = 3, "\t${b}" = 4 }"#;
    let file = configuration(text).unwrap();
    let Item::Block(tags) = &file.body.items[0] else { panic!("{file:?}") };
    let keys = tags.body.items.iter().map(|item| item.name().legacy_template()).collect_vec();
    let shown = keys.iter().map(|key| key.as_ref().map_or("plain".to_owned(), show)).collect_vec();
    assert_eq!(shown, [r#"<"k-" var.k>"#, r#""a$""#, "plain", r#"<"\t" b>"#]);

    let mut references = Vec::new();
    for key in keys.iter().flatten() {
        key.visit_references(&mut |_, span| references.push(&text[span.range()]));
    }
    assert_eq!(references, ["var.k", r#""\t${b}""#]);
}
