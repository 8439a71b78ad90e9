use std::fmt::{self, Display, Formatter};

use smol_str::{SmolStr, StrExt};

use crate::{config::Module, release::Release};

/// Where a provider comes from: `hashicorp/aws`. A mirror changes only the host, so that is left out.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) struct ProviderAddr {
    namespace: SmolStr,
    pub(super) name: SmolStr,
}

impl ProviderAddr {
    /// A source address, or a name alone.
    pub(crate) fn parse(source: &str) -> Self {
        let mut parts = source.rsplit('/').map(StrExt::to_lowercase_smolstr);
        let name = parts.next().unwrap_or_default();
        let is_own =
            |it: &SmolStr| !matches!(it.as_str(), "-" | "builtin" | "opentofu" | "terraform-providers");
        Self { namespace: parts.next().filter(is_own).unwrap_or("hashicorp".into()), name }
    }

    /// The provider that has this local name in `module`.
    pub(crate) fn named(module: &Module, name: &str, release: Release) -> Self {
        let required = module.terraform.required_providers.iter().find(|it| it.name == name);
        match required.and_then(|it| it.source.as_deref()) {
            None if name == "terraform" && release.has_flat_attributes() => Self::of_provisioners(),
            source => Self::parse(source.unwrap_or(name)),
        }
    }

    /// What is built into 0.11: the provisioners, and another `terraform_remote_state` than later.
    pub(super) fn of_provisioners() -> Self {
        Self::parse("hashicorp/terraform-0.11")
    }

    /// Whether it stands for `other`. Code with no `source` means the provider of that name, whoever has it now.
    pub(crate) fn stands_for(&self, other: &Self) -> bool {
        self.name == other.name && (self.namespace == other.namespace || self.namespace == "hashicorp")
    }
}

impl Display for ProviderAddr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}
