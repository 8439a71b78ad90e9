//! A temporary folder in which tfstage runs, with an empty environment.

use std::{
    fmt::{self, Display, Formatter},
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use tempfile::TempDir;

pub struct Sandbox {
    folder: TempDir,
    environment: Vec<(String, String)>,
    input: Vec<u8>,
}

impl Sandbox {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), environment: Vec::new(), input: Vec::new() }
    }

    /// A copy of a folder under `fixtures/`.
    pub fn of(fixture: &str) -> Self {
        let source = fixtures().join(fixture);
        assert!(source.is_dir(), "no fixture {fixture}");
        let files = walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap);
        files.filter(|entry| entry.file_type().is_file()).fold(Self::new(), |sandbox, entry| {
            sandbox.file(entry.path().strip_prefix(&source).unwrap(), fs::read(entry.path()).unwrap())
        })
    }

    pub fn file(self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    pub fn stdin(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `arguments` are split as a shell would split them.
    pub fn run(&self, arguments: &str) -> Ran {
        let mut child = Command::new(env!("CARGO_BIN_EXE_tfstage"))
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.folder.path())
            .env_clear()
            .envs(self.environment.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // tfstage may end without reading it.
        let _ = child.stdin.take().unwrap().write_all(&self.input);
        let output = child.wait_with_output().unwrap();
        Ran {
            arguments: arguments.into(),
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

pub struct Ran {
    arguments: String,
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}: {self}"))
    }
}

/// As a transcript.
impl Display for Ran {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "$ tfstage {}\n{}", self.arguments, self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "[stderr]\n{}", self.stderr)?;
        }
        writeln!(f, "[exit {}]", self.code)
    }
}

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

/// Compares `text` with `snapshots/NAME.snap`, where `name` is `folder/file`.
pub fn snapshot(name: &str, text: impl Display) {
    let (folder, file) = name.rsplit_once('/').unwrap();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots").join(folder);
    insta::with_settings!({snapshot_path => path, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(file, text.to_string());
    });
}
