//! Picks the parser for a file, by its form and the release.

use super::Files;
use crate::{
    config,
    release::Release,
    source::FileId,
    syntax::{File, Parsed, json, legacy, modern},
};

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
        self.sources.conceal(file);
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
