//! Rewrites code for 0.12 or later so that a 1.x or OpenTofu computes the same values.
//!
//! Each rule looks at one folder and proposes edits. Those that do not overlap are made, the roots are read again,
//! and so on until no rule has any. So code that is halfway there gets only what it still lacks.

mod arrival;
mod backend;
mod calls;
mod document;
mod draft;
mod drafts;
mod marks;
mod origin;
mod provisioners;
mod quotes;
mod reached;
mod requirements;
mod reserved;
mod sensitive;
mod sharing;
mod verify;
mod version;
mod version_files;
mod visit;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

pub(crate) use self::{
    arrival::Arrival,
    backend::backend_config,
    calls::may_be_zero,
    marks::Marking,
    origin::{Origin, backup_folder},
};
use self::{drafts::Drafts, visit::Visit};
use super::{Migration, Root};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    load::{LoadError, Request},
    release::Release,
    rewrite::Repository,
};

/// The release to arrive at, and the one that the user says the roots are on.
#[derive(Clone, Copy)]
pub(crate) struct Route {
    pub(crate) declared: Option<Release>,
    pub(crate) target: Release,
}

/// What a rewrite is for.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Change {
    Syntax,
    Constructors,
    Substring,
    Quotes,
    Provisioner,
    Name,
    SensitiveOutput,
    SensitiveKeys,
    Requirements,
    Pin,
    Proxy,
    Backend,
    Experiment,
    RequiredVersion,
    VersionFile,
    Layout,
}

impl Change {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Syntax => "the syntax of 0.11",
            Self::Constructors => "list() and map() become tolist() and tomap()",
            Self::Substring => "substr() keeps what a length of 0 gave",
            Self::Quotes => "types, references and keywords lose their quotes",
            Self::Provisioner => "destroy-time provisioners read only their own resource",
            Self::Name => "variables with a reserved name get another",
            Self::SensitiveOutput => "outputs that hold a secret are marked sensitive",
            Self::SensitiveKeys => "for_each over a sensitive value gets nonsensitive()",
            Self::Requirements => "required_providers names each provider",
            Self::Pin => "providers are held at the version in use",
            Self::Proxy => "proxy provider blocks become configuration_aliases",
            Self::Backend => "backend settings get their new names",
            Self::Experiment => "experiments that have ended are dropped",
            Self::RequiredVersion => "required_version is lifted",
            Self::VersionFile => "version files name the new release",
            Self::Layout => "the layout of `fmt`",
        }
    }

    /// Whether 0.12 and 0.13 can no longer run the file.
    fn leaves_old_releases(self) -> bool {
        matches!(self, Self::SensitiveKeys | Self::Proxy | Self::Backend | Self::RequiredVersion)
    }
}

/// What is rewritten before anything is evaluated on the target.
const BY_SYNTAX: [fn(&mut Visit); 7] = [
    calls::rewrite,
    quotes::rewrite,
    provisioners::rewrite,
    reserved::rewrite,
    requirements::rewrite,
    backend::rewrite,
    version::rewrite,
];

/// Goes on from what `migration` has made of the code for 0.11, and says where each root arrives.
pub(super) fn migrate(
    roots: &[Root],
    requests: &[&Request],
    repository: &Repository,
    route: Route,
    migration: &mut Migration,
) -> Result<Vec<Option<Arrival>>, LoadError> {
    let mut drafts = Drafts::new(roots, requests, repository, route, migration)?;
    let first = drafts.texts.clone();
    drafts.settle(|it| it.origin.code, |visit| BY_SYNTAX.iter().for_each(|rule| rule(visit)))?;
    drafts.tidy();
    drafts.settle(|it| it.origin.code, quotes::lay_out)?;
    let second = drafts.texts.clone();
    drafts.settle(|_| route.target, sensitive::rewrite)?;
    drafts.tidy();
    verify::verify(&mut drafts, &first, &second)?;
    version_files::rewrite(&mut drafts, repository);
    sharing::agree(&mut drafts, repository);
    let arrivals = drafts.roots.iter().map(|it| Ok((it.at, Arrival::new(it, &drafts)?)));
    let mut arrivals: BTreeMap<_, _> = arrivals.collect::<Result<_, LoadError>>()?;
    let mut renamed = BTreeSet::new();
    for arrival in arrivals.values_mut() {
        arrival.misnamed_version_file.take_if(|it| !renamed.insert(crate::load::Vfs::key(it)));
    }
    drafts.finish(migration);
    Ok((0..roots.len()).map(|at| arrivals.remove(&at)).collect())
}

/// How many files each kind of change touches.
pub(crate) fn tally<'a>(changes: impl Iterator<Item = &'a BTreeSet<Change>>) -> Vec<(Change, usize)> {
    changes.flatten().copied().counts().into_iter().sorted().collect()
}

fn warning(rule: Rule, message: impl Into<String>) -> Finding {
    Finding::new(rule, Severity::Warning, message)
}

fn note(rule: Rule, message: impl Into<String>) -> Finding {
    Finding::new(rule, Severity::Note, message)
}
