//! The analysis of one root: it runs the walks and the planner, and asks each rule for its findings.

use itertools::Itertools;

use super::{
    Analysis, Outcome, advisory, blockers, collapsed_list, cycle, destroy, failure, import, prevent_destroy,
    stale_index, unknown_function,
};
use crate::{
    address::Address,
    diagnostic::{Finding, Rule, Severity},
    eval::{Blocker, EvalContext, FirstRun, Walk},
    graph::Graph,
    load::Project,
    stage::{self, Destroys, Stage},
};

pub(crate) fn analyse(project: &Project) -> Analysis {
    analyse_then(project, Memory::Freed)
}

/// What becomes of what the analysis has built.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Memory {
    Freed,
    /// The process is about to end, and freeing it would take a tenth of its time.
    Abandoned,
}

impl Memory {
    pub(crate) fn release<T>(self, value: T) {
        if self == Self::Abandoned {
            std::mem::forget(value);
        }
    }
}

pub(crate) fn analyse_then(project: &Project, memory: Memory) -> Analysis {
    analyse_with(project, memory, |_| ())
}

/// `inspect` gets the plan of a plain apply, where there is one.
pub(crate) fn analyse_with(project: &Project, memory: Memory, inspect: impl FnOnce(&Walk)) -> Analysis {
    let mut analysis = of_code(project, memory, inspect);
    if !project.objections.is_empty() {
        analysis.findings.splice(..0, project.objections.iter().cloned());
        (analysis.outcome, analysis.stages) = (analysis.outcome.max(Outcome::NeedsEdit), None);
    }
    analysis
}

fn of_code(project: &Project, memory: Memory, inspect: impl FnOnce(&Walk)) -> Analysis {
    let mut findings = project.findings.clone();
    // Without the values that were meant, or past a limit, nothing that a walk meets would be certain.
    let is_in_code =
        |it: &Finding| it.span.is_some_and(|it| !project.files.sources.file(it.file).is_concealed());
    if findings.iter().any(|it| it.is_error() && (it.rule == Rule::Limit || !is_in_code(it))) {
        return Analysis::invalid(project, findings);
    }
    let graph = Graph::new(project);
    // With a block missing, the rest may only seem wrong.
    let is_whole = !findings.iter().any(Finding::is_error) && !project.has_unseen_code();
    findings.extend(failure::undeclared(&graph).filter(|_| is_whole).chain(cycle::find(&graph)));
    if graph.has_cycle() {
        return Analysis::invalid(project, findings);
    }
    let context = EvalContext::new(&graph);
    let first = FirstRun::new(&context);
    inspect(&first.run.plan);
    findings.extend(unmatched(&graph));
    let mut analysis = judge(&context, &first, findings, is_whole);
    analysis.place_replacements(project);
    let mut analysis = match &project.options.import {
        Some(imported) => import::instead(&first, imported, analysis),
        None if project.options.destroy => destroy::instead(&first, analysis),
        None => analysis,
    };
    if let Some(stages) = &mut analysis.stages
        && let Some(first) = Stage::recording_moves(&context, !stages.is_empty())
    {
        stages.insert(0, first);
        analysis.outcome = analysis.outcome.max(Outcome::Staged);
    }
    memory.release(first);
    analysis
}

fn judge<'w>(
    context: &'w EvalContext<'w>,
    first: &FirstRun<'w>,
    mut findings: Vec<Finding>,
    is_whole: bool,
) -> Analysis {
    let project = context.project;
    if is_whole {
        findings.extend(failure::find(context, first));
    }
    findings.extend(unknown_function::on_newer_release(context.graph));
    let is_invalid = findings.iter().any(Finding::is_error);
    let is_fixable = |blocker: &Blocker| blockers::is_fixable(&first.run.plan, blocker);
    let advice = || advisory::RULES.iter().flat_map(|(_, find)| find(&first.run.plan)).collect_vec();
    let (schedule, (advice, collapses)) = rayon::join(
        || stage::plan(context, first, &is_fixable),
        || (advice(), collapsed_list::collapses(context, first)),
    );
    let blocked = blockers::findings(&first.run.plan, &schedule).into_iter();
    findings.extend(blocked.filter(|it| !is_invalid || is_whole || it.is_error()));
    findings.extend(collapsed_list::harmless(collapses, &schedule.blockers).into_iter().chain(advice));
    if is_invalid {
        return Analysis::invalid(project, findings);
    }
    let prevented = prevent_destroy::find(context.graph, &schedule);
    let (stale, moves): (Vec<_>, Vec<_>) = stale_index::find(context.graph).into_iter().unzip();
    let is_prevented = !prevented.is_empty() || moves.contains(&None);
    findings.extend(prevented.into_iter().chain(stale));
    let outcome = match !moves.is_empty() || schedule.blockers.iter().any(Blocker::is_certain) {
        _ if schedule.needs_edit || is_prevented => Outcome::NeedsEdit,
        true => Outcome::Staged,
        false => Outcome::Single,
    };
    let mut refused = first.refused().iter().filter(|blocker| blocker.is_certain());
    let gets_through = !is_prevented && schedule.unstageable.is_empty() && refused.all(is_fixable);
    Analysis {
        findings: in_order(project, findings),
        outcome,
        moves: moves.into_iter().flatten().collect(),
        stages: gets_through.then_some(schedule.stages),
        plain: schedule.last.unwrap_or_else(|| Stage::plain(schedule.destroys)),
        unnamed: schedule.unnamed.filter(|_| gets_through).map(|cause| context.graph.address(cause)),
    }
}

