//! What large and untidy repositories need: one finding for one cause, in a place that the user can edit.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, snapshot};

const SIZE: &str = "resource \"random_integer\" \"size\" {\n  min = 1\n  max = 2\n}\n";

fn counted(name: &str, count: &str) -> String {
    format!("resource \"null_resource\" \"{name}\" {{\n  count = {count}\n}}\n")
}

fn severities(report: &Value) -> String {
    let each = report["findings"].as_array().unwrap().iter();
    each.map(|it| format!("{}[{}]", it["severity"].as_str().unwrap(), it["rule"].as_str().unwrap())).join(" ")
}

fn plan(code: &str, release: &str) -> Value {
    Sandbox::new().file("main.tf", code).run(&format!("plan --terraform {release} --format json")).json()
}

fn installed(source: &str, recorded: &str) -> Sandbox {
    let manifest = json!({"Modules": [{"Key": "m", "Source": recorded, "Dir": ".terraform/modules/m"}]});
    Sandbox::new()
        .file("main.tf", format!("\nmodule \"m\" {{\n  source = \"{source}\"\n}}\n"))
        .file(".terraform/modules/modules.json", manifest.to_string())
        .file(
            ".terraform/modules/m/main.tf",
            SIZE.to_owned() + &counted("node", "random_integer.size.result"),
        )
}

#[test]
fn a_missing_module_is_told_once() {
    let readers = (0..3).map(|it| counted(&format!("r{it}"), "length(module.m.ids)")).join("");
    let sandbox = Sandbox::new().file("main.tf", format!("module \"m\" {{ source = \"a/b/c\" }}\n{readers}"));
    let notes = ["note[unknown-count]"; 3].join(" ");
    let report = sandbox.run("check --terraform 1 --format json").json();
    assert_eq!(severities(&report), format!("warning[module-not-installed] {notes}"));
    for format in ["text", "github", "markdown"] {
        assert!(
            !sandbox.run(&format!("check --terraform 1 --format {format}")).stdout.contains("unknown-count")
        );
    }
}

#[test]
fn past_a_screenful_each_cause_is_told_once() {
    let readers = (0..9).map(|it| counted(&format!("r{it}"), "random_integer.size.result")).join("");
    let other = "resource \"random_pet\" \"p\" {}\n".to_owned() + &counted("z", "length(random_pet.p.id)");
    snapshot(
        "plan/by_cause",
        Sandbox::new().file("main.tf", format!("{SIZE}{readers}{other}")).run("plan --terraform 1"),
    );
}

#[test]
fn a_finding_in_a_download_is_placed_at_its_call() {
    let sandbox = installed("a/b/c", "registry.terraform.io/a/b/c");
    assert!(
        sandbox.run("check --terraform 1 --format github").stdout.starts_with("::error file=main.tf,line=2,")
    );
    let report = sandbox.run("check --terraform 1 --format gitlab").json();
    assert_eq!(report[0]["location"]["path"], "main.tf");
}

#[test]
fn a_download_of_another_source_is_not_trusted() {
    for (source, recorded, is_same) in [
        ("github.com/a/b//c?ref=1", "git::https://github.com/a/b.git//c?ref=1", true),
        ("git@example.org:a/b.git", "git::ssh://git@example.org/a/b.git", true),
        ("a/b/c//pool", "registry.terraform.io/a/b/c//pool-single", false),
        ("a/b/c", "registry.terraform.io/a/b/c//modules/d", false),
        ("a/vpc/aws", "registry.terraform.io/a/vpc-endpoints/aws", false),
    ] {
        let report = installed(source, recorded).run("check --terraform 1 --format json").json();
        assert_eq!(
            severities(&report),
            if is_same { "error[unknown-count]" } else { "warning[module-not-installed]" }
        );
    }
}

#[test]
fn an_encrypted_variable_file_may_set_any_variable() {
    let code = format!(
        "variable \"on\" {{ default = false }}\n{SIZE}{}",
        counted("a", "var.on ? random_integer.size.result : 0")
    );
    let sandbox = Sandbox::new().file("main.tf", code).file("terraform.tfvars", b"\0GITCRYPT\0\x9c\x01");
    let report = sandbox.run("plan --terraform 1 --format json").json();
    assert_eq!(severities(&report), "warning[unknown-count] warning[secret-file]");
}

#[cfg(unix)]
#[test]
fn a_folder_of_linked_files_is_no_root() {
    let sandbox = Sandbox::new()
        .file("common/a.tf", "locals { a = var.a }\n")
        .file("prod/main.tf", "variable \"a\" {}\n");
    assert_eq!(sandbox.run("check --recursive --terraform 1").code, 1);
    std::os::unix::fs::symlink("../common/a.tf", sandbox.path("prod/a.tf")).unwrap();
    assert_eq!(sandbox.run("check --recursive --terraform 1").code, 0);
}

