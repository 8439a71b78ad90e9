//! What `migrate` has to say besides its diff: what changes, what needs a person, and the steps.

use std::path::Path;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{counted, findings, inert, json, markdown::Markdown, script, shell::posix};
use crate::{diagnostic::Finding, migrate::Change, release::Release, runbook::Phase, source::Sources};

pub(crate) struct Report<'a> {
    pub(crate) target: Release,
    pub(crate) roots: Vec<RootReport<'a>>,
    pub(crate) files: Vec<&'a Path>,
    /// With the number of files that each touches.
    pub(crate) changes: Vec<(Change, usize)>,
    pub(crate) is_written: bool,
}

/// What there is to say of one root.
pub(crate) struct RootReport<'a> {
    pub(crate) folder: &'a Path,
    pub(crate) sources: &'a Sources,
    pub(crate) from: Release,
    pub(crate) findings: Vec<Finding>,
    /// Before the rewrite, and from there on.
    pub(crate) phases: Vec<Phase>,
}

impl Report<'_> {
    /// For under the diff.
    pub(crate) fn text(&self, verbose: bool) -> String {
        format!("{}{}\n{}", self.findings_text(verbose), self.totals(), self.commands())
    }

    /// For a reader who has seen no diff.
    pub(crate) fn summary(&self, verbose: bool) -> String {
        let changes = self
            .changes
            .iter()
            .map(|(it, files)| format!("  {:>9}  {}\n", counted(*files, "file"), it.title()))
            .join("");
        let findings = self.findings_text(verbose);
        let section =
            |text: &str| if text.is_empty() { String::new() } else { format!("\n{}\n", text.trim_end()) };
        format!(
            "{}. {}\n{}{}{}",
            self.route(),
            self.totals(),
            section(&changes),
            section(&findings),
            self.commands()
        )
    }

    /// The description of a pull request.
    pub(crate) fn markdown(&self) -> String {
        let mut page = Markdown::new(format!("### {}\n\n{}\n", self.route(), self.totals()));
        if !self.changes.is_empty() {
            let rows =
                self.changes.iter().map(|(it, files)| format!("| {} | {files} |\n", it.title())).join("");
            page.line(&format!("| What changes | Files |\n| --- | --- |\n{rows}"));
        }
        let (problems, notes): (Vec<_>, Vec<_>) = self.all_findings().partition(|(_, it)| it.is_problem());
        let plain = |all: Vec<(&Sources, &Finding)>| {
            all.iter().map(|(sources, it)| findings::plain(sources, it)).collect_vec()
        };
        page.section("What needs a person", "text", plain(problems));
        page.section(
            "Steps",
            "sh",
            Some(self.commands().trim_start().to_owned()).filter(|it| !it.is_empty()),
        );
        page.section("Notes", "text", plain(notes));
        page.finish("tfstage migrate")
    }

    pub(crate) fn json(&self, diff: &str) -> String {
        let steps = self
            .in_order()
            .flat_map(|(_, phase)| phase.steps.iter().map(|it| (it, phase.release)))
            .collect_vec();
        let step = |(step, release): &(&crate::runbook::Step, Release)| json!({ "terraform": step.runs_terraform().then(|| release.to_string()), "command": posix::line(step), "reason": step.reason });
        json::document(&json!({
            "format_version": json::FORMAT_VERSION,
            "written": self.is_written,
            "files": self.files.iter().map(|it| it.to_string_lossy()).collect::<Value>(),
            "diff": diff,
            "findings": self.all_findings().map(|(sources, it)| json::finding(sources, it)).collect::<Value>(),
            "commands": steps.iter().map(|(it, _)| posix::line(it)).collect::<Value>(),
            "steps": steps.iter().map(step).collect::<Value>(),
        }))
    }

    pub(crate) fn all_findings(&self) -> impl Iterator<Item = (&Sources, &Finding)> {
        self.roots.iter().flat_map(|root| root.findings.iter().map(|it| (root.sources, it)))
    }

    /// `From Terraform 0.12.31 to OpenTofu 1.11.5`
    fn route(&self) -> String {
        let from = self
            .roots
            .iter()
            .map(|it| it.from)
            .filter(|it| *it != self.target)
            .unique()
            .map(Release::title)
            .join(", ");
        if from.is_empty() {
            format!("To {}", self.target.title())
        } else {
            format!("From {from} to {}", self.target.title())
        }
    }

    fn totals(&self) -> String {
        let count = counted(self.files.len(), "file");
        let made = match (self.files.is_empty(), self.is_written) {
            (true, _) if self.all_findings().any(|(_, it)| it.is_error()) => "Nothing is rewritten.".into(),
            (true, _) => "Nothing to rewrite.".into(),
            (_, true) => format!("Rewrote {count}."),
            (_, false) => format!("Found {count} to rewrite; --write makes the change."),
        };
        match self.all_findings().filter(|(_, it)| it.is_problem()).count() {
            0 => made,
            left => format!("{made} Left for a person: {}.", counted(left, "place")),
        }
    }

    fn findings_text(&self, verbose: bool) -> String {
        self.roots.iter().map(|it| findings::text(it.sources, &it.findings, verbose)).collect()
    }

    /// With several roots, all that needs the old release comes before the one rewrite.
    fn in_order(&self) -> impl Iterator<Item = (&RootReport<'_>, &Phase)> {
        let phases =
            (0..2).flat_map(|at| self.roots.iter().filter_map(move |it| Some((it, it.phases.get(at)?))));
        phases.filter(|(_, phase)| !phase.steps.is_empty())
    }

    fn commands(&self) -> String {
        let text = |(root, phase): (&RootReport, &Phase)| {
            let folder = path_clean::clean(root.folder);
            let place = if self.roots.len() > 1 {
                format!("{}: ", inert(&folder.to_string_lossy()))
            } else {
                String::new()
            };
            format!("\n# {place}{}\n{}", phase.heading, script::lines(&phase.steps))
        };
        self.in_order().map(text).collect()
    }
}
