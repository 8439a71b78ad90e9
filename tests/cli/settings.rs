use itertools::Itertools;

use crate::sandbox::{Sandbox, snapshot};

const STAGED: &str = r#"variable "size" {}
resource "random_integer" "size" {
  min = 1
  max = 3
}
resource "null_resource" "node" {
  count = "${random_integer.size.result}"
}
"#;

const SETTINGS: &str = r#"terraform = "1.5.7"
var-files = ["vars/common.tfvars"]

[paths."envs/*"]
var-files = ["vars/common.tfvars", 'vars\prod.tfvars']

[paths."envs/old"]
terraform = "0.11"
command = "terragrunt"
"#;

fn repository() -> Sandbox {
    let files = ["vars/common.tfvars", "vars/prod.tfvars", "other.tfvars"];
    let sandbox = files.iter().fold(Sandbox::new(), |sandbox, name| sandbox.file(name, "size = 1\n"));
    ["tools", "envs/prod", "envs/old"]
        .iter()
        .fold(sandbox, |sandbox, folder| sandbox.file(format!("{folder}/main.tf"), STAGED))
}

/// The summary and the commands.
fn ending(sandbox: &Sandbox, arguments: &str) -> String {
    let ran = sandbox.run(arguments);
    format!(
        "$ tfstage {arguments}\n{}\n",
        ran.stdout.lines().skip_while(|it| !it.starts_with("# ")).join("\n")
    )
}

#[test]
fn sections_beat_the_top_and_flags_beat_both() {
    let sandbox = repository().file(".tfstage.toml", SETTINGS);
    let runs = [
        "plan tools",
        "plan envs/prod",
        "plan envs/old",
        "plan envs/prod --var size=2",
        "plan envs/old --terraform 1 --var-file other.tfvars --command terraform",
    ];
    snapshot("settings/precedence", runs.map(|arguments| ending(&sandbox, arguments)).join("\n"));
}

#[test]
fn the_nearest_file_alone_holds() {
    let sandbox = repository()
        .file(".tfstage.toml", SETTINGS)
        .file("tools/.tfstage.toml", "\u{feff}terraform = 'tofu'\r\n");
    let plan = sandbox.run("plan tools --format json").json();
    assert_eq!(plan["terraform_from"], "tools/.tfstage.toml");
    assert_eq!(plan["commands"][1], "tofu -chdir=./tools apply");
}

#[test]
fn running_tofu_means_opentofu_unless_a_release_is_named() {
    let release =
        |sandbox: &Sandbox| sandbox.run("plan --command tofu --format json").json()["terraform"].clone();
    let sandbox = Sandbox::new().file("main.tf", crate::plan::STAGED);
    assert_eq!(release(&sandbox), "tofu-1.11.5");
    assert_eq!(release(&sandbox.file(".tfstage.toml", "terraform = '1.5.7'")), "1.5.7");
}

#[test]
fn no_setting_or_comment_drops_a_stage() {
    let silenced = STAGED.replace("  count", "  # tfstage-ignore: unknown-count\n  count");
    let sandbox =
        Sandbox::new().file("main.tf", silenced).file(".tfstage.toml", "rules.unknown-count = 'off'");
    let plan = sandbox.run("plan --format json").json();
    assert_eq!(plan["stages"][0]["targets"][0], "random_integer.size");
    assert_eq!(plan["findings"][0]["severity"], "error");
}

#[test]
fn a_fault_names_its_place_and_the_near_word() {
    let faults = [
        "terrafrom = '1'",
        "var_files = []",
        "colour = 'red'",
        "terraform = 1.10",
        "terraform = 'latest'",
        "exclude = 'examples'",
        "exclude = ['a/[']",
        "exclude = ['../a']",
        "command = ''",
        "var-files = ['absent.tfvars']",
        "[rules]\nunknown-cout = 'off'",
        "[rules]\nunknown-count = 'warn'",
        "[rules]\nexclude = ['a']",
        "[[paths]]",
        "[paths.a]\nterraform = '1'\nterraform = '2'",
        "<<<<<<< HEAD",
    ];
    let runs = faults.map(|text| {
        let ran = Sandbox::new().file("main.tf", STAGED).file(".tfstage.toml", text).run("plan");
        assert_eq!(ran.code, 1, "{ran}");
        format!("{text}\n{}", ran.stderr.split(": No such").next().unwrap().trim_end())
    });
    snapshot("settings/faults", runs.join("\n\n"));
}
