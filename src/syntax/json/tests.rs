use proptest::prelude::*;

use super::{parse_file, parse_template};
use crate::{
    diagnostic::Rule,
    release::Release,
    source::FileId,
    syntax::{Expr, ExprKind, Item, Parsed},
};

/// The value of the first property.
fn first(text: &str, release: Release) -> Parsed<Expr> {
    match parse_file(text, FileId::default(), release)?.body.items.remove(0) {
        Item::Attribute(attribute) => Ok(attribute.value),
        Item::Block(_) => panic!("JSON has no blocks"),
    }
}

fn kind(value: &str, release: Release) -> ExprKind {
    first(&format!("{{\"a\":\t{value}\r\n}}"), release).unwrap().kind
}

#[test]
fn scalars() {
    for (value, expected) in [
        ("-12", "Integer(-12)"),
        ("1.5e2", "Float(150.0)"),
        ("18446744073709551616", "Float(1.8446744073709552e19)"),
        ("true", "Bool(true)"),
        ("null", "Null"),
        (r#""${a} \"\\\/\n\u00e9\ud83d\ude00\ud83d!""#, r#"String("${a} \"\\/\né😀�!")"#),
    ] {
        assert_eq!(format!("{:?}", kind(value, Release::V1)), expected);
    }
}

#[test]
fn release_0_11_has_its_own_json() {
    assert!(matches!(kind("null", Release::V0_11), ExprKind::String(text) if text.is_empty()));
    assert!(matches!(kind("[true, 1,]", Release::V0_11), ExprKind::List(elements) if elements.len() == 1));
}

#[test]
fn repeated_names_and_an_outer_array_keep_every_property() {
    let file = parse_file(r#"[{"b": 1, "a": 2, "b": 3}, {"a": 4}]"#, FileId::default(), Release::V1).unwrap();
    assert!(file.body.items.iter().map(|item| item.name().text.as_str()).eq(["b", "a", "b", "a"]));
}

#[test]
fn a_span_inside_a_template_allows_for_escapes() {
    let text = r#"{"a": "\u00e9\n${f(\"x\", var.b)}"}"#;
    for release in [Release::V0_11, Release::V1] {
        let template = parse_template(text, first(text, release).unwrap().span, release).unwrap();
        let mut written = Vec::new();
        template.visit(&mut |part| written.push(&text[part.span.range()]));
        assert_eq!(written[1..], [r#"f(\"x\", var.b)"#, r#"\"x\""#, "var.b"]);
    }
}

#[test]
fn errors_give_the_place_and_the_cause() {
    for (text, offset, message) in [
        ("", 0, "expected a JSON value, but the file ends"),
        ("1", 0, "expected a JSON object"),
        (r#"{"a": 1"#, 7, "expected `,` or `}`, but the file ends"),
        (r#"{"a": 1,}"#, 8, "expected a name in double quotes"),
        (r#"{"a" 1}"#, 5, "expected `:`"),
        (r#"{"a": 01}"#, 6, "expected a JSON value"),
        (r#"{"a": "\é"}"#, 7, "JSON has no such escape"),
        ("{\"a\": \"b\n\"}", 6, "this string is not closed"),
        ("{\"a\": \"\t\"}", 7, "a control character in a JSON string needs an escape"),
        ("{} {}", 3, "expected the end of the file"),
    ] {
        let error = first(text, Release::V1).unwrap_err();
        assert_eq!((error.span.unwrap().start, error.message.as_str()), (offset, message), "{text}");
        assert_eq!(error.rule, Rule::Syntax);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_string_reads_back(text in prop::collection::vec(any::<char>(), 0..20)) {
        let text = String::from_iter(text);
        let read = kind(&serde_json::to_string(&text).unwrap(), Release::V1);
        prop_assert!(matches!(read, ExprKind::String(read) if read == text));
    }
}
