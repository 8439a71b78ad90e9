//! One copy of each text that a finding points into, so that the spans of all roots compare,
//! and each root's project can be dropped as soon as it is analysed.

use std::{
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
};

use rustc_hash::FxHashMap;

use crate::{
    diagnostic::Finding,
    load::{self, Files},
    source::{FileId, Sources, Span},
};

#[derive(Default)]
pub(crate) struct Pool {
    pub(crate) sources: Sources,
    /// A name that is no file's, such as `--var x`, may stand for several texts.
    copies: Mutex<FxHashMap<PathBuf, Vec<FileId>>>,
}

impl Pool {
    /// `finding`, with each span moved from `files` to here.
    pub(super) fn finding(&self, files: &Files, mut finding: Finding) -> Finding {
        let mut moved = FxHashMap::default();
        for span in finding.spans_mut() {
            span.file = *moved.entry(span.file).or_insert_with(|| self.span(files, *span).file);
        }
        finding
    }

    pub(super) fn span(&self, files: &Files, span: Span) -> Span {
        let source = files.sources.file(span.file);
        let path = if source.path.is_absolute() {
            load::from_working_folder(&source.path)
        } else {
            source.path.clone()
        };
        let mut copies = self.copies();
        let copies = copies.entry(path.clone()).or_default();
        let known = copies.iter().copied().find(|&copy| self.sources.file(copy).text == source.text);
        let file = known.unwrap_or_else(|| *copies.push_mut(self.sources.add(path, source.text.clone())));
        if source.is_concealed() {
            self.sources.conceal(file);
        }
        Span { file, ..span }
    }

    /// Whether a code host could show this place.
    pub(super) fn is_in_file(&self, span: Span) -> bool {
        load::real_path(&self.sources.file(span.file).path).is_ok()
    }

    fn copies(&self) -> MutexGuard<'_, FxHashMap<PathBuf, Vec<FileId>>> {
        self.copies.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
