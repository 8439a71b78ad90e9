use std::fs;

use itertools::Itertools;

use crate::sandbox::{Sandbox, fixtures, snapshot};

const PROBE: &str = "resource \"null_resource\" \"a\" {\n  count = \"${7 / 2}\"\n}\n";
const MIGRATED_PROBE: &str = "resource \"null_resource\" \"a\" {\n  count = floor(7 / 2)\n}\n";

fn with_main(text: &str) -> Sandbox {
    Sandbox::new().file("main.tf", text)
}

/// Writes, and requires that a second run finds nothing to do.
fn settle(sandbox: &Sandbox, flags: &str) -> serde_json::Value {
    let first = sandbox.run(&format!("migrate --write --format json {flags}")).json();
    assert_eq!(sandbox.run(&format!("migrate {flags}")).stdout, "");
    first
}

fn migrated(text: &str) -> String {
    let sandbox = with_main(text);
    settle(&sandbox, "");
    sandbox.read("main.tf")
}

fn texts<'a>(list: &'a serde_json::Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| it.get(key).unwrap_or(it).as_str().unwrap()).collect()
}

#[test]
fn cases() {
    for entry in fs::read_dir(fixtures().join("cases/migrate")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let sandbox = Sandbox::of(&format!("cases/migrate/{name}"));
        let result = settle(&sandbox, "");
        assert!(!texts(&result["findings"], "severity").contains(&"error"), "{name}: {result}");
        let files =
            texts(&result["files"], "").into_iter().map(|file| format!("--- {file}\n{}", sandbox.read(file)));
        let findings = texts(&result["findings"], "message").into_iter().map(|it| format!("* {it}\n"));
        snapshot(&format!("migrate/{name}"), files.chain(findings).join(""));
    }
}

#[test]
fn a_diff_comes_first_and_commands_last() {
    let sandbox = Sandbox::of("cases/headline/security-groups-collapse");
    let before = sandbox.read("main.tf");
    snapshot("migrate/transcript", sandbox.run("migrate"));
    assert_eq!(sandbox.read("main.tf"), before);
}

#[test]
fn blocks_follow_the_schema() {
    let text = migrated(
        r#"atlas {
  name = "a/b"
}

variable "rules" {
  type = "list"
}

resource "aws_security_group" "a" {
  provider = "aws.west"
  ingress  = ["${var.rules}"]

  egress = [
    # everything
    {
      protocol  = -1
      from_port = 0
      to_port   = 0
    },
  ]

  lifecycle {
    ignore_changes = ["tags.%", "ingress.#", "gone"]
  }
}

resource "aws_instance" "b" {
  count = 2

  provisioner "remote-exec" {
    inline = "echo ${element(aws_instance.b.*.private_ip, count.index)}"
  }
}

provider "aws" {
  alias = "west"
}
"#,
    );
    snapshot("migrate/blocks", text);
}

#[test]
fn what_cannot_be_kept_is_reported() {
    let sandbox = with_main(
        r#"provider "aws" {
  version = "~> 1.60"
}

module "remote" {
  source = "git::https://example.com/net.git"
}

resource "aws_instance" "a" {}

resource "acme_thing" "b" {
  count = "${length(uuid())}"
  first = "${aws_instance.a.security_groups[0]}"
  bytes = "${length("é")}"
}
"#,
    );
    snapshot("migrate/findings", sandbox.run("migrate --write --verbose"));
}

#[test]
fn line_endings_and_the_mark_stay() {
    let sandbox = with_main("\u{feff}output \"a\" {\r\n  value = <<E\r\nx\r\nE\r\n}");
    settle(&sandbox, "");
    let value = "replace(<<E\r\nx\r\nE\r\n  , \"\\r\\n\", \"\\n\")";
    assert_eq!(sandbox.read("main.tf"), format!("\u{feff}output \"a\" {{\r\n  value = {value}\r\n}}"));
}

#[test]
fn a_result_that_both_releases_parse_is_marked() {
    assert_eq!(
        migrated("output \"a\" {\n  value = \"%{a}\"\n}\n"),
        "output \"a\" {\n  value = \"%%{a}\"\n}\n\nterraform {\n  required_version = \">= 0.12.20\"\n}\n"
    );
}

