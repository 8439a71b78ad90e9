//! Finds the workspace and its state.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde_json::Value as Json;
use smol_str::SmolStr;

use super::{LoadError, Loader, Project, StateSource, decode, read::read_stream, read_named_file};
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
                let (files, path) = (self.files(), self.root.join(self.local_state(settings)?));
                // Terraform leaves an empty file behind when it moves the state to a backend.
                let Some(text) = files.optional_text(&path)?.filter(|text| !text.is_empty()) else {
                    return Ok(None);
                };
                (files.shown_path(&path).display().to_string(), text)
            }
            StateSource::File(path) => (path.display().to_string(), decode(&read_named_file(path)?)),
            StateSource::StandardInput => {
                return piped_state(io::stdin()).map(|state| Some(("-".into(), state)));
            }
        };
        match text.parse() {
            Ok(state) => Ok(Some((origin, state))),
            Err(cause) => Err(LoadError::State(origin, cause)),
        }
    }

    fn local_state(&self, settings: &Settings) -> Result<PathBuf, LoadError> {
        let initialised = if settings.backend.is_some() { self.local_backend_record()? } else { Json::Null };
        let setting = |name, default| {
            let text = initialised[name].as_str().or(settings.backend_text(name).map(SmolStr::as_str));
            Path::new(text.filter(|text| !text.is_empty()).unwrap_or(default))
        };
        Ok(if self.workspace == "default" {
            setting("path", "terraform.tfstate").to_owned()
        } else {
            setting("workspace_dir", "terraform.tfstate.d").join(&self.workspace).join("terraform.tfstate")
        })
    }

    /// The settings that `terraform init` gave the local backend, those of `-backend-config` too.
    fn local_backend_record(&self) -> Result<Json, LoadError> {
        let text = self.files().optional_text(&self.data_folder.join("terraform.tfstate"))?;
        let record: Json = text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        let backend = &record["backend"];
        Ok(if backend["type"] == "local" { backend["config"].clone() } else { Json::Null })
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

pub(super) fn piped_state(input: impl Read) -> Result<State, LoadError> {
    let bytes = read_stream(input).map_err(|cause| LoadError::Unreadable("standard input".into(), cause))?;
    let text = decode(&bytes);
    if text.trim().is_empty() {
        return Err(LoadError::EmptyInput);
    }
    text.parse().map_err(|cause| LoadError::State("standard input".into(), cause))
}

fn remote_backend(settings: &Settings) -> Option<&Name> {
    settings.backend.as_ref().map(|(name, _)| name).filter(|name| name.text != "local")
}
