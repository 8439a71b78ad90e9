//! Which folders are units.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{
    CACHE, FILE_NAME, Outputs, Reader, STACK_FILE, Unit,
    config::Section,
    evaluation::{Evaluation, Run},
    source::Source,
};
use crate::load;

const STACK_FOLDER: &str = ".terragrunt-stack";

/// The folder of a stack counts too. In the cache, where a hook runs, the file is only a copy.
pub(crate) fn is_unit(folder: &Path) -> bool {
    (folder.join(FILE_NAME).is_file() || folder.join(STACK_FILE).is_file())
        && !folder.iter().any(|it| it == CACHE)
        && !folder.ancestors().any(|it| it.join(".terragrunt-source-version").exists())
}

/// What Terragrunt has below a folder. Every path has its links followed.
#[derive(Default)]
pub(crate) struct Tree {
    /// With unseen outputs. A stack that is not generated stands as a unit which is excluded.
    pub(crate) units: BTreeMap<PathBuf, Unit>,
    /// The folders that are only a part of some unit: its source, its template, or that of a file which it includes.
    pub(crate) parts: BTreeSet<PathBuf>,
}

impl Reader {
    pub(crate) fn tree(&self, start: &Path) -> Tree {
        let (mut tree, mut folders) = (Tree::default(), BTreeSet::new());
        let mut pending = files_below(start, true);
        while let Some(file) = pending.pop() {
            let Some(folder) = file.parent() else { continue };
            if file.ends_with(FILE_NAME) {
                folders.extend(is_unit(folder).then(|| folder.to_owned()));
                continue;
            }
            let (templates, is_generated) = self.stack(folder);
            tree.parts.extend(templates);
            folders.extend((!is_generated).then(|| folder.to_owned()));
            // Git usually ignores what is generated.
            pending.extend(files_below(&folder.join(STACK_FOLDER), false));
        }
        let read = |folder: PathBuf| (folder.clone(), self.unit(&folder, &|_| Outputs::Unseen));
        tree.units = folders.into_par_iter().map(read).collect();
        let included = tree.units.values().flat_map(|it| &it.included).filter(|it| it.ends_with(FILE_NAME));
        tree.parts.extend(included.filter_map(|it| load::real_path(it.parent()?).ok()));
        tree.units.retain(|folder, _| !tree.parts.contains(folder));
        let sources = tree.units.values().filter_map(|it| it.working.module.clone());
        tree.parts.extend(sources.filter(|it| !tree.units.contains_key(it)));
        tree
    }

    pub(crate) fn source_of(&self, folder: &Path) -> Option<PathBuf> {
        is_unit(folder).then(|| self.unit(folder, &|_| Outputs::Unseen))?.source()
    }

    /// The local sources of a stack, and whether each of its members is generated.
    fn stack(&self, folder: &Path) -> (Vec<PathBuf>, bool) {
        let run = Run::new(self, folder, &|_| Outputs::Unseen);
        let Ok(stack) = Evaluation::new(&run, &folder.join(STACK_FILE), None) else {
            return (Vec::new(), false);
        };
        let blocks = ["unit", "stack"].into_iter().flat_map(|kind| stack.own.tree.body.blocks(kind));
        let members: Vec<_> = blocks.map(|it| Section::of(stack.scope(&stack.own), it)).collect();
        let is_generated = |it: &Section| {
            let inside = if it.is("no_dot_terragrunt_stack", true) { "." } else { STACK_FOLDER };
            folder.join(inside).join(it.text("path").unwrap_or_default().as_str()).is_dir()
        };
        let template =
            |it: &Section| load::real_path(&Source::parse(&it.text("source")?, folder).module()?).ok();
        (members.iter().filter_map(template).collect(), members.iter().all(is_generated))
    }
}

/// Those of units and stacks, but for what a stack has generated below `start`.
fn files_below(start: &Path, heeds_git: bool) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(start);
    walk.standard_filters(heeds_git).hidden(false).require_git(false);
    walk.filter_entry(|it| {
        it.depth() == 0 || !(it.file_name() == STACK_FOLDER || load::is_foreign(it.path()))
    });
    let files =
        walk.build().flatten().filter(|it| it.file_name() == FILE_NAME || it.file_name() == STACK_FILE);
    files.map(ignore::DirEntry::into_path).collect()
}
