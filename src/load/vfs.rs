//! The disk, with text that is not written laid over it.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::read::read_regular_file;

/// By [`Self::key`]. Neither a file of the overlay nor its folder need exist on the disk.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vfs(Arc<BTreeMap<PathBuf, String>>);

impl Vfs {
    /// `path` with every link followed, as far as it exists.
    pub(crate) fn key(path: &Path) -> PathBuf {
        let below = || Some(Self::key(path.parent()?).join(path.file_name()?));
        dunce::canonicalize(path).ok().or_else(below).unwrap_or_else(|| path.to_owned())
    }

    pub(crate) fn with(&self, texts: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        Self(Arc::new((*self.0).clone().into_iter().chain(texts).collect()))
    }

    pub(super) fn overlaid(&self, path: &Path) -> Option<Vec<u8>> {
        (!self.0.is_empty()).then(|| self.0.get(&Self::key(path)))?.map(|text| text.clone().into())
    }

    pub(super) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.overlaid(path).map_or_else(|| read_regular_file(path), Ok)
    }

    pub(super) fn is_file(&self, path: &Path) -> bool {
        path.is_file() || self.overlaid(path).is_some()
    }

    /// Where `path` leads, with every link followed. It has to exist.
    pub(super) fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(path)
            .or_else(|cause| self.below(path).next().map(|_| Self::key(path)).ok_or(cause))
    }

    /// The files of the overlay below `folder`, relative to it.
    pub(super) fn below(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let folder = (!self.0.is_empty()).then(|| Self::key(folder));
        self.0.keys().filter_map(move |path| path.strip_prefix(folder.as_ref()?).ok())
    }

    /// The names of all but the subfolders, in order.
    pub(super) fn names(&self, folder: &Path) -> io::Result<Vec<String>> {
        let own = self.below(folder).filter(|it| it.iter().count() == 1);
        let mut names: Vec<String> = own.map(|it| it.to_string_lossy().into()).collect();
        if folder.exists() || self.below(folder).next().is_none() {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                names.extend(
                    (!entry.file_type()?.is_dir()).then(|| entry.file_name().to_string_lossy().into()),
                );
            }
        }
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }
}
