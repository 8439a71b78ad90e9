//! What `graph` prints. The words and the colours are here, so that all three formats agree.

mod dot;
mod html;
mod layout;
mod mermaid;

use itertools::Itertools;

use super::{inert, listed, summary::summary};
use crate::{
    diagnostic::Severity,
    diagram::{Diagram, Member, Node},
    rules::Analysis,
    runbook::Invocation,
};

/// The most objects that one box names.
const MOST_MEMBERS: usize = 6;

pub(crate) struct Drawing<'a> {
    pub(crate) invocation: &'a Invocation<'a>,
    pub(crate) analysis: &'a Analysis,
    pub(crate) diagram: &'a Diagram,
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

impl Drawing<'_> {
    fn caption(&self) -> String {
        summary(self.invocation.project, self.analysis)
    }

    /// The title of each stage that has something to show, with its nodes and their places.
    fn stages(&self) -> Vec<(String, Vec<(usize, &Node)>)> {
        let stages = self.diagram.nodes.iter().enumerate().chunk_by(|(_, node)| node.stage);
        stages.into_iter().map(|(stage, nodes)| (self.title(stage), nodes.collect())).collect()
    }

    fn title(&self, at: usize) -> String {
        let Some(stages) = &self.analysis.stages else { return "Needs an edit".into() };
        let what = match stages.get(at) {
            Some(stage) if stage.required => "targeted apply",
            Some(_) => "optional targeted apply",
            None if self.analysis.unnamed.is_some() => "plan again",
            None => "plain apply",
        };
        format!("Stage {}: {what}", at + 1)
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
