//! What the user asked for, so that each printed command means the same.

use std::path::Path;

use super::{Call, Word};
use crate::load::{Project, Request, StateSource, VariableSource};

#[derive(Clone, Copy)]
pub(crate) struct Invocation<'a> {
    pub(crate) request: &'a Request,
    pub(crate) project: &'a Project,
    /// The words of `--command`.
    pub(crate) wrapper: &'a [String],
    pub(crate) schemas: &'a [std::path::PathBuf],
    pub(crate) saved_plans: bool,
}

impl Invocation<'_> {
    /// Terraform with these words, in the user's folder and workspace.
    pub(crate) fn terraform(&self, words: impl IntoIterator<Item = Word>) -> Call {
        let release = self.project.release;
        let mut call = Call { folder: self.folder(), ..Call::default() };
        call.environment.extend(self.request.workspace.clone().map(|name| ("TF_WORKSPACE", name)));
        if self.wrapper.is_empty() {
            call.words.push(release.program().into());
            if release.has_chdir() {
                call.words.extend(call.folder.take().map(|folder| Word::Flag("-chdir", folder)));
            }
        }
        call.words.extend(self.wrapper.iter().cloned().map(Word::Text).chain(words));
        call
    }

    /// The `-var` and `-var-file` of a plan or an apply, which runs in the root module's folder.
    pub(crate) fn variables(&self) -> impl Iterator<Item = Word> {
        self.request.variables.iter().map(|source| match source {
            VariableSource::Assignment(text) => self.assignment("-var", text),
            VariableSource::File(path) => Word::Flag("-var-file", self.seen_from_root(path)),
        })
    }

    /// tfstage with these words, on the same folder, release and variables.
    pub(crate) fn tfstage(&self, words: &[&str]) -> Call {
        let request = self.request;
        let mut words: Vec<Word> = ["tfstage"].iter().chain(words).map(|&word| word.into()).collect();
        words.extend(self.folder().map(Word::Text));
        let flagged = request.release.filter(|_| request.release_file.is_none());
        let implied = (request.release.is_none() && request.runs_opentofu).then_some(self.project.release);
        words.extend(flagged.or(implied).map(|release| Word::Flag("--terraform", release.to_string())));
        words.extend(request.workspace.clone().map(|name| Word::Flag("--workspace", name)));
        words.extend(request.variables.iter().map(|source| match source {
            VariableSource::Assignment(text) => self.assignment("--var", text),
            VariableSource::File(path) => Word::Flag("--var-file", path.display().to_string()),
        }));
        words.extend(self.schemas.iter().map(|path| Word::Flag("--schema", path.display().to_string())));
        Call { words, ..Call::default() }
    }

    /// `tfstage plan`, on the state as the stages have left it.
    pub(super) fn plan_again(&self) -> Call {
        let mut call = self.tfstage(&["plan"]);
        if !self.wrapper.is_empty() {
            let words = self.wrapper.iter().map(String::as_str);
            call.words.push(Word::Flag("--command", shlex::try_join(words).unwrap_or_default()));
        }
        call.words.extend(self.saved_plans.then(|| "--saved-plans".into()));
        if self.state_is_elsewhere() {
            call.words.push(Word::Flag("--state", "-".into()));
            call.input = Some(Box::new(self.terraform(["state".into(), "pull".into()])));
        }
        call
    }

    fn state_is_elsewhere(&self) -> bool {
        let backend = self.project.modules.first().and_then(|root| root.config.settings.backend.as_ref());
        matches!(self.request.state, StateSource::File(_) | StateSource::StandardInput)
            || backend.is_some_and(|(name, _)| name.text != "local")
    }

    /// `None` for the working directory. It starts with `./`, so that it is no flag and `CDPATH` has no say.
    pub(super) fn folder(&self) -> Option<String> {
        let folder = &self.request.folder;
        let is_here = folder.components().all(|part| part == std::path::Component::CurDir);
        let is_anchored = folder.is_absolute() || folder.starts_with(".") || folder.starts_with("..");
        let anchored = if is_anchored { folder.clone() } else { Path::new(".").join(folder) };
        (!is_here).then(|| anchored.display().to_string())
    }

    fn assignment(&self, flag: &'static str, text: &str) -> Word {
        match self.project.variable_set_by(text) {
            Some(variable) if variable.sensitive => Word::Secret(flag, variable.name.to_string()),
            _ => Word::Flag(flag, text.into()),
        }
    }

    fn seen_from_root(&self, path: &Path) -> String {
        let moved = || pathdiff::diff_paths(crate::load::real_path(path).ok()?, &self.project.files.root);
        let stays = path.is_absolute() || self.folder().is_none();
        (if stays { None } else { moved() }).as_deref().unwrap_or(path).display().to_string()
    }
}
