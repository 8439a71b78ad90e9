//! The keys of a `for_each`, which a plan has to know.

use super::{blocked::Blocked, suggestion};
use crate::{
    diagnostic::{Finding, Rule},
    graph::Kind,
};

pub(super) fn finding(blocked: &Blocked) -> Finding {
    let message = format!("for_each of {} {} unknown at plan time", blocked.address(), blocked.is());
    let help =
        suggestion::narrower_wait(blocked).map_or_else(|| suggestion::for_keys(blocked), |it| vec![it]);
    Finding { help, ..blocked.error(Rule::UnknownForEach, message) }
}

pub(super) fn untyped_set(blocked: &Blocked) -> Finding {
    let message =
        format!("for_each of {} {} a set of no type while 0.12 validates", blocked.address(), blocked.is());
    let finding = blocked.error(Rule::UnknownForEach, message);
    let finding = finding.note("0.12 checks this before it reads the state, so no stage clears it");
    let graph = blocked.context.graph;
    let mut causes = blocked.routes.iter().filter_map(|route| route.cause.object());
    let untyped = causes.find(|&cause| matches!(graph[cause].kind, Kind::Variable(..)));
    let give_type = |variable| format!("give {} a `type` that has no `any` in it", graph.address(variable));
    Finding {
        help: untyped.map_or_else(|| suggestion::for_keys(blocked), |it| vec![give_type(it)]),
        ..finding
    }
}
