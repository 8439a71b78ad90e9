//! One finding, with its source underlined.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use itertools::Itertools;

use super::words::{inert, listed};
use crate::{
    diagnostic::{Finding, Label, Origin, Severity},
    source::{Sources, Span},
};

/// The most causes and hops that are spelled out, unless all are asked for.
const MOST_CAUSES: usize = 3;
const MOST_HOPS: usize = 6;

/// `others` are the addresses that have the same finding at the same place.
pub(super) fn render(sources: &Sources, finding: &Finding, others: &[&str], verbose: bool) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let most = |limit| if verbose { usize::MAX } else { limit };
    let whole = finding.span.map(|span| Label { span, text: String::new() });
    let labels = if finding.labels.is_empty() { whole.as_slice() } else { &finding.labels };
    let files = labels.iter().map(|label| label.span.file).unique();
    let snippets = files.map(|file| snippet(sources, labels, file));

    let mut lines: Vec<(&str, String)> = Vec::new();
    let is_underlined = |cause: &Origin| {
        let read = |label: &Label| sources.text(label.span) == cause.subject();
        cause.path.is_empty() && labels.iter().any(|label| label.text == cause.reason && read(label))
    };
    let causes = finding.causes.iter().filter(|cause| !is_underlined(cause)).collect_vec();
    let (told, named) = causes.split_at(causes.len().min(most(MOST_CAUSES)));
    lines.extend(told.iter().map(|cause| ("cause", route(sources, cause, most(MOST_HOPS)))));
    if !named.is_empty() {
        let subjects = listed(named.iter().map(|cause| cause.subject()), MOST_CAUSES);
        lines.push(("cause", inert(&format!("also {subjects}")).into()));
    }
    let same = (!others.is_empty()).then(|| format!("the same holds for {}", listed(others, most(4))));
    let hinge = finding.hinge.as_ref().map(|hinge| format!("this hinges on {hinge}"));
    let notes = same.iter().chain(&finding.notes).chain(&hinge);
    lines.extend(notes.map(|note| ("note", inert(note).into())));
    lines.extend(finding.help.iter().map(|help| ("help", help.lines().map(inert).join("\n"))));

    let title = level.primary_title(inert(&finding.message)).id(finding.rule.name());
    let lines = lines.into_iter().map(|(name, text)| Level::NOTE.with_name(name).message(text));
    Renderer::styled().render(&[Group::with_title(title).elements(snippets).elements(lines)])
}

/// Only the lines that the labels touch are handed over, since a file may be long.
fn snippet<'a>(
    sources: &'a Sources,
    labels: &'a [Label],
    file: crate::source::FileId,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let source = sources.file(file);
    let text = source.text.as_str();
    let bounds = |span: Span| {
        text.floor_char_boundary(span.start as usize)..text.ceil_char_boundary(span.end as usize)
    };
    let own = || labels.iter().enumerate().filter(|(_, label)| label.span.file == file);
    let first = own().map(|(_, label)| bounds(label.span).start).min().unwrap_or(0);
    let last = own().map(|(_, label)| bounds(label.span).end).max().unwrap_or(0);
    let start = text[..first].rfind('\n').map_or(0, |at| at + 1);
    let end = text[last..].find('\n').map_or(text.len(), |at| last + at + 1);
    let annotations = own().map(|(at, label)| {
        let kind = if at == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        let range = bounds(label.span);
        let shown = (!label.text.is_empty()).then(|| inert(&label.text));
        kind.span(range.start - start..range.end - start).label(shown)
    });
    let path = inert(&source.path.to_string_lossy()).into_owned();
    Snippet::source(&text[start..end])
        .path(path)
        .line_start(source.position(start).0)
        .annotations(annotations)
}

/// The cause, then each hop from there to the finding.
fn route(sources: &Sources, cause: &Origin, most_hops: usize) -> String {
    let at = |span| {
        let location = sources.locate(span);
        format!("{}:{}", location.path.display(), location.line)
    };
    let mut hops =
        cause.path.iter().rev().map(|hop| format!("→ {} ({})", hop.text, at(hop.span))).collect_vec();
    if hops.len() > most_hops {
        let left_out = hops.len() - most_hops + 1;
        hops.splice(most_hops / 2..most_hops / 2 + left_out, [format!("→ … {left_out} more")]);
    }
    let head = format!("{} ({}) is {}", cause.subject(), at(cause.span), cause.reason);
    [head].iter().chain(&hops).map(|line| inert(line)).join("\n")
}
