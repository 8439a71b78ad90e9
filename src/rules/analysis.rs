//! The analysis of one root: it runs the walks and the planner, and asks each rule for its findings.

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    blocked, collapsed_list, cycle, empty_inline, escaped_interpolation, failure, positional_identity,
    prevent_destroy,
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    eval::{Blocker, EvalContext, FirstRun, Walk},
    graph::Graph,
    load::Project,
    schema::Catalog,
    stage::{self, Destroys, Stage},
};

#[derive(Debug)]
pub(crate) struct Analysis {
    /// By severity, then by place.
    pub(crate) findings: Vec<Finding>,
    pub(crate) outcome: Outcome,
    /// The targeted applies before the plain one. `None` where no commands get through.
    pub(crate) stages: Option<Vec<Stage>>,
    /// The apply that ends them.
    pub(crate) plain: Stage,
    /// A resource that a later stage has to target, in a module whose keys we do not know yet.
    pub(crate) unnamed: Option<String>,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Outcome {
    Single,
    Staged,
    NeedsEdit,
    Invalid,
}

impl Outcome {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Single => "single",
            Self::Staged => "staged",
            Self::NeedsEdit => "needs-edit",
            Self::Invalid => "invalid",
        }
    }
}

pub(crate) fn analyse(project: &Project, catalog: &Catalog) -> Analysis {
    analyse_then(project, catalog, Memory::Freed)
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

pub(crate) fn analyse_then(project: &Project, catalog: &Catalog, memory: Memory) -> Analysis {
    if project.findings.iter().any(Finding::is_error) {
        return Analysis::invalid(project, project.findings.clone());
    }
    let graph = Graph::new(project);
    let mut findings = project.findings.clone();
    findings.extend(failure::undeclared(&graph).chain(cycle::find(&graph)));
    if findings.iter().any(Finding::is_error) {
        return Analysis::invalid(project, findings);
    }
    let context = EvalContext::new(&graph, catalog);
    let first = FirstRun::new(&context);
    let analysis = judge(&context, &first, findings);
    memory.release(first);
    analysis
}

fn judge<'w>(context: &'w EvalContext<'w>, first: &FirstRun<'w>, mut findings: Vec<Finding>) -> Analysis {
    let project = context.project;
    findings.extend(failure::find(context, first));
    let is_invalid = findings.iter().any(Finding::is_error);
    let (schedule, (advice, collapses)) = rayon::join(
        || stage::plan(context, first),
        || (advice(&first.run.plan), collapsed_list::collapses(context, first)),
    );
    findings.par_extend(schedule.blockers.par_iter().map(|it| blocked::finding(context, it, &schedule)));
    findings.extend(collapsed_list::harmless(collapses, &schedule.blockers));
    findings.extend(advice);
    if is_invalid {
        return Analysis::invalid(project, findings);
    }
    let prevented = prevent_destroy::find(context.graph, &schedule);
    let is_prevented = !prevented.is_empty();
    findings.extend(prevented);
    let outcome = match schedule.blockers.iter().any(Blocker::is_certain) {
        _ if schedule.needs_edit || is_prevented => Outcome::NeedsEdit,
        true => Outcome::Staged,
        false => Outcome::Single,
    };
    let mut refused = first.refused().iter().filter(|blocker| blocker.is_certain());
    let gets_through =
        !is_prevented && schedule.unstageable.is_empty() && refused.all(|blocker| context.can_fix(blocker));
    Analysis {
        findings: in_order(project, findings),
        outcome,
        stages: gets_through.then_some(schedule.stages),
        plain: Stage::plain(schedule.destroys),
        unnamed: schedule.unnamed.filter(|_| gets_through).map(|cause| context.graph.address(cause)),
    }
}

/// What passes the plan, and is not what its author meant.
fn advice(plan: &Walk) -> Vec<Finding> {
    let context = plan.context;
    let templates = plan
        .notes
        .templates
        .iter()
        .filter(|it| context.is_editable(it.object))
        .unique_by(|it| it.template.span);
    let in_templates = templates.flat_map(|template| {
        [escaped_interpolation::find(context, template), positional_identity::in_template(context, template)]
            .concat()
    });
    let names = context.graph.ids().filter_map(|object| positional_identity::in_resource(plan, object));
    in_templates.chain(names).chain(empty_inline::find(plan)).collect()
}

impl Analysis {
    fn invalid(project: &Project, findings: Vec<Finding>) -> Self {
        Self {
            findings: in_order(project, findings),
            outcome: Outcome::Invalid,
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
    let sources = &project.files.sources;
    let place = |finding: &Finding| finding.span.map(|span| (&sources.file(span.file).path, span.start));
    findings.sort_by_cached_key(|it| (it.severity, place(it), it.address.clone()));
    let fault = |it: &Finding| {
        let message = it.span.is_none().then(|| it.message.clone());
        (it.rule, it.span, it.address.clone(), message, it.hinge.is_some())
    };
    findings.into_iter().unique_by(fault).collect()
}
