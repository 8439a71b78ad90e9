//! `--destroy`. Terraform first refreshes with an ordinary plan, which fails on what was never applied.

use itertools::Itertools;

use super::{Analysis, Outcome, prevent_destroy};
use crate::{
    address::{Address, Key, Mode},
    diagnostic::{Finding, Rule, Severity},
    eval::{Action, Change, FirstRun},
    stage::{Destroys, Purpose, Stage, Target},
};

/// `analysis` is that of a plain apply.
pub(super) fn instead(first: &FirstRun, analysis: Analysis) -> Analysis {
    let (context, graph) = (first.run.plan.context, first.run.plan.context.graph);
    let (project, targets) = (context.project, &context.project.options.targets);
    let is_refused = first.refused().iter().any(crate::eval::Blocker::is_certain);
    if analysis.outcome == Outcome::Invalid || (is_refused && analysis.stages.is_none()) {
        return analysis;
    }
    let below = graph.descendants(
        targets.iter().filter_map(|it| graph.named(it)).filter(|&it| graph[it].resource().is_some()),
    );
    let stored = project.state.resources.iter().filter(|((_, name), _)| name.mode == Mode::Managed);
    let changes = stored.flat_map(|((module, name), instances)| {
        let object = graph
            .named(&Address::instance(module, name, &Key::None))
            .filter(|&it| graph[it].resource().is_some());
        let is_own = |it: &Address| graph.named(it) == object;
        let follows = object.is_some_and(|it| below.contains(it)) && !targets.iter().any(is_own);
        let all = instances.keys().map(|key| Address::instance(module, name, key));
        let selected = all.filter(move |it| {
            targets.is_empty() || follows || targets.iter().any(|target| target.contains(it))
        });
        selected.map(move |address| Change {
            address,
            object,
            action: Action::Delete,
            is_certain: true,
            create_before_destroy: false,
        })
    });
    let destroys = Destroys::of(graph, &changes.collect_vec());
    let prevented = prevent_destroy::among(graph, [&destroys]);
    // With a state that we have not seen, anything may be missing from it.
    let may_have_state =
        project.state.has_resources() || analysis.findings.iter().any(|it| it.rule == Rule::StateNotRead);
    let skips_refresh =
        may_have_state && (first.run.blockers().next().is_some() || !analysis.moves.is_empty());
    let is_kept = |it: &Finding| {
        (is_refused && it.is_fixable())
            || matches!(it.rule, Rule::StateNotRead | Rule::ModuleNotInstalled)
            || (it.severity == Severity::Note && it.causes.is_empty())
    };
    let target = |address: &Address| Target { address: address.clone(), purpose: Purpose::Asked };
    Analysis {
        outcome: if is_refused || !prevented.is_empty() { Outcome::NeedsEdit } else { Outcome::Single },
        stages: prevented.is_empty().then(Vec::new),
        findings: prevented.into_iter().chain(analysis.findings.into_iter().filter(is_kept)).collect(),
        plain: Stage {
            targets: targets.iter().map(target).collect(),
            skips_refresh,
            ..Stage::plain(destroys)
        },
        moves: Vec::new(),
        unnamed: None,
    }
}
