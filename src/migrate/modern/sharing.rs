//! The roots outside the run that read a file which changes.

use itertools::Itertools;

use super::{
    drafts::{Changed, Drafts},
    note, verify, warning,
};
use crate::{
    diagnostic::{Finding, Rule},
    load::{self, Request},
    release::{Constraint, Release},
    rewrite::{self, Reader, Repository, original_file, shared_file},
};

pub(super) fn agree(drafts: &mut Drafts, repository: &Repository) {
    let outside = outside(drafts, repository);
    let (mut found, mut is_unchanged) = (Vec::new(), rustc_hash::FxHashMap::default());
    for (path, Changed { root, kinds }) in &drafts.changes {
        let original = drafts.roots[*root].original;
        let is_code = path.extension().is_some_and(|it| it == "tf" || it == "json");
        let mut objectors = Vec::new();
        for (at, reader) in outside.iter().enumerate() {
            if !(reader.paths.contains(path) || (!is_code && !reader.names(path).is_empty())) {
                continue;
            }
            let cannot_run = reader.later().is_none()
                || (kinds.iter().any(|it| it.leaves_old_releases()) && !follows(reader, drafts.target));
            if cannot_run || !*is_unchanged.entry(at).or_insert_with(|| keeps_values(reader, drafts)) {
                objectors.push((reader.name(), cannot_run));
            }
        }
        let Some(file) = original_file(original, path).filter(|_| !objectors.is_empty()) else { continue };
        let names = objectors.iter().map(|(name, _)| name).join(", ");
        // Outside Git the two may have nothing to do with each other, and an old release stops at new code.
        let finding = if !repository.is_git && is_code && objectors.iter().all(|(_, cannot_run)| *cannot_run)
        {
            let shown = original.files.sources.file(file).path.display();
            warning(
                Rule::SharedFile,
                format!(
                    "the rewrite of {shown} is for {}, and an older release runs it in {names} too",
                    drafts.target.series()
                ),
            )
        } else {
            shared_file(&original.files, file, [names])
        };
        let together = format!(
            "migrate them together: `tfstage migrate {} --recursive --to {}`",
            load::from_working_folder(&repository.top).display(),
            drafts.target
        );
        found.push((*root, finding.help(together).help("give this root a copy of its own")));
    }
    found.extend(state_readers(&outside, drafts).map(|it| (0, it)));
    for (root, finding) in found {
        drafts.roots[root].findings.push(finding);
    }
}

pub(super) fn outside<'r>(drafts: &Drafts, repository: &'r Repository) -> Vec<&'r Reader> {
    let is_outside =
        |it: &&Reader| drafts.roots.iter().all(|draft| draft.original.files.root != it.project.files.root);
    repository.roots.iter().filter(is_outside).collect()
}

/// Whether something shows that it can run code that is written for the target. Its looks do not.
fn follows(Reader { project, request, .. }: &Reader, target: Release) -> bool {
    let required = project.modules[0]
        .config
        .terraform
        .required_versions
        .iter()
        .filter_map(|it| Constraint::parse(&it.text));
    let shown =
        request.release.or(project.last_writer()).or(project.pinned_release().map(|(release, _)| release));
    let is_later = project.lock_file().is_some()
        || required.into_iter().any(|it| !Release::V0_12.meets(&it) && !Release::V0_13.meets(&it));
    shown
        .or(is_later.then_some(project.release))
        .is_some_and(|it| it.has_lock_file() && !target.is_later_than(it))
}

fn keeps_values(reader: &Reader, drafts: &Drafts) -> bool {
    let request = Request { release: Some(reader.project.release), ..reader.request.clone() };
    rewrite::reread(request, &reader.project, &drafts.texts).is_ok_and(|after| {
        let faults = |it: &[Finding]| it.iter().filter(|it| it.is_error()).count();
        faults(&after.findings) <= faults(&reader.project.findings)
            && verify::differences(&reader.project, &after, None).is_empty()
    })
}

fn state_readers(outside: &[&Reader], drafts: &Drafts) -> Option<Finding> {
    let reads_state = |it: &&&Reader| {
        let mut resources = it.project.modules.iter().flat_map(|it| &it.config.resources);
        it.later().is_none() && resources.any(|it| it.name.kind == "terraform_remote_state")
    };
    let names = outside.iter().filter(reads_state).map(|it| it.name()).collect_vec();
    let message = format!(
        "0.11 cannot read a state of {}, and `terraform_remote_state` stands in {}",
        drafts.target.series(),
        crate::words::listed(&names, 3)
    );
    (!names.is_empty() && !drafts.roots.is_empty()).then(|| {
        note(Rule::SharedFile, message).help("if one of them reads this state, migrate them together")
    })
}
