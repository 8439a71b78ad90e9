//! `plan --recursive` and `graph --recursive`

use std::{collections::BTreeSet, path::Path};

use super::{Estate, cycle, name};
use crate::{
    cli::{Error, Status, output, shared::Shared},
    diagram::Diagram,
    load::StateSource,
    report::{
        estate::{EstatePlan, RootPlan},
        findings,
    },
    rules::Outcome,
    runbook::{Audience, Runbook},
    source::Sources,
};

pub(in crate::cli) fn plan(
    shared: &Shared,
    start: &Path,
    state: &StateSource,
    (audience, saves_plans, verbose): (Audience, bool, bool),
) -> Result<EstatePlan, Error> {
    let estate = Estate::below(shared, start, state, |loaded, analysis| {
        let invocation = loaded.invocation(audience);
        let mut runbook = invocation.stages(&analysis, saves_plans);
        let again = runbook.steps.last_mut().filter(|_| analysis.unnamed.is_some());
        if let Some(it) = again {
            it.commands = invocation.plan_all_again(&shared.request_for(start), saves_plans);
        }
        invocation.refusal().map_or_else(|| Ok(RootPlan::new(&invocation, &analysis, runbook, verbose)), Err)
    })?;
    let mut plan =
        EstatePlan { findings: estate.cycles.iter().map(|it| cycle(it)).collect(), ..EstatePlan::default() };
    let mut unfinished = BTreeSet::new();
    for member in estate.roots {
        let mut root = match member.result {
            Ok(result) => result?,
            Err(error) => RootPlan::unread(&error.to_string()),
        };
        (root.path, root.level) = (name(&member.folder), member.level);
        root.after = member.after.iter().map(|it| name(it)).collect();
        let awaited = member.after.iter().find(|it| unfinished.contains(*it));
        let why = match awaited {
            _ if !plan.findings.is_empty() => Some("Nothing can run until the cycle is gone.".into()),
            _ if member.is_excluded => Some("Terragrunt leaves it out of an apply.".into()),
            Some(awaited) => Some(format!("It waits for {}.", name(awaited))),
            None => None,
        };
        if let Some(note) = why {
            root.runbook = Runbook { notes: vec![note], steps: Vec::new() };
        }
        let is_finished = root.is_complete && !root.runbook.steps.is_empty();
        // One line at the very end plans all roots again.
        plan.again = root.runbook.steps.pop_if(|_| !root.is_complete).or(plan.again);
        unfinished.extend((!is_finished && !member.is_excluded).then_some(member.folder));
        plan.roots.push(root);
    }
    Ok(plan)
}

/// `None` where the roots have no order.
pub(in crate::cli) fn graph(plan: &EstatePlan, sources: &Sources) -> (Option<Diagram>, Status) {
    output::aside(&findings::text(sources, &plan.findings, false));
    let invalid = plan.roots.iter().filter(|it| it.outcome == Outcome::Invalid);
    invalid.for_each(|it| output::aside(&it.findings));
    let status = if plan.outcome() == Outcome::Invalid { Status::Failed } else { Status::Clean };
    let roots = plan.roots.iter().map(|it| crate::diagram::Root {
        path: &it.path,
        after: &it.after,
        level: it.level,
        applies: it.runbook.steps.iter().filter(|it| it.stage.is_some()).count(),
        blocked: it.worst,
    });
    (plan.findings.is_empty().then(|| Diagram::of_estate(&roots.collect::<Vec<_>>(), sources)), status)
}
