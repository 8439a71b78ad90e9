//! Files that expressions read, such as templates.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Vfs, WorkingFolder, from_working_folder, read::regular_file_size};
use crate::{
    source::{FileId, Sources},
    value::Value,
};

/// The file system as Terraform sees it from the root module's folder.
#[derive(Debug, Default)]
pub(crate) struct Files {
    pub(crate) sources: Arc<Sources>,
    /// The root module's folder, absolute: where Terraform runs.
    pub(crate) root: PathBuf,
    /// The same folder as the user named it.
    pub(crate) shown_root: PathBuf,
    pub(crate) home: Option<PathBuf>,
    /// How each source that came from a file is stored.
    pub(crate) originals: Mutex<FxHashMap<FileId, Original>>,
    /// A file that only 0.12 parses is read as 0.12.
    pub(crate) is_half_migrated: bool,
    pub(crate) vfs: Vfs,
    /// Present where a wrapper puts the working directory together. `shown_root` is then its own folder.
    pub(crate) working: Option<Arc<WorkingFolder>>,
    pub(crate) listings: Mutex<Listings>,
    pub(crate) results: Mutex<Results>,
}

/// Of functions, by their name and arguments.
type Results = FxHashMap<(&'static str, Vec<SmolStr>), Value>;

/// The files below a folder, down to a depth.
type Listings = FxHashMap<(PathBuf, usize), Option<Vec<String>>>;

#[derive(Clone, Debug)]
pub(crate) struct Original {
    pub(super) path: PathBuf,
    /// The encoding that its byte order mark names.
    pub(super) mark: Option<&'static encoding_rs::Encoding>,
    pub(super) is_malformed: bool,
}

impl Files {
    /// For expressions outside any module.
    pub(crate) fn in_folder(folder: &Path, sources: Arc<Sources>) -> Self {
        let shown_root = from_working_folder(folder);
        Self { sources, root: folder.into(), shown_root, home: std::env::home_dir(), ..Self::default() }
    }

    /// Where `path` leads from the root module, with a leading `~` expanded.
    pub(crate) fn resolve(&self, path: &str) -> PathBuf {
        match (Path::new(path).strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.vfs.stored(&self.before_copy(self.root.join(path))),
        }
    }

    pub(crate) fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.vfs.read(&self.resolve(path))
    }

    /// Whether `path` is a regular file. It is an error where it is anything else that exists.
    pub(crate) fn exists(&self, path: &str) -> io::Result<bool> {
        match regular_file_size(&self.resolve(path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Ok(self.vfs.is_file(&self.resolve(path)))
            }
            result => result.map(|_| true),
        }
    }

    /// The regular files below `folder`, relative to it and with `/` between names.
    /// `None` where there is too much to search.
    pub(crate) fn below(&self, folder: &str, depth: usize) -> Option<Vec<String>> {
        let mut listings = self.listings.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        listings
            .entry((self.resolve(folder), depth))
            .or_insert_with(|| {
                let folder = self.resolve(folder);
                let upper = self.vfs.upper(&folder).map_or(Some(Vec::new()), |it| self.list(&it, depth))?;
                let upper = upper.into_iter().filter(|it| self.vfs.upper(&folder.join(it)).is_some());
                Some(self.list(&folder, depth)?.into_iter().chain(upper).unique().collect())
            })
            .clone()
    }

    fn list(&self, folder: &Path, depth: usize) -> Option<Vec<String>> {
        const MAX_ENTRIES: usize = 200_000;
        let mut entries = walkdir::WalkDir::new(folder).max_depth(depth).follow_links(true).into_iter();
        let names = entries
            .by_ref()
            .take(MAX_ENTRIES)
            .filter_map(Result::ok)
            .filter(|entry| entry.file_type().is_file())
            .filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned()))
            .chain(
                self.vfs
                    .below(folder)
                    .filter(|it| it.iter().count() <= depth && !folder.join(it).exists())
                    .map(Into::into),
            )
            .filter_map(|path| Some(path.to_str()?.replace('\\', "/")))
            .collect();
        entries.next().is_none().then_some(names)
    }

    /// `path` as findings show it.
    pub(crate) fn shown(&self, path: &str) -> PathBuf {
        self.shown_path(&self.resolve(path))
    }

    pub(crate) fn shown_path(&self, path: &Path) -> PathBuf {
        // `..` from a folder that was named through a link leads elsewhere, so start from the working directory.
        match path.strip_prefix(self.own_folder()) {
            Ok(inside) => path_clean::clean(self.shown_root.join(inside)),
            Err(_) if self.shown_root.is_absolute() => path_clean::clean(path),
            Err(_) => from_working_folder(path),
        }
    }
}