#[test]
fn later_code_is_left_alone() {
    let sandbox =
        with_main("locals {\n  a =   7 / 2\n}\n").file("b.tf", "variable \"b\" { default = \"$${b}\" }\n");
    let ran = sandbox.run("migrate --write");
    assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (0, "", "Nothing to rewrite.\n"));
}

#[test]
fn a_half_migrated_root_is_finished_where_its_state_is_from_0_11() {
    let sandbox = with_main("module \"m\" {\n  source = \"./m\"\n  count  = \"${1 + 1}\"\n}\n")
        .file("m/a.tf", "variable \"count_value\" {\n  type = string\n}\n")
        .file("m/b.tf", PROBE)
        .file("terraform.tfstate", r#"{"version": 3, "terraform_version": "0.11.14"}"#);
    settle(&sandbox, "");
    assert_eq!(
        sandbox.read("main.tf"),
        "module \"m\" {\n  source      = \"./m\"\n  count_value = 1 + 1\n}\n"
    );
    assert_eq!(sandbox.read("m/b.tf"), MIGRATED_PROBE);
}

#[test]
fn a_broken_file_stops_only_its_folder() {
    let sandbox = Sandbox::new().file("bad/a.tf", PROBE).file("bad/b.tf", "a = = 1").file("good/a.tf", PROBE);
    assert_eq!(sandbox.run("migrate --recursive --write").code, 1);
    assert_eq!([sandbox.read("bad/a.tf"), sandbox.read("good/a.tf")], [PROBE, MIGRATED_PROBE]);
}

#[test]
fn bytes_that_would_be_lost_stop_only_their_folder() {
    let latin = [b"# caf\xe9\n", PROBE.as_bytes()].concat();
    let sandbox = Sandbox::new().file("bad/a.tf", &latin).file("good/a.tf", PROBE);
    assert_eq!(sandbox.run("migrate --recursive --write").code, 1);
    assert_eq!(fs::read(sandbox.path("bad/a.tf")).unwrap(), latin);
    assert_eq!(sandbox.read("good/a.tf"), MIGRATED_PROBE);
}

#[test]
fn nested_signed_divisions_stay_short() {
    let text =
        migrated(&format!("output \"a\" {{\n  value = \"${{(1 - 1000){}}}\"\n}}\n", " / 2".repeat(12)));
    assert!(text.contains("parseint(") && text.len() < 1000, "{text}");
}

#[test]
fn a_shared_module_suits_all_its_callers() {
    let call = |value: &str| format!("module \"m\" {{\n  source = \"../m\"\n  on     = {value}\n}}\n");
    let sandbox = Sandbox::new().file("a/main.tf", call("true")).file("b/main.tf", call("\"true\"")).file(
        "m/main.tf",
        "variable \"on\" {}\n\nresource \"local_file\" \"a\" {\n  content = \"${var.on}\"\n}\n",
    );
    settle(&sandbox, "--recursive");
    assert!(sandbox.read("a/main.tf").starts_with(&call("\"1\"")));
    assert_eq!(sandbox.read("b/main.tf"), call("\"true\""));
    assert!(sandbox.read("m/main.tf").contains("content = var.on\n"));
}

#[test]
fn variable_files_of_each_environment_follow() {
    let sandbox =
        with_main("variable \"size\" {\n  type = \"map\"\n\n  default {\n    web = \"s\"\n  }\n}\n")
            .file("env/prod.tfvars", "size {\n  db = \"l\"\n}\n")
            .file("test.tfvars", r#"{"size": {"web": "m"}}"#);
    settle(&sandbox, "");
    assert_eq!(sandbox.read("env/prod.tfvars"), "size = {\n  db  = \"l\"\n  web = \"s\"\n}\n");
    assert_eq!(sandbox.read("test.tfvars"), "size = {\n  \"web\" = \"m\"\n}\n");
}

#[test]
fn a_template_changes_only_with_its_provider() {
    for (version, expected) in [("~> 1.0", "$ ${(n - n % 2) / 2}\n"), ("~> 2.1", "$$ ${n / 2}\n")] {
        let data = "data \"template_file\" \"a\" {\n  template = \"${file(\"${path.module}/a.tpl\")}\"\n}\n";
        let sandbox = with_main(&format!("provider \"template\" {{\n  version = \"{version}\"\n}}\n{data}"))
            .file("a.tpl", "$$ ${n / 2}\n");
        settle(&sandbox, "");
        assert_eq!(sandbox.read("a.tpl"), expected);
    }
}

#[test]
fn a_renamed_resource_moves_on_the_old_release() {
    let state = r#"{"version": 3, "modules": [{"path": ["root"],
        "resources": {"null_resource.1a": {"primary": {"id": "1"}}}}]}"#;
    let result =
        settle(&with_main("resource \"null_resource\" \"1a\" {}\n").file("terraform.tfstate", state), "");
    assert_eq!(
        texts(&result["commands"], ""),
        [
            "terraform plan",
            "mkdir -p tfstate-0.11 && echo '*' > tfstate-0.11/.gitignore",
            r#"terraform state pull > "$(mktemp tfstate-0.11/default.tfstate.XXXXXX)""#,
            "terraform state mv null_resource.1a null_resource._1a",
            "terraform init",
            "terraform plan"
        ]
    );
}

