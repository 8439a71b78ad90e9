//! `tfstage apply`, with a scripted stand-in for Terraform.

use serde_json::json;

use crate::{
    sandbox::{Ran, Sandbox},
    shell::install,
};

/// The Nth apply prints `says-N` as an error and fails, if that exists, and else leaves `state-N` as the state.
const TERRAFORM: &str = r#"#!/bin/sh
cd "$HOME" || exit 1
case $1 in
version) cat version ;;
state) cat state 2>/dev/null || true ;;
plan) echo "$*" >>calls; test ! -e plan-fails ;;
apply)
  echo "$*" >>calls
  n=$(grep -c ^apply calls)
  case "$*" in *-auto-approve*) ;; *) read -r answer; test "$answer" = yes || exit 1 ;; esac
  if [ -e interrupt ]; then
    trap 'echo interrupted >>calls' INT
    kill -INT "$PPID"
    until grep -q interrupted calls; do sleep 0.05; done
    sleep 0.2; echo saved >>calls; exit 1
  fi
  if [ -e "says-$n" ]; then cat "says-$n" >&2; exit 1; fi
  if [ -e "state-$n" ]; then cp "state-$n" state; fi ;;
esac
"#;

const BLOCKED: &str = r#"resource "terraform_data" "a" {}

resource "terraform_data" "b" {
  for_each = toset([terraform_data.a.id])
}
"#;

fn state(names: &[&str]) -> String {
    let resource = |name| {
        json!({
            "mode": "managed", "type": "terraform_data", "name": name,
            "provider": "provider[\"terraform.io/builtin/terraform\"]",
            "instances": [{"schema_version": 0, "attributes": {"id": "hunter2", "input": null, "output": null}}],
        })
    };
    let resources: Vec<_> = names.iter().map(resource).collect();
    json!({"version": 4, "terraform_version": "1.15.5", "serial": 1, "lineage": "l", "resources": resources})
        .to_string()
}

fn with_program(name: &str, version: &str, code: &str) -> Sandbox {
    let sandbox = Sandbox::new().file("main.tf", code).file("version", version).file("calls", "");
    install(&sandbox, name, TERRAFORM);
    for tool in ["cat", "cp", "grep", "sleep"] {
        let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
        let found = folders.iter().map(|it| it.join(tool)).find(|it| it.exists()).unwrap();
        std::os::unix::fs::symlink(found, sandbox.path(".bin").join(tool)).unwrap();
    }
    let [home, path] = ["", ".bin"].map(|it| sandbox.path(it).display().to_string());
    sandbox.env("HOME", &home).env("PATH", &path).file("state-1", state(&["a"]))
}

fn root(code: &str) -> Sandbox {
    with_program("terraform", "Terraform v1.15.5\non linux_amd64\n", code)
}

#[track_caller]
fn expect(sandbox: &Sandbox, arguments: &str, code: i32, calls: &[&str]) -> Ran {
    let ran = sandbox.run(arguments);
    assert_eq!(
        (ran.code, sandbox.read("calls").lines().collect::<Vec<_>>()),
        (code, calls.to_vec()),
        "{ran}"
    );
    ran
}

const STAGE: &str = "apply -auto-approve -target=terraform_data.a";
const PLAIN: &str = "apply -auto-approve";

#[test]
fn each_stage_runs_from_the_state_that_the_last_one_left() {
    let ran = expect(&root(BLOCKED), "apply --auto-approve", 0, &[STAGE, PLAIN]);
    assert!(ran.stderr.contains("stage 1 of 2: terraform_data.a\n# makes .id known"), "{ran}");
    assert!(ran.stderr.contains("stage 2 of 2") && !ran.to_string().contains("hunter2"), "{ran}");
}

#[test]
fn it_picks_up_where_an_earlier_run_stopped() {
    expect(&root(BLOCKED).file("state", state(&["a"])), "apply --auto-approve", 0, &[PLAIN]);
}

#[test]
fn terraform_asks_and_no_answer_stops_the_run() {
    expect(&root(BLOCKED), "apply", 1, &["apply -target=terraform_data.a"]);
    expect(&root(BLOCKED).stdin("yes\nyes\n"), "apply", 0, &["apply -target=terraform_data.a", "apply"]);
}

