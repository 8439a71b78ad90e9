use proptest::{prelude::*, sample::Index};

use super::*;

const SAMPLE: &str = r#"# é
resource "a" b { // one
  x = "\té\u00e9${ f(var.a [0], "\"${ -b.*.c }é") ? (1 + 2.5) : !true }$$ \n"
  "${k}" = [0x1F, { y = false }] /* two */
  z = <<-E
    é ${ g(1,
    h.0) }
    ${i}
    E
}
"#;

/// Checks that spans lie on characters, nest and keep their order, and gives the text of each.
pub(super) fn verify<'a>(text: &'a str, file: &File) -> Vec<&'a str> {
    let mut walk = Walk { text, seen: Vec::new(), at: 0 };
    walk.body(&file.body);
    assert!(file.comments.is_sorted_by(|first, second| first.end <= second.start));
    assert!(file.comments.iter().all(|comment| text[comment.range()].starts_with(['#', '/'])));
    walk.seen
}

struct Walk<'a> {
    text: &'a str,
    seen: Vec<&'a str>,
    at: u32,
}

impl Walk<'_> {
    fn node(&mut self, span: Span, children: impl FnOnce(&mut Self)) {
        assert!(self.at <= span.start, "{span:?} starts too early in {:?}", self.text);
        self.at = span.start;
        self.seen.push(&self.text[span.range()]);
        children(self);
        assert!(self.at <= span.end, "{span:?} ends too early in {:?}", self.text);
        self.at = span.end;
    }

    fn leaf(&mut self, span: Span) {
        self.node(span, |_| {});
    }

    fn body(&mut self, body: &Body) {
        self.node(body.span, |walk| {
            for item in &body.items {
                walk.leaf(item.name().span);
                match item {
                    Item::Attribute(attribute) => walk.expr(&attribute.value),
                    Item::Block(block) => {
                        for label in &block.labels {
                            walk.leaf(label.span);
                        }
                        walk.body(&block.body);
                    }
                }
            }
        });
    }

    fn all(&mut self, exprs: &[Expr]) {
        for expr in exprs {
            self.expr(expr);
        }
    }

    fn expr(&mut self, expr: &Expr) {
        self.node(expr.span, |walk| match &expr.kind {
            ExprKind::Template(parts) => {
                for part in parts {
                    match part {
                        Part::Text(_, span) => walk.leaf(*span),
                        Part::Interpolation(inner, span) => walk.node(*span, |walk| walk.expr(inner)),
                        other => panic!("0.11 has no {other:?}"),
                    }
                }
            }
            ExprKind::Reference(reference) => {
                for step in &reference.steps {
                    match &step.kind {
                        StepKind::Index(key) => walk.node(step.span, |walk| walk.expr(key)),
                        _ => walk.leaf(step.span),
                    }
                }
            }
            ExprKind::Call(call) => {
                walk.leaf(call.name.span);
                walk.all(&call.arguments);
            }
            ExprKind::List(elements) => walk.all(elements),
            ExprKind::Record(body) => walk.body(body),
            ExprKind::Parentheses(inner) | ExprKind::Unary(_, inner) => walk.expr(inner),
            ExprKind::Binary(_, operands) => walk.all(&**operands),
            ExprKind::Conditional(operands) => walk.all(&**operands),
            _ => {}
        });
    }
}

/// The text of each span within the value, joined by `|`.
fn pieces(value: &str) -> String {
    let text = format!("a = {value}\r\n");
    verify(&text, &configuration(&text).unwrap())[3..].join("|")
}

#[test]
fn spans_pass_over_escapes() {
    assert_eq!(
        pieces(r#""\u00e9$$${ a.b [0] }\xc3\xa9""#),
        r"\u00e9$$|${ a.b [0] }|a.b [0]|.b|[0]|0|\xc3\xa9"
    );
    assert_eq!(
        pieces(r#""\n${f ("\"${-b }")}""#),
        r#"\n|${f ("\"${-b }")}|f ("\"${-b }")|f|"\"${-b }"|\"|${-b }|-b|b"#
    );
    assert_eq!(pieces("\"${ (a)\r\n+ 1 }\""), "${ (a)\r\n+ 1 }|(a)\r\n+ 1|(a)|a|1");
}

#[test]
fn spans_pass_over_indents_and_carriage_returns() {
    assert_eq!(pieces("<<-E\r\n  ${a}\r\n  é\r\n  ${b}\r\n  E"), "${a}|a|\r\n  é\r\n|${b}|b|\r\n");
}

#[test]
fn a_heredoc_ends_with_its_marker() {
    let text = "a = <<E\r\nx\r\n E\r\n";
    assert_eq!(verify(text, &configuration(text).unwrap()), [text, "a", "<<E\r\nx\r\n E"]);
}

#[test]
fn comments_end_before_the_line_break() {
    let text = "# a\r\nb /*/ c */ = [ // d\n\"# e\" ] #";
    let comments = configuration(text).unwrap().comments;
    assert_eq!(
        comments.iter().map(|span| &text[span.range()]).collect_vec(),
        ["# a", "/*/ c */", "// d", "#"]
    );
}

#[test]
fn a_template_is_placed_by_its_caller() {
    let place = |range: Range<usize>| Span::new(FileId::default(), range.start + 10..range.end + 10);
    let template = parse_template("${a}", place(0..5), &place).unwrap();
    assert_eq!(template.span.range(), 10..15);
    assert_eq!(template.lone_interpolation().unwrap().span.range(), 12..13);
}

fn survives(text: &str) {
    let file = FileId::default();
    let place = |range| Span::new(file, range);
    let errors = [
        parse_configuration(text, file).map(|parsed| verify(text, &parsed)).err(),
        parse_values(text, file).map(|parsed| verify(text, &parsed)).err(),
        parse_value(text, file).err(),
        parse_expression(text, file).err(),
        parse_template(text, place(0..text.len()), &place).err(),
    ];
    for error in errors.into_iter().flatten() {
        assert!(text.get(error.span.unwrap().range()).is_some(), "{error:?}");
    }
}

fn fragment() -> impl Strategy<Value = String> {
    r#"[-\]\[{}()"\\$=,.*?:!<#/ \r\n0-9aeExué“]|\$\{|<<-?E\n|E\n|\\x[0-9a-f]{2}|\\u00[0-9]{2}|\PC|"#
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn arbitrary_text_never_panics(fragments in prop::collection::vec(fragment(), 0..12)) {
        let text = fragments.concat();
        survives(&text);
        survives(&format!("a = \"{text}\""));
        survives(&format!("a = <<-E\n {text}\n E\n"));
    }

    #[test]
    fn mutated_text_never_panics(edits in prop::collection::vec((any::<Index>(), 0..3_usize, fragment()), 0..4)) {
        let mut text = SAMPLE.to_owned();
        for (at, length, fragment) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), &fragment);
        }
        survives(&text);
        survives(&text.replace('\n', "\r\n"));
    }
}
