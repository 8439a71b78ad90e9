//! Terragrunt's files, evaluated into the working directory that Terraform would get. Nothing is run.

mod config;
mod dependency;
mod evaluation;
mod functions;
mod generate;
mod search;
mod source;
mod unit;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use rustc_hash::FxHashMap;

pub(crate) use self::{
    dependency::{Outputs, Upstream},
    search::is_unit,
    unit::Unit,
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    load::{self, Files},
    release::Release,
    source::{Sources, Span},
    syntax::{File, Parsed},
    value::{MissingInput, Type, Value},
};

const FILE_NAME: &str = "terragrunt.hcl";
const STACK_FILE: &str = "terragrunt.stack.hcl";
const CACHE: &str = ".terragrunt-cache";

/// Parses each file once, however many units include it.
#[derive(Debug, Default)]
pub(crate) struct Reader {
    sources: Arc<Sources>,
    parsed: Mutex<FxHashMap<PathBuf, Parsed<Arc<File>>>>,
    program: OnceLock<Option<&'static str>>,
}

impl Reader {
    /// What Terragrunt runs where nothing names a program.
    fn program(&self) -> Option<&'static str> {
        *self.program.get_or_init(|| ["tofu", "terraform"].into_iter().find(|it| load::is_on_path(it)))
    }

    /// The file system, as the functions of a file in `folder` see it.
    fn files(&self, folder: &Path) -> Files {
        Files::in_folder(folder, Arc::clone(&self.sources))
    }

    /// `from` is the place that names the file.
    fn parse(&self, path: &Path, from: Option<Span>) -> Parsed<Arc<File>> {
        let parsed = || self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = parsed().get(path) {
            return known.clone();
        }
        let files = self.files(path.parent().unwrap_or(path));
        let file = files.add(path).map_err(|cause| {
            let finding = Finding::new(Rule::InvalidConfiguration, Severity::Error, cause.to_string());
            Box::new(Finding { span: from, ..finding })
        })?;
        let tree = if path.extension().is_some_and(|it| it == "json") {
            let message = "tfstage reads only Terragrunt's native syntax, and not JSON";
            Err(Box::new(Finding::error(Rule::Limit, Span::new(file, 0..0), message)))
        } else {
            files.parse_configuration(file, Release::V1).map(Arc::new)
        };
        if files.is_private(file) {
            self.sources.conceal(file);
        }
        parsed().entry(path.into()).or_insert(tree).clone()
    }
}

/// What Terragrunt will know, and we do not.
fn unseen(ty: Type, what: impl Into<smol_str::SmolStr>) -> Value {
    Value::opaque(ty, MissingInput::Unseen(what.into()))
}

/// The file that `path` names from `folder`, where it may name the folder of a unit.
fn config_path(folder: &Path, path: &str) -> PathBuf {
    let path = path_clean::clean(folder.join(path));
    if path.is_dir() { path.join(FILE_NAME) } else { path }
}
