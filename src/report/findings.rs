//! Findings as text: errors in full, and of the rest no more than a reader can take in.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    snippet::Printer,
    words::{counted, inert, listed},
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    source::Sources,
};

/// Up to this many places of one kind are each shown with their source.
const FEW: usize = 2;

/// So many findings with their source fill a screen.
const SCREENFUL: usize = 4;

const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const NOTE: Style = AnsiColor::BrightGreen.on_default().bold();

/// Empty, or ends with a blank line. It holds styles, which the stream takes out where they are unwanted.
pub(crate) fn text(sources: &Sources, findings: &[Finding], verbose: bool) -> String {
    let mut places = by_place(findings);
    places.retain(|place| verbose || !place[0].is_echo);
    let sizes = places.iter().filter_map(|place| Brief::of(place[0])).counts();
    let is_brief = |finding: &Finding| {
        Brief::of(finding).is_some_and(|kind| !verbose && (kind == Brief::Harmless || sizes[&kind] > FEW))
    };
    let (brief, full): (Vec<_>, Vec<_>) = places.into_iter().partition(|place| is_brief(place[0]));
    let is_long = !verbose && full.len() > SCREENFUL;
    let mut text =
        if is_long { by_cause(sources, &full) } else { Printer::new(sources, verbose).render(&full) };
    let lines = grouped(brief.into_iter().flatten(), |finding| (Brief::of(finding), &finding.hinge));
    text.extend(lines.iter().map(|alike| line(sources, alike)));
    if !lines.is_empty() {
        text += "(--verbose shows the source, and what to do)\n\n";
    }
    text
}

/// The first place that each cause blocks, with the names of the others, and then a count.
fn by_cause(sources: &Sources, places: &[Vec<&Finding>]) -> String {
    let cause = |it: &Finding| it.causes.first().map(|it| it.span).ok_or(std::ptr::from_ref(it));
    let groups = grouped(places.iter().map(|place| place[0]), |it| (it.severity, cause(it)));
    let mut others: FxHashMap<_, _> = places.iter().map(|it| (std::ptr::from_ref(it[0]), it)).collect();
    let told = groups.iter().map(|group| {
        let mut first = group[0].clone();
        let rest = group[1..].iter().map(|it| {
            format!(
                "{} ({})",
                it.address.as_deref().unwrap_or_default(),
                line_of(sources, it).unwrap_or_default()
            )
        });
        if group.len() > 1 {
            first.notes.push(format!(
                "the same cause blocks {}: {}",
                counted(group.len() - 1, "other place"),
                listed(rest, 6)
            ));
        }
        (first, others.remove(&std::ptr::from_ref(group[0])))
    });
    let told = told.collect_vec();
    let shown = told
        .iter()
        .map(|(first, same)| {
            [first].into_iter().chain(same.iter().flat_map(|it| it[1..].iter().copied())).collect()
        })
        .collect_vec();
    let text = Printer::new(sources, false).render(&shown);
    if groups.len() == places.len() {
        return text;
    }
    format!(
        "{text}{} from {} (--verbose shows each)\n\n",
        counted(places.len(), "place"),
        counted(groups.len(), "cause")
    )
}

/// The kinds of finding that get one line for many places.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
enum Brief {
    InDoubt,
    Harmless,
    Repeated(Rule),
}

impl Brief {
    fn of(finding: &Finding) -> Option<Self> {
        match (finding.severity, finding.rule) {
            (Severity::Error, _) => None,
            _ if finding.hinge.is_some() => Some(Self::InDoubt),
            (Severity::Note, Rule::CollapsedList) => Some(Self::Harmless),
            (Severity::Note, rule) | (_, rule @ (Rule::ModuleNotInstalled | Rule::DeferredRead)) => {
                Some(Self::Repeated(rule))
            }
            _ => None,
        }
    }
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

/// One line for all that has one cause.
fn line(sources: &Sources, alike: &[&Finding]) -> String {
    let first = alike[0];
    let places = || listed(alike.iter().filter_map(|it| line_of(sources, it)).unique(), 3);
    let example = format!("{} ({})", first.message, line_of(sources, first).unwrap_or_default());
    let line = match (Brief::of(first), &first.hinge, alike.len()) {
        (_, Some(hinge), 1) => format!("{example}; this hinges on {hinge}"),
        (_, Some(hinge), count) => format!("{count} places hinge on {hinge}; the first: {example}"),
        (Some(Brief::Harmless), ..) => {
            format!("a list is wholly unknown, and blocks nothing, at {}", places())
        }
        _ if first.rule == Rule::ModuleNotInstalled => {
            let modules = listed(alike.iter().filter_map(|it| it.address.as_ref()), 4);
            format!("{modules} are not installed, and so not analysed: {}", first.help.join("; "))
        }
        (.., count) => format!("{example}, and {}", counted(count - 1, "other place")),
    };
    let style = if first.severity == Severity::Note { NOTE } else { WARNING };
    format!("{style}{}[{}]{style:#}: {}\n", first.severity.name(), first.rule.name(), inert(&line))
}

fn line_of(sources: &Sources, finding: &Finding) -> Option<String> {
    Some(sources.locate(finding.span?).without_column())
}

/// A finding with its source, as a terminal without colour shows it.
pub(super) fn plain(sources: &Sources, finding: &Finding) -> String {
    let styled = text(sources, std::slice::from_ref(finding), true);
    anstream::adapter::strip_str(&styled).to_string().trim_end().into()
}
