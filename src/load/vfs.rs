//! The disk, with text that is not written laid over it.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{read::read_regular_file, surroundings::LOCK_FILE};

/// By [`Self::key`]. Neither a file of the overlay nor its folder need exist on the disk.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vfs {
    texts: Arc<BTreeMap<PathBuf, String>>,
    /// A folder, and another whose files lie over its own.
    layer: Option<Arc<[PathBuf; 2]>>,
}

impl Vfs {
    /// `path` with every link followed, as far as it exists.
    pub(crate) fn key(path: &Path) -> PathBuf {
        let below = || Some(Self::key(path.parent()?).join(path.file_name()?));
        dunce::canonicalize(path).ok().or_else(below).unwrap_or_else(|| path.to_owned())
    }

    pub(crate) fn with(&self, texts: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        Self { texts: Arc::new((*self.texts).clone().into_iter().chain(texts).collect()), ..self.clone() }
    }

    pub(super) fn under(self, lower: &Path, upper: &Path) -> Self {
        Self { layer: Some(Arc::new([lower.into(), upper.into()])), ..self }
    }

    /// What would lie over `path`. Of hidden files, only the lock file does.
    pub(super) fn upper(&self, path: &Path) -> Option<PathBuf> {
        let [lower, upper] = self.layer.as_deref()?;
        let path = path_clean::clean(path);
        let inside =
            path.strip_prefix(lower).ok().filter(|_| !path.starts_with(upper) || lower.starts_with(upper))?;
        let is_hidden = inside.iter().any(|it| it.to_string_lossy().starts_with('.') && it != LOCK_FILE);
        (!is_hidden).then(|| upper.join(inside))
    }

    /// Where the file at `path` is stored.
    pub(super) fn stored(&self, path: &Path) -> PathBuf {
        let upper =
            self.upper(path).filter(|it| it.is_file() && !self.texts.contains_key(&path_clean::clean(path)));
        upper.unwrap_or_else(|| path.into())
    }

    pub(super) fn overlaid(&self, path: &Path) -> Option<Vec<u8>> {
        (!self.texts.is_empty()).then(|| self.texts.get(&Self::key(path)))?.map(|text| text.clone().into())
    }

    pub(super) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = &self.stored(path);
        self.overlaid(path).map_or_else(|| read_regular_file(path), Ok)
    }

    pub(super) fn is_file(&self, path: &Path) -> bool {
        self.stored(path).is_file() || self.overlaid(path).is_some()
    }

    /// Where `path` leads, with every link followed. It has to exist.
    pub(super) fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(path)
            .or_else(|cause| self.upper(path).map_or(Err(cause), dunce::canonicalize))
            .or_else(|cause| self.below(path).next().map(|_| Self::key(path)).ok_or(cause))
    }

    /// The files of the overlay below `folder`, relative to it.
    pub(super) fn below(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let folder = (!self.texts.is_empty()).then(|| Self::key(folder));
        self.texts.keys().filter_map(move |path| path.strip_prefix(folder.as_ref()?).ok())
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
        if let Some(upper) = self.upper(folder).filter(|it| it.is_dir()) {
            let others = Self::default().names(&upper)?.into_iter();
            names.extend(others.filter(|it| self.upper(&folder.join(it)).is_some()));
        }
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }
}
