//! What is kept of one root's analysis.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{
    Pool,
    ignore::{self, Comment},
    slashed,
};
use crate::{
    diagnostic::{Finding, Rule},
    load::Project,
    release::Release,
    rules::{Analysis, Outcome},
    settings::Severities,
    source::Span,
};

/// Its spans lead into the [`Pool`].
pub(crate) struct Root {
    /// From the working directory.
    pub(crate) name: String,
    /// Absolute, with every link followed.
    pub(crate) folder: PathBuf,
    pub(crate) release: Release,
    pub(crate) release_origin: String,
    /// With only the findings that are reported, at the severities of the settings. Its stages are whole.
    pub(crate) analysis: Analysis,
    /// Where a finding that has no place of its own is shown.
    pub(crate) anchor: Span,
    /// The line that `plan` would sum it up with, and the commands below that line.
    pub(crate) summary: String,
    pub(crate) commands: Vec<String>,
    /// How many findings comments and settings silence.
    pub(crate) ignored: usize,
    /// How many findings its record accepts.
    pub(crate) accepted: usize,
    pub(crate) drift: Option<Drift>,
    pub(super) comments: Vec<Comment>,
    /// Where those of its files lead that are links.
    links: Vec<PathBuf>,
    severities: Severities,
}

/// How a root differs from its record.
pub(crate) enum Drift {
    /// A finding is new, or the stages are others. It holds the diff.
    Worse(String),
    /// A recorded finding is gone, or milder.
    Better,
}

impl Root {
    pub(crate) fn new(
        project: &Project,
        mut analysis: Analysis,
        severities: Severities,
        pool: &Pool,
    ) -> Self {
        let files = &project.files;
        let found = std::mem::take(&mut analysis.findings);
        let total = found.len();
        let (found, comments) = ignore::apply(project, found, analysis.outcome, pool);
        let own = project.modules.iter().take(1).flat_map(|root| root.files.iter().copied());
        let main = own.min_by_key(|&file| !files.sources.file(file).path.ends_with("main.tf"));
        let mut root = Self {
            name: slashed(&files.shown_root),
            folder: files.own_folder().into(),
            release: project.release,
            release_origin: project.release_origin.clone(),
            analysis,
            anchor: pool
                .span(files, files.source_span().unwrap_or(Span::new(main.unwrap_or_default(), 0..0))),
            summary: String::new(),
            commands: Vec::new(),
            ignored: total - found.len(),
            accepted: 0,
            drift: None,
            comments,
            links: project
                .modules
                .iter()
                .flat_map(|it| it.files.iter())
                .unique()
                .filter(|it| files.is_linked(**it))
                .filter_map(|it| files.real_path(*it))
                .collect(),
            severities,
        };
        for finding in found {
            root.add(pool.finding(files, finding));
        }
        root
    }

    /// At the severity that the settings give its rule. A note tells of something harmless, and stays a note.
    pub(crate) fn add(&mut self, finding: Finding) {
        let severity = match self.severities.get(&finding.rule) {
            Some(None) => return self.ignored += 1,
            Some(&Some(severity)) if finding.is_problem() => severity,
            _ => finding.severity,
        };
        self.analysis.findings.push(Finding { severity, ..finding });
    }

    /// The findings that fail a check.
    pub(crate) fn problems(&self) -> impl Iterator<Item = &Finding> {
        self.analysis.findings.iter().filter(|finding| finding.is_problem())
    }

    /// Whether an error is reported that no unknown value causes, and that Terraform would stop at.
    pub(crate) fn is_invalid(&self) -> bool {
        let is_own = |rule| matches!(rule, Rule::UnusedIgnore | Rule::ChangedStages);
        self.analysis.outcome == Outcome::Invalid
            && self.problems().any(|it| it.is_error() && it.causes.is_empty() && !is_own(it.rule))
    }
}

/// Gives a finding to each comment that no root uses, unless a root that was not checked may.
pub(crate) fn report_unused(
    roots: &mut [Root],
    pool: &Pool,
    mut has_other_callers: impl FnMut(&Path) -> bool,
) {
    // A file that is linked into many folders is one file.
    let identity = |comment: &Comment| {
        (crate::load::real_path(&pool.sources.file(comment.name.file).path).ok(), comment.name.start)
    };
    let all = roots.iter().flat_map(|root| &root.comments);
    let used: rustc_hash::FxHashSet<_> = all.filter(|comment| comment.is_used).map(identity).collect();
    for root in roots {
        for comment in std::mem::take(&mut root.comments) {
            let name = pool.sources.text(comment.name);
            if !(used.contains(&identity(&comment))
                || ignore::is_rule(name) && has_other_callers(&comment.folder))
            {
                root.add(ignore::unused(name).at(comment.name));
            }
        }
    }
}

/// Drops each folder that is invalid by itself only in files which other roots link to. Those check them in their place.
pub(crate) fn drop_fragments(roots: &mut Vec<Root>, pool: &Pool) {
    let linked: rustc_hash::FxHashSet<_> =
        roots.iter_mut().flat_map(|it| std::mem::take(&mut it.links)).collect();
    let is_shared = |finding: &Finding| {
        let path = finding.span.map(|it| &pool.sources.file(it.file).path).filter(|it| !it.is_symlink());
        path.and_then(|it| crate::load::real_path(it).ok()).is_some_and(|it| linked.contains(&it))
    };
    roots.retain(|root| {
        !root.is_invalid()
            || !root
                .problems()
                .filter(|it| it.is_error())
                .all(|it| it.rule == Rule::UndeclaredReference && is_shared(it))
    });
}
