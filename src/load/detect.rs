//! Finds the release when the user names none.

use std::cmp::Reverse;

use super::{
    LoadError, Loader, Project, hints::VersionHints, listing::is_for_opentofu, pins::pinned,
    surroundings::LOCK_FILE,
};
use crate::{
    config::TerraformBlock,
    diagnostic::Rule,
    release::{Constraint, Release},
    state::State,
};

const SYNTAX: &str = "the syntax";

impl Loader<'_> {
    /// Takes a pinned release, or else reads the project as each likely one until it fits.
    pub(super) fn detect(&self, settings: &TerraformBlock, state: &State) -> Result<Project, LoadError> {
        let required = constraints(settings);
        let working = self.request.working.as_ref();
        let chosen = working.and_then(|it| it.runs_opentofu());
        let is_run = |release: &Release| {
            working.is_none() || (!release.is_legacy() && chosen.is_none_or(|it| it == release.is_opentofu()))
        };
        let is_allowed = |release: &Release| {
            let is_required = required.iter().all(|constraint| release.meets(constraint));
            is_run(release) && (release.leaves_required_version_to_terraform() || is_required)
        };
        let opentofu = match chosen {
            Some(is_opentofu) => is_opentofu.then_some("the binary that Terragrunt picks"),
            None => self.sign_of_opentofu()?.or(self.request.runs_opentofu.then_some("the command")),
        };
        let pins = pinned(working.map_or(&self.root, |it| &it.own))
            .into_iter()
            .filter(|(release, _)| is_allowed(release));
        let pin = pins
            .min_by_key(|(release, _)| release.is_opentofu() != (opentofu.is_some() || state.by_opentofu));
        if let Some((release, file)) = pin {
            return self.read_as(release, file);
        }

        let writer = state.written_by.as_ref().and_then(|version| Release::named(version, state.by_opentofu));
        let mut trials = candidates(&required);
        trials.retain(|(release, _)| is_run(release));
        let has_run_later = writer.is_some_and(|writer| !writer.is_legacy())
            || self.root.join(LOCK_FILE).exists()
            || self.files().left_by_later_release().is_some();
        if has_run_later || !settings.required_providers.is_empty() {
            trials.sort_by_key(|(release, _)| release.is_legacy());
        }
        trials.splice(..0, writer.filter(is_allowed).map(|writer| (writer, "the state")));
        if let Some(origin) = opentofu.or(state.by_opentofu.then_some("the state")) {
            trials.sort_by_key(|(release, _)| !release.is_opentofu());
            trials.iter_mut().take(1).for_each(|trial| trial.1 = origin);
        }

        let mut best: Option<(Misfit, Project)> = None;
        for (release, origin) in trials {
            let project = self.read_as(release, origin)?;
            let misfit =
                Misfit::of(&project, origin != SYNTAX || required.iter().any(Constraint::names_legacy));
            if misfit == Misfit::default() {
                return Ok(project);
            }
            best = best.filter(|(least, _)| *least <= misfit).or(Some((misfit, project)));
        }
        let newest = if chosen == Some(true) { Release::TOFU } else { Release::V1 };
        best.map_or_else(|| self.read_as(newest, SYNTAX), |(_, project)| Ok(project))
    }

    fn sign_of_opentofu(&self) -> Result<Option<&'static str>, LoadError> {
        let files = self.files();
        if files.configuration_names(&self.root, true)?.iter().any(|name| is_for_opentofu(name)) {
            return Ok(Some("the .tofu files"));
        }
        let lock = files.optional_text(&self.root.join(LOCK_FILE))?;
        Ok(lock.filter(|text| text.contains("\"registry.opentofu.org/")).map(|_| LOCK_FILE))
    }
}

fn constraints(settings: &TerraformBlock) -> Vec<Constraint> {
    settings.required_versions.iter().filter_map(|text| Constraint::parse(&text.text)).collect()
}

/// The releases to try, each with what would have chosen it.
fn candidates(required: &[Constraint]) -> Vec<(Release, &'static str)> {
    let allowed = Release::candidates(required);
    let is_settled =
        !required.is_empty() && allowed.iter().all(|it| it.is_legacy() == allowed[0].is_legacy());
    let releases = if allowed.is_empty() { Release::candidates(&[]) } else { allowed.clone() };
    let origin =
        |release| if is_settled && allowed.first() == Some(&release) { "required_version" } else { SYNTAX };
    releases.into_iter().map(|release| (release, origin(release))).collect()
}

/// How badly a release suits a project, the gravest first. The default is a perfect fit.
#[derive(Default, Eq, Ord, PartialEq, PartialOrd)]
struct Misfit {
    /// After a syntax error, how many bytes were parsed.
    parsed: Option<Reverse<usize>>,
    errors: usize,
    /// The modules that require a release on the other side of 0.12.
    objections: usize,
    /// It is written for other releases, or it is 0.11 with nothing to suggest so.
    is_foreign: bool,
}

impl Misfit {
    fn of(project: &Project, is_suggested: bool) -> Self {
        let (release, findings) = (project.release, &project.findings);
        let modules = itertools::Itertools::unique_by(project.modules.iter(), |module| module.files.first());
        let modules: Vec<_> = modules.collect();
        let length = |file| project.files.sources.file(file).text.len();
        let faults =
            findings.iter().filter(|finding| finding.rule == Rule::Syntax).filter_map(|finding| finding.span);
        let unparsed =
            faults.map(|span| length(span.file) - span.start as usize).reduce(|sum, more| sum + more);
        let files = modules.iter().flat_map(|module| &*module.files).chain(&project.variable_files);
        let total: usize = files.map(|&file| length(file)).sum();
        let objects = |settings: &TerraformBlock| {
            let required = constraints(settings);
            !required.is_empty()
                && Release::candidates(&required).iter().all(|other| other.is_legacy() != release.is_legacy())
        };
        let hints =
            modules.iter().map(|module| module.hints).fold(VersionHints::default(), VersionHints::and);
        Self {
            parsed: unparsed.map(|unparsed| Reverse(total.saturating_sub(unparsed))),
            errors: findings.iter().filter(|finding| finding.is_error()).count(),
            objections: modules.iter().filter(|module| objects(&module.config.terraform)).count(),
            is_foreign: if release.is_legacy() {
                hints.later || !(hints.legacy || is_suggested)
            } else {
                hints.list_or_map_call && !release.takes(crate::release::Construct::ListOrMapCall)
            },
        }
    }
}
