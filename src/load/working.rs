//! A working directory that a wrapper puts together from a module, the user's own folder and generated files.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use smol_str::SmolStr;

use super::{VariableSource, Vfs};
use crate::{
    diagnostic::Finding,
    source::{Sources, Span},
    value::{Map, Value},
};

/// Every path is absolute, and every span leads into `sources`.
#[derive(Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct WorkingFolder {
    /// The wrapper's own files.
    pub(crate) sources: Arc<Sources>,
    /// The user's folder.
    pub(crate) own: PathBuf,
    /// The root module, over which the files of `own` lie. `None` where it is not at hand.
    pub(crate) module: Option<PathBuf>,
    /// What is copied with the module, and so can be called from it. `None` where all is read in place.
    pub(crate) package: Option<PathBuf>,
    /// Where the user names the module.
    pub(crate) source: Span,
    pub(crate) is_downloaded: bool,
    /// The folder of all that the wrapper has copied or fetched.
    pub(crate) cache: PathBuf,
    /// Where Terraform may run, the likeliest last.
    pub(crate) run_folders: Vec<PathBuf>,
    /// By name: the text, and where the user has written it.
    pub(crate) generated: BTreeMap<PathBuf, (String, Span)>,
    /// Patterns for the files that are not copied, and for the hidden ones that are.
    pub(crate) left_out: Vec<String>,
    pub(crate) taken_in: Vec<String>,
    pub(crate) has_unseen_code: bool,
    pub(crate) inputs: BTreeMap<SmolStr, Input>,
    pub(crate) has_unseen_inputs: bool,
    /// Before the user's own flags.
    pub(crate) variables: Vec<VariableSource>,
    /// The settings of Terraform's own that the wrapper puts in the environment.
    pub(crate) environment: BTreeMap<String, String>,
    /// The type of the backend, and what `init` is given for it.
    pub(crate) backend: Option<(SmolStr, Map)>,
    /// What `init` is given beside that.
    pub(crate) backend_settings: BTreeMap<SmolStr, SmolStr>,
    /// A plan gets other values than an apply.
    pub(crate) plans_otherwise: bool,
    /// The program that the wrapper runs, where we can tell.
    pub(crate) binary: Option<String>,
    /// The variables of our environment that its files or its choice of a program have read.
    pub(crate) surroundings: BTreeSet<String>,
    /// The folders whose outputs have to exist before an apply, since a mock would stand in for them.
    pub(crate) awaited: Vec<PathBuf>,
    pub(crate) findings: Vec<Finding>,
    /// Errors that are no fault of the configuration, and with which no command may be printed.
    pub(crate) objections: Vec<Finding>,
}

/// The value of a `TF_VAR_` that the wrapper sets.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    /// For a variable whose type has Terraform parse the text.
    pub(crate) value: Value,
    pub(crate) text: Value,
    /// It replaces that of our own environment.
    pub(crate) overrides: bool,
}

impl WorkingFolder {
    pub(crate) const PROGRAM: &str = "terragrunt";

    pub(crate) fn runs_opentofu(&self) -> Option<bool> {
        let name = Path::new(self.binary.as_ref()?).file_name()?.to_string_lossy().into_owned();
        (name.contains("tofu") || name.contains("terraform")).then(|| name.contains("tofu"))
    }

    /// The folder of the root module, and the files that Terraform finds there.
    pub(super) fn laid_over(&self, vfs: &Vfs) -> (PathBuf, Vfs) {
        let root = self.module.clone().unwrap_or_else(|| self.cache.join("unread"));
        // With no module, all that is generated would only seem wrong. One file has to make the folder exist.
        let texts = self.generated.iter().filter(|_| self.module.is_some());
        let texts = texts.map(|(name, (text, _))| (root.join(name), text.clone()));
        let vfs = vfs.with(texts.chain(self.module.is_none().then(|| (root.join(".keep"), String::new()))));
        let upper = self.module.as_ref().map_or(&root, |_| &self.own);
        (root.clone(), vfs.under(&root, upper, [&self.left_out, &self.taken_in]))
    }

    /// Where a path leads that Terraform counts from its working directory.
    pub(super) fn run_path(&self, path: &Path) -> PathBuf {
        let mut all = self.run_folders.iter().map(|folder| folder.join(path));
        all.clone().find(|it| it.exists()).or_else(|| all.next_back()).unwrap_or_else(|| self.own.join(path))
    }
}