#[test]
fn a_renamed_resource_keeps_its_values_before_and_after_its_move() {
    let main = r#"module "1m" { source = "./m" }
output "id" { value = "${module.1m.id}" }
"#;
    let called = r#"resource "null_resource" "1a" {}
output "id" { value = "${null_resource.1a.id}" }
"#;
    for (module, name) in [("1m", "1a"), ("_1m", "_1a")] {
        let stored = serde_json::json!({ "type": "null_resource", "primary": { "id": "7", "attributes": { "id": "7" } } });
        let state = serde_json::json!({ "version": 3, "modules": [
            { "path": ["root", module], "resources": { format!("null_resource.{name}"): stored } }
        ] });
        let sandbox = with_main(main).file("m/main.tf", called).file("terraform.tfstate", state.to_string());
        assert_eq!(texts(&settle(&sandbox, "")["findings"], "rule"), ["renamed"; 2], "{name}");
    }
}

#[test]
fn a_renamed_variable_keeps_its_value() {
    let main = r#"variable "version" { default = "1" }
output "version" { value = "${var.version}" }
"#;
    let sandbox = with_main(main).env("TF_VAR_version", "2");
    let refused = sandbox.run("migrate --write");
    assert!(refused.code == 1 && refused.stderr.contains("TF_VAR_version would no longer"), "{refused}");
    assert_eq!(sandbox.read("main.tf"), main);
    let result = settle(&sandbox.env("TF_VAR_version_value", "2"), "");
    assert_eq!(texts(&result["findings"], "severity"), ["warning", "note"]);

    let result = with_main(main).run("migrate --format json --var version=2").json();
    let commands = texts(&result["commands"], "");
    assert_eq!(commands.first(), Some(&"terraform plan -var='version=2'"));
    assert_eq!(commands.last(), Some(&"terraform plan -var='version_value=2'"));
}

#[test]
fn an_absent_resource_in_a_count_gets_its_steps() {
    let result = settle(&Sandbox::of("cases/0.11/zero-count-splat-is-known"), "");
    assert_eq!(texts(&result["findings"], "rule"), ["absent-from-state"; 2]);
    assert!(texts(&result["commands"], "").contains(&"terraform apply -refresh=false"));
}

#[test]
fn a_count_that_we_were_not_shown_gets_a_note_and_the_steps() {
    let main = r#"variable "size" {}
resource "random_pet" "a" {
  count = "${var.size}"
}
data "template_file" "b" {
  template = "${join(",", random_pet.a.*.id)}"
}
"#;
    let result = settle(&with_main(main), "");
    assert_eq!(texts(&result["findings"], "rule"), ["changed-value", "deferred-read"]);
    assert_eq!(texts(&result["findings"], "severity"), ["note"; 2]);
    assert!(texts(&result["commands"], "").contains(&"terraform apply -refresh=false"));
}

