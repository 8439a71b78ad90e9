//! The findings and stages that a team has accepted, and how a root now differs from them.

mod file;

use std::path::{Path, PathBuf};

use file::{Contents, Line, Recorded};
use itertools::Itertools;
use similar::TextDiff;

use crate::{
    check::{Drift, Root, slashed},
    diagnostic::{Finding, Rule, Severity},
    load::{self, LoadError},
    source::Sources,
    stage::Stage,
};

pub(crate) const FILE_NAME: &str = ".tfstage-record.toml";

pub(crate) struct Record {
    /// Absolute, with every link to its folder followed.
    path: PathBuf,
    contents: Contents,
}

impl Record {
    pub(crate) fn empty(path: PathBuf) -> Self {
        Self { path, contents: Contents::default() }
    }

    pub(crate) fn read(path: PathBuf) -> Result<Self, LoadError> {
        Ok(Self { contents: load::read_own_file(&path, Contents::parse)?, path })
    }

    pub(crate) fn text(&self) -> String {
        self.contents.text()
    }

    /// The folders of its roots.
    pub(crate) fn roots(&self) -> impl Iterator<Item = PathBuf> {
        self.contents.roots.keys().map(|name| path_clean::clean(self.folder().join(name)))
    }

    pub(crate) fn holds(&self, folder: &Path) -> bool {
        self.contents.roots.contains_key(&self.name_of(folder))
    }

    pub(crate) fn remove(&mut self, folder: &Path) {
        self.contents.roots.remove(&self.name_of(folder));
    }

    pub(crate) fn insert(&mut self, root: &Root, sources: &Sources) {
        self.contents.roots.insert(self.name_of(&root.folder), self.present(root, sources));
    }

    /// Takes from `root` the findings that are accepted, and gives it one for stages that are not.
    pub(crate) fn apply(&self, root: &mut Root, sources: &Sources) {
        let Some(recorded) = self.contents.roots.get(&self.name_of(&root.folder)) else { return };
        let present = self.present(root, sources);
        let (allowed, found) = (tally(recorded), tally(&present));
        // Of two findings on one object, nothing says which is the new one, so both are shown.
        let is_accepted = |finding: &mut Finding| {
            let subject = self.line(finding, sources).subject;
            let counts = found.get(&subject).zip(allowed.get(&subject));
            finding.is_problem()
                && counts.is_some_and(|(found, allowed)| {
                    found.all <= allowed.all && found.errors <= allowed.errors
                })
        };
        root.accepted = root.analysis.findings.extract_if(.., is_accepted).count();
        if root.is_invalid() || present == *recorded {
            return;
        }
        if present.stages != recorded.stages {
            root.add(changed_stages(&root.name, recorded, &present));
        }
        let name = slashed(&load::from_working_folder(&self.path));
        let (before, after) = (file::text(recorded), file::text(&present));
        let diff = TextDiff::from_lines(&before, &after)
            .unified_diff()
            .header(&format!("{} in {name}", root.name), &format!("{} now", root.name))
            .to_string();
        root.drift = Some(if root.problems().next().is_some() { Drift::Worse(diff) } else { Drift::Better });
    }

    fn present(&self, root: &Root, sources: &Sources) -> Recorded {
        let targets =
            |stage: &Stage| stage.targets.iter().map(|it| it.address.to_string()).sorted().collect();
        Recorded {
            findings: root.problems().map(|finding| self.line(finding, sources)).sorted().collect(),
            stages: root.analysis.stages.as_ref().map(|stages| stages.iter().map(targets).collect()),
        }
    }

    /// It holds no message, since those are reworded from one release of tfstage to the next.
    fn line(&self, finding: &Finding, sources: &Sources) -> Line {
        let file = || Some(self.name_of(&load::real_path(&sources.file(finding.span?.file).path).ok()?));
        let object = finding.address.clone().or_else(file);
        let subject = [finding.rule.name()].into_iter().chain(object.as_deref()).join(" ");
        Line { subject, is_error: finding.is_error() }
    }

    fn name_of(&self, path: &Path) -> String {
        slashed(&path_clean::clean(pathdiff::diff_paths(path, self.folder()).as_deref().unwrap_or(path)))
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

#[derive(Default)]
struct Tally {
    all: usize,
    errors: usize,
}

fn tally(recorded: &Recorded) -> std::collections::HashMap<&String, Tally> {
    let lines = recorded.findings.iter().into_grouping_map_by(|line| &line.subject);
    lines.fold_with(
        |_, _| Tally::default(),
        |so_far, _, line| Tally { all: so_far.all + 1, errors: so_far.errors + usize::from(line.is_error) },
    )
}

fn changed_stages(root: &str, recorded: &Recorded, present: &Recorded) -> Finding {
    let applies = |it: &Recorded| match it.stages.as_ref().map(Vec::len) {
        None => "an edit by hand".into(),
        Some(0) => "1 apply".into(),
        Some(stages) => format!("{} applies", stages + 1),
    };
    let root = if root == "." { "this root" } else { root };
    let message = match (applies(present), applies(recorded)) {
        (now, then) if now == then => format!("the stages of {root} have other targets than those recorded"),
        (now, then) => format!("{root} needs {now}, where the record has {then}"),
    };
    Finding::new(Rule::ChangedStages, Severity::Error, message)
}
