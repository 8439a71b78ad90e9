//! `connection` blocks. On 0.11 a provider filled in the host, and on 0.12 the block has to name it.

use super::{Context, dynamic::Made};
use crate::{diagnostic::Rule, migrate::rewriter::Rewriter, source::Span, syntax::Body};

impl Rewriter<'_> {
    /// What a body needs on 0.12 and does not have.
    pub(super) fn missing(&self, context: Context, body: &Body) -> Option<Made> {
        if let Context::Variable(variable) = context {
            return self.missing_type(variable?, body);
        }
        let resource = self.graph[self.owner.get()?].resource()?;
        let needs_block = match context {
            Context::Connection(false) if body.attribute("host").is_none() => false,
            Context::Resource(_) if resource.connection.is_none() && body.span == resource.body.span => {
                let remote = resource.provisioners.iter().filter(|it| it.kind.text != "local-exec");
                remote.filter(|it| it.connection.is_none()).map(|_| true).next()?
            }
            _ => return None,
        };
        let mut provisioners = resource.provisioners.iter().filter(|it| it.kind.text != "local-exec");
        let has_host = |connection: &Body| connection.attribute("host").is_some();
        let is_shared = resource.connection.as_ref().is_some_and(|shared| shared.span == body.span);
        if is_shared && provisioners.all(|it| it.connection.as_ref().is_some_and(has_host)) {
            return None;
        }
        let hosts = &self.graph.provider_of(self.owner.get()?)?.facts.hosts;
        let Some(host) = hosts.get(resource.name.kind.as_str()) else {
            let message =
                "on 0.12 a connection needs a `host`, and tfstage does not know that of this resource";
            let place =
                if needs_block { resource.span } else { Span { end: body.span.start + 1, ..body.span } };
            self.warn(Rule::RemovedFeature, place, message, "add `host` with the address to connect to");
            return None;
        };
        let host = Made::Argument("host".into(), host.into());
        Some(if needs_block { Made::Block("connection".into(), None, vec![host]) } else { host })
    }

    pub(super) fn has_own_connection(&self) -> bool {
        self.owner
            .get()
            .and_then(|owner| self.graph[owner].resource())
            .is_some_and(|it| it.connection.is_some())
    }
}
