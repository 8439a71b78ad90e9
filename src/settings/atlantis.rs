//! What Atlantis makes of a root: its project in `atlantis.yaml`, and the arguments that it adds to a plan.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::{
    eval::modern::functions::yaml,
    load::{self, Inherited, LoadError, Request, Supplier, VariableSource},
    release::Release,
    value::Value,
};

#[derive(Default)]
pub(crate) struct AtlantisProject {
    /// From the top of the repository.
    pub(crate) folder: PathBuf,
    pub(crate) name: Option<String>,
    workspace: String,
    release: Option<Release>,
    /// The `extra_args` of its plan step.
    arguments: Vec<String>,
}

impl AtlantisProject {
    /// The project for the folder and workspace of `request`, or else the one that is `wanted`.
    pub(crate) fn find(request: &Request, wanted: Option<&str>) -> Result<Self, LoadError> {
        let (root, workspace) = (load::real_path(&request.folder)?, load::workspace(request)?.to_string());
        let top =
            match load::nearest_file(&root, ".git").or_else(|| load::nearest_file(&root, "atlantis.yaml")) {
                Some(marker) => marker.with_file_name(""),
                None => load::real_path(Path::new("."))?,
            };
        let folder = path_clean::clean(pathdiff::diff_paths(&root, &top).unwrap_or(root));
        let file = load::from_working_folder(&top.join("atlantis.yaml"));
        let invalid = |cause: String| LoadError::Invalid(file.display().to_string(), cause);
        let text = if file.exists() { load::decode(&load::read_named_file(&file)?) } else { String::new() };
        let settings = match text.trim() {
            "" => Value::NULL,
            _ => yaml::decode(&text).ok_or_else(|| invalid("it is not YAML that tfstage can read".into()))?,
        };
        let listed = items(field(&settings, "projects")).filter(|it| is_folder(text_of(it, "dir"), &folder));
        let listed = listed.map(|it| Self::listed(it, &settings, &folder)).collect_vec();
        let all_names = listed.iter().filter_map(|it| it.name.as_ref()).join(", ");
        let is_free = request.workspace.is_none() && workspace == "default";
        let has_own = listed.iter().any(|it| it.workspace == workspace);
        let is_chosen = |it: &Self| match wanted {
            Some(_) => it.name.as_deref() == wanted,
            None => it.workspace == workspace || (is_free && !has_own),
        };
        let mut chosen = listed.into_iter().filter(is_chosen).collect_vec();
        match (chosen.as_slice(), wanted) {
            ([], None) => Ok(Self { folder, workspace, ..Self::default() }),
            ([only], Some(name)) if request.workspace.as_ref().is_some_and(|it| *it != only.workspace) => {
                Err(invalid(format!("the project {name} is for the workspace {}", only.workspace)))
            }
            ([_], _) => Ok(chosen.remove(0)),
            ([], Some(name)) => {
                Err(invalid(format!("no project {name} has the folder {}", folder.display())))
            }
            _ if all_names.is_empty() => {
                Err(invalid("choose one of its projects for this folder with --workspace".into()))
            }
            _ => Err(invalid(format!(
                "choose one of its projects for this folder with --atlantis-project: {all_names}"
            ))),
        }
    }

    fn listed(project: &Value, settings: &Value, folder: &Path) -> Self {
        let workflow = text_of(project, "workflow").unwrap_or("default");
        let path = ["workflows", workflow, "plan", "steps"];
        let steps = items(path.into_iter().try_fold(settings, field));
        let arguments =
            steps.flat_map(|step| items(field(step, "plan").and_then(|it| field(it, "extra_args"))));
        let is_opentofu = text_of(project, "terraform_distribution") == Some("opentofu");
        let version = text_of(project, "terraform_version").map(|it| it.trim_start_matches('v'));
        Self {
            folder: folder.into(),
            name: text_of(project, "name").map(Into::into),
            workspace: text_of(project, "workspace").unwrap_or("default").into(),
            release: version.and_then(|version| Release::named(version, is_opentofu)),
            arguments: arguments.filter_map(|it| Some(it.as_str()?.to_string())).collect(),
        }
    }

    /// Atlantis puts `extra_args` before the arguments of a comment, and `env/WORKSPACE.tfvars` after them.
    pub(crate) fn add_to(&self, request: &mut Request) {
        request.workspace =
            Some(self.workspace.clone()).filter(|it| it != "default").or(request.workspace.take());
        if request.release.is_none() && self.release.is_some() {
            (request.release, request.release_file) = (self.release, Some("atlantis.yaml".into()));
        }
        // A shell on the server expands these.
        let words = self
            .arguments
            .iter()
            .map(|it| it.replace("${WORKSPACE}", &self.workspace).replace("$WORKSPACE", &self.workspace));
        let mut inherited = Inherited::new(Supplier::Atlantis, &words.collect_vec(), &request.folder);
        request.variables.splice(..0, inherited.variables.iter().cloned());
        let own_file = path_clean::clean(request.folder.join(format!("env/{}.tfvars", self.workspace)));
        if own_file.exists() {
            request.variables.push(VariableSource::File(own_file.clone()));
            inherited.variables.push(VariableSource::File(own_file));
        }
        request.inherited.push(inherited);
    }
}

/// `dir` may be a glob.
fn is_folder(dir: Option<&str>, folder: &Path) -> bool {
    let pattern = path_clean::clean(dir.unwrap_or_default());
    let glob = globset::GlobBuilder::new(&pattern.to_string_lossy()).literal_separator(true).build();
    dir.is_some() && (pattern == folder || glob.is_ok_and(|glob| glob.compile_matcher().is_match(folder)))
}

fn field<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    let Value::Map(map) = value else { return None };
    map.get(name)
}

fn text_of<'a>(value: &'a Value, name: &str) -> Option<&'a str> {
    Some(field(value, name)?.as_str()?)
}

fn items(value: Option<&Value>) -> impl Iterator<Item = &Value> {
    value.into_iter().flat_map(|value| if let Value::List(list) = value { &**list } else { &[] })
}
