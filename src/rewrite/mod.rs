//! What `fix` and `migrate` have to know before they change a file: who else reads it, on which
//! release, and whether the new text gives the same values.

mod comparison;
pub(crate) mod dialect;
mod named_files;
mod placing;
mod repository;

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(crate) use self::{
    comparison::Pair,
    named_files::NamedFiles,
    placing::{original_file, placed_in},
    repository::{Reader, Repository, called_folders, is_run},
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    eval,
    load::{self, Files, LoadError, Project, Request, StateSource},
    source::FileId,
};

/// The new text of each file, by its real path.
pub(crate) type Texts = FxHashMap<PathBuf, String>;

/// Reads what `request` asks for with `texts` in place, and with the state of `project`.
pub(crate) fn reread(request: Request, project: &Project, texts: &Texts) -> Result<Project, LoadError> {
    let files = &project.files;
    // A pipe gives its text only once.
    let piped = project.variable_files.iter().filter(|&&file| files.real_path(file).is_none());
    let piped = piped.map(|&file| (files.key(file), files.sources.file(file).text.clone()));
    let vfs = request.vfs.with(piped.chain(texts.clone()));
    let result = load::project(&Request { state: StateSource::None, vfs, ..request }, &eval::constant_texts)?;
    Ok(Project { state: project.state.clone(), ..result })
}

/// For a root that cannot be read again, or not as well as before.
pub(crate) fn not_compared(files: &Files, cause: impl Display) -> Finding {
    let message =
        format!("nothing of {} is written, since its values cannot be compared: {cause}", name(files));
    Finding::new(Rule::ChangedValue, Severity::Error, message)
}

/// For a check that could not be made.
pub(crate) fn unchecked(message: String) -> Finding {
    Finding::new(Rule::ChangedValue, Severity::Warning, message)
}

/// For a file whose edit would be wrong for these other roots.
pub(crate) fn shared_file(
    files: &Files,
    file: FileId,
    roots: impl IntoIterator<Item = impl Display>,
) -> Finding {
    let (path, roots) = (files.sources.file(file).path.display(), roots.into_iter().join(", "));
    let message =
        format!("nothing of {} is written, since the edit of {path} does not suit {roots}", name(files));
    Finding::new(Rule::SharedFile, Severity::Error, message)
}

/// The folder of a root, as the user would name it.
pub(crate) fn name(files: &Files) -> String {
    let path = load::from_working_folder(files.own_folder());
    if path == Path::new(".") { "the root in this folder".into() } else { path.display().to_string() }
}
