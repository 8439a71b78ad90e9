//! Providers that are configured from unknown values.

use super::blocked::Blocked;
use crate::{
    diagnostic::{Finding, Rule},
    eval::{Request, ServerCall},
};

const AS_UNSET: &str =
    "a provider takes an unknown setting as unset, and falls back on its environment and defaults";

pub(super) fn refused(blocked: &Blocked, setting: &str) -> Finding {
    let message =
        format!("{} needs `{setting}` to start, and that {} unknown", blocked.address(), blocked.is());
    blocked
        .error(Rule::UnknownProviderSetting, message)
        .help(format!("to do without a stage, take `{setting}` from a variable"))
}

pub(super) fn disconnected(
    blocked: &Blocked,
    &ServerCall { provider, ref setting, request }: &ServerCall,
) -> Finding {
    let (address, provider) = (blocked.address(), blocked.context.graph.address(provider));
    let cannot = if blocked.blocker.is_certain() { "cannot" } else { "may fail to" };
    let message = format!("{provider} {cannot} {} {address} while its `{setting}` is unknown", verb(request));
    let finding = blocked.error(Rule::UnknownProviderSetting, message).note(AS_UNSET);
    match (request, blocked.context.graph[blocked.blocker.object].resource()) {
        // A read that is put off blocks whatever takes a count or a setting from it.
        (Request::Read, _) if blocked.context.graph.descendants([blocked.blocker.object]).iter().any(|it| it != blocked.blocker.object && blocked.context.may_be_blocked(it)) => finding,
        (Request::Read, Some(_)) if let Some(cause) = blocked.routes.first().and_then(|route| route.cause.object()) => {
            let graph = blocked.context.graph;
            let is_near = graph[cause].module == graph[blocked.blocker.object].module;
            let awaited = if is_near { graph[cause].name() } else { "what makes the server".into() };
            finding.help(format!("to do without a stage, defer the read with `depends_on` on {awaited}"))
        }
        (Request::Plan, Some(resource)) if resource.name.kind == "kubernetes_manifest" => {
            finding.help("to do without a stage, use a typed resource, helm_release or kubectl_manifest, which plan offline")
        }
        _ => finding,
    }
}

pub(super) fn misdirected(
    blocked: &Blocked,
    &ServerCall { provider, ref setting, request }: &ServerCall,
) -> Finding {
    let (address, provider) = (blocked.address(), blocked.context.graph.address(provider));
    let message = format!(
        "{provider} may {} {address} in the wrong account or cluster while its `{setting}` is unknown",
        verb(request)
    );
    blocked.error(Rule::UnknownProviderSetting, message).note(AS_UNSET)
}

fn verb(request: Request) -> &'static str {
    match request {
        Request::Read => "read",
        Request::Refresh => "refresh",
        Request::Import => "import",
        Request::Plan => "plan",
    }
}
