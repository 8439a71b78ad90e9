//! Finds the workspace and its state.

use std::{
    collections::BTreeMap,
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde_json::Value as Json;
use smol_str::SmolStr;

use super::{
    Files, LoadError, Loader, Project, StateLayout, StateSource, Vfs, decode, read::read_stream,
    read_named_file,
};
use crate::{
    config::TerraformBlock,
    diagnostic::{Finding, Rule, Severity},
    state::{Location, State},
    value::{Map, MapKind, MissingInput, Type, Value},
};

/// `None` where the file does not exist, or is as empty as Terraform leaves it when it moves the state to a backend.
pub(crate) fn read_state(files: &Files, path: &Path) -> Result<Option<State>, LoadError> {
    let state = files.optional_text(path)?.filter(|text| !text.is_empty()).map(|text| text.parse());
    state.transpose().map_err(|cause| LoadError::State(files.shown_path(path).display().to_string(), cause))
}

impl Loader<'_> {
    pub(super) fn named_workspace(&self) -> Option<&str> {
        self.request.workspace.as_deref().or(self.environment.get("TF_WORKSPACE"))
    }

    pub(super) fn selected_workspace(&self) -> Result<SmolStr, LoadError> {
        if let Some(name) = self.named_workspace() {
            return Ok(name.into());
        }
        let selected = self.files().optional_text(&self.data_folder.join("environment"))?;
        Ok(selected.as_deref().map(str::trim).filter(|name| !name.is_empty()).unwrap_or("default").into())
    }

    /// Where the state came from, and the state.
    pub(super) fn state(&self, settings: &TerraformBlock) -> Result<Option<(String, State)>, LoadError> {
        let (origin, text) = match &self.request.state {
            StateSource::None => return Ok(None),
            StateSource::Local if settings.remote_backend().is_some() => return Ok(None),
            // With no code in sight, all that it holds would seem to go.
            _ if self.request.working.as_ref().is_some_and(|it| it.module.is_none()) => return Ok(None),
            StateSource::Local => {
                let (files, path) = (self.files(), self.local_state(settings, &self.workspace)?);
                let state = read_state(&files, &path)?;
                return Ok(state.map(|state| (files.shown_path(&path).display().to_string(), state)));
            }
            StateSource::File(path) => (path.display().to_string(), decode(&read_named_file(path)?)),
            StateSource::Pulled(state) => return Ok(Some(("`state pull`".into(), State::clone(state)))),
            StateSource::StandardInput => {
                return piped_state(io::stdin()).map(|state| Some(("-".into(), state)));
            }
        };
        match text.parse() {
            Ok(state) => Ok(Some((origin, state))),
            Err(cause) => Err(LoadError::State(origin, cause)),
        }
    }

    pub(super) fn state_layout(&self, settings: &TerraformBlock) -> Result<StateLayout, LoadError> {
        let mut layout = StateLayout {
            has_selection: self.data_folder.join("environment").exists(),
            ..StateLayout::default()
        };
        let initialised = self.backend_record()?;
        if settings.remote_backend().is_some() || initialised["type"].as_str().is_some_and(|it| it != "local")
        {
            return Ok(layout);
        }
        let folder = self.local_setting(settings, "workspace_dir", "terraform.tfstate.d")?;
        let others = folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.file_name().to_string_lossy().into());
        for name in others.chain(["default".into(), self.workspace.clone()]) {
            let path = self.local_state(settings, &name)?;
            if name == self.workspace || path.is_file() {
                layout.local.insert(name, path);
            }
        }
        Ok(layout)
    }

    fn local_state(&self, settings: &TerraformBlock, workspace: &str) -> Result<PathBuf, LoadError> {
        if workspace == "default" {
            return self.local_setting(settings, "path", "terraform.tfstate");
        }
        Ok(self
            .local_setting(settings, "workspace_dir", "terraform.tfstate.d")?
            .join(workspace)
            .join("terraform.tfstate"))
    }

    /// A path of the local backend, which `terraform init -backend-config` may have given it.
    fn local_setting(
        &self,
        settings: &TerraformBlock,
        name: &str,
        default: &str,
    ) -> Result<PathBuf, LoadError> {
        let record = if settings.backend.is_some() || self.given_backend().is_some() {
            self.backend_record()?
        } else {
            Json::Null
        };
        let initialised = record["config"][name].as_str().filter(|_| record["type"] == "local");
        let flagged = self.request.working.as_ref().and_then(|it| it.backend_settings.get(name));
        let text =
            flagged.map(SmolStr::as_str).or(initialised).or(settings.backend_text(name).map(SmolStr::as_str));
        Ok(self.files().run_path(text.filter(|text| !text.is_empty()).unwrap_or(default).as_ref()))
    }

    fn given_backend(&self) -> Option<&(SmolStr, Map)> {
        self.request.working.as_ref()?.backend.as_ref()
    }

    /// As `init` has left it, or as a wrapper will have it leave it.
    fn backend_record(&self) -> Result<Json, LoadError> {
        let Some((kind, settings)) = self.given_backend() else {
            return backend_record(&self.files(), &self.data_folder);
        };
        let texts =
            settings.iter().filter_map(|(name, it)| Some((name.to_string(), it.as_str()?.as_str().into())));
        Ok(serde_json::json!({"type": kind.as_str(), "config": Json::Object(texts.collect())}))
    }

    pub(super) fn state_location(
        &self,
        settings: &TerraformBlock,
        workspace: &str,
    ) -> Result<Option<Location>, LoadError> {
        let (record, block) = (self.backend_record()?, settings.backend.as_ref());
        let kind = block.map(|(kind, _)| kind.text.as_str()).or(record["type"].as_str()).unwrap_or("local");
        let written = block.iter().flat_map(|(_, body)| &body.items).map(|it| it.name().text.clone());
        let unseen = || Value::opaque(Type::String, MissingInput::Unseen("a setting".into()));
        let mut all: BTreeMap<SmolStr, Value> = written
            .map(|name| {
                (name.clone(), settings.backend_text(&name).cloned().map_or_else(unseen, Value::from))
            })
            .collect();
        let recorded = record["config"].as_object().into_iter().flatten().filter(|_| record["type"] == kind);
        all.extend(recorded.filter_map(|(name, it)| Some((name.into(), it.as_str()?.into()))));
        all.extend(
            self.given_backend()
                .into_iter()
                .flat_map(|(_, it)| it.iter())
                .map(|(name, it)| (name.clone(), it.clone())),
        );
        let flagged = self.request.working.iter().flat_map(|it| &it.backend_settings);
        all.extend(flagged.map(|(name, it)| (name.clone(), it.clone().into())));
        let files = self.files();
        Ok(Location::of(kind, &Map::new(MapKind::Object, all), workspace, |path| files.state_key(path)))
    }

    pub(super) fn state_not_read(&self, project: &Project) -> Option<Finding> {
        let backend = project.modules.first()?.config.terraform.remote_backend()?;
        let message =
            format!("the `{}` backend keeps the state, so this plan starts from nothing", backend.text);
        let program = project.program();
        let finding = Finding::new(Rule::StateNotRead, Severity::Warning, message)
            .at(backend.span)
            .help(format!("run `{program} state pull | tfstage plan --state -`"))
            .help("pass --no-state if nothing has been applied yet");
        matches!(self.request.state, StateSource::Local).then_some(finding)
    }
}

impl Files {
    /// One path for each local state, however it is named.
    pub(super) fn state_key(&self, path: &Path) -> PathBuf {
        Vfs::key(&path_clean::clean(self.run_path(path)))
    }
}

impl Project {
    pub(crate) fn backend_record(&self) -> Result<Json, LoadError> {
        backend_record(&self.files, &self.data_folder)
    }
}

/// The backend as `terraform init` set it up.
fn backend_record(files: &Files, data_folder: &Path) -> Result<Json, LoadError> {
    let text = files.optional_text(&data_folder.join("terraform.tfstate"))?;
    let record: Json = text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    Ok(record["backend"].clone())
}

pub(crate) fn standard_input() -> Result<String, LoadError> {
    piped_text(io::stdin())
}

fn piped_text(input: impl Read) -> Result<String, LoadError> {
    Ok(decode(&read_stream(input).map_err(|cause| LoadError::Unreadable("standard input".into(), cause))?))
}

pub(super) fn piped_state(input: impl Read) -> Result<State, LoadError> {
    let text = piped_text(input)?;
    if text.trim().is_empty() {
        return Err(LoadError::EmptyInput);
    }
    text.parse().map_err(|cause| LoadError::State("standard input".into(), cause))
}
