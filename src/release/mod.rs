//! What differs between releases, as named questions. Versions are compared nowhere else.

/// Makes a method of each row, which answers by `since`, `before` or `between`.
macro_rules! questions {
    ($($(#[$doc:meta])* $name:ident: $test:ident $bounds:tt,)*) => {
        impl super::Release {
            $($(#[$doc])* pub(crate) fn $name(self) -> bool { self.$test $bounds })*
        }
    };
}

mod commands;
mod decoding;
mod expressions;
mod functions;
mod loading;
mod version;
mod walks;

use std::{
    fmt::{self, Display, Formatter},
    str::FromStr,
};

pub(crate) use loading::Construct;
pub(crate) use version::{Constraint, Version};

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Product {
    Terraform,
    OpenTofu,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Release {
    product: Product,
    version: [u32; 3],
}

impl Release {
    pub(crate) const V0_11: Self = Self::terraform([0, 11, 14]);
    pub(crate) const V0_12: Self = Self::terraform([0, 12, 31]);
    pub(crate) const V0_13: Self = Self::terraform([0, 13, 7]);
    pub(crate) const V0_14: Self = Self::terraform([0, 14, 11]);
    pub(crate) const V1: Self = Self::terraform([1, 15, 5]);
    pub(crate) const TOFU: Self = Self { product: Product::OpenTofu, version: [1, 11, 5] };

    const fn terraform(version: [u32; 3]) -> Self {
        Self { product: Product::Terraform, version }
    }

    /// Whether the language is HCL1 with HIL. Ask it only to pick a parser or an evaluator.
    pub(crate) fn is_legacy(self) -> bool {
        self.before([0, 12])
    }

    pub(crate) fn is_opentofu(self) -> bool {
        self.product == Product::OpenTofu
    }

    /// The program that the printed commands run.
    pub(crate) fn program(self) -> &'static str {
        if self.is_opentofu() { "tofu" } else { "terraform" }
    }

    /// The release as prose: `Terraform 0.11.14`.
    pub(crate) fn title(self) -> String {
        let [major, minor, patch] = self.version;
        format!("{:?} {major}.{minor}.{patch}", self.product)
    }

    /// The release without its last number: `0.11`, `OpenTofu 1.8`.
    pub(crate) fn series(self) -> String {
        let [major, minor, _] = self.version;
        if major == 0 { format!("0.{minor}") } else { format!("{:?} {major}.{minor}", self.product) }
    }

    /// `1.15.5`
    pub(crate) fn number(self) -> String {
        Version(self.version).to_string()
    }

    /// `1.15`
    pub(crate) fn minor_version(self) -> String {
        format!("{}.{}", self.version[0], self.version[1])
    }

    /// Whether it is of a later series of the same product. OpenTofu follows Terraform 1.5.
    pub(crate) fn is_later_than(self, other: Self) -> bool {
        (self.product == other.product || other.before([1, 6])) && self.version[..2] > other.version[..2]
    }

    /// Whether this is at least the given release of whichever product it is.
    fn since(self, terraform: [u32; 2], opentofu: [u32; 2]) -> bool {
        let first = if self.is_opentofu() { opentofu } else { terraform };
        self.version[..2] >= first[..]
    }

    /// Whether this is a Terraform older than `first`.
    fn before(self, first: [u32; 2]) -> bool {
        !self.since(first, ALWAYS)
    }

    /// Whether this is a Terraform from `first` on, and older than `end`.
    fn between(self, first: [u32; 2], end: [u32; 2]) -> bool {
        self.since(first, NEVER) && self.before(end)
    }

    /// As `since`, for a change that came in a patch release of Terraform, before OpenTofu began.
    fn since_patch(self, terraform: [u32; 3]) -> bool {
        self.version >= terraform
    }
}

/// For [`Release::since`], where a product never got the behaviour.
const NEVER: [u32; 2] = [u32::MAX, 0];

/// For [`Release::since`], where a product has had the behaviour from its start.
const ALWAYS: [u32; 2] = [0, 0];

/// The spelling that `--terraform` takes.
impl Display for Release {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [major, minor, patch] = self.version;
        let prefix = if self.is_opentofu() { "tofu-" } else { "" };
        write!(f, "{prefix}{major}.{minor}.{patch}")
    }
}

impl FromStr for Release {
    type Err = String;

    /// Missing numbers come from the last release that starts the same way.
    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || format!("`{text}` is no release: write 0.11, 0.12.31, 1.5.7 or tofu-1.11.5");
        let (product, version) = match text.strip_prefix("opentofu").or(text.strip_prefix("tofu")) {
            Some("") => return Ok(Self::TOFU),
            Some(rest) => (Product::OpenTofu, rest.trim_start_matches('-')),
            None => (Product::Terraform, text),
        };
        let version = version.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
        let numbers: Vec<u32> =
            version.split('.').map(str::parse).collect::<Result<_, _>>().map_err(|_| malformed())?;
        let recorded = [Self::V0_11, Self::V0_12, Self::V1, Self::TOFU]
            .into_iter()
            .find(|release| release.product == product && release.version.starts_with(&numbers));
        let release = match (recorded, numbers.as_slice()) {
            (_, [0]) => return Err(malformed()),
            (Some(release), _) => release,
            (None, &[major, minor]) => Self::last_of_series(product, [major, minor]),
            (None, &[major, minor, patch]) => Self { product, version: [major, minor, patch] },
            _ => return Err(malformed()),
        };
        if release.since([0, 11], [1, 6]) {
            Ok(release)
        } else {
            Err(format!("{text} is older than Terraform 0.11 and OpenTofu 1.6, where tfstage starts"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Release;

    #[test]
    fn spellings() {
        for (text, expected) in [
            ("0.11", "0.11.14"),
            ("v0.11.7", "0.11.7"),
            ("1", "1.15.5"),
            ("1.5", "1.5.7"),
            ("1.99", "1.99.0"),
            ("1.9.0-rc1", "1.9.0"),
            ("tofu", "tofu-1.11.5"),
            ("tofu-1.8.2", "tofu-1.8.2"),
        ] {
            assert_eq!(text.parse::<Release>().unwrap().to_string(), expected);
        }
        for text in ["", "0", "0.10", "latest", "1.2.3.4", "tofu-0.12"] {
            assert!(text.parse::<Release>().is_err(), "{text}");
        }
    }
}
