//! `.tfstage.toml`: what a team would otherwise repeat in flags.

mod atlantis;
mod parse;
mod pattern;

use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
};

use pattern::Pattern;

pub(crate) use self::atlantis::AtlantisProject;
use crate::{
    diagnostic::{Rule, Severity},
    load::{self, LoadError, Request, VariableSource},
    release::Release,
};

pub(crate) const FILE_NAME: &str = ".tfstage.toml";

/// What holds for one folder.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    /// With the file that names it.
    pub(crate) release: Option<(Release, PathBuf)>,
    /// Paths lead from the working directory.
    pub(crate) variable_files: Option<Vec<PathBuf>>,
    pub(crate) schemas: Option<Vec<PathBuf>>,
    pub(crate) command: Option<Vec<String>>,
    pub(crate) severities: Severities,
}

/// `None` turns a rule off.
pub(crate) type Severities = BTreeMap<Rule, Option<Severity>>;

/// The default says nothing.
#[derive(Debug, Default)]
pub(crate) struct SettingsFile {
    /// With every link followed.
    folder: PathBuf,
    excluded: Vec<Pattern>,
    general: Settings,
    /// In the order written.
    sections: Vec<(Pattern, Settings)>,
}

impl SettingsFile {
    /// The nearest one in `folder` or above it. `folder` has every link followed, here and below.
    pub(crate) fn find(folder: &Path) -> Result<Self, LoadError> {
        match load::nearest_file(folder, FILE_NAME) {
            Some(path) => load::read_own_file(&path, |text| Self::parse(&path, text)),
            None => Ok(Self::default()),
        }
    }

    /// `path` is absolute.
    pub(crate) fn parse(path: &Path, text: &str) -> Result<Self, (Range<usize>, String)> {
        parse::file(path, text)
    }

    pub(crate) fn settings_for(&self, folder: &Path) -> Settings {
        let sections = self.sections.iter().filter(|(pattern, _)| self.covers(pattern, folder));
        sections.fold(self.general.clone(), |weaker, (_, section)| section.clone().over(weaker))
    }

    pub(crate) fn excludes(&self, folder: &Path) -> bool {
        self.excluded.iter().any(|pattern| self.covers(pattern, folder))
    }

    fn covers(&self, pattern: &Pattern, folder: &Path) -> bool {
        folder.strip_prefix(&self.folder).is_ok_and(|relative| pattern.covers(relative))
    }
}

impl Settings {
    /// Lists are replaced rather than joined, so that one environment's values never reach another.
    fn over(self, weaker: Self) -> Self {
        Self {
            release: self.release.or(weaker.release),
            variable_files: self.variable_files.or(weaker.variable_files),
            schemas: self.schemas.or(weaker.schemas),
            command: self.command.or(weaker.command),
            severities: weaker.severities.into_iter().chain(self.severities).collect(),
        }
    }
}

/// How a root is read when no flag is meant for it. What cannot be read does not change which code that is.
pub(crate) fn request_for(folder: &Path) -> Request {
    let settings = SettingsFile::find(folder).unwrap_or_default().settings_for(folder);
    let named = settings.variable_files.into_iter().flatten().filter(|path| path.is_file());
    Request {
        folder: load::from_working_folder(folder),
        release: settings.release.map(|(release, _)| release),
        variables: named.map(VariableSource::File).collect(),
        shares_variables: true,
        ..Request::default()
    }
}

/// The words of a `command`, as a shell would split them.
pub(crate) fn command_words(text: &str) -> Result<Vec<String>, &'static str> {
    shlex::split(text).filter(|words| !words.is_empty()).ok_or("name a program, with its quotes closed")
}
