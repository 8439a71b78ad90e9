use itertools::Itertools;
use proptest::prelude::*;

use super::{parse_expression, parse_file, parse_template};
use crate::{
    diagnostic::{Finding, Rule},
    source::{FileId, Span},
    syntax::{Expr, ExprKind, Item, Parsed, Part},
};

fn place(range: std::ops::Range<usize>) -> Span {
    Span::new(FileId::default(), range)
}

fn expression(text: &str) -> Parsed<Expr> {
    parse_expression(text, &place)
}

/// The tree with its grouping shown, and the leaves as their spans give them.
fn shape(expr: &Expr, text: &str) -> String {
    let all = |exprs: &[Expr]| exprs.iter().map(|expr| shape(expr, text)).join(" ");
    match &expr.kind {
        ExprKind::Integer(integer) => integer.to_string(),
        ExprKind::Float(float) => format!("{float:e}"),
        ExprKind::String(string) => format!("{string:?}"),
        ExprKind::Template(parts) => parts_shape(parts, text),
        ExprKind::List(elements) => format!("[{}]", all(elements)),
        ExprKind::Object(entries) => {
            let entry = |(key, value): &(Expr, Expr)| format!("{}={}", shape(key, text), shape(value, text));
            format!("{{{}}}", entries.iter().map(entry).join(" "))
        }
        ExprKind::Reference(reference) => {
            let steps = reference.steps.iter().map(|step| &text[step.span.range()]);
            std::iter::once(reference.root.as_str()).chain(steps).join("|")
        }
        ExprKind::Call(call) => format!("{}({})", call.name.text, all(&call.arguments)),
        ExprKind::Unary(operator, operand) => format!("({operator:?} {})", shape(operand, text)),
        ExprKind::Binary(operator, operands) => format!("({operator:?} {})", all(&**operands)),
        ExprKind::Conditional(operands) => format!("(If {})", all(&**operands)),
        ExprKind::For(each) => format!("(For {})", shape(&each.value, text)),
        _ => text[expr.span.range()].to_owned(),
    }
}

fn parts_shape(parts: &[Part], text: &str) -> String {
    let part = |part: &Part| match part {
        Part::Text(literal, _) => format!("{literal:?}"),
        Part::Interpolation(_, span) => text[span.range()].to_owned(),
        Part::If { then, otherwise, .. } => {
            format!("if{}{}", parts_shape(then, text), parts_shape(otherwise, text))
        }
        Part::For { body, .. } => format!("for{}", parts_shape(body, text)),
    };
    format!("<{}>", parts.iter().map(part).join(" "))
}

fn refusal(text: &str) -> Box<Finding> {
    parse_file(text, FileId::default()).expect_err(text)
}

