//! The modules that `terraform init` fetched, as `modules.json` records them.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Files, LoadError};
use crate::release::{Constraint, Release, Version};

#[derive(Default, Deserialize)]
struct Manifest {
    #[serde(rename = "Modules")]
    modules: Option<Vec<Record>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Record {
    key: String,
    source: String,
    /// Empty unless it came from a registry.
    pub(super) version: String,
    dir: String,
    root: String,
}

/// The records by their keys.
pub(super) struct Installed(FxHashMap<String, Record>);

/// One call on the way from the root to a module.
pub(super) struct CallStep<'a> {
    pub(super) name: &'a str,
    pub(super) source: &'a str,
    /// The version that was installed for it.
    pub(super) version: &'a str,
}

impl Installed {
    pub(super) fn read(files: &Files, data_folder: &Path) -> Result<Self, LoadError> {
        let path = data_folder.join("modules/modules.json");
        let manifest: Manifest = match files.optional_text(&path)?.filter(|text| !text.is_empty()) {
            Some(text) => serde_json::from_str(&text)
                .map_err(|cause| LoadError::Manifest(files.shown_path(&path), cause))?,
            None => Manifest::default(),
        };
        Ok(Self(manifest.modules.into_iter().flatten().map(|record| (record.key.clone(), record)).collect()))
    }

    /// The record for the last of `calls`, unless it is of another source or version than is wanted now.
    pub(super) fn find(
        &self,
        calls: &[CallStep],
        wanted: Option<&Constraint>,
        release: Release,
    ) -> Option<&Record> {
        let source = calls.last()?.source;
        let is_wanted = |record: &&Record| {
            wanted.zip(Version::parse(&record.version)).is_none_or(|(wanted, version)| wanted.allows(version))
        };
        if !release.links_modules() {
            let key = calls.iter().map(|call| call.name).collect::<Vec<_>>().join(".");
            return self
                .0
                .get(&key)
                .filter(is_wanted)
                .filter(|record| is_same_source(source, &record.source));
        }
        // 0.11 shares a registry module among all its calls.
        let versions = self.0.values().filter(|record| record.source == source && !record.version.is_empty());
        let newest =
            versions.filter(is_wanted).max_by_key(|record| (Version::parse(&record.version), &record.key));
        newest.or_else(|| self.0.get(&legacy_key(calls)))
    }
}

impl Record {
    /// Relative to the root module, with the default data folder.
    pub(super) fn folder(&self) -> PathBuf {
        path_clean::clean(Path::new(&self.dir).join(&self.root))
    }
}

/// `1.a#1.0.0;x/a/aws|b;./b`
fn legacy_key(calls: &[CallStep]) -> String {
    let step = |CallStep { name, source, version }: &CallStep| match *version {
        "" => format!("{name};{source}"),
        _ => format!("{name}#{version};{source}"),
    };
    format!("1.{}", calls.iter().map(step).collect::<Vec<_>>().join("|"))
}

/// Terraform records a source in full (`git::https://github.com/a/b.git` for `github.com/a/b`), so
/// this compares the words that are left without those that it adds.
fn is_same_source(written: &str, recorded: &str) -> bool {
    const ADDED: [&str; 9] = ["", "file", "gcs", "git", "hg", "http", "https", "s3", "ssh"];
    let words = |source| {
        let source = percent_decode_str(source).decode_utf8_lossy().to_lowercase();
        let path =
            source.trim_start_matches("registry.terraform.io/").trim_start_matches("registry.opentofu.org/");
        let words = path.split(|it: char| !it.is_alphanumeric()).filter(|it| !ADDED.contains(it));
        words.map(str::to_owned).sorted().collect_vec()
    };
    words(written) == words(recorded)
}
