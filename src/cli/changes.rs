//! New text for files: shown as a diff, or written all together.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::{
    Error,
    journal::{self, Replacement},
};
use crate::{
    load::{self, Files},
    report::diff,
    source::FileId,
};

/// By the real path of each file, so that a link and its file are one.
#[derive(Default)]
pub(super) struct Changes(BTreeMap<PathBuf, Change>);

struct Change {
    shown: PathBuf,
    diff: String,
    replacement: Replacement,
}

impl Changes {
    pub(super) fn add(&mut self, files: &Files, file: FileId, text: &str) -> Result<(), Error> {
        let source = files.sources.file(file);
        if files.is_generated(file) && text != source.text {
            return Err(Error::Unwritable(
                source.path.clone(),
                std::io::Error::other("Terragrunt writes it"),
            ));
        }
        let Some(path) = files.real_path(file).filter(|_| text != source.text) else { return Ok(()) };
        if files.is_encrypted(file) {
            return Err(Error::Unwritable(source.path.clone(), std::io::Error::other("it is encrypted")));
        }
        let (old, new) = (files.encode(file, &source.text)?, files.encode(file, text)?);
        // A patch has to match the first line as it is stored.
        let mark = if new.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
        let diff = if files.is_private(file) {
            diff::concealed(&source.path)
        } else {
            diff::unified(&source.path, &format!("{mark}{}", source.text), &format!("{mark}{text}"))
        };
        let replacement = Replacement { path: path.clone(), old, new };
        self.0.insert(path, Change { shown: source.path.clone(), diff, replacement });
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// As findings name them.
    pub(super) fn paths(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.0.values().map(|change| change.shown.as_path())
    }

    pub(super) fn diff(&self) -> String {
        self.0.values().map(|change| change.diff.as_str()).collect()
    }

    /// `folder` is the one that the command covers.
    pub(super) fn write(&self, folder: &Path) -> Result<(), Error> {
        journal::replace_all(
            &load::real_path(folder)?,
            &self.0.values().map(|it| &it.replacement).collect_vec(),
        )
    }
}
