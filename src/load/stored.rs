//! Finds the workspace and its state.

use std::{fs, io, io::Read, path::Path};

use smol_str::SmolStr;

use super::{LoadError, Loader, Project, StateSource, decode};
use crate::{
    config::Settings,
    diagnostic::{Finding, Rule, Severity},
    state::State,
    syntax::Name,
};

impl Loader<'_> {
    pub(super) fn selected_workspace(&self) -> Result<SmolStr, LoadError> {
        if let Some(name) = self.request.workspace.as_deref().or(self.environment.get("TF_WORKSPACE")) {
            return Ok(name.into());
        }
        let selected = self.files().optional_text(&self.data_folder.join("environment"))?;
        Ok(selected.as_deref().map(str::trim).filter(|name| !name.is_empty()).unwrap_or("default").into())
    }

    /// Where the state came from, and the state.
    pub(super) fn state(&self, settings: &Settings) -> Result<Option<(String, State)>, LoadError> {
        let (origin, text) = match &self.request.state {
            StateSource::None => return Ok(None),
            StateSource::Local if remote_backend(settings).is_some() => return Ok(None),
            StateSource::Local => {
                let (files, path) = (self.files(), self.root.join(self.local_state(settings)));
                // Terraform leaves an empty file behind when it moves the state to a backend.
                let Some(text) = files.optional_text(&path)?.filter(|text| !text.is_empty()) else {
                    return Ok(None);
                };
                (files.shown_path(&path).display().to_string(), text)
            }
            // The user may name a pipe, as `<(terraform state pull)` does.
            StateSource::File(path) => {
                let bytes = fs::read(path).map_err(|cause| LoadError::Unreadable(path.clone(), cause))?;
                (path.display().to_string(), decode(&bytes))
            }
            StateSource::StandardInput => {
                return piped_state(io::stdin()).map(|state| Some(("-".into(), state)));
            }
        };
        match text.parse() {
            Ok(state) => Ok(Some((origin, state))),
            Err(cause) => Err(LoadError::State(origin, cause)),
        }
    }

    fn local_state(&self, settings: &Settings) -> std::path::PathBuf {
        let setting = |name, default| {
            Path::new(
                settings.backend_text(name).filter(|text| !text.is_empty()).map_or(default, SmolStr::as_str),
            )
        };
        if self.workspace == "default" {
            setting("path", "terraform.tfstate").to_owned()
        } else {
            setting("workspace_dir", "terraform.tfstate.d").join(&self.workspace).join("terraform.tfstate")
        }
    }

    pub(super) fn state_not_read(&self, project: &Project) -> Option<Finding> {
        let backend = remote_backend(&project.modules.first()?.config.settings)?;
        let message =
            format!("the `{}` backend keeps the state, so this plan starts from nothing", backend.text);
        let program = project.release.program();
        let finding = Finding::new(Rule::StateNotRead, Severity::Warning, message)
            .at(backend.span)
            .help(format!("run `{program} state pull | tfstage plan --state -`"))
            .help("pass --no-state if nothing has been applied yet");
        (self.request.state == StateSource::Local).then_some(finding)
    }
}

pub(super) fn piped_state(mut input: impl Read) -> Result<State, LoadError> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(|cause| LoadError::Unreadable("standard input".into(), cause))?;
    let text = decode(&bytes);
    if text.trim().is_empty() {
        return Err(LoadError::EmptyInput);
    }
    text.parse().map_err(|cause| LoadError::State("standard input".into(), cause))
}

fn remote_backend(settings: &Settings) -> Option<&Name> {
    settings.backend.as_ref().map(|(name, _)| name).filter(|name| name.text != "local")
}
