//! The copies of the states from before an upgrade. No run overwrites one.

use super::{Call, Command, Invocation, Setting, Step};
use crate::{
    load::{self, Project},
    migrate::backup_folder,
    release::Release,
    state::State,
};

#[derive(Default)]
pub(super) struct Backups {
    /// The newest that has a backup here, but for the release that reads the project.
    pub(super) release: Option<Release>,
    states: Vec<State>,
}

impl Backups {
    pub(super) fn of(project: &Project) -> Self {
        let paths =
            |folder: &std::path::Path| folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
        let folders = paths(&project.files.root).filter_map(|folder| {
            let release: Release = folder.file_name()?.to_str()?.strip_prefix("tfstate-")?.parse().ok()?;
            let states = paths(&folder).filter_map(|it| load::read_state(&project.files, &it).ok().flatten());
            Some((release, states.collect::<Vec<_>>())).filter(|(_, states)| !states.is_empty())
        });
        let newest =
            folders.reduce(|first, second| if second.0.is_later_than(first.0) { second } else { first });
        newest.map_or_else(Self::default, |(release, states)| Self { release: Some(release), states })
    }

    /// Whether one of them is this very snapshot.
    pub(super) fn hold(&self, state: &State) -> bool {
        self.states.iter().any(|it| (&it.lineage, it.serial) == (&state.lineage, state.serial))
    }
}

impl Invocation<'_> {
    pub(super) fn backup_folder(&self, from: Release) -> Step {
        Step::new(
            vec![Command::MakeIgnoredFolder(self.in_root(&backup_folder(from)))],
            Some("a state holds secrets"),
        )
    }

    /// `copy` prints the state.
    pub(super) fn back_up(&self, copy: Call, from: Release) -> Command {
        let workspace =
            self.workspace.clone().unwrap_or_else(|| Setting::Text(self.project.workspace.to_string()));
        Command::SaveState { copy, folder: self.in_root(&backup_folder(from)), workspace }
    }
}
