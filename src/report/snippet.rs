//! One finding, with its source underlined.

use std::{borrow::Cow, sync::LazyLock};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Renderer, Snippet};
use itertools::Itertools;
use rayon::prelude::*;
use regex::{Captures, Regex};
use rustc_hash::FxHashSet;

use super::words::{inert, listed};
use crate::{
    diagnostic::{Finding, Label, Origin, Severity},
    source::{FileId, Sources, Span},
};

/// The most causes and hops that are spelled out, unless all are asked for.
const MOST_CAUSES: usize = 3;
const MOST_HOPS: usize = 6;

/// Tells each cause once, and after that only names it.
pub(super) struct Printer<'a> {
    sources: &'a Sources,
    verbose: bool,
    told: FxHashSet<String>,
}

impl<'a> Printer<'a> {
    pub(super) fn new(sources: &'a Sources, verbose: bool) -> Self {
        Self { sources, verbose, told: FxHashSet::default() }
    }

    /// Each place is a finding, and then those that say the same of other addresses.
    pub(super) fn render(&mut self, places: &[Vec<&Finding>]) -> String {
        let tell = |place: &Vec<&Finding>| {
            let labels = self.labels(place[0]);
            (self.causes(place[0], &labels), labels)
        };
        let told = places.iter().map(tell).collect_vec();
        let each = places.par_iter().zip(told);
        each.map(|(place, (causes, labels))| self.draw(place, causes, &labels) + "\n\n").collect()
    }

    fn draw(&self, place: &[&Finding], causes: Vec<String>, labels: &[Label]) -> String {
        let finding = place[0];
        let others = &place[1..].iter().filter_map(|finding| finding.address.as_deref()).collect_vec()[..];
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let files = labels.iter().map(|label| label.span.file).unique();
        let snippets = files.map(|file| snippet(self.sources, labels, file)).collect_vec();
        let causes = causes.into_iter().map(|cause| ("cause", cause));
        let unsaid = finding
            .address
            .as_deref()
            .filter(|it| it.starts_with("module.") && !finding.message.contains(it));
        let same = match (unsaid, others) {
            (None, []) => None,
            (None, _) => Some(format!("the same holds for {}", listed(others, self.most(4)))),
            (Some(own), _) => {
                Some(format!("this is in {}", listed([own].iter().chain(others), self.most(4))))
            }
        };
        let hinge = finding.hinge.as_ref().map(|hinge| format!("this hinges on {hinge}"));
        let call = finding.call.map(|it| {
            format!("this code was downloaded for the call at {}", self.sources.locate(it).without_column())
        });
        let notes = call
            .iter()
            .chain(&same)
            .chain(&finding.notes)
            .chain(&hinge)
            .map(|note| ("note", inert(note).into()));
        let help = finding.help.iter().map(|help| ("help", help.lines().map(inert).join("\n")));
        let lines =
            causes.chain(notes).chain(help).map(|(name, text)| Level::NOTE.with_name(name).message(text));
        let title = level.primary_title(inert(&finding.message)).id(finding.rule.name());
        Renderer::styled().render(&[Group::with_title(title).elements(snippets).elements(lines)])
    }

    fn most(&self, limit: usize) -> usize {
        if self.verbose { usize::MAX } else { limit }
    }

    /// Labels away from the finding's own place show where its first cause comes from.
    fn labels(&self, finding: &Finding) -> Vec<Label> {
        let Some(span) = finding.span else { return Vec::new() };
        let is_told = finding.causes.first().is_some_and(|cause| self.told.contains(&cause.subject()));
        let kept = finding
            .labels
            .iter()
            .filter(|label| !is_told || span.contains(label.span))
            .cloned()
            .collect_vec();
        if kept.is_empty() { vec![Label { span, text: String::new() }] } else { kept }
    }

