//! A map in brackets, which 0.11 refuses while the map is unknown.

use super::blocked::{BEFORE_STATE, Blocked};
use crate::{
    diagnostic::{Applicability, Edit, Finding, Fix, Rule},
    source::Span,
};

pub(super) fn finding(blocked: &Blocked, name: &str, element: Option<Span>) -> Finding {
    let message = format!(
        "{name} of {} should be a map, but {} a list around an unknown",
        blocked.address(),
        blocked.is()
    );
    blocked.error(Rule::BracketedMap, message).note(BEFORE_STATE).help(match element {
        Some(element) => format!("on 0.11, `tfstage fix` writes {}", blocked.text(element)),
        None => "join the maps with merge(), and remove the brackets".into(),
    })
}

pub(super) fn fix(blocked: &Blocked, element: Span) -> Option<Fix> {
    let span = blocked.blocker.span;
    let before = blocked.text(Span { start: span.start + 1, end: element.start, ..span });
    let after = blocked.text(Span { start: element.end, end: span.end - 1, ..span });
    let comments = [before, after].map(|text| text.trim_matches(|it: char| it.is_whitespace() || it == ','));
    let line_break = if blocked.text(span).contains("\r\n") { "\r\n" } else { "\n" };
    let kept =
        comments.map(|text| if text.is_empty() { String::new() } else { format!(" {text}{line_break}") });
    let (open, close) = (Span { end: element.start, ..span }, Span { start: element.end, ..span });
    Fix::new(Applicability::SafeOn0_11, [Edit::replace(open, ""), Edit::replace(close, kept.concat())])
}
