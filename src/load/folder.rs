//! The files of one folder, parsed and made into a module.

use std::{path::Path, sync::Arc};

use rayon::prelude::*;

use super::{
    Files, LoadError, Loader,
    listing::{is_override, stem},
};
use crate::{
    config::{self, Module, Settings},
    diagnostic::Finding,
    release::Release,
    source::{FileId, Span},
    syntax::{File, Parsed, json, legacy, modern},
};

pub(super) struct Folder {
    pub(super) config: Arc<Module>,
    pub(super) files: Arc<[FileId]>,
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
    let results: Vec<Result<_, LoadError>> = names.par_iter().map(parse).collect();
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
    Ok(Folder { config: Arc::new(config), files: ids.into(), findings })
}

impl Files {
    /// The syntax of a configuration file as it is written, before any override is merged.
    pub(crate) fn parse_configuration(&self, file: FileId, release: Release) -> Parsed<File> {
        let text = &self.sources.file(file).text;
        if self.is_json(file, release) {
            config::blocks_from_json(json::parse_file(text, file, release)?, text, release)
        } else if release.is_legacy() {
            legacy::parse_configuration(text, file)
        } else {
            modern::parse_file(text, file)
        }
    }

    /// Whether new text for a configuration file or a template still parses.
    pub(crate) fn check_edited(&self, file: FileId, text: &str, release: Release) -> Parsed<()> {
        let path = &self.sources.file(file).path;
        let edited = self.sources.add(path, text.into());
        if path.file_name().is_some_and(|name| stem(&name.to_string_lossy()).is_some()) {
            return self.parse_configuration(edited, release).map(drop);
        }
        let place = |range| Span::new(edited, range);
        modern::parse_template(text, place(0..text.len()), &place).map(drop)
    }

    /// The syntax of new text for a configuration file or a variable file.
    pub(crate) fn parse_edited(
        &self,
        file: FileId,
        text: &str,
        release: Release,
        holds_values: bool,
    ) -> Parsed<File> {
        let edited = self.sources.add(&self.sources.file(file).path, text.into());
        if holds_values {
            self.parse_values(edited, release)
        } else {
            self.parse_configuration(edited, release)
        }
    }

    /// The syntax of a variable file.
    pub(crate) fn parse_values(&self, file: FileId, release: Release) -> Parsed<File> {
        let text = &self.sources.file(file).text;
        if self.is_json(file, release) {
            config::values_from_json(json::parse_file(text, file, release)?, text, release)
        } else if release.is_legacy() {
            legacy::parse_values(text, file)
        } else {
            modern::parse_file(text, file)
        }
    }

    /// 0.11 goes by the first character of a file, and later releases by its name.
    pub(crate) fn is_json(&self, file: FileId, release: Release) -> bool {
        let source = self.sources.file(file);
        if release.is_legacy() {
            source.text.trim_start().starts_with('{')
        } else {
            source.path.extension().is_some_and(|extension| extension == "json")
        }
    }
}

impl Loader<'_> {
    /// What the root's `terraform` blocks say, which is needed before the release is known.
    /// The spans in it lead nowhere.
    pub(super) fn root_settings(&self) -> Result<Settings, LoadError> {
        let files = self.files();
        let with_tofu = self.request.release.is_none_or(Release::reads_tofu_files);
        let releases =
            self.request.release.map_or(vec![Release::V1, Release::V0_11], |release| vec![release]);
        let mut names = files.configuration_names(&self.root, with_tofu)?;
        names.sort_by_key(|name| is_override(name));
        let mut settings = Settings::default();
        for name in names {
            let file = files.add(&self.root.join(&name))?;
            if !may_hold_settings(&files.sources.file(file).text) {
                continue;
            }
            let found = releases.iter().find_map(|&release| {
                Some(config::settings(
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
