//! The commands that `migrate` prints.

use std::fs;

use crate::{
    sandbox::Sandbox,
    shell::{Shell, commands},
};

const MAIN: &str =
    "resource \"null_resource\" \"2fa\" {\n  triggers {\n    a = \"${terraform.env}\"\n  }\n}\n";

fn state(name: &str) -> String {
    format!(
        r#"{{"version": 3, "modules": [{{"path": ["root"],
        "resources": {{"null_resource.{name}": {{"primary": {{"id": "1"}}}}}}}}]}}"#
    )
}

fn moves(sandbox: &Sandbox) -> Vec<String> {
    let (has_worked, calls) = Shell::new(sandbox).run(&commands(sandbox, "migrate"));
    assert!(has_worked, "{calls:?}");
    calls.into_iter().filter_map(|call| Some(call.split_once("state mv")?.0.to_owned())).collect()
}

#[test]
fn each_local_workspace_that_has_the_resource_gets_its_move() {
    let sandbox = Sandbox::new().file("main.tf", MAIN).file("terraform.tfstate", state("2fa"));
    let sandbox = sandbox.file("terraform.tfstate.d/customer/terraform.tfstate", state("2fa"));
    let sandbox = sandbox.file("terraform.tfstate.d/trial/terraform.tfstate", state("other"));
    assert_eq!(moves(&sandbox), ["TF_WORKSPACE=default ", "TF_WORKSPACE=customer "]);
    assert_eq!(fs::read_dir(sandbox.path("tfstate-0.11")).unwrap().count(), 4);
}

#[test]
fn the_workspaces_of_a_backend_are_listed_by_terraform() {
    let sandbox =
        Sandbox::new().file("main.tf", MAIN).file("backend.tf", "terraform {\n  backend \"s3\" {}\n}\n");
    let sandbox = sandbox.file("prints-workspace", "* default\n  customer\n");
    assert_eq!(moves(&sandbox), [""; 0]);
    let sandbox = sandbox.file("prints-state", "null_resource.2fa[1]\n");
    assert_eq!(moves(&sandbox), ["", "TF_WORKSPACE=customer "]);
}

#[test]
fn a_second_run_keeps_the_backup_of_the_first_and_git_takes_neither() {
    let sandbox = Sandbox::new().file("main.tf", MAIN).file("prints-state", "first");
    let script = commands(&sandbox, "migrate");
    Shell::new(&sandbox).run(&script);
    let sandbox = sandbox.file("prints-state", "second");
    Shell::new(&sandbox).run(&script);
    let files = fs::read_dir(sandbox.path("tfstate-0.11")).unwrap();
    let mut texts: Vec<_> = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    texts.sort();
    assert_eq!(texts, ["*\n", "first", "second"]);
}
