//! Versions of Terraform, of providers and of registry modules, and constraints on them.

use std::cmp::Ordering;

use serde::Deserialize;

/// Without a suffix such as `-beta1`.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Version(pub(crate) [u32; 3]);

/// Stands for the last number that there is in its place.
const LAST: u32 = u32::MAX;

impl Version {
    pub(crate) const NEWEST: Self = Self([LAST; 3]);

    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::with_precision(text).map(|(version, _)| version)
    }

    /// Whether it stands for the newest version that there is.
    pub(crate) fn is_open_ended(self) -> bool {
        self.0[0] == LAST
    }

    /// The one among `sorted` that stands for it, or else the two around it, that of its major version first.
    pub(crate) fn nearest(self, sorted: &[Self]) -> Vec<Self> {
        let (older, newer) = sorted.split_at(sorted.partition_point(|it| *it <= self));
        let shares = |it: &Self, numbers: usize| it.0[..numbers] == self.0[..numbers];
        match (older.last(), newer.first()) {
            (Some(older), _) if shares(older, if self.0[1] == LAST { 1 } else { 2 }) => vec![*older],
            (Some(older), Some(newer)) if !shares(older, 1) && shares(newer, 1) => vec![*newer, *older],
            (older, newer) => older.into_iter().chain(newer).copied().collect(),
        }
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

    pub(super) fn named(&self) -> impl Iterator<Item = [u32; 3]> {
        self.0.iter().map(|bound| bound.version.0)
    }

    /// The upper end of what they all allow. `None` where there are none, or they allow nothing.
    pub(crate) fn newest(all: &[Self]) -> Option<Version> {
        let near = all.iter().flat_map(Self::named).flat_map(|[major, minor, patch]| {
            let below = |number: u32| number.saturating_sub(1);
            let in_minor = [patch, below(patch), LAST].map(|it| [major, minor, it]);
            let in_major = [below(minor), LAST].map(|it| [major, it, LAST]);
            in_minor.into_iter().chain(in_major).chain([below(major), LAST].map(|it| [it, LAST, LAST]))
        });
        near.map(Version).filter(|&version| all.iter().all(|it| it.allows(version))).max()
    }

    /// Whether it names a Terraform older than 0.12, as code of that time does.
    pub(crate) fn names_legacy(&self) -> bool {
        self.named().any(|version| version < [0, 12, 0])
    }
}

impl std::fmt::Display for Version {
    /// `5.x` for the newest of a major version.
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let numbers = self.0.iter().take_while(|it| **it != LAST).map(u32::to_string);
        let open = self.0.contains(&LAST).then(|| "x".to_owned());
        f.write_str(&numbers.chain(open).collect::<Vec<_>>().join("."))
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
