//! What we have observed or read of providers, as `facts/providers.toml` has it. That file explains each key.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use super::ProviderAddr;
use crate::value::{Map, Value};

type Names = Vec<String>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Facts {
    pub(super) addresses: Names,
    pub(crate) settings: Option<Vec<SettingRule>>,
    pub(crate) offline: Names,
    pub(crate) eager: BTreeMap<String, Names>,
    pub(crate) manifest: Option<String>,
    pub(crate) installers: Names,
    pub(crate) built_in_groups: Names,
    pub(crate) first_for_0_12: Option<[u32; 2]>,
    pub(crate) hosts: BTreeMap<String, String>,
    logical: Names,
    pub(super) schemas_of: Option<String>,
    pub(super) utility: bool,
    pub(super) latest_major: Option<u32>,
    pub(crate) tags: Option<Tags>,
    pub(crate) certificate: Option<Certificate>,
    pub(crate) synonyms: Vec<[String; 2]>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tags {
    pub(crate) own: String,
    pub(crate) all: String,
    pub(crate) defaults: String,
    pub(crate) ignored: String,
    pub(crate) source: String,
    pub(crate) sees_unknowns_since: [u32; 2],
    pub(crate) empties_since: [u32; 2],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Certificate {
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) since: [u32; 2],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SettingRule {
    pub(crate) unknown: Names,
    #[serde(default)]
    pub(crate) beside: Names,
    #[serde(default)]
    pub(crate) since: [u32; 2],
    pub(crate) effect: Effect,
    pub(crate) at_refresh: Option<Effect>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Effect {
    Refuses,
    MayRefuse,
    Disconnects,
    Misdirects,
    LeavesUnset,
}

pub(super) const TEXT: &str = include_str!("../../facts/providers.toml");

static ALL: LazyLock<BTreeMap<String, Facts>> = LazyLock::new(|| toml::from_str(TEXT).unwrap_or_default());
static NONE: LazyLock<Facts> = LazyLock::new(Facts::default);

impl Facts {
    pub(super) fn of(address: &ProviderAddr) -> &'static Self {
        let is_it =
            |facts: &&Self| facts.addresses.iter().any(|it| address.stands_for(&ProviderAddr::parse(it)));
        ALL.values().find(is_it).unwrap_or(&NONE)
    }

    /// Whether a plan or an apply of this type bears on the kinds that a cluster serves.
    pub(crate) fn installs_kinds(&self, kind: &str) -> bool {
        self.installers.iter().chain(&self.manifest).any(|it| it == kind)
    }
}

/// The source address of a provider that had none before 0.13.
pub(crate) fn source_of(name: &str) -> Option<String> {
    static SOURCES: LazyLock<BTreeMap<String, Vec<String>>> =
        LazyLock::new(|| toml::from_str(include_str!("../../facts/sources.toml")).unwrap_or_default());
    let (namespace, _) = SOURCES.iter().find(|(_, names)| names.iter().any(|it| it == name))?;
    Some(format!("{namespace}/{name}"))
}

/// Whether objects of this type exist only in the state, so that destroying one changes nothing else.
pub(crate) fn is_logical(kind: &str) -> bool {
    ALL.values().flat_map(|facts| &facts.logical).any(|start| kind.starts_with(start))
}

/// Whether `arguments` meet a condition such as `a=true !b`.
pub(crate) fn holds(condition: &str, arguments: &Map) -> bool {
    condition.split(' ').all(|word| {
        let test = word.trim_start_matches('!');
        let is_met = match test.split_once('=') {
            Some((name, flag)) => arguments.get(name) == Some(&Value::Bool(flag == "true")),
            None => arguments.get(test).is_some_and(|it| it.is_wholly_known() && *it != Value::Bool(false)),
        };
        is_met != word.starts_with('!')
    })
}
