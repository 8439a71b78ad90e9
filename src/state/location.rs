//! Which state the settings of a backend name.

use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use crate::value::{Map, Value};

/// Two are equal where they name one state.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Location {
    File(PathBuf),
    /// The type of the backend, and the names that lead to the object.
    Object(&'static str, Vec<String>),
}

impl Location {
    /// `None` where a setting is unseen, or we do not know the backend. `file` places a local path.
    pub(crate) fn of(
        backend: &str,
        settings: &Map,
        workspace: &str,
        file: impl Fn(&Path) -> PathBuf,
    ) -> Option<Self> {
        let or = |name: &str, default: &str| match settings.get(name).map(|it| it.unmarked().0) {
            None | Some(Value::Null(_)) => Some(default.to_owned()),
            Some(value) => value.as_str().map(SmolStr::to_string),
        };
        let text = |name| or(name, "").filter(|it| !it.is_empty());
        let is_default = workspace == "default";
        Some(match backend {
            "local" if is_default => Self::File(file(or("path", "terraform.tfstate")?.as_ref())),
            "local" => {
                let folder = PathBuf::from(or("workspace_dir", "terraform.tfstate.d")?);
                Self::File(file(&folder.join(workspace).join("terraform.tfstate")))
            }
            "s3" if is_default => Self::Object("s3", vec![text("bucket")?, text("key")?]),
            "s3" => {
                let key = format!("{}/{workspace}/{}", or("workspace_key_prefix", "env:")?, text("key")?);
                Self::Object("s3", vec![text("bucket")?, key])
            }
            "gcs" => {
                let prefix = or("prefix", "")?.trim_matches('/').to_owned();
                Self::Object("gcs", vec![text("bucket")?, prefix, workspace.into()])
            }
            "azurerm" => {
                let key = text("key")? + &if is_default { String::new() } else { format!("env:{workspace}") };
                Self::Object("azurerm", vec![text("storage_account_name")?, text("container_name")?, key])
            }
            _ => return None,
        })
    }

    /// What a `terraform_remote_state` with these arguments reads. On 0.11 `config` is a block.
    pub(crate) fn read_by(arguments: &Map, file: impl Fn(&Path) -> PathBuf) -> Option<Self> {
        let get =
            |name| arguments.get(name).map(|it| it.unmarked().0).filter(|it| !matches!(it, Value::Null(_)));
        let workspace =
            get("workspace").or(get("environment")).map_or(Some("default"), |it| Some(it.as_str()?))?;
        let none = Map::new(crate::value::MapKind::Object, []);
        let settings = match get("config") {
            None => &none,
            Some(Value::Map(settings)) => settings,
            Some(Value::List(blocks)) if let [Value::Map(settings)] = &**blocks => settings,
            Some(_) => return None,
        };
        Self::of(get("backend")?.as_str()?, settings, workspace, file)
    }
}
