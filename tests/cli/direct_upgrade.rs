//! `migrate --to`: from 0.11, 0.12 and 0.13 to a 1.x or OpenTofu.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, snapshot};

const PINNED: &str =
    "terraform {\n  required_providers {\n    null   = \"~> 2.1\"\n    random = \"~> 2.3\"\n  }\n}\n";

fn on_0_12(code: &str) -> Sandbox {
    Sandbox::new()
        .file(".terraform-version", "0.12.31\n")
        .file("versions.tf", format!("{PINNED}\nlocals {{\n  root = path.root\n}}\n"))
        .file("main.tf", code)
}

/// `main.tf` after the rewrite, which a second run leaves alone.
fn rewritten(code: &str) -> String {
    let sandbox = on_0_12(code);
    let ran = sandbox.run("migrate --to 1.15 --write");
    assert_eq!(ran.code, 0, "{ran}");
    assert_eq!(sandbox.run("migrate --to 1.15 --format json").json()["files"], json!([]));
    sandbox.read("main.tf")
}

fn warnings(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let report = sandbox.run(&format!("migrate --to 1.15 --format json {flags}")).json();
    let problems = report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] != "note");
    problems.map(|it| format!("{} {}", it["rule"].as_str().unwrap(), it["location"]["line"])).collect()
}

fn steps(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.run("migrate --to 1.15 --format json").json();
    let line = |it: &Value| {
        format!("{}: {}", it["terraform"].as_str().unwrap_or("none"), it["command"].as_str().unwrap())
    };
    report["steps"].as_array().unwrap().iter().map(line).collect()
}

fn state(version: &str, provider: &str, resources: &[(&str, &str)]) -> String {
    let resource = |(kind, name): &(&str, &str)| {
        let provider = provider.replace("NAME", kind.split('_').next().unwrap());
        json!({"mode": "managed", "type": kind, "name": name, "provider": provider, "instances": [{"attributes": {"id": "i"}}]})
    };
    let resources = resources.iter().map(resource).collect_vec();
    json!({"version": 4, "terraform_version": version, "lineage": "l", "serial": 1, "resources": resources})
        .to_string()
}