#[test]
fn an_action_has_instances() {
    let code = format!(
        "{SIZE}action \"aws_lambda_invoke\" \"a\" {{\n  count = random_integer.size.result\n  config {{}}\n}}\n"
    );
    assert_eq!(plan(&code, "1")["findings"][0]["address"], "action.aws_lambda_invoke.a");
    assert_eq!(plan(&code, "1.13")["outcome"], "invalid");
}

#[test]
fn a_newer_release_may_have_more() {
    let code = "locals { a = shiny(1) }\nshiny \"b\" {}\n";
    assert_eq!(severities(&plan(code, "1.99")), "warning[unknown-function] warning[newer-feature]");
    assert_eq!(plan(code, "1")["outcome"], "invalid");
}

#[test]
fn opentofu_takes_what_it_is_told_to_assume() {
    let shuffle = "resource \"random_shuffle\" \"s\" { input = [\"a\"] }\nlanguage {}\n";
    for (count, outcome) in [
        ("length(assumelistlength(random_shuffle.s.result, 1, 1))", "single"),
        ("length(assumelistlengthmin(random_shuffle.s.result, 1))", "staged"),
        ("assumenotnull(random_shuffle.s.id) == null ? 0 : 1", "single"),
        ("length(assumeequal(random_shuffle.s.id, \"-\"))", "single"),
    ] {
        assert_eq!(
            plan(&(shuffle.to_owned() + &counted("a", count)), "tofu-1.13")["outcome"],
            outcome,
            "{count}"
        );
    }
}

#[test]
fn chains_of_any_length_keep_their_value() {
    let value = |expr: &str| {
        Sandbox::new()
            .file("main.tf", format!("locals {{\n a = {expr}\n}}\n"))
            .run("eval --terraform 1 local.a")
    };
    for (expr, expected) in [
        (format!("{}true", "1 == 2 || ".repeat(5000)), "true"),
        (format!("{}7", "1 > 2 ? 0 : ".repeat(300)), "7"),
        (format!("{}7{}", "1 > 2 && true ? 0 : (".repeat(200), ")".repeat(200)), "7"),
        (format!("100{} * 2", " - 1".repeat(40)), "59"),
        (format!("[for x in [1] : x{} if {}true][0]", " + 1".repeat(30), "false || ".repeat(30)), "31"),
        (format!("\"%{{ if {}true }}y%{{ endif }}\"", "false || ".repeat(30)), "\"y\""),
    ] {
        assert_eq!(value(&expr).stdout.lines().next(), Some(expected), "{}", &expr[..40]);
    }
    let broken = value(&format!("{}1 +{}", "1 > 2 && true ? 0 : (".repeat(60), ")".repeat(60)));
    assert!(broken.to_string().contains("error[syntax]"), "{broken}");
}

#[test]
fn a_long_chain_of_stages_has_one_for_each_link() {
    let link = |it: usize| {
        format!("resource \"random_integer\" \"s{}\" {{ count = random_integer.s{it}[0].result }}\n", it + 1)
    };
    let code = "resource \"random_integer\" \"s0\" { count = 1 }\n".to_owned() + &(0..40).map(link).join("");
    let plan = plan(&code, "1");
    let targets = plan["stages"].as_array().unwrap().iter().filter_map(|it| it["targets"][0].as_str());
    assert_eq!(targets.collect_vec(), (0..40).map(|it| format!("random_integer.s{it}")).collect_vec());
}

#[test]
fn a_fault_in_a_workspace_that_nobody_chose_is_a_warning() {
    let code = "locals {\n  name = terraform.workspace\n  size = { prod = 1 }[local.name]\n}\n";
    let sandbox = Sandbox::new().file("main.tf", code);
    let found =
        |flags: &str| severities(&sandbox.run(&format!("plan --terraform 1 --format json {flags}")).json());
    assert_eq!(found(""), "warning[invalid-value]");
    assert_eq!(found("--workspace default"), "error[invalid-value]");
    assert_eq!(found("--workspace prod"), "");
}

#[test]
fn a_default_that_fails_validation_is_a_warning_while_other_values_are_missing() {
    let licence = "variable \"accept\" {\n  default = false\n  validation {\n    condition = var.accept\n    error_message = \"Accept it.\"\n  }\n}\n";
    assert_eq!(severities(&plan(licence, "1")), "error[invalid-value]");
    assert_eq!(
        severities(&plan(&format!("{licence}variable \"name\" {{}}\n"), "1")),
        "warning[invalid-value]"
    );
}
