//! What goes wrong in the first plan on 0.12, although the code is right. Its refresh misreads the
//! entries that 0.11 leaves in the state for a `count` of 0 or 1.

use itertools::Itertools;

use crate::{
    address::Mode,
    config::Repetition,
    diagnostic::{Finding, Rule, Severity},
    eval::{EvalContext, Run, Sink},
    rewrite::Pair,
    value::{Reason, Trace},
};

const CURE: &str =
    "the code is right: one `terraform apply -refresh=false`, which changes nothing, updates the state";

/// The findings are placed in the original.
pub(crate) fn surprises(pair: &Pair) -> Vec<Finding> {
    let Pair { original, result, .. } = *pair;
    let context = EvalContext::new(result);
    let refresh = Run::refresh_after_upgrade(&context);
    let (matches, refusals): (Vec<_>, Vec<_>) =
        refresh.notes.blockers.iter().partition(|blocker| blocker.sink == Sink::AssumedMatch);
    let assumed = matches.into_iter().filter_map(|blocker| {
        let misread = Misread::in_trace(pair, &blocker.trace, true)?;
        let object = pair.predecessor(blocker.object)?;
        let (address, span) = (original.address(object), original[object].span());
        let message = format!(
            "the first plan on 0.12 takes contains() in {address} for true, since it reads {}",
            misread.address
        );
        let finding = misread.finding(Rule::AssumedMatch, message).at(span).about(address);
        Some(finding.note("that plan would read a data source with that answer"))
    });
    let refused = refusals.into_iter().filter_map(|blocker| {
        let object = pair.predecessor(blocker.object)?;
        let (address, object) = (original.address(object), &original[object]);
        let count = object.repetition().and_then(Repetition::expr).filter(|_| blocker.sink == Sink::Count);
        let (span, reader) = count.map_or_else(
            || (object.span(), format!("the provider of {address}")),
            |count| (count.span, format!("the count of {address}")),
        );
        let misread = Misread::in_trace(pair, &blocker.trace, blocker.certainty.is_certain())?;
        let fails = if misread.is_certain { "fails" } else { "may fail" };
        let message = format!("the first plan on 0.12 {fails}, since {reader} reads {}", misread.address);
        Some(misread.finding(Rule::AbsentFromState, message).at(span).about(address))
    });
    let deferred = result.ids().filter(|&object| result[object].is(Mode::Data)).filter_map(|source| {
        let misread = Misread::in_trace(pair, &refresh.deferral_of(source)?, true)?;
        let source = pair.predecessor(source)?;
        let (address, puts) = (original.address(source), if misread.is_certain { "puts" } else { "may put" });
        let message = format!("the first plan on 0.12 {puts} off {address}, which reads {}", misread.address);
        let finding = misread.finding(Rule::DeferredRead, message).at(original[source].span()).about(address);
        Some(finding.note("that plan would update or replace whatever reads the data source"))
    });
    let found =
        refused.chain(deferred).chain(assumed).unique_by(|it| (it.rule, it.address.clone())).collect_vec();
    if found.is_empty() || stays_empty(&context) { Vec::new() } else { found }
}

/// With an empty state, refresh looks at no managed resource.
fn stays_empty<'w>(context: &'w EvalContext<'w>) -> bool {
    let (graph, settled) = (context.graph, Run::settled(context).plan);
    !graph.ids().any(|object| settled.has_instances(object) || graph.is_uninstalled(object))
}

/// A resource that the refresh takes for unknown.
struct Misread {
    address: String,
    is_lone: bool,
    is_certain: bool,
}

impl Misread {
    fn in_trace(pair: &Pair, trace: &Trace, is_reached: bool) -> Option<Self> {
        trace.routes().into_iter().find_map(|route| {
            let reason =
                route.cause.reason().filter(|it| matches!(it, Reason::Unlisted | Reason::Unindexed))?;
            Some(Self {
                address: pair.original.address(pair.predecessor(route.cause.object()?)?),
                is_lone: *reason == Reason::Unindexed,
                is_certain: is_reached && route.certainty.is_certain(),
            })
        })
    }

    fn finding(&self, rule: Rule, message: String) -> Finding {
        let address = &self.address;
        let fault = match self {
            Self { is_lone: true, .. } => {
                format!("{address} has one instance, which 0.11 stores with no index")
            }
            Self { is_certain: true, .. } => format!("{address} has no instances, so 0.11 does not store it"),
            _ => format!("{address} may have no instances, which 0.11 does not store, or one with no index"),
        };
        let severity = if self.is_certain { Severity::Warning } else { Severity::Note };
        let hinge = (!self.is_certain).then(|| "a count or a condition that tfstage was not shown".into());
        Finding { hinge, ..Finding::new(rule, severity, message) }
            .note(format!("{fault}, and the refresh of 0.12 takes that for unknown"))
            .help(CURE)
    }
}
