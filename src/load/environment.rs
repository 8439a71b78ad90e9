use std::{collections::BTreeMap, env, path::PathBuf};

/// What Terraform would take from the environment of this process.
#[derive(Default)]
pub(super) struct Environment {
    pub(super) variables: BTreeMap<String, String>,
    pub(super) home: Option<PathBuf>,
}

impl Environment {
    pub(super) fn current() -> Self {
        let variables = env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()))
            .filter(|(name, _)| name.starts_with("TF_"));
        Self { variables: variables.collect(), home: env::home_dir() }
    }

    /// The settings that decide which state a run gets, and how it is kept.
    pub(super) fn settings(&self) -> BTreeMap<String, String> {
        let names = ["TF_DATA_DIR", "TF_ENCRYPTION", "TF_WORKSPACE"].into_iter();
        names.filter_map(|name| Some((name.to_owned(), self.get(name)?.to_owned()))).collect()
    }

    /// A setting of Terraform's own, for which empty means unset.
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }
}

/// For a wrapper's files, which can read any.
pub(crate) fn environment_variable(name: &str) -> Option<String> {
    env::var_os(name).map(|it| it.to_string_lossy().into_owned())
}

pub(crate) fn is_on_path(program: &str) -> bool {
    let (name, path) =
        (format!("{program}{}", env::consts::EXE_SUFFIX), env::var_os("PATH").unwrap_or_default());
    env::split_paths(&path).any(|folder| folder.join(&name).is_file())
}
