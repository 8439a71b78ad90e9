//! A finding in a module that many calls or roots share is one entry.

use itertools::Itertools;

use super::{Pool, Root};
use crate::{
    diagnostic::{Finding, Severity},
    source::Span,
};

pub(crate) struct Entry {
    /// The gravest occurrence, and of those the first.
    pub(crate) finding: Finding,
    /// In a file that the user can edit: the finding's call, its span, or else the start of its root.
    pub(crate) place: Span,
    /// The finding's own comes first.
    pub(crate) occurrences: Vec<Occurrence>,
}

pub(crate) struct Occurrence {
    /// A place among the report's roots.
    pub(crate) root: usize,
    pub(crate) address: Option<String>,
    pub(crate) severity: Severity,
}

impl Entry {
    pub(crate) fn roots(&self) -> impl Iterator<Item = usize> {
        self.occurrences.iter().map(|occurrence| occurrence.root).sorted().dedup()
    }
}

pub(super) fn entries(pool: &Pool, roots: &[Root]) -> Vec<Entry> {
    let all = roots.iter().enumerate();
    let all = all.flat_map(|(at, root)| root.analysis.findings.iter().map(move |finding| (at, finding)));
    let groups = all.sorted_by_key(|(_, finding)| finding.severity).into_group_map_by(|&(_, finding)| {
        (finding.rule, finding.call, finding.is_echo, finding.span.ok_or(&finding.message))
    });
    let entry = |group: Vec<(usize, &Finding)>| {
        let &(root, finding) = group.first()?;
        let place =
            finding.call.or(finding.span).filter(|&span| pool.is_in_file(span)).unwrap_or(roots[root].anchor);
        let occurrence = |&(root, it): &(usize, &Finding)| Occurrence {
            root,
            address: it.address.clone(),
            severity: it.severity,
        };
        Some(Entry { finding: finding.clone(), place, occurrences: group.iter().map(occurrence).collect() })
    };
    let order = |Entry { finding, place, .. }: &Entry| {
        (
            finding.severity,
            pool.sources.locate(*place),
            place.end,
            finding.span.map(|it| pool.sources.locate(it)),
            finding.rule,
            finding.message.clone(),
        )
    };
    groups.into_values().filter_map(entry).sorted_by_cached_key(order).collect()
}