#[test]
fn each_call_keeps_its_value() {
    for (old, new) in [
        (r#"list(80, "a")"#, r#"tolist([80, "a"])"#),
        (r"try(list(var.s), [])", r"try(tolist([var.s]), [])"),
        (r#"map("a", 1, var.s, list(2)[0])"#, r#"tomap({ "a" = 1, (var.s) = tolist([2])[0] })"#),
        ("map(var.l...)", "tomap({ for at, key in var.l : key => var.l[at + 1] if at % 2 == 0 })"),
        ("substr(var.s, 1, 0)", "substr(var.s, 1, -1)"),
        ("substr(var.s, 0, var.n)", "substr(var.s, 0, var.n > 0 ? var.n : -1)"),
        ("substr(var.s, 0, min(length(var.s), 8))", "substr(var.s, 0, min(length(var.s), 8))"),
        (r#""${7 / 2}""#, "7 / 2"),
    ] {
        let variables = "variable \"s\" { default = \"text\" }\nvariable \"n\" { default = 0 }\nvariable \"l\" { default = [\"k\", 1] }\n";
        let code = |value: &str| format!("{variables}output \"o\" {{ value = {value} }}\n");
        assert_eq!(rewritten(&code(old)), code(new));
    }
}

#[test]
fn a_map_over_several_lines_keeps_its_comments() {
    let old = "locals {\n  m = map(\n    # first\n    \"a\", 1, # one\n    \"b\", # two\n    2\n    , \"c\", 3,\n  )\n}\n";
    let new = rewritten(old);
    assert!(
        ["# first", "# one", "# two"].iter().all(|it| new.contains(it)) && !new.contains(" map("),
        "{new}"
    );
}

#[test]
fn a_length_of_zero_is_left_where_the_release_is_not_known() {
    let sandbox =
        Sandbox::new().file("main.tf", "locals {\n  a = [for it in [\"ab\"] : substr(it, 1, 0)]\n}\n");
    assert_eq!(warnings(&sandbox, ""), ["changed-value 2"]);
    assert_eq!(warnings(&sandbox, "--terraform 0.13"), [""; 0]);
    sandbox.run("migrate --to 1.15 --terraform 0.13 --write");
    assert!(sandbox.read("main.tf").contains("substr(it, 1, 0)"));
}

#[test]
fn a_length_of_zero_gave_nothing_on_0_11() {
    let code = "variable \"n\" {}\noutput \"o\" {\n  value = \"${substr(\"abc\", 0, var.n)}\"\n}\n";
    for (flags, call) in [
        ("--to 1.15", r#"substr("abc", 0, var.n)"#),
        ("", r#"substr(tonumber(var.n) == 0 ? "" : "abc", 0, var.n)"#),
    ] {
        let sandbox = Sandbox::new().file("main.tf", code);
        sandbox.run(&format!("migrate --write {flags}"));
        assert!(sandbox.read("main.tf").contains(call), "{}", sandbox.read("main.tf"));
    }
}

#[test]
fn what_the_target_computes_otherwise_is_a_warning() {
    for value in [
        r#"yamldecode("0x1F")"#,
        r#"try(jsonencode(null), "none")"#,
        "try(merge({ a = 1 }, null), {})",
        "floor(9007199254740993)",
        r#"formatdate("hh", "2020-01-01T1:02:03Z")"#,
    ] {
        assert_eq!(
            warnings(&on_0_12(&format!("\noutput \"o\" {{ value = {value} }}\n")), ""),
            ["changed-value 2"],
            "{value}"
        );
    }
}

#[test]
fn a_template_is_rewritten_only_where_terraform_renders_it() {
    let code = "output \"o\" { value = templatefile(\"${path.module}/t.tpl\", {}) }\n";
    let sandbox = on_0_12(code).file("t.tpl", "${join(\",\", list(1, 2))}\n");
    sandbox.run("migrate --to 1.15 --write");
    assert_eq!(sandbox.read("t.tpl"), "${join(\",\", tolist([1, 2]))}\n");
    let raw = format!("{code}output \"raw\" {{ value = file(\"t.tpl\") }}\n");
    assert!(warnings(&on_0_12(&raw).file("t.tpl", "${list(1)[0]}\n"), "").contains(&"shared-file 1".into()));
}

#[test]
fn only_what_a_secret_reaches_becomes_sensitive_in_any_environment() {
    let code = r#"variable "on" { default = false }
resource "random_password" "p" {
  count  = var.on ? 1 : 0
  length = 8
}
output "secret" {
  value = join("", random_password.p[*].result)
}
output "size" {
  value = length(random_password.p)
}
"#;
    let sandbox = on_0_12(code).file("prod.tfvars", "on = true\n");
    sandbox.run("migrate --to 1.15 --write");
    let new = sandbox.read("main.tf");
    assert_eq!(new.matches("sensitive = true").count(), 1);
    assert!(new.contains("result)\n  sensitive = true"), "{new}");
}

#[test]
fn a_destroy_provisioner_reads_its_own_resource_or_is_reported() {
    let code = |read: &str| {
        format!(
            "variable \"v\" {{}}\nlocals {{ port = 80 }}\nresource \"null_resource\" \"r\" {{\n  triggers = {{ v = var.v }}\n  \
             provisioner \"local-exec\" {{\n    when    = destroy\n    command = \"{read}\"\n  }}\n}}\nresource \"random_id\" \"i\" {{ byte_length = 1 }}\n"
        )
    };
    assert_eq!(
        rewritten(&code("${var.v}:${local.port} ${null_resource.r.id}")),
        code("${self.triggers.v}:80 ${self.id}")
    );
    assert_eq!(warnings(&on_0_12(&code("a ${var.v} ${random_id.i.hex}")), ""), ["removed-feature 7"]);
}

#[test]
fn providers_backend_and_versions() {
    let main = r#"# About this root

terraform {
  required_version = "~> 0.12.0"

  backend "s3" {
    lock_table = "locks"
    endpoint   = "s3.example.com" # ours
    role_arn   = "arn"

    skip_get_ec2_platforms = true
  }
}

provider "aws" {
  version = "~> 2.0" # 3.0 drops an argument
  region  = "eu-west-1"
}

provider "aws" {
  alias = "west"
}

module "peer" {
  source    = "./peer"
  providers = { "aws.other" = "aws.west" }
}
"#;
    let peer = "provider \"aws\" {\n  alias = \"other\"\n}\n\nresource \"github_team\" \"t\" {\n  name = lower(\"T\")\n}\n";
    let sandbox = Sandbox::new()
        .file("main.tf", main)
        .file("peer/main.tf", peer)
        .file(".tool-versions", "nodejs 0.12.31\nterraform 0.12.31\n")
        .file(".terraform/plugins/linux_amd64/terraform-provider-aws_v2.40.0_x4", "")
        .file(".terraform/plugins/linux_amd64/terraform-provider-github_v2.9.0_x4", "");
    snapshot("migrate/to_opentofu", sandbox.run("migrate --to tofu-1.11.5"));
}

#[test]
fn a_json_file_is_rewritten_as_json() {
    let code = json!({
        "provider": {"random": {"version": "~> 2.3"}},
        "resource": {"random_password": {"p": {"length": 4, "keepers": "${map(\"a\", 1)}"}}},
        "output": {"o": {"value": "${random_password.p.result}"}},
    });
    let sandbox = Sandbox::new().file("main.tf.json", code.to_string());
    assert_eq!(sandbox.run("migrate --to 1.15 --terraform 0.12 --write").code, 0);
    let new: Value = serde_json::from_str(&sandbox.read("main.tf.json")).unwrap();
    assert_eq!(
        new["terraform"]["required_providers"]["random"],
        json!({"source": "hashicorp/random", "version": "~> 2.3"})
    );
    assert_eq!(new["resource"]["random_password"]["p"]["keepers"], "${tomap({ \"a\" = 1 })}");
    assert_eq!(new["output"]["o"]["sensitive"], true);
}

const MARKED: &str = r#"resource "random_password" "p" {
  length = 8
}

resource "null_resource" "database" {
  triggers = map("password", random_password.p.result)
}

data "null_data_source" "d" {
  inputs = { id = null_resource.database.id }
}
"#;
const STORED: [(&str, &str); 2] = [("random_password", "p"), ("null_resource", "database")];

#[test]
fn the_steps_mark_a_secret_before_a_data_source_waits_for_it() {
    let sandbox = on_0_12(MARKED).file("terraform.tfstate", state("0.12.31", "provider.NAME", &STORED));
    snapshot("migrate/to_1_as_markdown", sandbox.run("migrate --to 1.15 --format markdown"));
}

#[test]
fn asked_midway_it_prints_the_steps_that_are_left() {
    let old = state("0.12.31", "provider.NAME", &STORED);
    let sandbox = on_0_12(MARKED).file("terraform.tfstate", &old);
    sandbox.run("migrate --to 1.15 --write");
    assert!(steps(&sandbox)[1].starts_with("none: cat -- terraform.tfstate > "), "{:?}", steps(&sandbox));
    let sandbox = sandbox.file("tfstate-0.12/default.tfstate.abc", &old);
    assert_eq!(
        steps(&sandbox)[0],
        "1.15.5: terraform state replace-provider -auto-approve -- -/null hashicorp/null"
    );
    let new = state("1.15.5", "provider[\"registry.terraform.io/hashicorp/NAME\"]", &STORED);
    let sandbox = sandbox.file("terraform.tfstate", &new).file(".terraform.lock.hcl", "");
    assert!(steps(&sandbox)[1].contains("-target=null_resource.database"), "{:?}", steps(&sandbox));
    let marked = new.replace(
        "\"attributes\"",
        r#""sensitive_attributes":[[{"type":"get_attr","value":"triggers"}]],"attributes""#,
    );
    assert_eq!(steps(&sandbox.file("terraform.tfstate", marked)), [""; 0]);
}

#[test]
fn a_module_of_a_root_that_stays_behind_is_not_rewritten() {
    let call = "module \"m\" {\n  source = \"../m\"\n}\nlocals {\n  a = module.m\n}\n";
    let module = "terraform {\n  required_version = \"~> 0.12.0\"\n}\n";
    let sandbox = Sandbox::new()
        .env("HOME", "/nowhere")
        .file(".git/HEAD", "")
        .file("a/main.tf", call)
        .file("b/main.tf", call)
        .file("m/main.tf", module);
    let ran = sandbox.run("migrate a --to 1.15 --write");
    assert!(
        ran.code == 1 && ran.stderr.contains("error[shared-file]") && sandbox.read("m/main.tf") == module,
        "{ran}"
    );
    assert_eq!(sandbox.run("migrate --recursive --to 1.15 --write").code, 0);
}

#[test]
fn a_state_cannot_go_back() {
    let ran = on_0_12("locals {\n  a = path.root\n}\n")
        .file("terraform.tfstate", state("1.9.8", "", &[]))
        .run("migrate --to 1.5");
    assert!(ran.code == 1 && ran.stderr.contains("cannot go back"), "{ran}");
    assert_eq!(Sandbox::new().run("migrate --to 0.14").code, 1);
}

#[test]
fn a_saved_plan_passes_only_where_it_changes_no_object() {
    let verdict = |actions: Value, after: Value, unknown: Value| {
        let change =
            json!({"actions": actions, "before": {"a": "secret"}, "after": after, "after_unknown": unknown});
        let plan = json!({"planned_values": {}, "resource_changes": [{"address": "a.b", "mode": "managed", "change": change}]});
        let ran = Sandbox::new().stdin(plan.to_string()).run("verify-plan");
        assert!(!ran.to_string().contains("secret"));
        ran.code
    };
    assert_eq!(verdict(json!(["update"]), json!({"a": "secret"}), json!({"a": false})), 0);
    assert_eq!(verdict(json!(["update"]), json!({"a": "other"}), json!({})), 2);
    assert_eq!(verdict(json!(["update"]), json!({"a": "secret"}), json!({"b": [true]})), 2);
    assert_eq!(verdict(json!(["delete", "create"]), json!({"a": "secret"}), json!({})), 2);
    assert_eq!(Sandbox::new().stdin("").run("verify-plan").code, 1);
}

#[test]
fn what_init_was_given_is_handed_on_and_never_printed_in_a_step() {
    let config = json!({"bucket": "b", "secret_key": "hunter2", "endpoint": "http://e", "lock_table": "l", "region": null});
    let sandbox = on_0_12("terraform {\n  backend \"s3\" {\n    bucket = \"b\"\n  }\n}\n").file(
        ".terraform/terraform.tfstate",
        json!({"version": 3, "backend": {"type": "s3", "config": config}}).to_string(),
    );
    let printed = steps(&sandbox).join("\n");
    assert!(
        printed.contains("tfstage backend-config --terraform=1.15.5 | terraform init")
            && !printed.contains("hunter2")
    );
    assert_eq!(
        sandbox.run("backend-config --terraform 1.15").stdout,
        "secret_key = \"hunter2\"\nendpoints = { s3 = \"http://e\" }\ndynamodb_table = \"l\"\n"
    );
}

#[test]
fn an_output_stays_a_string_where_another_root_encodes_it() {
    let reader = |value: &str| {
        format!(
            "data \"terraform_remote_state\" \"n\" {{\n  backend = \"local\"\n}}\noutput \"o\" {{\n  value = \"${{{value}(map(\"k\", data.terraform_remote_state.n.n))}}\"\n}}\n"
        )
    };
    for (function, stays) in [("jsonencode", true), ("length", false)] {
        let sandbox = Sandbox::new()
            .file("app/main.tf", reader(function))
            .file("net/main.tf", "output \"n\" {\n  value = \"${length(\"ab\")}\"\n}\n");
        sandbox.run("migrate --to 1.15 --terraform 0.11 -r --write");
        assert_eq!(sandbox.read("net/main.tf").contains("tostring(length("), stays);
    }
}

#[test]
fn a_constant_is_not_copied_out_of_a_file_that_git_ignores() {
    let code = "resource \"null_resource\" \"a\" {\n  provisioner \"local-exec\" {\n    when    = destroy\n    command = local.pw\n  }\n}\n";
    let sandbox = on_0_12(code)
        .file(".git/HEAD", "")
        .file(".gitignore", "secrets.tf")
        .file("secrets.tf", "locals {\n  pw = \"hunter2\"\n}\n");
    assert_eq!(warnings(&sandbox, "--write"), ["removed-feature 4"]);
    assert_eq!(sandbox.read("main.tf"), code);
}

#[test]
fn the_settings_of_a_remote_state_may_be_worked_out() {
    let remote = |config| {
        format!(
            "variable \"role\" {{\n  default = \"\"\n}}\n\ndata \"terraform_remote_state\" \"a\" {{\n  backend = \"s3\"\n  config = {config}\n}}\n"
        )
    };
    assert_eq!(warnings(&on_0_12(&remote("merge({ lock_table = \"t\" }, {})")), ""), ["removed-feature 7"]);
    let text = rewritten(&remote("{\n    role_arn = var.role\n  }"));
    assert!(text.contains("assume_role = var.role == null || var.role == \"\" ? null : {"), "{text}");
}

#[test]
fn an_override_that_unmarks_an_output_is_edited() {
    let code = "resource \"random_password\" \"p\" {\n  length = 8\n}\n\noutput \"q\" {\n  value = random_password.p.result\n}\n";
    let sandbox = on_0_12(code).file("override.tf", "output \"q\" {\n  sensitive = false\n}\n");
    assert_eq!(sandbox.run("migrate --to 1.15 --write").code, 0);
    assert!(sandbox.read("override.tf").contains("sensitive = true"));
}

#[test]
fn no_step_is_bound_to_fail() {
    let code = "resource \"random_password\" \"p\" {}\nresource \"null_resource\" \"a\" {\n  triggers = { p = random_password.p.result, t = timestamp() }\n}\n";
    let state = state("0.12.31", "provider.NAME", &[("random_password", "p"), ("null_resource", "a")]);
    assert!(!steps(&on_0_12(code).file("terraform.tfstate", &state)).join("\n").contains("verify-plan"));

    let moved =
        format!("{code}terraform {{\n  backend \"local\" {{\n    workspace_dir = \"states\"\n  }}\n}}\n");
    let all = steps(&on_0_12(&moved).file("states/prod/terraform.tfstate", &state)).join("\n");
    assert!(all.contains("-backup=states/prod/terraform.tfstate.backup"), "{all}");

    let roots = Sandbox::new()
        .file(".git/HEAD", "")
        .file(".terraform-version", "0.12.31\n")
        .file("a/main.tf", PINNED)
        .file("b/main.tf", PINNED);
    let ran = roots.run("migrate --to tofu -r --format json");
    assert_eq!(ran.json()["commands"].to_string().matches("mv -- ").count(), 1, "{ran}");
}
