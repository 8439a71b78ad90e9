use itertools::Itertools;

use crate::sandbox::{Sandbox, snapshot};

pub const STAGED: &str = r#"variable "name" {}
variable "token" {
  sensitive = true
}
resource "random_integer" "size" {
  min = 1
  max = 3
}
resource "null_resource" "node" {
  count = random_integer.size.result
}
"#;

const FORMATS: [&str; 5] = ["text", "json", "sh", "powershell", "atlantis"];

#[test]
fn each_format() {
    let sandbox = Sandbox::new().file("main.tf", STAGED);
    let runs = FORMATS.map(|format| sandbox.run(&format!("plan --format {format}")));
    snapshot("plan/formats", runs.iter().format("\n"));
}

#[test]
fn commands_repeat_what_the_user_meant_and_no_secret() {
    let sandbox = Sandbox::new().file("my env/main.tf", STAGED).file("vars/prod.tfvars", "name = \"a\"\n");
    let flags =
        r#"'my env' -var-file vars/prod.tfvars -var "name=it's $(x)" --var token=hunter2 --workspace blue"#;
    let extras =
        ["", "--saved-plans", "--command 'terragrunt run --'", "--format powershell", "--format atlantis"];
    let runs = extras.map(|extra| sandbox.run(format!("plan {flags} {extra}").trim_end()));
    assert!(runs.iter().all(|ran| !ran.stdout.contains("hunter2")));
    snapshot("plan/repeated_flags", runs.iter().format("\n"));
}

#[test]
fn a_script_with_no_way_through_fails() {
    let sandbox = Sandbox::of("cases/0.11/data-depends-on-never-known");
    snapshot("plan/script_without_commands", sandbox.run("plan --terraform 0.11 --format sh"));
}

#[test]
fn bad_input_names_its_place_and_cause() {
    let sandbox = Sandbox::new()
        .file("good/main.tf", STAGED)
        .file("broken/main.tf", "resource \"a\" \"b\" {\n  c = \n}\n")
        .file("loop/main.tf", "module \"me\" {\n  source = \"./\"\n}\n")
        .file("empty/README", "")
        .file("cut.tfstate", "{\"version\": 4, \"resources\": [");
    let runs = [
        "plan broken --terraform 1",
        "plan loop",
        "plan empty",
        "plan good/main.tf",
        "plan good --state cut.tfstate",
        "plan good --state -",
        "plan good --schema cut.tfstate",
        "plan good --terraform latest",
        "plan good --var nmae=x",
    ];
    let runs = runs.map(|arguments| sandbox.run(arguments));
    assert!(runs.iter().all(|ran| ran.code == 1));
    snapshot("plan/bad_input", runs.iter().format("\n"));
    assert!(sandbox.run("plan missing").stderr.starts_with("error: cannot read missing: "));
}

#[test]
fn escapes_in_keys_and_source_stay_text() {
    let root = "module \"m\" {\n  source = \"./m\"\n  for_each = { \"a\\u001b[2J\\n$(x)'\" = 1 }\n}\n";
    let inner = STAGED.replace("size.result", "size.result # \x1b[2J").replace("{}", "{ default = 1 }");
    let inner = inner.replace("sensitive = true", "default = 1");
    let sandbox = Sandbox::new().file("main.tf", root).file("m/main.tf", inner);
    for format in FORMATS {
        let ran = sandbox.run(&format!("plan --format {format}"));
        assert!(
            ran.code == 0 && ran.stdout.contains("random_integer.size") && !ran.stdout.contains('\x1b'),
            "{ran}"
        );
    }
    let stage = &sandbox.run("plan --format json").json()["stages"][0];
    let words = shlex::split(stage["command"].as_str().unwrap()).unwrap();
    assert_eq!(words[2], r#"-target=module.m["a\u001b[2J\n$(x)'"].random_integer.size"#);
}

#[test]
fn colour_is_for_terminals_unless_asked_for() {
    let sandbox = Sandbox::new().file("main.tf", STAGED);
    assert!(!sandbox.run("plan").stdout.contains('\x1b'));
    assert!(sandbox.run("plan --color always").stdout.contains('\x1b'));
    assert!(!sandbox.env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1").run("plan").stdout.contains('\x1b'));
}

#[test]
fn a_state_on_standard_input_settles_the_cause() {
    let state = r#"{"version": 4, "terraform_version": "1.15.5", "resources": [{"mode": "managed",
        "type": "random_integer", "name": "size", "provider": "x", "instances": [
        {"attributes": {"id": "2", "min": 1, "max": 3, "result": 2}}]}]}"#;
    let plan = Sandbox::new().file("main.tf", STAGED).stdin(state).run("plan --state - --format json").json();
    assert_eq!((&plan["outcome"], &plan["state"]), (&"single".into(), &"-".into()));
}

/// Recorded on OpenTofu 1.11.5: the first stage exits 1 with "Invalid index", unless a local is between.
#[test]
fn a_script_goes_on_past_an_output_that_must_fail() {
    let stage = |value: &str| {
        let text = format!(
            r#"resource "terraform_data" "first" {{}}
            resource "terraform_data" "second" {{
              for_each = toset([terraform_data.first.id])
            }}
            locals {{
              all = values(terraform_data.second)
            }}
            output "both" {{
              value = [terraform_data.first.id, {value}[0].id]
            }}"#
        );
        let plan = Sandbox::new().file("main.tf", text).run("plan --terraform tofu --format json").json();
        plan["stages"][0]["command"].clone()
    };
    assert_eq!(
        stage("values(terraform_data.second)"),
        "tofu apply -target=terraform_data.first || tofu plan -target=terraform_data.first -detailed-exitcode"
    );
    assert_eq!(stage("local.all"), "tofu apply -target=terraform_data.first");
}

