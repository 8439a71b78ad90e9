//! The files that a wrapper generates or fetches, and the places in the user's own text that they go back to.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Files, Project, WorkingFolder};
use crate::{
    diagnostic::Finding,
    source::{FileId, Sources, Span},
};

impl Files {
    /// The folder that the user names the root by, with every link followed.
    pub(crate) fn own_folder(&self) -> &Path {
        self.working.as_ref().map_or(&self.root, |it| &it.own)
    }

    /// The same as the user has named it.
    pub(crate) fn shown_folder(&self) -> PathBuf {
        self.shown_path(self.own_folder())
    }

    pub(crate) fn run_folder(&self) -> &Path {
        self.working.as_ref().and_then(|it| it.run_folders.last()).unwrap_or(&self.root)
    }

    /// The file of which a wrapper puts a copy at `path`.
    pub(super) fn before_copy(&self, path: PathBuf) -> PathBuf {
        let inside = self
            .working
            .as_ref()
            .and_then(|_| Some(path_clean::clean(&path).strip_prefix(self.run_folder()).ok()?.to_owned()));
        inside.map_or(path, |it| self.root.join(it))
    }

    /// Where Terraform runs, and so where a relative path of a state starts.
    pub(crate) fn run_path(&self, path: &Path) -> PathBuf {
        self.working.as_ref().map_or_else(|| self.root.join(path), |it| it.run_path(path))
    }

    /// Where the user has written the text of a generated file.
    fn generator_of(&self, file: FileId) -> Option<Span> {
        let (working, path) = (self.working.as_ref()?, self.path(file));
        working.generated.get(path.strip_prefix(&self.root).ok()?).map(|(_, span)| *span)
    }

    /// Whether the wrapper would write over an edit.
    pub(crate) fn is_generated(&self, file: FileId) -> bool {
        let is_cached = self.working.as_ref().is_some_and(|it| self.path(file).starts_with(&it.cache));
        is_cached || self.generator_of(file).is_some()
    }

    /// The same place in a file of the wrapper's, among our own sources.
    fn adopt(&self, span: Span, copies: &mut FxHashMap<FileId, FileId>) -> Span {
        let Some(source) = self.working.as_ref().map(|it| it.sources.file(span.file)) else { return span };
        let file =
            *copies.entry(span.file).or_insert_with(|| self.sources.add(&source.path, source.text.clone()));
        if source.is_concealed() {
            self.sources.conceal(file);
        }
        Span { file, ..span }
    }

    /// Where the wrapper's file names the module.
    pub(crate) fn source_span(&self) -> Option<Span> {
        Some(self.adopt(self.working.as_ref()?.source, &mut FxHashMap::default()))
    }

    pub(super) fn adopted(&self, findings: &[Finding]) -> Vec<Finding> {
        let (mut findings, mut copies) = (findings.to_vec(), FxHashMap::default());
        findings.iter_mut().flat_map(Finding::spans_mut).for_each(|it| *it = self.adopt(*it, &mut copies));
        findings
    }

    /// The same text within the block that generates it, or else the start of that block.
    fn in_generator(&self, span: Span, generator: Span, sources: &Sources) -> Span {
        let (text, block) = (&self.sources.file(span.file).text, sources.text(generator));
        let start = text[..span.start as usize].rfind('\n').map_or(0, |at| at + 1);
        let line = text[start..].lines().next().unwrap_or_default().trim_start();
        let indent = text[start..].find(line).unwrap_or_default();
        let earlier = text[..start].matches(line).count();
        let (from, to) = ((span.start as usize).saturating_sub(start + indent), span.range().len());
        let found = block.match_indices(line).nth(earlier).filter(|_| !line.is_empty());
        let range = found.map_or(0..block.lines().next().map_or(0, str::len), |(at, _)| {
            at + from.min(line.len())..at + (from + to).min(line.len())
        });
        Span::new(
            generator.file,
            generator.start as usize + range.start..generator.start as usize + range.end,
        )
    }
}

impl Project {
    /// What the user runs.
    pub(crate) fn program(&self) -> &'static str {
        if self.files.working.is_some() { WorkingFolder::PROGRAM } else { self.release.program() }
    }

    /// Whether some of the root module's own code is out of sight.
    pub(crate) fn has_unseen_code(&self) -> bool {
        self.files.working.as_ref().is_some_and(|it| it.has_unseen_code || it.module.is_none())
    }

    /// Moves each place in a generated or cached file to the user's own text that leads there.
    pub(crate) fn relocate(&self, findings: &mut [Finding]) {
        let (files, mut copies) = (&self.files, FxHashMap::default());
        let Some(working) = &files.working else { return };
        for finding in findings {
            let call = finding.call.filter(|it| !files.is_generated(it.file));
            if let Some(span) = finding.span.filter(|it| files.is_generated(it.file)) {
                finding.fix = None;
                if files.generator_of(span.file).is_none() {
                    finding.labels.clear();
                    finding.notes.push(format!("it lies in {}", files.sources.locate(span).without_column()));
                }
            }
            for span in finding.spans_mut().filter(|it| files.is_generated(it.file)) {
                *span = match (files.generator_of(span.file), call) {
                    (Some(it), _) => {
                        files.adopt(files.in_generator(*span, it, &working.sources), &mut copies)
                    }
                    (None, Some(call)) => call,
                    (None, None) => files.adopt(working.source, &mut copies),
                };
            }
        }
    }
}
