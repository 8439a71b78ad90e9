//! New text for files: shown as a diff, or written all together.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{Error, atomic};
use crate::{load::Files, report::diff, source::FileId};

/// By the real path of each file, so that a link and its file are one.
#[derive(Default)]
pub(super) struct Changes(BTreeMap<PathBuf, Change>);

struct Change {
    shown: PathBuf,
    diff: String,
    bytes: Vec<u8>,
}

impl Changes {
    /// The first text for a file stands.
    pub(super) fn add(&mut self, files: &Files, file: FileId, text: &str) -> Result<(), Error> {
        let source = files.sources.file(file);
        let Some(path) =
            files.real_path(file).filter(|path| text != source.text && !self.0.contains_key(path))
        else {
            return Ok(());
        };
        let bytes = files.encode(file, text)?;
        // A patch has to match the first line as it is stored.
        let mark = if bytes.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
        let diff = diff::unified(&source.path, &format!("{mark}{}", source.text), &format!("{mark}{text}"));
        self.0.insert(path, Change { shown: source.path.clone(), diff, bytes });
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

    /// Replaces no file until each has its whole new text on the disk beside it.
    pub(super) fn write(&self) -> Result<(), Error> {
        let failure = |change: &Change, cause| Error::Unwritable(change.shown.clone(), cause);
        let staged = self
            .0
            .iter()
            .map(|(path, change)| atomic::stage(path, &change.bytes).map_err(|it| failure(change, it)));
        let staged: Vec<_> = staged.collect::<Result<_, _>>()?;
        for (temporary, (path, change)) in staged.into_iter().zip(&self.0) {
            temporary.persist(path).map_err(|refusal| failure(change, refusal.error))?;
        }
        Ok(())
    }
}
