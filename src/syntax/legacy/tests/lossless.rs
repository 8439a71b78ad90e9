//! Each token and comment of a file, however it is spaced, can be had back from the tree.

use proptest::{collection::vec, prelude::*};

use super::*;

/// What a piece of a file is to the tree.
#[derive(Clone, Debug)]
enum Piece {
    /// Has a span of its own.
    Node(String),
    Comment(String),
    /// Spaces and punctuation, which lie between spans.
    Filler(String),
}

type Pieces = Vec<Piece>;

fn node(pattern: &'static str) -> impl Strategy<Value = Pieces> {
    pattern.prop_map(|text| vec![Piece::Node(text)])
}

fn filler(pattern: &'static str) -> impl Strategy<Value = Pieces> {
    pattern.prop_map(|text| vec![Piece::Filler(text)])
}

fn line_end() -> impl Strategy<Value = Pieces> {
    let comment = r##"(#|//)[ a"$é{]{0,5}|/\*[ a"#é]{0,5}\*/"##;
    (vec(comment.prop_map(Piece::Comment), 0..2), filler("(\r?\n){1,2}[ \t]{0,2}"))
        .prop_map(|(a, b)| [a, b].concat())
}

fn joined(parts: impl Strategy<Value = Vec<Pieces>> + 'static) -> BoxedStrategy<Pieces> {
    parts.prop_map(|parts| parts.concat()).boxed()
}

fn value() -> impl Strategy<Value = Pieces> {
    let scalar = node(r#"true|-?[1-9][0-9]?|0x1F|1\.5|"([a é#]|\\[n"\\]|\$\{ ?f\(a\.b, "é"\) ?\}){0,4}""#);
    scalar.prop_recursive(2, 8, 3, |inner| {
        let element = joined((inner, filler(" ?, ?"), line_end()).prop_map(|it| <[_; 3]>::from(it).into()));
        joined(
            (filler(r"\[ ?"), joined(vec(element, 0..3)), filler(r"\]"))
                .prop_map(|it| <[_; 3]>::from(it).into()),
        )
    })
}

fn body() -> impl Strategy<Value = Pieces> {
    let name = || node(r#"[a-c][a-cé_-]{0,3}|"[a-c é]{1,3}""#);
    let attribute = (name(), filler("[ \t]?=[ \t]?"), value(), line_end());
    let attributes = joined(vec(joined(attribute.prop_map(|it| <[_; 4]>::from(it).into())), 0..4));
    attributes.prop_recursive(2, 8, 2, move |inner| {
        let block = (name(), filler(r" \{"), line_end(), inner.clone(), filler(r"\}\n"), inner);
        joined(block.prop_map(|it| <[_; 6]>::from(it).into()))
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_tree_gives_back_its_input(pieces in body()) {
        let text: String =
            pieces.iter().map(|(Piece::Node(text) | Piece::Comment(text) | Piece::Filler(text))| text.as_str()).collect();
        let file = configuration(&text).unwrap();
        let mut nodes = spans::verify(&text, &file).into_iter();
        let mut comments = file.comments.iter().map(|span| &text[span.range()]);
        let mut given_back = String::new();
        for piece in &pieces {
            given_back += match piece {
                Piece::Node(wanted) => nodes.find(|node| node == wanted).unwrap_or_default(),
                Piece::Comment(_) => comments.next().unwrap_or_default(),
                Piece::Filler(text) => text,
            };
        }
        prop_assert_eq!(given_back, text);
    }
}