#[test]
fn a_misread_resource_that_a_stored_value_may_pass_over_gets_a_note() {
    let main = r#"resource "random_id" "first" { byte_length = 2 }
resource "null_resource" "lone" { count = 1 }
resource "random_pet" "reader" {
  count = "${coalesce(random_id.first.hex, element(null_resource.lone.*.id, 0)) != "" ? 1 : 0}"
}
"#;
    let result = settle(&with_main(main), "");
    assert_eq!(texts(&result["findings"], "rule"), ["absent-from-state"]);
    assert_eq!(texts(&result["findings"], "severity"), ["note"]);
}

#[test]
fn an_absent_resource_is_harmless_where_the_state_stays_empty() {
    let result = settle(&Sandbox::of("cases/0.11/tfvars-turns-blocker-off"), "");
    assert_eq!(result["findings"], serde_json::json!([]));
}

#[test]
fn a_remainder_in_a_format_is_no_verb() {
    let call = r#"format("${count.index % var.zones}-%s-%03d", "web", count.index)"#;
    let text = migrated(&format!(
        "variable \"zones\" {{\n  default = 2\n}}\n\n\
         resource \"random_pet\" \"a\" {{\n  count  = 3\n  prefix = \"${{{call}}}\"\n}}\n"
    ));
    assert!(text.contains(&format!("prefix = {call}\n")), "{text}");
}

#[test]
fn a_root_that_would_fail_keeps_its_templates_too() {
    let main = r#"provider "template" { version = "~> 1.0" }
data "template_file" "a" { template = "${file("a.tpl")}" }
output "o" { value = "${format("${1 == 1 ? "%d" : "%s"}-", "a")}" }
"#;
    let sandbox = with_main(main).file("a.tpl", "100%{x}");
    let ran = sandbox.run("migrate --write");
    assert!(ran.code == 1 && ran.stderr.contains("it would fail on 0.12: format()"), "{ran}");
    assert_eq!([sandbox.read("main.tf"), sandbox.read("a.tpl")], [main, "100%{x}"]);
}

#[test]
fn json_loses_what_0_12_refuses_and_is_marked_in_its_own_settings() {
    let main = r#"{
  "atlas": [{"name": "a/b"}],
  "variable": {"terraform": {"default": "x"}},
  "terraform": {"backend": {"local": {}}},
  "data": {"null_data_source": {"a": {"inputs": {}, "lifecycle": {"prevent_destroy": true}}}},
  "output": {"o": {"value": "${list(var.terraform)}"}}
}"#;
    let sandbox = Sandbox::new().file("main.tf.json", main);
    settle(&sandbox, "");
    let after: serde_json::Value = serde_json::from_str(&sandbox.read("main.tf.json")).unwrap();
    assert_eq!(after.as_object().unwrap().keys().collect_vec(), ["variable", "terraform", "data", "output"]);
    assert_eq!(after["data"]["null_data_source"]["a"], serde_json::json!({"inputs": {}}));
    assert_eq!(after["terraform"]["required_version"], ">= 0.12.20");
}

#[test]
fn an_ignore_changes_that_named_nothing_is_dropped_whole() {
    let code = "resource \"random_pet\" \"a\" {\n  lifecycle {\n    ignore_changes = [\"nothing\"]\n  }\n}\n";
    let sandbox = Sandbox::new().file("main.tf", code);
    sandbox.run("migrate --write");
    assert!(!sandbox.read("main.tf").contains("ignore_changes"), "{}", sandbox.read("main.tf"));
}

#[test]
fn a_live_state_does_not_make_a_value_seem_to_change() {
    let sandbox = Sandbox::of("cases/migrate/json-syntax")
        .file("terraform.tfstate", include_str!("../../fixtures/json-syntax.tfstate"));
    let ran = sandbox.run("migrate");
    assert!(ran.code == 2 && !ran.stderr.contains("changed-value"), "{ran}");
}
