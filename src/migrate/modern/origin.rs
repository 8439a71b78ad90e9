//! Which release a root comes from.

use itertools::Itertools;

use crate::{
    load::Project,
    migrate::{Root, Upgrade},
    release::{Constraint, Release},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    /// The release that has last applied it.
    pub(crate) release: Release,
    /// The release whose meaning the code has by now.
    pub(super) code: Release,
    /// Something shows that it is 0.12 and not 0.13, which take the same code.
    pub(super) is_certain: bool,
}

impl Origin {
    /// `later` is the root as the release reads it that suits its code best, from 0.12 on.
    pub(super) fn of(root: &Root, upgrade: &Upgrade, declared: Option<Release>, later: &Project) -> Self {
        let project = root.graph.project;
        let is_legacy = upgrade.is_due && root.later.is_none();
        let writer = project.last_writer();
        let from = |release: Release, is_certain| Self {
            release,
            code: if release.needs_migration() { Release::V0_13 } else { release },
            is_certain,
        };
        if is_legacy {
            return from(
                declared.or(writer).filter(|it| it.needs_migration()).unwrap_or(Release::V0_11),
                true,
            );
        }
        let required = later.modules.iter().flat_map(|it| &it.config.terraform.required_versions);
        let required = required.filter_map(|it| Constraint::parse(&it.text)).collect_vec();
        let allowed = |release: &Release| required.iter().all(|it| release.meets(it));
        let pinned = project.pinned_release().map(|(release, _)| release).filter(allowed);
        let locked = project.lock_file().map(|_| {
            let detected = Some(later.release).filter(|it| it.has_lock_file());
            detected.unwrap_or(Release::V0_14)
        });
        let needs_0_13 = later
            .modules
            .iter()
            .flat_map(|it| &it.config.calls)
            .any(|call| call.repetition.expr().is_some() || !call.depends_on.is_empty());
        let candidates = [Release::V0_12, Release::V0_13].into_iter().skip(needs_0_13.into()).filter(allowed);
        let candidates = candidates.collect_vec();
        let installer = project.installer().filter(|it| candidates.contains(it));
        match (declared.or(writer).or(pinned).or(locked).or(installer), candidates.as_slice()) {
            (Some(release), _) => from(release, true),
            (None, [first, others @ ..]) => from(*first, others.is_empty()),
            (None, []) => from(later.release, true),
        }
    }
}

/// Where the states that `release` wrote are kept.
pub(crate) fn backup_folder(release: Release) -> String {
    format!("tfstate-{}", release.to_string().rsplit_once('.').unwrap_or_default().0)
}
