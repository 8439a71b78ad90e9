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

use super::{findings::plain, inert};
use crate::{
    check::{Entry, MOST_NAMES, Report, annotated, for_readers, slashed},
    diagnostic::Finding,
    source::{Sources, Span},
};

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
