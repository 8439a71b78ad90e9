//! What `check` makes of the analyses of many roots: which findings count, and each of them once.

mod for_readers;
mod ignore;
mod layout;
mod merge;
mod pool;
mod root;

pub(crate) use for_readers::{MOST_NAMES, annotated, for_readers};
pub(crate) use layout::Layout;
pub(crate) use merge::Entry;
pub(crate) use pool::Pool;
pub(crate) use root::{Drift, Root, drop_fragments, report_unused};

use crate::{diagnostic::Severity, source::Sources};

pub(crate) struct Report {
    pub(crate) sources: Sources,
    /// By folder.
    pub(crate) roots: Vec<Root>,
    /// By severity, then by place.
    pub(crate) entries: Vec<Entry>,
    pub(crate) failures: Vec<Failure>,
}

/// A path that could not be checked.
pub(crate) struct Failure {
    pub(crate) path: String,
    pub(crate) message: String,
}

impl Report {
    pub(crate) fn new(pool: Pool, roots: Vec<Root>, failures: Vec<Failure>) -> Self {
        let entries = merge::entries(&pool, &roots);
        Self { sources: pool.sources, roots, entries, failures }
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.entries.iter().filter(|entry| entry.finding.severity == severity).count()
    }

    /// The roots that have this finding.
    pub(crate) fn roots_of<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Root> {
        entry.roots().map(|root| &self.roots[root])
    }
}

/// A path as reports and records spell it on every system.
pub(crate) fn slashed(path: &std::path::Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
