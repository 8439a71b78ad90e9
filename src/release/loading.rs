//! How releases differ in what they read, and which release a configuration asks for.

use std::cmp::Ordering;

use itertools::Itertools;

use super::{ALWAYS, NEVER, Product, Release};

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
            Construct::Encryption => self.since(NEVER, [1, 7]),
        }
    }

    pub(crate) fn removed_destroys_by_default(self) -> bool {
        !self.is_opentofu()
    }

    pub(crate) fn reads_tofu_files(self) -> bool {
        self.since(NEVER, [1, 8])
    }

    pub(crate) fn meets(self, constraint: &Constraint) -> bool {
        constraint.allows(Version(self.version))
    }

    /// The releases that meet all `constraints`, one for each dialect, the likeliest first.
    pub(crate) fn candidates(constraints: &[Constraint]) -> Vec<Self> {
        let bounds = constraints.iter().flat_map(|constraint| &constraint.0);
        let named: Vec<_> = bounds.map(|bound| bound.version.0).collect();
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
        let is_older = || Version::parse(version).is_some_and(Version::is_legacy);
        version.parse().ok().or_else(|| is_older().then_some(Self::V0_11))
    }
}

#[rustfmt::skip]
const LAST_TERRAFORM_PATCHES: &[[u32; 3]] = &[
    [0, 13, 7], [0, 14, 11], [0, 15, 5], [1, 0, 11], [1, 1, 9], [1, 2, 9], [1, 3, 10], [1, 4, 7], [1, 5, 7],
    [1, 6, 6], [1, 7, 5], [1, 8, 5], [1, 9, 8], [1, 10, 5], [1, 11, 4], [1, 12, 2], [1, 13, 5], [1, 14, 9],
];

const LAST_OPENTOFU_PATCHES: &[[u32; 3]] = &[[1, 6, 3], [1, 7, 10], [1, 8, 11], [1, 9, 4], [1, 10, 7]];

/// The version of a release or of a registry module, without a suffix such as `-beta1`.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Version([u32; 3]);

impl Version {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::with_precision(text).map(|(version, _)| version)
    }

    /// Whether, as a version of Terraform, it comes before 0.12.
    pub(crate) fn is_legacy(self) -> bool {
        Release::terraform(self.0).is_legacy()
    }

    fn with_precision(text: &str) -> Option<(Self, usize)> {
        let numbers = text.trim().trim_start_matches('v').split(['-', '+']).next()?.split('.');
        let (mut version, mut precision) = ([0; 3], 0);
        for number in numbers {
            *version.get_mut(precision)? = number.parse().ok()?;
            precision += 1;
        }
        Some((Self(version), precision))
    }
}

/// A `required_version`, or the `version` of a module call: `>= 0.11, < 0.12`.
#[derive(Clone, Debug)]
pub(crate) struct Constraint(Vec<Bound>);

#[derive(Clone, Debug)]
struct Bound {
    version: Version,
    accepts: fn(Ordering) -> bool,
    /// How many leading numbers `~>` holds fixed.
    fixed: usize,
}

impl Constraint {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let bound = |text: &str| {
            let text = text.trim();
            let (operator, version) = text.split_at(text.find(|c| !"=!<>~".contains(c))?);
            let (version, precision) = Version::with_precision(version)?;
            let accepts = match operator {
                "" | "=" => Ordering::is_eq,
                "!=" => Ordering::is_ne,
                "<" => Ordering::is_lt,
                "<=" => Ordering::is_le,
                ">" => Ordering::is_gt,
                ">=" | "~>" => Ordering::is_ge,
                _ => return None,
            };
            Some(Bound { version, accepts, fixed: if operator == "~>" { precision - 1 } else { 0 } })
        };
        text.split(',').map(bound).collect::<Option<_>>().map(Self)
    }

    pub(crate) fn allows(&self, version: Version) -> bool {
        self.0.iter().all(|bound| {
            (bound.accepts)(version.cmp(&bound.version))
                && version.0[..bound.fixed] == bound.version.0[..bound.fixed]
        })
    }

    /// Whether it allows any version from `least` on.
    pub(crate) fn reaches(&self, least: [u32; 3]) -> bool {
        let named = self.0.iter().map(|bound| bound.version.0).chain([least]);
        let near = named.flat_map(|[major, minor, patch]| [[major, minor, patch], [major, minor, patch + 1]]);
        near.filter(|version| *version >= least).any(|version| self.allows(Version(version)))
    }

    /// Whether it names a Terraform older than 0.12, as code of that time does.
    pub(crate) fn names_legacy(&self) -> bool {
        self.0.iter().any(|bound| bound.version.is_legacy())
    }
}

#[cfg(test)]
mod tests {
    use super::{Constraint, Version};

    #[test]
    fn constraints() {
        for (constraint, version, allowed) in [
            ("~> 0.11", "0.15.5", true),
            ("~> 0.11", "1.0.0", false),
            ("~> 0.11.7", "0.11.14", true),
            ("~> 0.11.7", "0.11.6", false),
            ("~>0.11.7", "0.12.0", false),
            (">= 0.11, < 0.12", "0.12.0", false),
            ("> 0.11, != 0.11.2", "0.11.1", true),
            ("v1.5", "1.5.0", true),
            ("= 1.5", "1.5.7", false),
            ("<= 1.9.0-rc1", "1.8.5", true),
        ] {
            let allows = Constraint::parse(constraint).unwrap().allows(Version::parse(version).unwrap());
            assert_eq!(allows, allowed, "{version} in {constraint}");
        }
        for text in ["", ">=", "=> 1", "1.2.3.4", "latest", "1,"] {
            assert!(Constraint::parse(text).is_none(), "{text}");
        }
    }
}
