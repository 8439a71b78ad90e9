//! Findings as text: errors in full, and of the rest no more than a reader can take in.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::{
    snippet,
    words::{counted, inert, listed},
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    source::Sources,
};

/// Up to this many places in doubt are each shown with their source.
const FEW: usize = 2;

const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const NOTE: Style = AnsiColor::BrightGreen.on_default().bold();

/// Empty, or ends with a blank line. It holds styles, which the stream takes out where they are unwanted.
pub(crate) fn text(sources: &Sources, findings: &[Finding], verbose: bool) -> String {
    let places = by_place(findings);
    let is_in_doubt =
        |place: &Vec<&Finding>| place[0].hinge.is_some() && place[0].severity != Severity::Error;
    let is_crowded = places.iter().filter(|place| is_in_doubt(place)).count() > FEW;
    let is_harmless = |it: &Finding| it.severity == Severity::Note && it.rule == Rule::CollapsedList;
    let (brief, full): (Vec<_>, Vec<_>) = places
        .into_iter()
        .partition(|place| !verbose && (is_harmless(place[0]) || (is_crowded && is_in_doubt(place))));
    let mut text = String::new();
    for place in full {
        let others = place[1..].iter().filter_map(|finding| finding.address.as_deref()).collect_vec();
        let _ = writeln!(text, "{}\n", snippet::render(sources, place[0], &others, verbose));
    }
    let (harmless, in_doubt): (Vec<_>, Vec<_>) = brief.into_iter().flatten().partition(|it| is_harmless(it));
    for alike in grouped(in_doubt, |finding| &finding.hinge) {
        text += &hinge_line(sources, &alike);
    }
    if !harmless.is_empty() {
        let places = listed(harmless.iter().filter_map(|it| line_of(sources, it)).unique(), 3);
        let line = format!("a list is wholly unknown at {places}, which blocks nothing");
        let _ = writeln!(text, "{NOTE}note[{}]{NOTE:#}: {}", Rule::CollapsedList.name(), inert(&line));
    }
    if !text.is_empty() && !text.ends_with("\n\n") {
        text += "--verbose shows each of these with its source.\n\n";
    }
    text
}

/// A module that is called many times has each finding many times.
fn by_place(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    grouped(findings, |it| (it.rule, it.severity, &it.hinge, it.span.ok_or(&it.message)))
}

/// In the order of each group's first member.
fn grouped<'a, K: Eq + std::hash::Hash + Clone>(
    findings: impl IntoIterator<Item = &'a Finding>,
    key: impl Fn(&'a Finding) -> K,
) -> Vec<Vec<&'a Finding>> {
    let groups = findings.into_iter().enumerate().into_group_map_by(|&(_, finding)| key(finding));
    let in_order = groups.into_values().sorted_by_key(|group| group[0].0);
    in_order.map(|group| group.into_iter().map(|(_, finding)| finding).collect()).collect()
}

/// One line for all that hinges on one thing.
fn hinge_line(sources: &Sources, alike: &[&Finding]) -> String {
    let first = alike[0];
    let place = line_of(sources, first).map(|place| format!(" ({place})")).unwrap_or_default();
    let more = match alike.len() - 1 {
        0 => String::new(),
        more => format!(", and {}", counted(more, "other place")),
    };
    let line =
        format!("given {}: {}{place}{more}", first.hinge.as_deref().unwrap_or_default(), first.message);
    let style = if first.severity == Severity::Note { NOTE } else { WARNING };
    format!("{style}{}[{}]{style:#}: {}\n", first.severity.name(), first.rule.name(), inert(&line))
}

fn line_of(sources: &Sources, finding: &Finding) -> Option<String> {
    let location = sources.locate(finding.span?);
    Some(format!("{}:{}", location.path.display(), location.line))
}
