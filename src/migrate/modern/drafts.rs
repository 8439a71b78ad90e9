//! The new text of each file, as it grows from one round of edits to the next.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Change, Origin, Route,
    draft::Draft,
    visit::{Proposal, Round, Visit},
};
use crate::{
    diagnostic::{Edit, Finding, Rule, Severity, apply_edits},
    graph::Graph,
    load::{LoadError, Project, Request},
    migrate::{Migration, Rewritten, Root, estate::Estate, renames, tidy::tidy_for},
    release::Release,
    rewrite::{self, Repository, Texts, original_file},
    source::{FileId, Span},
};

/// An edit may have to wait for those inside it, so this bounds how deeply they nest.
const MOST_ROUNDS: usize = 32;

pub(super) struct Drafts<'a> {
    /// Those that nothing has stopped so far.
    pub(super) roots: Vec<Draft<'a>>,
    pub(super) target: Release,
    pub(super) texts: Texts,
    pub(super) changes: BTreeMap<PathBuf, Changed>,
}

pub(super) struct Changed {
    /// A root that reads the file, among `Drafts::roots`.
    pub(super) root: usize,
    pub(super) kinds: BTreeSet<Change>,
}

impl<'a> Drafts<'a> {
    pub(super) fn new(
        roots: &'a [Root],
        requests: &[&Request],
        repository: &Repository,
        Route { declared, target }: Route,
        migration: &mut Migration,
    ) -> Result<Self, LoadError> {
        let texts: Texts = migration.files.iter().map(|it| (it.path.clone(), it.text.clone())).collect();
        let mut drafts = Vec::new();
        for (at, (root, upgrade)) in roots.iter().zip(&mut migration.upgrades).enumerate() {
            if upgrade.is_stopped() {
                continue;
            }
            let original = root.graph.project;
            let request = Request {
                is_half_migrated: false,
                ..requests[at].after_renaming(&upgrade.renamed_variables)
            };
            let detected = repository.release_of(original).filter(|it| !it.is_legacy());
            let later = Request { release: Some(detected.unwrap_or(Release::V0_13)), ..request.clone() };
            let later = rewrite::reread(later, original, &texts)?;
            let mut origin = Origin::of(root, upgrade, declared, &later);
            // The code may be ahead of the state.
            let faults = |it: &Project| it.findings.iter().filter(|it| it.is_error()).count();
            let as_applied = Request { release: Some(origin.code), ..request.clone() };
            if faults(&rewrite::reread(as_applied, original, &texts)?) > faults(&later) {
                origin.code = later.release;
            }
            if origin.release.is_later_than(target) {
                let (name, from) = (root.name(), origin.release.title());
                let message =
                    format!("{name} is on {from}, and a state cannot go back to {}", target.title());
                upgrade.findings.push(Finding::new(Rule::InvalidConfiguration, Severity::Error, message));
                continue;
            }
            let state =
                if upgrade.is_whole { renames::moved_state(root.graph) } else { original.state.clone() };
            let request = Request { upgraded_from: Some(origin.release), ..request };
            drafts.push(Draft { at, original, origin, request, state, findings: Vec::new() });
        }
        Ok(Self { roots: drafts, target, texts, changes: BTreeMap::new() })
    }

    /// Lets `rules` edit each folder, as the given release reads it, until they have nothing left.
    pub(super) fn settle(
        &mut self,
        release: impl Fn(&Draft) -> Release + Sync,
        rules: impl Fn(&mut Visit) + Sync,
    ) -> Result<(), LoadError> {
        for _ in 0..MOST_ROUNDS {
            let read = self.roots.par_iter().map(|it| it.read(&it.request, release(it), &self.texts));
            let projects: Vec<Project> = read.collect::<Result<_, _>>()?;
            let graphs = projects.iter().map(Graph::new).collect_vec();
            let roots = graphs.iter().map(|graph| Root::bare(graph, self.target)).collect_vec();
            let estate = Estate::new(&roots);
            let round = Round::new(&estate, &self.roots, &self.texts, self.target);
            let visit = |folder| {
                let mut visit = round.visit(folder);
                rules(&mut visit);
                (folder.root, visit.finish())
            };
            let visited: Vec<_> = estate.folders.par_iter().map(visit).collect();
            let (mut is_edited, mut findings) = (BTreeSet::new(), Vec::new());
            for (root, (proposals, found)) in visited {
                self.accept(root, &projects[root], proposals, &mut is_edited);
                findings.push((root, found));
            }
            if is_edited.is_empty() {
                for (root, found) in findings {
                    self.roots[root].report(&projects[root], found);
                }
                return Ok(());
            }
        }
        for root in &mut self.roots {
            root.findings.push(rewrite::not_compared(&root.original.files, "its rewrite does not end"));
        }
        Ok(())
    }