#[test]
fn a_failure_stops_it_with_terraforms_words() {
    let sandbox = root(BLOCKED).file("says-1", "Error: quota exceeded\n");
    let ran = expect(&sandbox, "apply --auto-approve", 1, &[STAGE]);
    assert!(ran.stderr.contains("quota exceeded") && ran.stderr.contains("Run the same command"), "{ran}");
}

#[test]
fn an_interrupt_reaches_terraform_once_and_we_wait() {
    expect(&root(BLOCKED).file("interrupt", ""), "apply --auto-approve", 1, &[STAGE, "interrupted", "saved"]);
}

#[test]
fn a_precaution_is_skipped_where_the_real_plan_passes() {
    let code = "variable \"on\" {}\nresource \"terraform_data\" \"a\" {}\n\
        resource \"terraform_data\" \"b\" {\n  count = var.on ? length(terraform_data.a.id) : 0\n}\n";
    expect(&root(code), "apply --auto-approve", 0, &["plan -input=false", PLAIN]);
    expect(
        &root(code).file("plan-fails", ""),
        "apply --auto-approve",
        0,
        &["plan -input=false", STAGE, PLAIN],
    );
}

#[test]
fn what_was_not_foreseen_is_staged_from_the_diagnostics() {
    let code = "resource \"terraform_data\" \"a\" {\n  input = 1\n}\n\
        resource \"terraform_data\" \"b\" {\n  count = terraform_data.a.input\n}\n";
    let said = "Error: Invalid count argument\n\n  on main.tf line 5, in resource \"terraform_data\" \"b\":\n\
        that cannot be determined\nuntil apply\n";
    expect(&root(code).file("says-1", said), "apply --auto-approve", 0, &[PLAIN, STAGE, PLAIN]);
}

#[test]
fn opentofu_is_run_where_there_is_no_terraform() {
    let sandbox = with_program("tofu", "OpenTofu v1.11.5\n", BLOCKED);
    expect(&sandbox, "apply --auto-approve", 0, &[STAGE, PLAIN]);
}

#[test]
fn nothing_runs_where_an_edit_has_to_come_first() {
    let code = "resource \"terraform_data\" \"b\" {\n  for_each = toset([uuid()])\n}\n";
    expect(&root(code), "apply --auto-approve", 2, &[]);
}

#[test]
fn a_replacement_happens_once() {
    let sandbox = root(BLOCKED).file("state", state(&["a"]));
    let stage = "apply -auto-approve -target=terraform_data.a -replace=terraform_data.a";
    expect(&sandbox, "apply --auto-approve --replace terraform_data.a", 0, &[stage, PLAIN]);
}

#[test]
fn an_estate_is_applied_in_order_until_a_root_fails() {
    let terragrunt = r#"#!/bin/sh
case "$*" in
*version*) echo 'Terraform v1.15.5' ;;
state*) cat terraform.tfstate 2>/dev/null || true ;;
apply*) echo "${PWD##*/} $*" >>"$HOME/calls"; cp applied terraform.tfstate ;;
esac
"#;
    let network = json!({"version": 4, "terraform_version": "1.15.5", "resources": [], "outputs": {"id": {"value": "a", "type": "string"}}});
    let estate = || {
        let app = "dependency \"n\" {\n  config_path = \"../network\"\n  mock_outputs = { id = \"mock\" }\n}\ninputs = { id = dependency.n.outputs.id }";
        let sandbox = root("")
            .file("live/network/terragrunt.hcl", "")
            .file("live/network/main.tf", "output \"id\" {\n  value = \"a\"\n}")
            .file("live/app/terragrunt.hcl", app)
            .file("live/app/main.tf", BLOCKED)
            .file("live/app/applied", state(&["a"]));
        install(&sandbox, "terragrunt", terragrunt);
        sandbox
    };
    let calls = [
        "network apply -auto-approve",
        "app apply -auto-approve -target=terraform_data.a",
        "app apply -auto-approve",
    ];
    expect(
        &estate().file("live/network/applied", network.to_string()),
        "apply -r live --auto-approve",
        0,
        &calls,
    );
    expect(&estate(), "apply -r live --auto-approve", 1, &calls[..1]);
    // By itself it would store the mock.
    expect(&estate(), "apply live/app --auto-approve", 2, &[]);
}