    fn causes(&mut self, finding: &Finding, labels: &[Label]) -> Vec<String> {
        let is_underlined = |cause: &Origin| {
            let reads = |label: &Label| cause.address.ends_with(&resource_in(self.sources.text(label.span)));
            cause.path.is_empty() && labels.iter().any(|label| label.text == cause.reason && reads(label))
        };
        let causes = finding.causes.iter().filter(|cause| !is_underlined(cause));
        let (known, mut fresh): (Vec<_>, Vec<_>) =
            causes.partition(|cause| self.told.contains(&cause.subject()));
        let named = fresh.split_off(fresh.len().min(self.most(MOST_CAUSES)));
        let subjects = |causes: &[&Origin]| {
            inert(&listed(causes.iter().map(|it| it.subject()), MOST_CAUSES)).into_owned()
        };
        let mut lines =
            fresh.iter().map(|cause| route(self.sources, cause, self.most(MOST_HOPS))).collect_vec();
        lines.extend((!known.is_empty()).then(|| format!("{}, as above", subjects(&known))));
        lines.extend((!named.is_empty()).then(|| format!("also {}", subjects(&named))));
        if !self.verbose {
            self.told
                .extend(fresh.iter().filter(|cause| !cause.path.is_empty()).map(|cause| cause.subject()));
        }
        lines
    }
}

/// The type and name in a reference to a resource.
fn resource_in(reference: &str) -> String {
    reference.trim_start_matches("data.").split(['.', '[']).take(2).join(".")
}

/// Only the lines that the labels touch are handed over, since a file may be long.
fn snippet<'a>(sources: &'a Sources, labels: &'a [Label], file: FileId) -> Element<'a> {
    let source = sources.file(file);
    let text = source.text.as_str();
    let bounds = |span: Span| {
        text.floor_char_boundary(span.start as usize)..text.ceil_char_boundary(span.end as usize)
    };
    let own = || labels.iter().enumerate().filter(|(_, label)| label.span.file == file);
    let first = own().map(|(_, label)| bounds(label.span).start).min().unwrap_or(0);
    let last = own().map(|(_, label)| bounds(label.span).end).max().unwrap_or(0);
    let path = inert(&source.path.to_string_lossy()).into_owned();
    if source.is_concealed() {
        let (line, column) = source.position(first);
        return annotate_snippets::Origin::path(path).line(line).char_column(column).into();
    }
    let start = text[..first].rfind('\n').map_or(0, |at| at + 1);
    let end = text[last..].find('\n').map_or(text.len(), |at| last + at + 1);
    let annotations = own().map(|(at, label)| {
        let kind = if at == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        let range = bounds(label.span);
        let shown = (!label.text.is_empty()).then(|| inert(&label.text));
        kind.span(range.start - start..range.end - start).label(shown)
    });
    Snippet::source(without_passwords(&text[start..end]))
        .path(path)
        .line_start(source.position(start).0)
        .annotations(annotations)
        .into()
}

/// Stars take the place of the password in each URL, byte for byte, so that the labels stay where they are.
fn without_passwords(text: &str) -> Cow<'_, str> {
    static URL: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"(://[^\s/:@"$]*:)([^\s/@"$]+)@"#).ok());
    let stars = |it: &Captures| format!("{}{}@", &it[1], "*".repeat(it[2].len()));
    text.contains('@').then(|| URL.as_ref()).flatten().map_or(text.into(), |it| it.replace_all(text, stars))
}

/// The cause, then each hop from there to the finding.
fn route(sources: &Sources, cause: &Origin, most_hops: usize) -> String {
    let at = |span| sources.locate(span).without_column();
    let mut hops =
        cause.path.iter().rev().map(|hop| format!("→ {} ({})", hop.text, at(hop.span))).collect_vec();
    if hops.len() > most_hops {
        let left_out = hops.len() - most_hops + 1;
        hops.splice(most_hops / 2..most_hops / 2 + left_out, [format!("→ … {left_out} more")]);
    }
    let head = format!("{} ({}) is {}", cause.subject(), at(cause.span), cause.reason);
    [head].iter().chain(&hops).map(|line| inert(line)).join("\n")
}
