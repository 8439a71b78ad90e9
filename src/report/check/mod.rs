//! What `check` prints, with a file for each format.

pub(crate) mod github;
pub(crate) mod gitlab;
pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod markdown;
pub(crate) mod sarif;
mod summary;
pub(crate) mod text;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::{counted, findings, inert, listed};
use crate::{
    check::{Entry, Report, slashed},
    diagnostic::{Finding, Rule},
    source::{Sources, Span},
};

/// The most roots or addresses that a note names, unless all are asked for.
const MOST_NAMES: usize = 6;

/// An entry's finding, with notes on where else it occurs.
fn annotated(report: &Report, entry: &Entry, verbose: bool) -> Finding {
    let most = if verbose { usize::MAX } else { MOST_NAMES };
    let mut finding = entry.finding.clone();
    let (alike, milder): (Vec<_>, Vec<_>) =
        entry.occurrences.iter().partition(|it| it.severity == finding.severity);
    let others = alike.iter().filter_map(|it| it.address.as_ref()).unique().skip(1).collect_vec();
    let same = (!others.is_empty()).then(|| format!("the same holds for {}", listed(others, most)));

    let name = |root: usize| report.roots[root].name.as_str();
    let sure = alike.iter().map(|it| name(it.root)).unique().collect_vec();
    let unsure = milder.iter().map(|it| name(it.root)).unique().filter(|it| !sure.contains(it)).collect_vec();
    let folder = report.sources.file(entry.place.file).path.parent().map(path_clean::clean);
    let is_plain =
        report.roots.len() == 1 || (folder.is_some_and(|it| sure == [slashed(&it)]) && unsure.is_empty());
    let affects = (!is_plain).then(|| {
        let less = if unsure.is_empty() {
            String::new()
        } else {
            format!("; less gravely, {}", listed(unsure, most))
        };
        format!(
            "it affects {} {}{less}",
            if sure.len() == 1 { "the root" } else { "the roots" },
            listed(sure, most)
        )
    });
    finding.notes.splice(..0, affects.into_iter().chain(same));
    finding
}

/// The findings for a person to read, each with its place. One stands for the modules that are not installed.
fn for_readers(report: &Report, verbose: bool) -> Vec<(Finding, Span)> {
    let is_absent = |entry: &&Entry| !verbose && entry.finding.rule == Rule::ModuleNotInstalled;
    let absent = report.entries.iter().filter(is_absent).collect_vec();
    let shown = report.entries.iter().filter(|entry| absent.len() < 2 || !is_absent(entry));
    let mut findings = shown.map(|entry| (annotated(report, entry, verbose), entry.place)).collect_vec();
    if let [first, _, ..] = absent.as_slice() {
        let roots =
            absent.iter().flat_map(|entry| report.roots_of(entry)).map(|it| &it.name).unique().collect_vec();
        let message = format!(
            "{} are not installed, so nothing inside them is analysed",
            counted(absent.len(), "module")
        );
        let mut finding = Finding::new(Rule::ModuleNotInstalled, first.finding.severity, message);
        if report.roots.len() > 1 {
            finding = finding.note(format!("they are called from {}", listed(roots, MOST_NAMES)));
        }
        finding.help.clone_from(&first.finding.help);
        let at = findings.partition_point(|(other, _)| other.severity <= finding.severity);
        findings.insert(at, (finding.help("--verbose shows each call"), first.place));
    }
    findings
}

/// A finding with its source, as a terminal without colour shows it.
fn plain(sources: &Sources, finding: &Finding) -> String {
    let styled = findings::text(sources, std::slice::from_ref(finding), true);
    anstream::adapter::strip_str(&styled).to_string().trim_end().into()
}

/// The message, causes, notes and help, a line for each, for a reader who sees the source beside them.
fn prose(sources: &Sources, finding: &Finding) -> String {
    let causes = finding.causes.iter().take(MOST_NAMES).map(|cause| {
        let place = Region::of(sources, cause.span);
        format!("cause: {} ({}:{}) is {}", cause.subject(), place.path, place.line, cause.reason)
    });
    let notes = finding.notes.iter().map(|note| format!("note: {note}"));
    let hinge = finding.hinge.iter().map(|hinge| format!("note: this hinges on {hinge}"));
    let lines = [finding.message.clone()].into_iter().chain(causes).chain(notes).chain(hinge);
    let help = finding.help.iter().map(|help| format!("help: {}", help.lines().map(inert).join("\n")));
    lines.map(|line| inert(&line).into_owned()).chain(help).join("\n")
}

/// For each entry, a name that it keeps while lines are added above it.
fn fingerprints(report: &Report) -> Vec<String> {
    let mut seen = rustc_hash::FxHashMap::default();
    let fingerprint = |entry: &Entry| {
        let (finding, path) = (&entry.finding, Region::of(&report.sources, entry.place).path);
        let identity =
            format!("{}\0{path}\0{}", finding.rule.name(), finding.address.as_deref().unwrap_or_default());
        let repeats = *seen.entry(identity.clone()).and_modify(|repeats| *repeats += 1).or_insert(0_usize);
        hex::encode(&Sha256::digest(format!("{identity}\0{repeats}"))[..16])
    };
    report.entries.iter().map(fingerprint).collect()
}

/// Lines and columns count from 1, and the last column is the one after the span.
struct Region {
    path: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

impl Region {
    fn of(sources: &Sources, span: Span) -> Self {
        let (start, end) = (sources.locate(span), sources.locate(Span { start: span.end, ..span }));
        Self {
            path: slashed(start.path),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        }
    }
}