#[test]
fn a_stage_on_0_11_can_read_an_output_that_the_state_holds() {
    let state = r#"{"version": 3, "modules": [
        {"path": ["root", "app", "names"], "outputs": {"prefix": {"type": "string", "value": "web"}}}]}"#;
    let sandbox =
        Sandbox::of("cases/0.11/output-reads-output-outside-stage").file("terraform.tfstate", state);
    let plan = sandbox.run("plan --format json --terraform 0.11").json();
    assert_eq!(plan["stages"][0]["command"], "terraform apply -target=module.app.null_resource.first");
}

#[test]
fn a_move_into_a_module_of_its_own_is_made_once() {
    let main = r#"module "a" { source = "./a" }
moved {
  from = module.a
  to   = module.a.module.b
}
moved {
  from = null_resource.old
  to   = null_resource.new
}
"#;
    let inner = r#"resource "null_resource" "x" {}
resource "null_resource" "y" { for_each = toset([null_resource.x.id]) }
"#;
    let state = r#"{"version": 4, "resources": [{"module": "module.a", "mode": "managed",
        "type": "null_resource", "name": "x", "instances": [{"attributes": {"id": "1"}}]}]}"#;
    let sandbox = Sandbox::new().file("main.tf", main).file("terraform.tfstate", state);
    let sandbox = sandbox.file("a/main.tf", "module \"b\" { source = \"./b\" }").file("a/b/main.tf", inner);
    assert_eq!(sandbox.run("plan --format json --terraform 1").json()["outcome"], "single");
}

#[test]
fn a_module_with_no_instances_has_no_change_to_wait_for() {
    let main = r#"module "off" {
  source = "./off"
  count  = 0
}
module "on" {
  source = "./on"
  count  = 1
}
data "null_data_source" "a" {
  depends_on = [module.off]
}
resource "null_resource" "b" {
  count = length(data.null_data_source.a.random)
}
"#;
    let sandbox =
        Sandbox::new().file("main.tf", main).file("off/main.tf", "resource \"null_resource\" \"a\" {}");
    let sandbox = sandbox.file("on/main.tf", "module \"other\" { source = \"example/other/null\" }");
    let plan = sandbox.run("plan --format json --terraform 1").json();
    assert_eq!(plan["commands"], serde_json::json!(["terraform apply"]), "{plan}");
}

/// OpenTofu applies only `seed[0]` for `pick`, and the plan that follows the failed output has to be empty.
#[test]
fn a_stage_whose_output_fails_applies_all_that_it_plans() {
    let code = r#"resource "terraform_data" "seed" {
  count = 2
}

resource "terraform_data" "pick" {
  input = terraform_data.seed[0].id
}

resource "terraform_data" "keyed" {
  for_each = toset([terraform_data.pick.id])
}

output "first" {
  value = [values(terraform_data.keyed)[0].id, terraform_data.pick.id]
}
"#;
    let json = Sandbox::new().file("main.tf", code).run("plan --terraform tofu --format json").json();
    assert_eq!(
        json["stages"][0]["targets"],
        serde_json::json!(["terraform_data.pick", "terraform_data.seed"])
    );
    assert!(json["commands"][0].as_str().unwrap().contains("-detailed-exitcode"), "{json}");
}

#[test]
fn no_stage_settles_the_output_of_an_input_that_is_always_unknown() {
    for (lifecycle, outcome) in [("", "needs-edit"), ("lifecycle {\n ignore_changes = [input]\n}", "staged")]
    {
        let code = format!(
            "resource \"terraform_data\" \"a\" {{\n input = {{ name = \"x\", at = timestamp() }}\n{lifecycle}\n}}\n\
             resource \"terraform_data\" \"b\" {{\n for_each = toset([terraform_data.a.output.name])\n}}"
        );
        assert_eq!(Sandbox::new().file("main.tf", code).run("plan --format json").json()["outcome"], outcome);
    }
}

#[test]
fn imports_are_blocked_as_their_release_has_it() {
    let import = |arguments: &str, each: &str| {
        format!(
            "resource \"terraform_data\" \"a\" {{\n{arguments}\n}}\nimport {{\n to = terraform_data.a\n id = \"x\"\n}}\n\
             resource \"terraform_data\" \"new\" {{}}\nresource \"terraform_data\" \"b\" {{\n for_each = {each}\n}}\n"
        )
    };
    let values = import("", "{ k = 1 }")
        + "import {\n for_each = { k = terraform_data.new.id }\n to = terraform_data.b[each.key]\n id = each.key\n}";
    for (code, release, outcome) in [
        (import("", "toset([terraform_data.a.id])"), "1", "single"),
        (import("triggers_replace = 1", "toset([terraform_data.a.id])"), "1", "staged"),
        (values.clone(), "1", "staged"),
        (values, "tofu", "single"),
    ] {
        let ran =
            Sandbox::new().file("main.tf", code).run(&format!("plan --format json --terraform {release}"));
        assert_eq!(ran.json()["outcome"], outcome, "{ran}");
    }
}
