//! The files of one folder, parsed and made into a module.

use std::{path::Path, sync::Arc};

use rayon::prelude::*;

use super::{Files, LoadError, Loader, hints::VersionHints, listing::is_override};
use crate::{
    config::{self, Module, TerraformBlock},
    diagnostic::Finding,
    release::Release,
    source::FileId,
};

pub(super) struct Folder {
    pub(super) config: Arc<Module>,
    pub(super) files: Arc<[FileId]>,
    pub(super) hints: VersionHints,
    pub(super) findings: Vec<Finding>,
}

pub(super) fn read(files: &Files, folder: &Path, release: Release) -> Result<Folder, LoadError> {
    let names = files.configuration_names(folder, release.reads_tofu_files())?;
    let parse = |name: &String| {
        let file = files.add(&folder.join(name))?;
        let later =
            || files.is_half_migrated.then(|| files.parse_configuration(file, Release::V0_12).ok())?;
        Ok((file, files.parse_configuration(file, release).or_else(|fault| later().ok_or(fault))))
    };
    let results: Vec<Result<_, LoadError>> = names.par_iter().with_max_len(1).map(parse).collect();
    let (mut ids, mut primary, mut overrides, mut faults) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (name, result) in names.iter().zip(results) {
        let (file, parsed) = result?;
        ids.push(file);
        match parsed {
            Ok(parsed) if is_override(name) => overrides.push(parsed),
            Ok(parsed) => primary.push(parsed),
            Err(fault) => faults.push(*fault),
        }
    }
    let (config, findings) = config::module(primary, overrides, release, &files.sources);
    // With a file missing, the rest may only seem wrong.
    let findings = if faults.is_empty() { findings } else { faults };
    Ok(Folder { hints: VersionHints::of(&config), config: Arc::new(config), files: ids.into(), findings })
}

impl Loader<'_> {
    /// What the root's `terraform` blocks say, which is needed before the release is known.
    /// The spans in it lead nowhere.
    pub(super) fn root_terraform_block(&self) -> Result<TerraformBlock, LoadError> {
        let files = self.files();
        let with_tofu = self.request.release.is_none_or(Release::reads_tofu_files);
        let releases =
            self.request.release.map_or(vec![Release::V1, Release::V0_11], |release| vec![release]);
        let mut names = files.configuration_names(&self.root, with_tofu)?;
        names.sort_by_key(|name| is_override(name));
        let mut settings = TerraformBlock::default();
        for name in names {
            let file = files.add(&self.root.join(&name))?;
            if !may_hold_settings(&files.sources.file(file).text) {
                continue;
            }
            let found = releases.iter().find_map(|&release| {
                Some(config::terraform(
                    &files.parse_configuration(file, release).ok()?,
                    release,
                    &files.sources,
                ))
            });
            let mut found = found.unwrap_or_default();
            if !is_override(&name) {
                found.required_versions.append(&mut settings.required_versions);
            }
            settings.override_with(found);
        }
        Ok(settings)
    }
}

/// Spares most files from being parsed twice.
fn may_hold_settings(text: &str) -> bool {
    text.split("terraform").skip(1).any(|after| {
        let next = after.trim_start_matches(|c: char| c.is_whitespace() || "\":=[".contains(c));
        next.starts_with('{') || next.starts_with("/*")
    })
}
