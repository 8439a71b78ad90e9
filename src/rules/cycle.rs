//! Objects that depend on one another.

use itertools::Itertools;

use crate::{
    diagnostic::{Finding, Rule},
    graph::{EdgeKind, Graph},
};

/// The most steps of a cycle that are spelled out.
const MAX_SHOWN: usize = 12;

pub(super) fn find(graph: &Graph) -> Vec<Finding> {
    let findings = graph.cycles().into_iter().filter_map(|cycle| {
        let &(first, edge) = cycle.first()?;
        let mut names =
            cycle.iter().map(|(object, _)| graph.address(*object)).dedup().take(MAX_SHOWN).collect_vec();
        if cycle.len() > MAX_SHOWN {
            names.push(format!("{} more", cycle.len() - MAX_SHOWN));
        }
        let message = format!("a cycle: {} → {}", names.join(" → "), graph.address(first));
        let finding = Finding::error(Rule::Cycle, edge.span, message).about(graph.address(first));
        let steps = cycle.iter().zip(cycle.iter().cycle().skip(1)).take(MAX_SHOWN);
        let written = steps.filter(|((_, edge), _)| edge.kind != EdgeKind::Structure);
        Some(written.fold(finding, |finding, ((object, edge), (next, _))| {
            finding.label(edge.span, format!("{} needs {}", graph[*object].name(), graph[*next].name()))
        }))
    });
    findings.collect()
}
