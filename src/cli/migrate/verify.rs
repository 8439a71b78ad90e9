//! Reads the result as 0.12 before it is written, to foresee its first plan and to hold back each
//! root whose values would change.

use std::{path::PathBuf, sync::Arc};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Loaded;
use crate::{
    diagnostic::{Finding, Severity},
    eval,
    graph::Graph,
    load::{self, Request, StateSource},
    migrate::{self, Migration, Root},
    release::Release,
    source::Span,
};

pub(super) fn verify(loaded: &[Loaded], roots: &[Root], migration: &mut Migration) {
    let Migration { files, upgrades } = migration;
    let path = |root: usize, file| loaded[root].project.files.real_path(file);
    let texts = files.iter().filter_map(|it| Some((path(it.root, it.file)?, it.text.clone())));
    let texts = Arc::new(texts.collect::<FxHashMap<_, _>>());
    let warned = upgrades.iter().enumerate().flat_map(|(root, upgrade)| {
        let warnings = upgrade.findings.iter().filter(|finding| finding.severity == Severity::Warning);
        warnings.filter_map(move |it| Some((path(root, it.span?.file)?, it.span?.start)))
    });
    let warned = warned.into_group_map();
    let mut held_back: FxHashSet<PathBuf> = FxHashSet::default();
    for (at, (Loaded { request, project, .. }, upgrade)) in loaded.iter().zip(upgrades).enumerate() {
        if !upgrade.is_whole || upgrade.findings.iter().any(Finding::is_error) {
            continue;
        }
        let request = Request {
            release: Some(Release::V0_12),
            state: StateSource::None,
            edited: Arc::clone(&texts),
            ..request.after_renaming(&upgrade.renamed_variables)
        };
        // A downloaded module may be nothing that 0.12 reads.
        let result = load::project(&request, &eval::constant_text).ok();
        let Some(mut result) = result.filter(|it| !it.findings.iter().any(Finding::is_error)) else {
            continue;
        };
        let Root { graph: original, catalog, variable_files } = &roots[at];
        result.state = migrate::moved_state(original);
        let graph = Graph::new(&result);
        let is_explained = |span: Span| {
            let offsets = path(at, span.file).and_then(|path| warned.get(&path));
            offsets
                .is_some_and(|offsets| offsets.iter().any(|offset| (span.start..span.end).contains(offset)))
        };
        // A rewrite keeps the blocks and their order, so each object has the same id on both sides.
        if original.len() != graph.len() {
            continue;
        }
        let found = migrate::differences(original, &graph, catalog, is_explained);
        if found.is_empty() {
            let surprises = migrate::surprises(original, &graph, catalog);
            upgrade.refreshes_safely =
                surprises.is_empty() && !graph.ids().any(|it| graph.is_uninstalled(it));
            upgrade.findings.extend(surprises);
        } else {
            let own = project.modules.iter().flat_map(|module| &*module.files).chain(variable_files);
            held_back.extend(own.filter_map(|&file| path(at, file)));
            upgrade.findings.extend(found);
        }
        upgrade.sort_findings(&project.files.sources);
    }
    if !held_back.is_empty() {
        files.retain(|it| path(it.root, it.follows).is_none_or(|path| !held_back.contains(&path)));
    }
}