#[test]
fn expressions() {
    for (text, expected) in [
        ("a || b && c == d < e + f * g", "(Or a (And b (Equal c (Less d (Add e (Multiply f g))))))"),
        ("a - b - c", "(Subtract (Subtract a b) c)"),
        ("-a.b * !c", "(Multiply (Negate a|.b) (Not c))"),
        ("1 -2 - - 3", "(Subtract (Subtract 1 2) -3)"),
        ("a ? b : c ? d : e", "(If a b (If c d e))"),
        ("[1e3, 1.50, -9223372036854775808, 1e30]", "[1000 1.5e0 -9.223372036854776e18 1e30]"),
        (" größe.名前[0].*.0.1[*] # note\n", "größe|.名前|[0]|.*|.0|.1|[*]"),
        ("a.b.c[d.e]. f.g.0.h_i.j", "a|.b|.c|[d.e]|. f|.g|.0|.h_i|.j"),
        ("provider::aws::arn(a, b...)", "provider::aws::arn(a b)"),
        ("{a = 1, a = 2\r\n(b) : c ? 1 : 2 # c\n null = {}}", r#"{"a"=1 "a"=2 (b)=(If c 1 2) "null"={}}"#),
        ("{a = f(x)\n(k) = [1]\n-1 = 2}", r#"{"a"=f(x) (k)=[1] -1=2}"#),
        ("{for k, v in m :\nk => v\n+ 1 if\n!\nv}", "(For (Add v 1))"),
        ("[for\r\nv in m : v]", "(For v)"),
        ("[<<E\nE\n, <<E\nE)\n E \n]", r#"["" "E)\n"]"#),
        ("<<E\r\na\\n\r\nE\r\n", r#""a\\n\r\n""#),
        ("<<-E\n    a\n\n      ${b}\n  E\n", r#"<"a\n\n  " ${b} "\n">"#),
        (r#""$${a} %%{b} \u00e9\"""#, r#""${a} %{b} é\"""#),
        (r#""%{if a}\n%{else ~} b%{endif}""#, r#"<if<"\n"><"b">>"#),
        (r#"" ${~ a}""#, r#"<"" ${~ a}>"#),
    ] {
        assert_eq!(shape(&expression(text).expect(text), text), expected, "{text}");
    }
}

/// Where a row fails, hcl-edit has been mended, and its row of the table in `preprocess` can go.
#[test]
fn each_workaround_is_still_needed() {
    for (workaround, text) in [
        ("a repeated key", "{ a = 1, a = 2 }"),
        ("a line break in brackets", "{for k, v in m : k => v\n+ 1 if\n!\nv}"),
        ("a comment", "{for k, v in m : k => v # c\n+ 1}"),
        ("a heredoc that goes on", "<<E\na\nE)\nE"),
        ("a large number", "1e999"),
    ] {
        assert!(
            expression(text).is_ok() && text.parse::<hcl::edit::expr::Expression>().is_err(),
            "{workaround}"
        );
    }
    let theirs = |text: &str| format!("{:?}", text.parse::<hcl::edit::expr::Expression>());
    assert!(theirs("[<<E\nE\n, <<E\nx\nE\n]").contains(", <<E"), "an empty heredoc");
    assert!(theirs(r#""%{if a}\t%{endif}""#).contains(r"\\t"), "an escape in a directive");
    assert!(
        theirs("\"a\nb\"").starts_with("Ok") && expression("\"a\nb\"").is_err(),
        "a line break in a string"
    );
}

#[test]
fn a_tilde_reaches_one_line_in_a_template_file() {
    let text = "%{ for a in b ~}\n  \"${a}\"\n%{ endfor ~}\n";
    let template = parse_template(text, Span::default(), &place).unwrap();
    assert_eq!(shape(&template, text), r#"<for<"  \"" ${a} "\"\n"> "">"#);
}

#[test]
fn spans_of_a_file() {
    let text = "\u{feff}# one\r\nb \"{\" m /* two */ { a = <<E\n# text\nE\n}\n".replace("{ a", "{\n a");
    let file = parse_file(&text, FileId::default()).unwrap();
    let shown = |span: Span| &text[span.range()];
    assert_eq!(file.comments.into_iter().map(shown).collect_vec(), ["# one", "/* two */"]);
    let [Item::Block(block)] = file.body.items.as_slice() else { panic!() };
    let labels = block.labels.iter().map(|label| (label.text.as_str(), shown(label.span))).collect_vec();
    assert_eq!(labels, [("{", "\"{\""), ("m", "m")]);
    assert_eq!(shown(block.body.span), "{\n a = <<E\n# text\nE\n}");
    assert_eq!(shown(block.body.items[0].span()), "a = <<E\n# text\nE");
}

#[test]
fn errors() {
    for (text, at, message) in [
        ("a = [1 2]", "2", "expected a comma or the closing bracket, but found `2`"),
        ("a = [1,,]", ",", "expected a value, but found `,`"),
        ("a = 1 b = 2", "=", "`=` cannot come here"),
        ("a = b c\n", "c", "expected the end of the line, but found `c`"),
        ("a = b.c.d(1)\n", "(", "expected the end of the line, but found `(`"),
        ("a = b ? c\n", "\n", "expected `:`, but found the end of the line"),
        ("a\n", "\n", "expected `=` and a value, or `{` to open a block, but found the end of the line"),
        ("a = { b }", "b", "this key needs `=` and a value"),
        ("a = { b = }", "", "expected a value here"),
        ("a = f(x) +\n1", "", "this expression is not finished"),
        ("a = f(x]", "(", "this `(` has no closing `)`"),
        ("b {\n a = 1\n", "{", "this `{` has no closing `}`"),
        ("a = \"b\nc\"", "\"", "this string does not end on its line"),
        (r#"a = "\d""#, r"\d", "this is no escape sequence"),
        ("a = <<E\nb", "<<", "no line with only `E` ends this heredoc"),
        ("a = \"%{ if b }\"", "%{ if", "this `if` has no `%{ endif }`"),
        ("a = 'b'", "'", "strings take double quotes"),
    ] {
        let finding = refusal(text);
        assert_eq!((&text[finding.span.unwrap().range()], finding.message.as_str()), (at, message), "{text}");
    }
}

#[test]
fn swapped_operators_get_the_right_form() {
    for text in ["count = var.a : 1 ? 0 # c\n", "a = { b : var.a : 1 ? 0 }", "a = \"${var.a:1?0}\""] {
        assert_eq!(refusal(text).help, ["write var.a ? 1 : 0"], "{text}");
    }
}

#[test]
fn syntax_of_0_11_is_recognised() {
    for text in [
        "tags {\n\"Name\" = 1\n}",
        "tags {\na.b = 1\n}",
        "a = 1\na = 2",
        "b {\nx = 1,\n}",
        "x = { y { z = 1 } }",
        "data \"a\" \"b\"\n{\n}",
        "a = \"%{Referer}i\"",
        "a = 0x1F",
    ] {
        assert!(refusal(text).help.iter().any(|help| help.contains("--terraform 0.11")), "{text}");
    }
}

#[test]
fn depth_is_limited() {
    let check = || {
        for (before, middle, after, times) in [
            ("[", "", "]", 100_000),
            ("\"${", "a", "}\"", 100_000),
            ("1 + ", "1", "", 200_000),
            ("!", "a", "", 100_000),
            ("a ? b : ", "c", "", 100_000),
        ] {
            let text = format!("a = {}{middle}{}", before.repeat(times), after.repeat(times));
            assert_eq!(parse_file(&text, FileId::default()).unwrap_err().rule, Rule::Limit, "{before}");
        }
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
}

proptest! {
    #[test]
    fn any_text_gives_a_tree_or_a_place(
        text in r#"(a = )?(<<-?E\n|\nE\n|[$%]\{~?|~?\}|for |if |endif|in |/\*|\*/|1e|[-a0é"\\(){}\[\]=:?,.*#<! \n\r]){0,14}"#
    ) {
        let _ = crate::fuzzing::modern(&text);
    }
}
