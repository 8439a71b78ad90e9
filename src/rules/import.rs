//! `--import`. `terraform import` takes no `-target`, and from 1.3 it fails on any `count` or `for_each` that is unknown.

use super::{Analysis, Outcome};
use crate::{
    address::{Address, Quoted},
    diagnostic::{Finding, Rule},
    eval::{Blocker, FirstRun, Sink},
    graph::Kind,
    release::Construct,
    stage::{Destroys, Stage},
    value::Reason,
};

/// `analysis` is that of a plain apply.
pub(super) fn instead(first: &FirstRun, (address, id): &(Address, String), analysis: Analysis) -> Analysis {
    if analysis.outcome == Outcome::Invalid {
        return analysis;
    }
    let (graph, release) = (first.run.plan.context.graph, first.run.plan.context.release);
    let imported = graph.named(address).filter(|&it| !graph[it].is_repeated());
    let stops_import = |blocker: &&Blocker| {
        let is_call = matches!(graph[blocker.object].kind, Kind::Call(..));
        // It plans no change, so all that the state holds is known.
        let is_absent = |it: &crate::value::Route| {
            it.cause.is_always_unknown()
                || (it.cause.reason() == Some(&Reason::Created) && it.cause.object() != imported)
        };
        matches!(blocker.sink, Sink::Count | Sink::ForEach | Sink::Enabled)
            && (is_call || release.import_expands_resources())
            && blocker.trace.routes().iter().any(is_absent)
    };
    let spans: Vec<_> = first.run.plan.notes.blockers.iter().filter(stops_import).map(|it| it.span).collect();
    let way = if release.takes(Construct::Import) {
        let target = shlex::try_quote(&address.to_string()).unwrap_or_default().into_owned();
        format!(
            "add this block, and run what `tfstage plan --target {target}` prints:\nimport {{\n  to = {address}\n  id = {}\n}}",
            Quoted(id)
        )
    } else {
        format!(
            "first run the stages of `tfstage plan`, unless one makes {address}; or comment this block out for the import"
        )
    };
    let findings = analysis.findings.into_iter().filter_map(|it| match it.span {
        Some(span) if spans.contains(&span) => {
            Some(Finding { help: vec![way.clone()], ..it }.note("`terraform import` fails on it too"))
        }
        _ => matches!(it.rule, Rule::StateNotRead | Rule::ModuleNotInstalled).then_some(it),
    });
    let findings: Vec<_> = findings.collect();
    let fails = findings.iter().any(Finding::is_error);
    Analysis {
        findings,
        outcome: if fails { Outcome::NeedsEdit } else { Outcome::Single },
        moves: Vec::new(),
        stages: (!fails).then(Vec::new),
        plain: Stage::plain(Destroys::default()),
        unnamed: None,
    }
}
