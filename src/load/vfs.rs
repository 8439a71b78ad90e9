//! The disk, with text that is not written laid over it.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use globset::{GlobBuilder, GlobSet};

use super::{read::read_regular_file, surroundings::LOCK_FILE};

/// By [`Self::key`]. Neither a file of the overlay nor its folder need exist on the disk.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vfs {
    texts: Arc<BTreeMap<PathBuf, String>>,
    /// The file names among them, since following every link of a path is slow.
    names: Arc<BTreeSet<OsString>>,
    layer: Option<Arc<Layer>>,
}

/// The copy of a folder, with the files of another over its own.
#[derive(Debug)]
struct Layer {
    lower: PathBuf,
    upper: PathBuf,
    left_out: GlobSet,
    /// The hidden files that are copied.
    taken_in: GlobSet,
}

impl Vfs {
    /// `path` with every link followed, as far as it exists.
    pub(crate) fn key(path: &Path) -> PathBuf {
        let below = || Some(Self::key(path.parent()?).join(path.file_name()?));
        dunce::canonicalize(path).ok().or_else(below).unwrap_or_else(|| path.to_owned())
    }

    pub(crate) fn with(&self, texts: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        let texts: BTreeMap<_, _> = (*self.texts).clone().into_iter().chain(texts).collect();
        let names = texts.keys().filter_map(|it| it.file_name()).map(OsString::from).collect();
        Self { texts: texts.into(), names: Arc::new(names), layer: self.layer.clone() }
    }

    /// `patterns` are those of what is left out, and of what is taken in.
    pub(super) fn under(self, lower: &Path, upper: &Path, patterns: [&[String]; 2]) -> Self {
        let glob = |it: &String| GlobBuilder::new(it).literal_separator(true).build().ok();
        let [left_out, taken_in] =
            patterns.map(|it| GlobSet::new(it.iter().filter_map(glob)).unwrap_or_default());
        Self {
            layer: Some(Arc::new(Layer { lower: lower.into(), upper: upper.into(), left_out, taken_in })),
            ..self
        }
    }

    /// What would lie over `path`. Of hidden files, only the lock file does by itself.
    pub(super) fn upper(&self, path: &Path) -> Option<PathBuf> {
        let Layer { lower, upper, taken_in, .. } = self.layer.as_deref().filter(|it| it.lower != it.upper)?;
        let path = path_clean::clean(path);
        let inside =
            path.strip_prefix(lower).ok().filter(|_| !path.starts_with(upper) || lower.starts_with(upper))?;
        let is_hidden = inside.iter().any(|it| it.to_string_lossy().starts_with('.') && it != LOCK_FILE);
        (!is_hidden || inside.ancestors().any(|it| taken_in.is_match(it))).then(|| upper.join(inside))
    }

    fn is_left_out(&self, path: &Path) -> bool {
        self.layer.as_deref().is_some_and(|Layer { lower, left_out, .. }| {
            path.strip_prefix(lower).is_ok_and(|it| left_out.is_match(it)) && !self.texts.contains_key(path)
        })
    }

    /// Where the file at `path` is stored.
    pub(super) fn stored(&self, path: &Path) -> PathBuf {
        let upper =
            self.upper(path).filter(|it| it.is_file() && !self.texts.contains_key(&path_clean::clean(path)));
        upper.unwrap_or_else(|| path.into())
    }

    pub(super) fn overlaid(&self, path: &Path) -> Option<Vec<u8>> {
        let may_be = path.file_name().is_some_and(|it| self.names.contains(it))
            || (!self.texts.is_empty() && path.is_symlink());
        may_be.then(|| self.texts.get(&Self::key(path)))?.map(|text| text.clone().into())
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
        names.retain(|it| !self.is_left_out(&folder.join(it)));
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }
}
