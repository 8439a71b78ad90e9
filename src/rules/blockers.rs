//! Hands each blocker to its rule, and adds what they all share: the causes and the certainty.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    assumed_length, assumed_match, assumed_type,
    blocked::Blocked,
    bracketed_map, collapsed_blocks, collapsed_list, inconsistent_final_plan,
    origin::{in_doubt, origins},
    shortened_list, underline, unknown_count, unknown_for_each, unknown_import_id, unknown_manifest,
    unknown_map_key, unknown_provider_setting, unserved_kind, unstageable,
};
use crate::{
    diagnostic::{Finding, Fix, Origin},
    eval::{Blocker, Sink, Walk},
    stage::Schedule,
    value::{MissingInput, Route, Trace},
};

/// The routes of one trace, and their causes in words.
type Causes = (Vec<Route>, Arc<[Origin]>);

pub(super) fn findings<'a>(plan: &'a Walk<'a>, schedule: &'a Schedule) -> Vec<Finding> {
    let causes = |trace: &Trace| {
        let mut routes = trace.routes();
        routes.retain(|route| route.certainty.is_certain() || !trace.is_certain());
        let origins = origins(plan.context.graph, &routes).into();
        (trace.identity(), (routes, origins))
    };
    // Many places may read one value that has many causes.
    let traces = schedule.blockers.iter().map(|it| &it.trace).unique_by(|it| it.identity()).collect_vec();
    let causes: FxHashMap<_, Causes> = traces.into_par_iter().map(causes).collect();
    schedule
        .blockers
        .par_iter()
        .filter_map(|it| finding(plan, it, &causes[&it.trace.identity()], schedule))
        .collect()
}

/// `None` where it hinges on code that has an error of its own.
fn finding<'a>(
    plan: &'a Walk<'a>,
    blocker: &'a Blocker,
    (routes, origins): &'a Causes,
    schedule: &Schedule,
) -> Option<Finding> {
    let context = plan.context;
    let (graph, certainty) = (context.graph, blocker.certainty.and(&blocker.trace.certainty()));
    let site = &Blocked { context, plan, blocker, routes };
    let mut finding = match &blocker.sink {
        Sink::Count => unknown_count::finding(site, "count"),
        Sink::Enabled => unknown_count::finding(site, "enabled"),
        Sink::ForEach => unknown_for_each::finding(site),
        Sink::UntypedSet => unknown_for_each::untyped_set(site),
        Sink::ImportId => unknown_import_id::finding(site),
        Sink::AssumedMatch => assumed_match::finding(site),
        Sink::AssumedLength => assumed_length::finding(site),
        Sink::AssumedType => assumed_type::finding(site),
        Sink::List(name) => collapsed_list::finding(site, name),
        Sink::Blocks(name) => collapsed_blocks::finding(site, name),
        Sink::BracketedMap(name, element) => bracketed_map::finding(site, name, *element),
        Sink::ShortenedList => shortened_list::finding(site),
        Sink::DottedKey(key) => unknown_map_key::dotted(site, *key),
        Sink::UnreadOutput => unknown_map_key::unread_output(site),
        Sink::ProviderSetting(setting) => unknown_provider_setting::refused(site, setting),
        Sink::Connection(call) => unknown_provider_setting::disconnected(site, call),
        Sink::Misdirected(call) => unknown_provider_setting::misdirected(site, call),
        Sink::FinalPlan(kind) => inconsistent_final_plan::finding(site, kind),
        Sink::Manifest => unknown_manifest::finding(site),
        Sink::CustomResource => unserved_kind::finding(site),
    };
    if let Some(route) = site.routes.first() {
        finding.labels = underline::labels(graph, blocker.object, blocker.span, route);
    }
    (finding.causes, finding.fix) = (Arc::clone(origins), fix(site));
    if !context.is_editable(blocker.object) && finding.fix.take().is_some() {
        finding.help = vec!["this module is downloaded, so the edit belongs in its source".into()];
    }
    Some(match certainty.hinge() {
        Some(MissingInput::Undeclared) => return None,
        Some(missing) => {
            schedule.withheld.iter().fold(in_doubt(graph, finding, missing), |finding, dependent| {
                unstageable::out_of_order(graph, finding, "no stage is printed as a precaution", dependent)
            })
        }
        None => unstageable::explain(graph, finding, blocker, &schedule.unstageable),
    })
}

/// Whether `tfstage fix` clears it.
pub(super) fn is_fixable<'a>(plan: &'a Walk<'a>, blocker: &'a Blocker) -> bool {
    let context = plan.context;
    context.is_editable(blocker.object) && fix(&Blocked { context, plan, blocker, routes: &[] }).is_some()
}

fn fix(blocked: &Blocked) -> Option<Fix> {
    match blocked.blocker.sink {
        Sink::List(_) => collapsed_list::fix(blocked),
        Sink::BracketedMap(_, element) => bracketed_map::fix(blocked, element?),
        Sink::DottedKey(key) => unknown_map_key::fix(blocked, key?),
        _ => None,
    }
}
