//! How releases differ in what they read, and which release a configuration asks for.

use itertools::Itertools;

use super::{ALWAYS, Constraint, NEVER, Product, Release, Version};

/// A construct of the later language that only some releases take.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Construct {
    QuotedType,
    ListOrMapCall,
    /// `count`, `for_each` or `depends_on` in a module call.
    ModuleMetaArgument,
    ComputedModuleSource,
    Moved,
    Import,
    Check,
    Removed,
    Ephemeral,
    ProviderForEach,
    Enabled,
    Encryption,
    Action,
    Language,
}

impl Release {
    pub(crate) fn takes(self, construct: Construct) -> bool {
        match construct {
            Construct::QuotedType | Construct::ListOrMapCall => !self.since([0, 15], ALWAYS),
            Construct::ModuleMetaArgument => self.since([0, 13], ALWAYS),
            Construct::ComputedModuleSource => self.since([1, 15], [1, 8]),
            Construct::Moved => self.since([1, 1], ALWAYS),
            Construct::Import | Construct::Check => self.since([1, 5], ALWAYS),
            Construct::Removed => self.since([1, 7], [1, 7]),
            Construct::Ephemeral => self.since([1, 10], [1, 11]),
            Construct::ProviderForEach => self.since(NEVER, [1, 9]),
            Construct::Enabled => self.since(NEVER, [1, 11]),
            Construct::Action => self.since([1, 14], NEVER),
            Construct::Language => self.since(NEVER, [1, 12]),
            Construct::Encryption => self.since(NEVER, [1, 7]),
        }
    }

    pub(crate) fn removed_destroys_by_default(self) -> bool {
        !self.is_opentofu()
    }

    /// Whether it came after the last release whose source we have read.
    pub(crate) fn is_newer_than_known(self) -> bool {
        self.since([1, 17], [1, 14])
    }

    /// Whether `required_version` counts only in a `.tofu` file.
    pub(crate) fn leaves_required_version_to_terraform(self) -> bool {
        self.since(NEVER, [1, 12])
    }

    /// Whether `migrate` can take code there in one hop.
    pub(crate) fn is_stable(self) -> bool {
        self.since([1, 0], ALWAYS)
    }

    pub(crate) fn has_lock_file(self) -> bool {
        self.since([0, 14], ALWAYS)
    }

    /// The names that came to be reserved after 0.12.
    pub(crate) fn reserves_variable(self, name: &str) -> bool {
        name == "_" || (name == "ignore_nested_deprecations" && self.since([1, 15], NEVER))
    }

    pub(crate) fn has_backend(self, name: &str) -> bool {
        match name {
            "atlas" => self.before([0, 15]),
            "artifactory" | "etcd" | "etcdv3" | "manta" | "swift" => self.before([1, 3]),
            _ => true,
        }
    }

    /// Whether the `s3` backend has `endpoints` and `assume_role`.
    pub(crate) fn nests_s3_settings(self) -> bool {
        self.since([1, 6], ALWAYS)
    }

    /// Whether `fmt` writes `!a`, and not `! a`.
    pub(crate) fn formats_negation_tightly(self) -> bool {
        self.since([0, 14], ALWAYS)
    }

    pub(crate) fn reads_tofu_files(self) -> bool {
        self.since(NEVER, [1, 8])
    }

    pub(crate) fn meets(self, constraint: &Constraint) -> bool {
        constraint.allows(Version(self.version))
    }

    /// The releases that meet all `constraints`, one for each dialect, the likeliest first.
    pub(crate) fn candidates(constraints: &[Constraint]) -> Vec<Self> {
        let named: Vec<_> = constraints.iter().flat_map(Constraint::named).collect();
        let others = |product, last_patches: &[[u32; 3]], first| {
            let mut versions = [last_patches, &named].concat();
            versions.retain(|version| *version >= first);
            versions.sort_unstable();
            versions.into_iter().rev().map(move |version| Self { product, version })
        };
        [Self::V0_11, Self::V1, Self::V0_12, Self::TOFU]
            .into_iter()
            .chain(others(Product::Terraform, LAST_TERRAFORM_PATCHES, [0, 11, 0]))
            .chain(others(Product::OpenTofu, LAST_OPENTOFU_PATCHES, [1, 6, 0]))
            .filter(|release| constraints.iter().all(|constraint| release.meets(constraint)))
            .sorted_by_key(|release| release.dialect())
            .dedup_by(|first, second| first.dialect() == second.dialect())
            .collect()
    }

    pub(super) fn last_of_series(product: Product, [major, minor]: [u32; 2]) -> Self {
        let known = if product == Product::OpenTofu { LAST_OPENTOFU_PATCHES } else { LAST_TERRAFORM_PATCHES };
        let last = known.iter().find(|version| version.starts_with(&[major, minor]));
        Self { product, version: last.copied().unwrap_or([major, minor, 0]) }
    }

    /// Releases of one dialect take nothing that its newest does not.
    fn dialect(self) -> impl Ord {
        let is_transitional = self.takes(Construct::QuotedType);
        (self.is_opentofu(), !self.is_legacy(), is_transitional, self.takes(Construct::ModuleMetaArgument))
    }

    /// The release that a version manager or a state names. An older Terraform counts as 0.11.
    pub(crate) fn named(version: &str, is_opentofu: bool) -> Option<Self> {
        if is_opentofu {
            return format!("tofu-{version}").parse().ok();
        }
        let is_older = || Version::parse(version).is_some_and(|it| Self::terraform(it.0).is_legacy());
        version.parse().ok().or_else(|| is_older().then_some(Self::V0_11))
    }
}

#[rustfmt::skip]
const LAST_TERRAFORM_PATCHES: &[[u32; 3]] = &[
    [0, 13, 7], [0, 14, 11], [0, 15, 5], [1, 0, 11], [1, 1, 9], [1, 2, 9], [1, 3, 10], [1, 4, 7], [1, 5, 7],
    [1, 6, 6], [1, 7, 5], [1, 8, 5], [1, 9, 8], [1, 10, 5], [1, 11, 4], [1, 12, 2], [1, 13, 5], [1, 14, 9],
];

const LAST_OPENTOFU_PATCHES: &[[u32; 3]] =
    &[[1, 6, 3], [1, 7, 10], [1, 8, 11], [1, 9, 4], [1, 10, 7], [1, 12, 6]];
