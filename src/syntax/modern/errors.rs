//! hcl-edit's errors, in plain words.

use hcl::edit::parser::Error;

use super::{LEGACY_HELP, preprocess::Preprocessed};
use crate::{
    diagnostic::{Finding, Rule},
    syntax::{Placement, text::word_length},
};

pub(super) fn explain(
    error: &Error,
    text: &str,
    preprocessed: &Preprocessed,
    place: Placement,
) -> Box<Finding> {
    let text = &text[..preprocessed.source_of(0..preprocessed.text.len()).end];
    // hcl-edit places an error at the end of the text on its last byte, with the column past it.
    let location = error.location();
    let past_end = location.column() > error.line().chars().count() && !text.ends_with('\n');
    let at_last = location.offset() + 1 >= preprocessed.text.len();
    let offset = preprocessed.source_of(0..location.offset()).end;
    let start = if past_end && at_last { text.len() } else { text.floor_char_boundary(offset) };
    let rest = &text[start..];
    let first = rest.chars().next();
    let token = &rest[..word_length(rest).max(first.map_or(0, char::len_utf8))];
    let span = place(start..start + token.len());
    let says = |words| error.message().contains(words);

    if says("nesting depth") {
        return Finding::error(Rule::Limit, span, "this is nested more than 64 levels deep").into();
    }
    if says("chained binary operators") {
        return Finding::error(Rule::Limit, span, "this chains more than 128 operators").into();
    }
    if says("redefined attribute") {
        let message = format!("`{token}` is set twice in the same block");
        return Finding::error(Rule::Syntax, span, message).help(LEGACY_HELP).into();
    }
    let found = match first {
        None => "the end of the text".to_owned(),
        Some('\n' | '\r') => "the end of the line".to_owned(),
        Some('"') => "a string".to_owned(),
        Some(_) => format!("`{token}`"),
    };
    let expected = [
        ("invalid expression", "a value"),
        ("invalid structure", "`=` and a value, or `{` to open a block"),
        ("invalid traversal", "an attribute name after the dot"),
        ("invalid block body", "an argument, a block or `}`"),
        ("expected newline", "the end of the line"),
        ("expected `]`", "a comma or the closing bracket"),
        ("expected `)`", "a comma or `)`"),
        ("expected identifier", "a name"),
    ];
    let expected = expected.into_iter().find(|(words, _)| says(words)).map(|(_, plain)| plain);
    let message = match expected.or(error.message().strip_prefix("expected ")) {
        Some(expected) => format!("expected {expected}, but found {found}"),
        None => format!("{found} cannot come here"),
    };
    Finding::error(Rule::Syntax, span, message).into()
}
