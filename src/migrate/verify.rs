//! Reads the result as 0.12 before it is written, to foresee its first plan and to stop each root
//! whose values would change.

use std::path::PathBuf;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Migration, Root, Upgrade, first_plan, renames};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    graph::Graph,
    load::{Files, LoadError, Request, VariableSource},
    rewrite::{self, Pair, Repository, Texts},
    source::{FileId, Span},
    words::listed,
};

/// The warnings that tell the user of a value which may differ.
const EXPLAINING: [Rule; 4] = [Rule::ChangedValue, Rule::SetOrder, Rule::ByteLength, Rule::UnknownCount];

struct Check<'a> {
    repository: &'a Repository,
    texts: Texts,
    /// The offsets in each file that such a warning points at.
    warned: FxHashMap<PathBuf, Vec<u32>>,
}

pub(super) fn verify(
    roots: &[Root],
    requests: &[&Request],
    repository: &Repository,
    migration: &mut Migration,
) {
    let Migration { files, upgrades, .. } = migration;
    // We render a template as 0.12 does on both sides, so its rewrite would seem to change it.
    let code = files.iter().filter(|it| it.named_at.is_none());
    let texts = code.map(|it| (it.path.clone(), it.text.clone())).collect();
    let warned = upgrades.iter().zip(roots).flat_map(|(upgrade, root)| {
        let explains = |it: &&Finding| it.severity == Severity::Warning && EXPLAINING.contains(&it.rule);
        upgrade
            .findings
            .iter()
            .filter(explains)
            .filter_map(|it| Some((root.files().key(it.span?.file), it.span?.start)))
    });
    let check = Check { repository, texts, warned: warned.into_group_map().into_iter().collect() };
    (requests, roots, upgrades).into_par_iter().for_each(|(request, root, upgrade)| {
        if !upgrade.is_due || upgrade.is_stopped() {
            return;
        }
        if let Err(cause) = check.root(request, root, upgrade) {
            upgrade.findings.push(rewrite::not_compared(root.files(), cause));
        }
    });
}

impl Check<'_> {
    fn root(&self, request: &Request, root: &Root, upgrade: &mut Upgrade) -> Result<(), LoadError> {
        let (project, files) = (root.graph.project, root.files());
        let code = project.modules.iter().flat_map(|module| &*module.files).unique().collect_vec();
        let by_path: FxHashMap<_, _> = code.iter().map(|&&file| (files.key(file), file)).collect();
        let mut own = code.into_iter().chain(&root.variable_files);
        let changes = own.any(|&file| self.texts.contains_key(&files.key(file)));
        if !changes && !upgrade.is_whole {
            return Ok(());
        }
        let mut found = self.compare(request, root, root.graph, upgrade, true)?;
        // Each environment's file is given by itself, as `-var-file` would.
        for &file in root.variable_files.iter().filter(|it| !project.variable_files.contains(it)) {
            if !found.is_empty() || files.is_encrypted(file) {
                continue;
            }
            let request =
                Request { variables: vec![VariableSource::File(files.key(file))], ..request.clone() };
            let original = rewrite::reread(request.clone(), project, &Texts::default())?;
            let place =
                |span: Span| Some(Span { file: *by_path.get(&original.files.key(span.file))?, ..span });
            let note = format!("this is with the values of {}", files.sources.file(file).path.display());
            let more = self.compare(&request, root, &Graph::new(&original), upgrade, false)?.into_iter();
            found.extend(more.map(|it| Finding { span: it.span.and_then(place), ..it }.note(&note)));
        }
        let notes = upgrade.shared_files.iter().map(|&file| self.why_kept(files, file)).collect_vec();
        upgrade.findings.extend(found.into_iter().map(|mut finding| {
            finding.notes.extend(notes.iter().cloned());
            finding.help("write this value in a way that both releases read alike, such as a quoted string")
        }));
        if changes && !upgrade.later_files.is_empty() {
            let paths = upgrade.later_files.iter().map(|&it| files.sources.file(it).path.display());
            let message = format!(
                "values that depend on {} are not compared, since that code is not for 0.11",
                listed(paths, 3)
            );
            upgrade.findings.push(rewrite::unchecked(message));
        }
        Ok(())
    }

    /// The differences, placed in `original`. All else that the result shows is said where it `is_first`.
    fn compare(
        &self,
        request: &Request,
        root: &Root,
        original: &Graph,
        upgrade: &mut Upgrade,
        is_first: bool,
    ) -> Result<Vec<Finding>, LoadError> {
        let request = Request {
            release: Some(root.destination),
            upgraded_from: Some(root.source()),
            ..request.after_renaming(&upgrade.renamed_variables)
        };
        let mut result = rewrite::reread(request, original.project, &self.texts)?;
        result.state = renames::moved_state(original);
        let graph = Graph::new(&result);
        let pair = Pair::new(original, &graph, |object| renames::new_address(original, object));
        let later = upgrade.later_files.iter().map(|&file| root.files().key(file)).collect_vec();
        let is_explained = |span: Span| {
            let path = original.project.files.key(span.file);
            let is_inside = |offset| (span.start..span.end).contains(offset);
            later.contains(&path) || self.warned.get(&path).is_some_and(|it| it.iter().any(is_inside))
        };
        let found = pair.differences(is_explained);
        if !is_first || !found.is_empty() || !upgrade.is_whole {
            return Ok(found);
        }
        let faults = result.findings.iter().filter(|it| it.is_error()).map(|it| {
            let place = it.span.map(|span| format!(" at {}", result.files.sources.locate(span)));
            rewrite::unchecked(format!(
                "0.12 refuses the result{}: {}",
                place.unwrap_or_default(),
                it.message
            ))
        });
        let missing = pair.missing().map(|object| original.address(object)).collect_vec();
        let message = format!(
            "the values of {} are not compared, since 0.12 does not read that code",
            listed(&missing, 3)
        );
        let said = faults.chain((!missing.is_empty()).then(|| rewrite::unchecked(message)));
        let said = said
            .chain(
                root.destination
                    .lists_empty_resources()
                    .then(|| first_plan::surprises(&pair))
                    .into_iter()
                    .flatten(),
            )
            .collect_vec();
        upgrade.refreshes_safely = said.is_empty() && !graph.ids().any(|it| graph.is_uninstalled(it));
        upgrade.findings.extend(said);
        Ok(found)
    }

    fn why_kept(&self, files: &Files, file: FileId) -> String {
        let path = files.key(file);
        let names =
            self.repository.readers(&path).filter(|it| it.later().is_some()).map(rewrite::Reader::name);
        let shown = files.sources.file(file).path.display();
        format!("{shown} stays as it is for {}, on 0.12 or later", listed(names, usize::MAX))
    }
}
