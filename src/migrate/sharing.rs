//! A file gets one new text, which has to suit each root that reads it, and a root is written whole or not at all.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use itertools::Itertools;
use serde_json::Value as Json;
use smol_str::SmolStr;

use super::{Migration, Rewritten, Root, names, tidy::tidy};
use crate::{
    config,
    diagnostic::{Edit, Finding, Rule, Severity, apply_edits},
    load::{self, Files, Project},
    release::Release,
    rewrite::{Reader, Repository, shared_file},
    source::Span,
    syntax::{Expr, ExprKind},
};

impl Migration {
    /// Leaves one text for each file that changes, and stops the roots where there is none that suits all.
    pub(super) fn agree(&mut self, roots: &[Root], repository: &Repository) {
        let by_path = std::mem::take(&mut self.files).into_iter().into_group_map_by(|it| it.path.clone());
        for (path, drafts) in by_path.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
            let changes = |it: &Rewritten| it.text != roots[it.root].files().sources.file(it.file).text;
            if !drafts.iter().any(changes) {
                continue;
            }
            let candidates = drafts.iter().cloned().chain(combined(&drafts, roots));
            let judged = candidates
                .unique_by(|it| it.text.clone())
                .map(|it| (it.objectors(&path, &drafts, roots, repository), it));
            let Some((objectors, chosen)) = judged.min_by_key(|(objectors, _)| objectors.len()) else {
                continue;
            };
            if !objectors.is_empty() {
                self.upgrades[chosen.root].findings.push(chosen.objection(&objectors, roots, repository));
            }
            if changes(&chosen) {
                self.files.push(chosen);
            }
        }
    }

    /// Drops the files of each root that has an error, and of each that needs one of those files.
    pub(crate) fn hold_back(&mut self, roots: &[Root]) {
        let mut readers: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
        for (at, root) in roots.iter().enumerate() {
            let code = root.graph.project.modules.iter().flat_map(|module| &*module.files);
            for &file in code.chain(&root.variable_files).unique() {
                readers.entry(root.files().key(file)).or_default().push(at);
            }
        }
        loop {
            let upgrades = &mut self.upgrades;
            let held = self.files.extract_if(.., |it| {
                let files = roots[it.root].files();
                let own = readers.get(&files.key(it.named_at.map_or(it.file, |span| span.file)));
                let (stopped, others): (Vec<usize>, _) =
                    own.into_iter().flatten().partition(|&&root| upgrades[root].is_stopped());
                let Some(&cause) = stopped.first() else { return false };
                for other in others {
                    let message = format!(
                        "nothing of {} is written, since it shares {} with {}, which has an error",
                        roots[other].name(),
                        files.sources.file(it.file).path.display(),
                        roots[cause].name()
                    );
                    upgrades[other].findings.push(Finding::new(Rule::SharedFile, Severity::Error, message));
                }
                true
            });
            if held.count() == 0 {
                break;
            }
        }
    }
}

impl Rewritten {
    /// The roots that this text does not suit, and for each whether it is only left out of the run.
    fn objectors(
        &self,
        path: &Path,
        drafts: &[Self],
        roots: &[Root],
        repository: &Repository,
    ) -> BTreeMap<String, bool> {
        let files = roots[self.root].files();
        let is_outside = |it: &Reader| !roots.iter().any(|root| root.files().root == it.project.files.root);
        let is_left_out = |it: &Reader| is_outside(it) && it.later().is_none();
        let readers: Vec<_> = if self.named_at.is_some() {
            // Only a `template_file` that is rewritten along with it gives the same text afterwards.
            let alike = drafts.iter().filter(|it| it.text == self.text);
            let places: BTreeSet<_> =
                alike.filter_map(|it| Some(place(roots[it.root].files(), it.named_at?))).collect();
            let minds = |it: &&Reader| {
                let follows = |span: &Span| {
                    places.contains(&place(&it.project.files, *span))
                        && !is_outside(it)
                        && it.later().is_none()
                };
                !it.names(path).iter().all(follows)
            };
            repository.roots.iter().filter(minds).collect()
        } else {
            let old = &files.sources.file(self.file).text;
            let minds = |it: &&Reader| !self.reads_alike(files, old, &it.project, roots[self.root].source());
            repository.readers(path).filter(|it| is_left_out(it)).filter(minds).collect()
        };
        let differs = |other: &&Self| {
            !self.reads_alike(
                files,
                &other.text,
                roots[other.root].graph.project,
                roots[other.root].destination,
            )
        };
        let inside = drafts.iter().filter(differs).map(|other| (roots[other.root].name(), false));
        readers.into_iter().map(|it| (it.name(), is_left_out(it))).chain(inside).collect()
    }

