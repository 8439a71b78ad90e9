//! Runs printed commands in a fresh shell, with a stand-in for Terraform that notes each call.

use std::{
    fs,
    io::Write,
    os::unix::fs::PermissionsExt,
    process::{Command, Stdio},
};

use crate::sandbox::Sandbox;

/// It prints the file `prints-VERB` and fails where `fails-VERB` exists.
const TERRAFORM: &str = r#"#!/bin/sh
echo "$(env | grep ^TF_ | sort | tr '\n' ' ')$*" >>"$HOME/calls"
cat "$HOME/prints-$1" 2>/dev/null
test ! -e "$HOME/fails-$1"
"#;

/// Puts a script in `.bin`.
pub fn install(sandbox: &Sandbox, name: &str, script: &str) {
    fs::create_dir_all(sandbox.path(".bin")).unwrap();
    let path = sandbox.path(".bin").join(name);
    // A copy made by another process, since a file that a forking thread has open cannot be run.
    let mut writer =
        Command::new("tee").arg(&path).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    writer.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    writer.wait().unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

pub struct Shell<'a> {
    sandbox: &'a Sandbox,
    environment: Vec<(&'a str, &'a str)>,
    answers: &'a str,
}

impl<'a> Shell<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        for name in ["terraform", "tofu", "tfstage"] {
            install(sandbox, name, TERRAFORM);
        }
        Self { sandbox, environment: Vec::new(), answers: "" }
    }

    pub fn env(mut self, name: &'a str, value: &'a str) -> Self {
        self.environment.push((name, value));
        self
    }

    pub fn answering(self, answers: &'a str) -> Self {
        Self { answers, ..self }
    }

    /// Whether it worked, and each call with the `TF_` variables that it had.
    pub fn run(&self, script: &str) -> (bool, Vec<String>) {
        let home = self.sandbox.path("");
        fs::write(home.join("calls"), "").unwrap();
        let mut child = Command::new("sh")
            .args(["-c", script])
            .current_dir(&home)
            .env_clear()
            .env("PATH", format!("{}:{}", home.join(".bin").display(), std::env::var("PATH").unwrap()))
            .env("HOME", &home)
            .envs(self.environment.iter().copied())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        // The script may end without reading them.
        let _ = child.stdin.take().unwrap().write_all(self.answers.as_bytes());
        let has_worked = child.wait().unwrap().success();
        (has_worked, self.sandbox.read("calls").lines().map(Into::into).collect())
    }
}

/// The `commands` of a run with `--format json`, as one line that stops at the first failure.
pub fn commands(sandbox: &Sandbox, arguments: &str) -> String {
    let document = sandbox.run(&format!("{arguments} --format json")).json();
    let commands = document["commands"].as_array().unwrap().iter();
    commands.map(|it| format!("( {} )", it.as_str().unwrap())).collect::<Vec<_>>().join(" && ")
}
