//! Each test lays out a folder, and looks at what is loaded from it.

mod files;
mod modules;
mod release;
mod state;
mod variables;

use std::fs;

use itertools::Itertools;
use tempfile::TempDir;

use super::{Environment, LoadError, Loader, Project, Request, ResolveSource};

struct Given {
    folder: TempDir,
    request: Request,
    environment: Environment,
}

fn given(files: &[(&str, &str)]) -> Given {
    let folder = TempDir::new().unwrap();
    let request = Request { folder: folder.path().to_owned(), ..Request::default() };
    let empty = Given { folder, request, environment: Environment::default() };
    files.iter().fold(empty, |given, (name, text)| given.file(name, text))
}

impl Given {
    fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    #[cfg(unix)]
    fn link(self, name: &str, target: &str) -> Self {
        std::os::unix::fs::symlink(target, self.folder.path().join(name)).unwrap();
        self
    }

    fn env(mut self, name: &str, value: &str) -> Self {
        self.environment.variables.insert(name.into(), value.into());
        self
    }

    fn load(&self, release: Option<&str>, resolve_source: ResolveSource) -> Result<Project, LoadError> {
        let request = Request { release: release.map(|text| text.parse().unwrap()), ..self.request.clone() };
        let environment = Environment { variables: self.environment.variables.clone(), home: None };
        Loader::new(&request, environment, resolve_source)?.project()
    }

    fn read_as(&self, release: &str) -> Project {
        self.load(Some(release), &|_, _| Vec::new()).unwrap()
    }

    fn detected(&self) -> Project {
        self.load(None, &|_, _| Vec::new()).unwrap()
    }

    fn failure(&self, release: &str) -> String {
        self.relative(&self.load(Some(release), &|_, _| Vec::new()).unwrap_err())
    }

    /// The files of every module, in the order read.
    fn files(&self, release: &str) -> String {
        let project = self.read_as(release);
        let files = project.modules.iter().flat_map(|module| &*module.files);
        self.relative(&files.map(|&file| project.files.sources.file(file).path.display()).join(" "))
    }

    fn findings(&self, release: &str) -> Vec<String> {
        let project = self.read_as(release);
        let lines = project.findings.iter().map(|finding| {
            let place = finding.span.map(|span| format!(" {}", project.files.sources.locate(span)));
            let (severity, rule) = (finding.severity.name(), finding.rule.name());
            self.relative(&format!("{severity}[{rule}]{}: {}", place.unwrap_or_default(), finding.message))
        });
        lines.collect()
    }

    fn relative(&self, text: &impl ToString) -> String {
        let folder = self.folder.path().display().to_string();
        text.to_string().replace(&format!("{folder}/"), "").replace(&folder, ".")
    }
}
