//! What the findings for all blockers share: their place, their causes and their doubt.

use super::{
    assumed, collapsed_list,
    origin::{in_doubt, origins},
    provider_setting, underline, unknown_count, unknown_map_key, unstageable,
};
use crate::{
    diagnostic::{Finding, Rule},
    eval::{Blocker, EvalContext, Sink},
    stage::Schedule,
    syntax::Expr,
    value::Route,
};

/// A blocker, with what each rule needs to put it into words.
pub(super) struct Blocked<'a> {
    pub(super) context: &'a EvalContext<'a>,
    pub(super) blocker: &'a Blocker,
    pub(super) address: String,
    pub(super) routes: Vec<Route>,
}

impl<'a> Blocked<'a> {
    pub(super) fn error(&self, rule: Rule, message: String) -> Finding {
        Finding::error(rule, self.blocker.span, message)
    }

    /// The verb for a message, which claims no more than we know.
    pub(super) fn is(&self) -> &'static str {
        if self.blocker.is_certain() { "is" } else { "may be" }
    }

    pub(super) fn expr(&self) -> Option<&'a Expr> {
        self.context.graph[self.blocker.object].expr_at(self.blocker.span)
    }

    pub(super) fn text(&self, span: crate::source::Span) -> &'a str {
        self.context.project.files.sources.text(span)
    }
}

pub(super) fn finding<'a>(
    context: &'a EvalContext<'a>,
    blocker: &'a Blocker,
    schedule: &Schedule,
) -> Finding {
    let graph = context.graph;
    let mut routes = blocker.trace.routes();
    if blocker.trace.is_certain() {
        routes.retain(|route| route.certainty.is_certain());
    }
    let blocked = Blocked { context, blocker, address: graph.address(blocker.object), routes };
    let mut finding = match &blocker.sink {
        Sink::Count => unknown_count::count(&blocked, "count"),
        Sink::Enabled => unknown_count::count(&blocked, "enabled"),
        Sink::ForEach => unknown_count::for_each(&blocked),
        Sink::UntypedSet => unknown_count::untyped_set(&blocked),
        Sink::ImportId => unknown_count::import_id(&blocked),
        Sink::AssumedMatch => assumed::contains(&blocked),
        Sink::AssumedLength => assumed::length(&blocked),
        Sink::AssumedType => assumed::result_type(&blocked),
        Sink::List(name) => collapsed_list::list(&blocked, name),
        Sink::Blocks(name) => collapsed_list::blocks(&blocked, name),
        Sink::BracketedMap(name, element) => collapsed_list::bracketed_map(&blocked, name, *element),
        Sink::ShortenedList => collapsed_list::shortened(&blocked),
        Sink::DottedKey(key) => unknown_map_key::dotted(&blocked, *key),
        Sink::UnreadOutput => unknown_map_key::unread_output(&blocked),
        Sink::ProviderSetting(setting) => provider_setting::refused(&blocked, setting),
        Sink::Connection { provider, setting, request } => {
            provider_setting::disconnected(&blocked, *provider, setting, *request)
        }
        Sink::Misdirected { provider, setting, request } => {
            provider_setting::misdirected(&blocked, *provider, setting, *request)
        }
        Sink::Manifest => provider_setting::unknown_manifest(&blocked),
        Sink::CustomResource => provider_setting::unserved_kind(&blocked),
    };
    let Blocked { address, routes, .. } = blocked;
    if let Some(route) = routes.first() {
        finding.labels = underline::labels(graph, blocker.object, blocker.span, route);
    }
    finding.causes = origins(graph, &routes);
    if !context.is_editable(blocker.object) && !finding.fix.is_empty() {
        finding.fix.clear();
        finding.help = vec!["this module is downloaded, so the edit belongs in its source".into()];
    }
    let finding = finding.about(address);
    match blocker.certainty.and(&blocker.trace.certainty()).hinge() {
        Some(missing) => {
            schedule.withheld.iter().fold(in_doubt(graph, finding, missing), |finding, dependent| {
                unstageable::out_of_order(graph, finding, "no stage is printed as a precaution", dependent)
            })
        }
        None => unstageable::explain(graph, finding, blocker, &schedule.unstageable),
    }
}