    /// Makes the proposals of one folder that overlap no other. A file that another folder links to and has just
    /// edited waits for the next round.
    fn accept(
        &mut self,
        root: usize,
        project: &Project,
        all: Vec<Proposal>,
        is_edited: &mut BTreeSet<PathBuf>,
    ) {
        let files = &project.files;
        let keys: rustc_hash::FxHashMap<FileId, PathBuf> = all
            .iter()
            .flat_map(|it| &it.edits)
            .map(|it| it.span.file)
            .unique()
            .map(|it| (it, files.key(it)))
            .collect();
        // One file may have been read twice.
        let mut taken: BTreeMap<&Path, (FileId, Vec<Edit>)> = BTreeMap::new();
        for Proposal { kinds, edits, note } in all {
            let is_free = |edit: &Edit| {
                let path = &keys[&edit.span.file];
                let earlier = taken.get(path.as_path()).into_iter().flat_map(|(_, edits)| edits);
                let mut earlier = earlier.map(|it| it.span);
                !is_edited.contains(path)
                    && earlier.all(|it| it.end < edit.span.start || edit.span.end < it.start)
            };
            if !edits.iter().all(is_free) {
                continue;
            }
            self.roots[root].report(project, note);
            for edit in edits {
                let path = &keys[&edit.span.file];
                self.changed(path, root).extend(&kinds);
                taken.entry(path).or_insert((edit.span.file, Vec::new())).1.push(edit);
            }
        }
        for (path, (file, edits)) in taken {
            match apply_edits(&files.sources.file(file).text, &with_deletions_joined(edits)) {
                Ok(text) => _ = self.texts.insert(path.into(), text),
                Err(_) => self.roots[root].findings.push(rewrite::not_compared(files, "two edits overlap")),
            }
            is_edited.insert(path.into());
        }
    }

    pub(super) fn changed(&mut self, path: &Path, root: usize) -> &mut BTreeSet<Change> {
        &mut self.changes.entry(path.into()).or_insert(Changed { root, kinds: BTreeSet::new() }).kinds
    }

    /// Lays out each file of code that has been edited.
    pub(super) fn tidy(&mut self) {
        for path in self.changes.keys().filter(|it| it.extension().is_some_and(|it| it == "tf")) {
            self.texts.get_mut(path).into_iter().for_each(|text| *text = tidy_for(text, self.target));
        }
    }

    pub(super) fn finish(self, migration: &mut Migration) {
        for (path, Changed { root, kinds }) in self.changes {
            let Draft { at, original, .. } = self.roots[root];
            let Some(text) = self.texts.get(&path).cloned() else { continue };
            let earlier = |it: &&mut Rewritten| it.path == path;
            if let Some(rewritten) = migration.files.iter_mut().find(earlier) {
                rewritten.text = text;
                rewritten.changes.extend(kinds.into_iter().filter(|it| *it != Change::Layout));
            } else if let Some(file) = original_file(original, &path) {
                let is_code = original.modules.iter().any(|it| it.files.contains(&file));
                let named_at =
                    original.modules[0].files.first().filter(|_| !is_code).map(|&it| Span::new(it, 0..0));
                let holds_values = false;
                migration.files.push(Rewritten {
                    root: at,
                    file,
                    path,
                    named_at,
                    holds_values,
                    text,
                    changes: kinds,
                });
            }
        }
        for Draft { at, mut findings, .. } in self.roots {
            migration.upgrades[at].findings.append(&mut findings);
        }
    }
}

/// Two neighbours that are removed may both take the blank line between them.
fn with_deletions_joined(edits: Vec<Edit>) -> Vec<Edit> {
    let in_order = edits.into_iter().sorted_by_key(|it| (it.span.start, it.span.end));
    let joined = in_order.coalesce(|first, second| {
        if first.text.is_empty() && second.text.is_empty() && second.span.start < first.span.end {
            Ok(Edit::replace(Span { end: first.span.end.max(second.span.end), ..first.span }, ""))
        } else {
            Err((first, second))
        }
    });
    joined.collect()
}
