use std::io;

use super::{Given, given};
use crate::load::{StateSource, stored::piped_state};

const STATE: &str =
    r#"{"version": 4, "resources": [{"mode": "managed", "type": "a", "name": "é", "instances": [{}]}]}"#;

impl Given {
    fn origin(&self) -> String {
        let project = self.read_as("1");
        assert_eq!(project.state.has_resources(), project.state_origin.is_some());
        self.relative(&project.state_origin.unwrap_or_default())
    }
}

fn backend(text: &str) -> Given {
    given(&[("main.tf", &format!("terraform {{\n{text}\n}}")), ("terraform.tfstate", STATE)])
}

#[test]
fn the_workspace_picks_the_local_state() {
    let of = |name| format!("terraform.tfstate.d/{name}/terraform.tfstate");
    let folder = ["a", "b", "c"].into_iter().fold(backend(""), |folder, name| folder.file(&of(name), STATE));
    assert_eq!(folder.origin(), "terraform.tfstate");
    let folder = folder.file(".terraform/environment", "a\r\n");
    assert_eq!(folder.origin(), of("a"));
    let mut folder = folder.env("TF_WORKSPACE", "b");
    assert_eq!(folder.origin(), of("b"));
    folder.request.workspace = Some("c".into());
    assert_eq!(folder.origin(), of("c"));
    folder.request.workspace = Some("new".into());
    assert_eq!(folder.origin(), "");
}

#[test]
fn the_local_backend_moves_it() {
    let folder = backend("backend \"local\" {\npath = \"here.json\"\nworkspace_dir = \"spaces\"\n}")
        .file("here.json", STATE)
        .file("flag.json", STATE)
        .file("spaces/a/terraform.tfstate", STATE);
    assert_eq!(folder.origin(), "here.json");
    let record = r#"{"version": 3, "backend": {"type": "local", "config": {"path": "flag.json"}}}"#;
    let folder = folder.file(".terraform/terraform.tfstate", record);
    assert_eq!(folder.origin(), "flag.json");
    assert_eq!(folder.env("TF_WORKSPACE", "a").origin(), "spaces/a/terraform.tfstate");
}

#[test]
fn another_backend_warns_until_the_user_chooses() {
    let mut folder = backend(r#"backend "s3" {}"#);
    let expected = "main.tf:2:9: the `s3` backend keeps the state, so this plan starts from nothing";
    for release in ["0.11", "1"] {
        assert_eq!(folder.findings(release), [format!("warning[state-not-read] {expected}")]);
    }
    assert_eq!([folder.origin(), backend("cloud {}").origin()], ["", ""]);
    let file = StateSource::File(folder.folder.path().join("terraform.tfstate"));
    for (source, origin) in [(StateSource::None, ""), (file, "terraform.tfstate")] {
        folder.request.state = source;
        assert_eq!((folder.origin().as_str(), folder.findings("1").len()), (origin, 0));
    }
}

#[test]
fn an_override_file_replaces_the_backend() {
    let folder = backend(r#"backend "s3" {}"#).file("a_override.tf", "terraform {\nbackend \"local\" {}\n}");
    assert_eq!(folder.origin(), "terraform.tfstate");
}

#[test]
fn an_empty_file_is_no_state_and_a_cut_off_one_is_an_error() {
    assert_eq!(backend("").file("terraform.tfstate", "").origin(), "");
    assert_eq!(
        backend("").file("terraform.tfstate", &STATE[..20]).failure("1"),
        "cannot read the state in terraform.tfstate: it is cut off at line 1, column 20"
    );
}

#[test]
fn powershell_writes_utf_16() {
    let bytes: Vec<_> = format!("\u{feff}{STATE}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let from_file = backend("").file("terraform.tfstate", &bytes).read_as("1").state;
    for state in [from_file, piped_state(bytes.as_slice()).unwrap()] {
        assert_eq!(state.resources.keys().next().unwrap().1.to_string(), "a.é");
    }
}

#[test]
fn a_pipe_must_hold_something_and_end() {
    assert!(piped_state("\n".as_bytes()).unwrap_err().to_string().starts_with("standard input is empty"));
    let endless = piped_state(io::repeat(0)).unwrap_err();
    assert_eq!(endless.to_string(), "cannot read standard input: it is larger than 256 MiB");
}