/// Terraform passes over an address that names nothing, and so hides a slip.
fn unmatched<'g>(graph: &'g Graph) -> impl Iterator<Item = Finding> + 'g {
    let (options, state) = (&graph.project.options, &graph.project.state);
    let stored = || {
        state
            .resources
            .keys()
            .map(|(module, name)| Address::instance(module, name, &crate::address::Key::None))
    };
    let targets = options
        .targets
        .iter()
        .filter(move |it| graph.named(it).is_none() && !stored().any(|own| it.without_key().contains(&own)));
    let replaced = options.replace.iter().filter(|it| !state.holds(it));
    let messages = targets
        .map(|it| format!("--target {it} names nothing"))
        .chain(replaced.map(|it| format!("--replace {it} names no instance in the state that was read")));
    messages.map(|it| Finding::new(Rule::InvalidConfiguration, Severity::Warning, it))
}

impl Analysis {
    /// Each goes to the first apply that holds its instance, and to no other.
    fn place_replacements(&mut self, project: &Project) {
        for address in &project.options.replace {
            let holds =
                |it: &&mut Stage| it.destroys.certain().chain(&it.destroys.possible).contains(address);
            self.stages
                .iter_mut()
                .flatten()
                .find(holds)
                .unwrap_or(&mut self.plain)
                .replaces
                .push(address.clone());
        }
    }

    fn invalid(project: &Project, findings: Vec<Finding>) -> Self {
        Self {
            findings: in_order(project, findings),
            outcome: Outcome::Invalid,
            moves: Vec::new(),
            stages: None,
            plain: Stage::plain(Destroys::default()),
            unnamed: None,
        }
    }

    /// Whether more than a plain apply is due. With the state elsewhere, the stages are those of a start from nothing.
    pub(crate) fn has_steps_to_take(&self) -> bool {
        self.stages.as_ref().is_some_and(|stages| !stages.is_empty() || self.outcome == Outcome::NeedsEdit)
            && !self.findings.iter().any(|finding| finding.rule == Rule::StateNotRead)
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

/// Each instance of a block meets the same fault, which is said once.
fn in_order(project: &Project, mut findings: Vec<Finding>) -> Vec<Finding> {
    project.conceal_private(&mut findings);
    project.add_own_calls(&mut findings);
    project.relocate(&mut findings);
    let sources = &project.files.sources;
    let place = |finding: &Finding| finding.span.map(|span| (&sources.file(span.file).path, span.start));
    findings.sort_by_cached_key(|it| (it.severity, place(it), it.address.clone()));
    let fault = |it: &Finding| {
        let message = (it.span.is_none() || project.files.working.is_some()).then(|| it.message.clone());
        (it.rule, it.span, it.address.clone(), message, it.hinge.is_some())
    };
    findings.into_iter().unique_by(fault).collect()
}

#[test]
fn a_broken_block_hides_nothing_else_of_a_root_in_memory() {
    let main = "resource \"random_pet\" \"a\" { prefix = local.a }\nmodule \"b\" {\n source = \"./b\"\n id = random_pet.a.id\n}";
    let called = "variable \"id\" {}\nresource \"random_pet\" \"b\" { count = length(var.id) }";
    for (other, rule) in [("", Rule::UndeclaredReference), ("locals { a = }", Rule::Syntax)] {
        let files = [("a.tf", other), ("main.tf", main), ("b/main.tf", called)];
        let analysis = analyse(&crate::load::in_memory(crate::release::Release::V1, &files).1);
        assert_eq!(analysis.outcome, Outcome::Invalid);
        assert_eq!(
            analysis.findings.iter().map(|it| it.rule).sorted().collect_vec(),
            [rule, Rule::UnknownCount]
        );
    }
}
