//! Files that expressions read, such as templates.

use std::{
    io,
    path::{Path, PathBuf},
};

use super::{
    from_working_folder,
    read::{read_regular_file, regular_file_size},
    text::Originals,
};
use crate::source::Sources;

/// The file system as Terraform sees it from the root module's folder.
#[derive(Debug, Default)]
pub(crate) struct Files {
    pub(crate) sources: Sources,
    /// The root module's folder, absolute: where Terraform runs.
    pub(crate) root: PathBuf,
    /// The same folder as the user named it.
    pub(crate) shown_root: PathBuf,
    pub(crate) home: Option<PathBuf>,
    pub(crate) originals: Originals,
    /// See [`super::Request::is_half_migrated`].
    pub(crate) is_half_migrated: bool,
    pub(crate) edited: std::sync::Arc<rustc_hash::FxHashMap<PathBuf, String>>,
}

impl Files {
    /// Where `path` leads from the root module, with a leading `~` expanded.
    pub(crate) fn resolve(&self, path: &str) -> PathBuf {
        match (Path::new(path).strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.root.join(path),
        }
    }

    pub(crate) fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let path = self.resolve(path);
        let real = if self.edited.is_empty() { None } else { dunce::canonicalize(&path).ok() };
        let edited = real.and_then(|real| self.edited.get(&real));
        edited.map_or_else(|| read_regular_file(&path), |text| Ok(text.clone().into_bytes()))
    }

    /// Whether `path` is a regular file. It is an error where it is anything else that exists.
    pub(crate) fn exists(&self, path: &str) -> io::Result<bool> {
        match regular_file_size(&self.resolve(path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            result => result.map(|_| true),
        }
    }

    /// The regular files below `folder`, relative to it and with `/` between names.
    /// `None` where there is too much to search.
    pub(crate) fn below(&self, folder: &str, depth: usize) -> Option<Vec<String>> {
        const MAX_ENTRIES: usize = 200_000;
        let folder = self.resolve(folder);
        let mut entries = walkdir::WalkDir::new(&folder).max_depth(depth).follow_links(true).into_iter();
        let names = entries
            .by_ref()
            .take(MAX_ENTRIES)
            .filter_map(Result::ok)
            .filter(|entry| entry.file_type().is_file())
            .filter_map(|entry| Some(entry.path().strip_prefix(&folder).ok()?.to_str()?.replace('\\', "/")))
            .collect();
        entries.next().is_none().then_some(names)
    }

    /// `path` as findings show it.
    pub(crate) fn shown(&self, path: &str) -> PathBuf {
        self.shown_path(&self.resolve(path))
    }

    pub(crate) fn shown_path(&self, path: &Path) -> PathBuf {
        // `..` from a folder that was named through a link leads elsewhere, so start from the working directory.
        match path.strip_prefix(&self.root) {
            Ok(inside) => path_clean::clean(self.shown_root.join(inside)),
            Err(_) if self.shown_root.is_absolute() => path_clean::clean(path),
            Err(_) => from_working_folder(path),
        }
    }
}