    fn objection(
        &self,
        objectors: &BTreeMap<String, bool>,
        roots: &[Root],
        repository: &Repository,
    ) -> Finding {
        let files = roots[self.root].files();
        let mut finding = shared_file(files, self.file, objectors.keys());
        if objectors.values().all(|is_left_out| *is_left_out) {
            // Unlike a variable file or a template, code for 0.12 stops 0.11 before it does harm.
            if !repository.is_git && !self.holds_values && self.named_at.is_none() {
                let (path, names) =
                    (files.sources.file(self.file).path.display(), objectors.keys().join(", "));
                let message = format!("the rewrite of {path} is for 0.12, and 0.11 runs it in {names} too");
                finding = Finding::new(Rule::SharedFile, Severity::Warning, message);
            }
            let top = load::from_working_folder(&repository.top);
            finding = finding
                .help(format!("migrate them together: `tfstage migrate {} --recursive`", top.display()));
        }
        finding.help("give this root a copy of its own")
    }

    /// Whether this text gives `reader` all that `other` would.
    fn reads_alike(&self, files: &Files, other: &str, reader: &Project, release: Release) -> bool {
        if self.text == other || self.named_at.is_some() {
            return self.text == other;
        }
        if !self.holds_values {
            return tidy(other) == self.text;
        }
        let values = |text: &str| {
            let tree = files.parse_edited(self.file, text, release, true).ok()?;
            let own = config::values(tree.body).into_iter().filter(|it| declares(reader, &it.name.text));
            Some(
                own.map(|it| (it.name.text, constant(files, &it.value, release)))
                    .collect::<BTreeMap<SmolStr, _>>(),
            )
        };
        values(&self.text).is_some_and(|own| Some(own) == values(other))
    }
}

/// One variable file in which each value is as the last root that declares it would write it.
fn combined(drafts: &[Rewritten], roots: &[Root]) -> Option<Rewritten> {
    let (first, others) =
        drafts.split_first().filter(|(it, others)| it.holds_values && !others.is_empty())?;
    let (files, destination) = (roots[first.root].files(), roots[first.root].destination);
    let items = |text| Some(files.parse_edited(first.file, text, destination, true).ok()?.body.items);
    let (own, mut edits) = (items(&first.text)?, BTreeMap::new());
    for other in others {
        for (at, (old, new)) in own.iter().zip(items(&other.text)?).enumerate() {
            if declares(roots[other.root].graph.project, &new.name().text) {
                edits.insert(at, Edit::replace(old.span(), files.sources.text(new.span())));
            }
        }
    }
    let text = apply_edits(&first.text, edits.values()).ok()?;
    Some(Rewritten {
        text: if files.is_json(first.file, destination) { text } else { tidy(&text) },
        ..first.clone()
    })
}

/// Under its old name or its new one.
fn declares(project: &Project, name: &str) -> bool {
    let root = &project.modules[0].config;
    root.variables.iter().any(|it| it.name == name || names::variable(root, &it.name) == name)
}

/// The same for every root that reads the file.
fn place(files: &Files, span: Span) -> (PathBuf, u32) {
    (files.key(span.file), span.start)
}

/// A value of a variable file, in a form that is equal wherever `release` reads the same.
fn constant(files: &Files, value: &Expr, release: Release) -> Json {
    let inner = |value: &Expr| constant(files, value, release);
    match &value.kind {
        ExprKind::Bool(truth) if release.has_loose_variables() => u8::from(*truth).to_string().into(),
        ExprKind::Integer(number) if release.has_loose_variables() => number.to_string().into(),
        ExprKind::String(text) => text.as_str().into(),
        ExprKind::List(elements) => elements.iter().map(inner).collect(),
        ExprKind::Record(body) => config::values(body.clone())
            .iter()
            .map(|it| (it.name.text.to_string(), inner(&it.value)))
            .collect(),
        ExprKind::Object(entries) => {
            entries.iter().map(|(key, it)| (inner(key).to_string(), inner(it))).collect()
        }
        _ => serde_json::json!({ "written": files.sources.text(value.span) }),
    }
}
