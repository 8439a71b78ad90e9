//! `connection` blocks. On 0.11 a provider filled in the host, and on 0.12 the block has to name it.

use super::{Context, dynamic::Made};
use crate::{diagnostic::Rule, migrate::rewriter::Rewriter, source::Span, syntax::Body};

const AWS: &str = "coalesce(self.public_ip, self.private_ip)";

/// The address that each type gave to its provisioners.
const HOSTS: [(&str, &str); 8] = [
    ("aws_instance", AWS),
    ("aws_spot_instance_request", AWS),
    ("digitalocean_droplet", "self.ipv4_address"),
    ("google_compute_instance", "self.network_interface[0].access_config[0].nat_ip"),
    ("linode_instance", "self.ip_address"),
    ("openstack_compute_instance_v2", "coalesce(self.access_ip_v4, self.access_ip_v6)"),
    ("packet_device", "self.access_public_ipv4"),
    ("vsphere_virtual_machine", "self.default_ip_address"),
];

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
        let Some((_, host)) = HOSTS.iter().find(|(kind, _)| resource.name.kind == *kind) else {
            let message =
                "on 0.12 a connection needs a `host`, and tfstage does not know that of this resource";
            let place =
                if needs_block { resource.span } else { Span { end: body.span.start + 1, ..body.span } };
            self.warn(Rule::RemovedFeature, place, message, "add `host` with the address to connect to");
            return None;
        };
        let host = Made::Argument("host".into(), (*host).into());
        Some(if needs_block { Made::Block("connection".into(), None, vec![host]) } else { host })
    }

    pub(super) fn has_own_connection(&self) -> bool {
        self.owner
            .get()
            .and_then(|owner| self.graph[owner].resource())
            .is_some_and(|it| it.connection.is_some())
    }
}
