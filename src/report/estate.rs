//! What `plan --recursive` prints.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    counted, findings, json, plan,
    script::{self, comments},
    shell::{posix, powershell},
    summary::summary,
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    rules::{Analysis, Outcome},
    runbook::{Invocation, Runbook, Step},
    source::Sources,
};

#[derive(Default)]
pub(crate) struct EstatePlan {
    /// In running order.
    pub(crate) roots: Vec<RootPlan>,
    /// Those of no one root. None has a place.
    pub(crate) findings: Vec<Finding>,
    /// What plans again, where the commands do not get to the end.
    pub(crate) again: Option<Step>,
}

/// All that is printed of a root, so that its project need not be kept.
pub(crate) struct RootPlan {
    pub(crate) path: String,
    pub(crate) after: Vec<String>,
    pub(crate) level: usize,
    pub(crate) outcome: Outcome,
    pub(crate) is_complete: bool,
    pub(crate) runbook: Runbook,
    /// As text.
    pub(crate) findings: String,
    /// The worst finding that blocks it, or makes it invalid.
    pub(crate) worst: Option<(Severity, Rule)>,
    summary: String,
    /// The workspace that a script has to set for it.
    workspace: Option<String>,
    json: Value,
}

impl RootPlan {
    pub(crate) fn new(invocation: &Invocation, analysis: &Analysis, runbook: Runbook, verbose: bool) -> Self {
        let blocks = |it: &&Finding| it.is_error() || (it.is_problem() && !it.causes.is_empty());
        Self {
            path: String::new(),
            after: Vec::new(),
            level: 0,
            outcome: analysis.outcome,
            is_complete: analysis.unnamed.is_none(),
            findings: findings::text(&invocation.project.files.sources, &analysis.findings, verbose),
            worst: analysis.findings.iter().find(blocks).map(|it| (it.severity, it.rule)),
            summary: summary(invocation.project, analysis),
            workspace: invocation.unnamed_workspace().map(Into::into),
            json: plan::without_steps(invocation, analysis),
            runbook,
        }
    }

    pub(crate) fn unread(message: &str) -> Self {
        let (sources, finding) =
            (Sources::default(), Finding::new(Rule::InvalidConfiguration, Severity::Error, message));
        Self {
            path: String::new(),
            after: Vec::new(),
            level: 0,
            outcome: Outcome::Invalid,
            is_complete: true,
            runbook: Runbook::default(),
            worst: Some((finding.severity, finding.rule)),
            summary: "it cannot be read".into(),
            workspace: None,
            json: json!({"outcome": Outcome::Invalid.name(), "complete": true, "findings": [json::finding(&sources, &finding)]}),
            findings: findings::text(&sources, &[finding], false),
        }
    }

    fn heading(&self) -> String {
        comments([format!("{}: {}", self.path, self.summary)].iter().chain(&self.runbook.notes))
    }
}

impl EstatePlan {
    pub(crate) fn outcome(&self) -> Outcome {
        let own = (!self.findings.is_empty()).then_some(Outcome::Invalid);
        self.roots.iter().map(|it| it.outcome).chain(own).max().unwrap_or(Outcome::Single)
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        self.roots.iter().flat_map(|it| &it.runbook.steps).chain(&self.again)
    }

    pub(crate) fn summary(&self) -> String {
        let applies = counted(self.steps().filter(|it| it.stage.is_some()).count(), "apply");
        let idle = self.roots.iter().filter(|it| it.runbook.steps.is_empty()).count();
        let idle = if idle == 0 { String::new() } else { format!("; no commands for {idle} of them") };
        let again = if self.again.is_some() { ", then plan again" } else { "" };
        format!("{}: {applies}{again}{idle}", counted(self.roots.len(), "root"))
    }

    /// Roots that share a module may have the very same findings.
    pub(crate) fn findings_text(&self) -> String {
        let own = findings::text(&Sources::default(), &self.findings, false);
        self.roots.iter().flat_map(|it| it.findings.split_inclusive("\n\n")).unique().collect::<String>()
            + &own
    }

    pub(crate) fn commands_text(&self) -> String {
        let roots = self.roots.iter().map(|it| it.heading() + &script::lines(&it.runbook.steps));
        let again = self.again.iter().map(|it| script::lines(std::slice::from_ref(it)));
        [comments([self.summary()])].into_iter().chain(roots).chain(again).join("\n")
    }

    pub(crate) fn json(&self) -> String {
        let root = |root: &RootPlan| {
            let mut all = json!({"path": root.path, "after": root.after});
            let parts = [root.json.clone(), plan::steps(&root.runbook)];
            for (key, value) in parts.iter().filter_map(Value::as_object).flatten() {
                all[key] = value.clone();
            }
            all
        };
        json::document(&json!({
            "format_version": json::FORMAT_VERSION,
            "outcome": self.outcome().name(),
            "complete": self.again.is_none(),
            "findings": self.findings.iter().map(|it| json::finding(&Sources::default(), it)).collect::<Value>(),
            "roots": self.roots.iter().map(root).collect::<Value>(),
            "commands": self.steps().map(posix::line).collect::<Value>(),
        }))
    }

    /// A script that leaves a root out does not end as if all were applied.
    fn falls_short(&self) -> bool {
        self.roots.iter().any(|it| it.outcome > Outcome::Staged && it.runbook.steps.is_empty())
            || !self.findings.is_empty()
    }

    pub(crate) fn posix(&self) -> String {
        let root = |root: &RootPlan| {
            let steps = script::posix_steps(&root.runbook.steps);
            match root.workspace.as_ref().filter(|_| !steps.is_empty()) {
                Some(name) => {
                    format!("{}(\nexport TF_WORKSPACE={}\n{steps})\n", root.heading(), posix::quote(name))
                }
                None => root.heading() + &steps,
            }
        };
        let end = if self.falls_short() { format!("\necho '{SHORT}' >&2\nexit 1\n") } else { String::new() };
        let (roots, again) =
            (self.roots.iter().map(root).join("\n"), script::posix_steps(self.again.as_slice()));
        format!("#!/bin/sh\n{}set -eu\n\n{roots}{again}{end}", comments([self.summary()]))
    }

    pub(crate) fn powershell(&self) -> String {
        let root = |root: &RootPlan| {
            let steps = script::powershell_steps(&root.runbook.steps);
            let steps = match root.workspace.as_ref().filter(|_| !steps.is_empty()) {
                Some(name) => {
                    powershell::with_variable("TF_WORKSPACE", &powershell::quote(name), &steps, "\n")
                }
                None => steps,
            };
            root.heading() + &steps
        };
        let end = [script::powershell_steps(self.again.as_slice())].into_iter().filter(|it| !it.is_empty());
        let end = end.chain(self.falls_short().then(|| format!("throw '{SHORT}'")));
        script::powershell_file(
            &comments([self.summary()]),
            &self.roots.iter().map(root).chain(end).join("\n\n"),
        )
    }
}

const SHORT: &str = "No commands get some roots through. `tfstage plan --recursive` says why.";
