//! All the roots of one run, seen as one set of folders.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::{Root, shape::Site};
use crate::{
    config::Module,
    source::{FileId, Span},
};

/// A folder, whoever calls it.
pub(super) struct ModuleFolder {
    /// The first root that reads it, and its place among the modules of that root.
    pub(super) root: usize,
    pub(super) module: usize,
    /// Terraform is run in it.
    pub(super) is_root: bool,
}

pub(super) struct Estate<'a> {
    pub(super) roots: &'a [Root<'a>],
    pub(super) folders: Vec<ModuleFolder>,
    /// For each root, the folder of each of its modules.
    places: Vec<Vec<usize>>,
    /// The same, from the side of each folder.
    uses: Vec<Vec<(usize, usize)>>,
    /// A number for each file, which links and roots share.
    numbers: FxHashMap<(usize, FileId), usize>,
}

impl<'a> Estate<'a> {
    pub(super) fn new(roots: &'a [Root<'a>]) -> Self {
        let mut estate = Self {
            roots,
            folders: Vec::new(),
            places: Vec::new(),
            uses: Vec::new(),
            numbers: FxHashMap::default(),
        };
        let mut by_path: FxHashMap<PathBuf, usize> = FxHashMap::default();
        let mut by_files: FxHashMap<Vec<usize>, usize> = FxHashMap::default();
        for (root, Root { graph, variable_files, .. }) in roots.iter().enumerate() {
            let files = &graph.project.files;
            let mut number = |file: FileId| {
                *estate.numbers.entry((root, file)).or_insert_with(|| {
                    let path = files.real_path(file).unwrap_or_else(|| files.sources.file(file).path.clone());
                    let next = by_path.len();
                    *by_path.entry(path).or_insert(next)
                })
            };
            for &file in variable_files {
                number(file);
            }
            let mut places = Vec::new();
            for (module, loaded) in graph.project.modules.iter().enumerate() {
                let files = loaded.files.iter().map(|&file| number(file)).collect();
                let home = *by_files.entry(files).or_insert(estate.folders.len());
                match estate.folders.get_mut(home) {
                    Some(known) => known.is_root |= module == 0,
                    None => estate.folders.push(ModuleFolder { root, module, is_root: module == 0 }),
                }
                places.push(home);
                estate.uses.resize(estate.folders.len(), Vec::new());
                estate.uses[home].push((root, module));
            }
            estate.places.push(places);
        }
        estate
    }

    pub(super) fn folder(&self, root: usize, module: usize) -> usize {
        self.places[root][module]
    }

    pub(super) fn folder_of(&self, root: usize, module: usize) -> &ModuleFolder {
        &self.folders[self.folder(root, module)]
    }

    /// Each root that reads a folder, with each of the folder's places among its modules.
    pub(super) fn uses(&self, home: &ModuleFolder) -> impl Iterator<Item = (usize, usize)> + use<> {
        self.uses[self.folder(home.root, home.module)].clone().into_iter()
    }

    /// The roots that read a folder.
    pub(super) fn callers(&self, home: &ModuleFolder) -> impl Iterator<Item = &Root<'a>> {
        let home = self.folder(home.root, home.module);
        self.roots.iter().zip(&self.places).filter(move |(_, places)| places.contains(&home)).map(|it| it.0)
    }

    pub(super) fn config(&self, root: usize, module: usize) -> &'a Module {
        &self.roots[root].graph.project.modules[module].config
    }

    /// `None` for text that is no file, such as a `--var`.
    pub(super) fn origin(&self, root: usize, span: Span) -> Option<Site> {
        Some(Site { file: self.file_number(root, span.file)?, offset: span.start })
    }

    pub(super) fn file_number(&self, root: usize, file: FileId) -> Option<usize> {
        self.numbers.get(&(root, file)).copied()
    }
}
