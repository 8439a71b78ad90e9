//! What `graph` prints. The words and the colours are here, so that all three formats agree.

mod dot;
mod html;
mod layout;
mod mermaid;

use itertools::Itertools;

use super::{estate::EstatePlan, findings, inert, listed, script, summary::summary};
use crate::{
    diagnostic::Severity,
    diagram::{Diagram, Member, Node},
    rules::Analysis,
    runbook::Invocation,
    source::Sources,
};

/// The most objects that one box names.
const MOST_MEMBERS: usize = 6;

pub(crate) struct Drawing<'a> {
    diagram: &'a Diagram,
    sources: &'a Sources,
    caption: String,
    /// That of each stage.
    titles: Vec<String>,
    /// Only the page has these two.
    commands: String,
    findings: String,
}

/// A line in a box. Its text is inert, and still has to be escaped for the format.
struct Line {
    text: String,
    /// It names an object. The other lines are fainter.
    is_name: bool,
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
struct Look {
    class: &'static str,
    meaning: &'static str,
    fill: &'static str,
    border: &'static str,
}

impl Look {
    const CAUSE: Self =
        Self { class: "cause", meaning: "cause or target", fill: "#dbeafe", border: "#1d4ed8" };
    const HOP: Self = Self { class: "hop", meaning: "passes it on", fill: "#ffffff", border: "#6b7280" };
    const BLOCKED: Self = Self { class: "blocked", meaning: "blocked", fill: "#fee2e2", border: "#b91c1c" };
    const DOUBTED: Self =
        Self { class: "doubted", meaning: "may be blocked", fill: "#fef3c7", border: "#b45309" };
    const OTHER: Self = Self { class: "other", meaning: "not blocked", fill: "#e5e7eb", border: "#9ca3af" };

    fn of(node: &Node) -> Self {
        match node.part.blocked {
            Some((Severity::Error, _)) => Self::BLOCKED,
            Some(_) => Self::DOUBTED,
            None if node.part.cause.is_some() || node.part.is_target => Self::CAUSE,
            None if node.part.is_hop => Self::HOP,
            None => Self::OTHER,
        }
    }
}

impl<'a> Drawing<'a> {
    pub(crate) fn of_root(invocation: &Invocation<'a>, analysis: &Analysis, diagram: &'a Diagram) -> Self {
        let titles = analysis.stages.as_ref().map_or(vec!["Needs an edit".into()], |stages| {
            let targeted = stages
                .iter()
                .map(|it| if it.required { "targeted apply" } else { "optional targeted apply" });
            let last = if analysis.unnamed.is_some() { "plan again" } else { "plain apply" };
            targeted.chain([last]).zip(1..).map(|(what, number)| format!("Stage {number}: {what}")).collect()
        });
        let sources = &invocation.project.files.sources;
        Self {
            diagram,
            sources,
            caption: summary(invocation.project, analysis),
            titles,
            commands: script::text(&invocation.stages(analysis, false)),
            findings: findings::text(sources, &analysis.findings, true),
        }
    }

    pub(crate) fn of_estate(plan: &EstatePlan, diagram: &'a Diagram, sources: &'a Sources) -> Self {
        let levels = plan.roots.last().map_or(0, |it| it.level + 1);
        let titles = (1..=levels).map(|number| format!("Group {number}")).collect();
        let (commands, findings) = (plan.commands_text(), plan.findings_text());
        Self { diagram, sources, caption: plan.summary(), titles, commands, findings }
    }

    /// The title of each stage that has something to show, with its nodes and their places.
    fn stages(&self) -> Vec<(&str, Vec<(usize, &Node)>)> {
        let stages = self.diagram.nodes.iter().enumerate().chunk_by(|(_, node)| node.stage);
        stages
            .into_iter()
            .map(|(stage, nodes)| (self.titles.get(stage).map_or("", String::as_str), nodes.collect()))
            .collect()
    }

    fn looks(&self) -> impl Iterator<Item = Look> {
        self.diagram.nodes.iter().map(Look::of).unique()
    }
}

fn lines(node: &Node) -> Vec<Line> {
    let line = |text: &str, is_name| Line { text: inert(text).into(), is_name };
    let shown = if node.members.len() > MOST_MEMBERS { MOST_MEMBERS - 1 } else { MOST_MEMBERS };
    let (mut lines, mut module) = (Vec::new(), "");
    for (at, member) in node.members.iter().enumerate() {
        let is_last = at + 1 == node.members.len();
        // A run of hops keeps its end, where the arrow leaves.
        if at >= shown && !(is_last && node.is_only_hop()) {
            let more = node.members.len() - shown - usize::from(node.is_only_hop());
            lines.extend((at == shown).then(|| line(&format!("… {more} more"), false)));
            continue;
        }
        if member.module != module {
            module = &member.module;
            lines.push(line(if module.is_empty() { "root module" } else { module }, false));
        }
        let arrow = if at > 0 && node.is_only_hop() { "→\u{a0}" } else { "" };
        lines.push(line(&format!("{arrow}{}", member.name), true));
    }
    lines.extend(
        node.part
            .blocked
            .map(|(severity, rule)| line(&format!("{}[{}]", severity.name(), rule.name()), false)),
    );
    let attributes = node.part.cause.iter().flatten().map(|name| format!(".{name}"));
    let attributes = Some(listed(attributes, 3)).filter(|names| !names.is_empty());
    let role = match (node.part.is_target, attributes) {
        (true, Some(attributes)) => Some(format!("-target, for {attributes}")),
        (true, None) => Some("-target".into()),
        (false, attributes) => attributes.map(|attributes| format!("unknown {attributes}")),
    };
    lines.extend(role.map(|role| line(&role, false)));
    lines
}

fn address(member: &Member) -> String {
    [&member.module, &member.name].into_iter().filter(|part| !part.is_empty()).join(".")
}
