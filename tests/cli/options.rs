//! `plan --destroy`, `--target`, `--replace` and `--import`.

use serde_json::json;

use crate::sandbox::Sandbox;

const CODE: &str = r#"resource "terraform_data" "a" {}
resource "terraform_data" "other" {}

resource "terraform_data" "b" {
  for_each = toset([terraform_data.a.id])
}

resource "terraform_data" "c" {
  count = length(terraform_data.other.id)
}
"#;

fn half_applied() -> Sandbox {
    let state = json!({"version": 4, "terraform_version": "1.15.5", "serial": 1, "lineage": "l", "resources": [{
        "mode": "managed", "type": "terraform_data", "name": "a",
        "provider": "provider[\"terraform.io/builtin/terraform\"]",
        "instances": [{"schema_version": 0, "attributes": {"id": "x", "input": null, "output": null}}],
    }]});
    Sandbox::new().file("main.tf", CODE).file("terraform.tfstate", state.to_string())
}

#[test]
fn a_target_gets_only_the_stages_that_it_needs() {
    let plan =
        Sandbox::new().file("main.tf", CODE).run("plan --target terraform_data.b --format json").json();
    let wanted = ["terraform apply -target=terraform_data.a", "terraform apply -target=terraform_data.b"];
    assert_eq!(plan["commands"], json!(wanted));
}

#[test]
fn a_destroy_of_something_half_applied_creates_nothing() {
    let plan = half_applied().run("plan --destroy --format json").json();
    assert_eq!(plan["commands"], json!(["terraform apply -destroy -refresh=false"]));
    assert_eq!(plan["stages"][0]["destroys"], json!(["terraform_data.a"]));
}

#[test]
fn only_one_stage_replaces() {
    let plan = half_applied().run("plan --replace terraform_data.a --format json").json();
    let commands = plan["commands"].as_array().unwrap().iter();
    let replaces: Vec<_> = commands.map(|it| it.as_str().unwrap().contains("-replace=")).collect();
    assert_eq!(replaces, [true, false]);
}

#[test]
fn an_import_fails_on_what_the_state_lacks() {
    let ran = half_applied().run("plan --import terraform_data.a x --format json");
    let findings = &ran.json()["findings"];
    assert_eq!((ran.code, findings.as_array().unwrap().len()), (2, 1), "{ran}");
    assert_eq!(findings[0]["address"], "terraform_data.c");
    assert!(findings[0]["help"][0].as_str().unwrap().contains("import {"), "{ran}");
}

#[test]
fn opentofu_expands_a_module_for_the_validation_of_its_variable() {
    let call = "resource \"terraform_data\" \"a\" {}\n\
        module \"m\" {\n  source = \"./m\"\n  count = length(terraform_data.a.id)\n  v = \"x\"\n}\n";
    let variable = "variable \"v\" {\n  validation {\n    condition = var.v != \"\"\n    error_message = \"Empty.\"\n  }\n}\n";
    let sandbox = Sandbox::new().file("main.tf", call).file("m/main.tf", variable);
    assert_eq!(sandbox.run("plan --terraform 1.15.5 --format json").json()["outcome"], "staged");
    let ran = sandbox.run("plan --terraform tofu-1.11.5");
    assert!(ran.code == 2 && ran.stdout.contains("also validates module.m.var.v"), "{ran}");
}

#[test]
fn a_target_brings_no_other_change_along() {
    let renamed = CODE.replace("\"a\" {}", "\"z\" {}").replace("data.a.", "data.z.")
        + "moved {\n  from = terraform_data.a\n  to = terraform_data.z\n}\n";
    let first = "terraform apply -target=terraform_data.a -target=terraform_data.z -refresh-only";
    for (flag, last) in [
        ("", "-target=terraform_data.other"),
        ("--destroy", "-destroy -target=terraform_data.other -refresh=false"),
    ] {
        let plan = half_applied()
            .file("main.tf", &renamed)
            .run(&format!("plan {flag} --target terraform_data.other --format json"));
        assert_eq!(plan.json()["commands"], json!([first, format!("terraform apply {last}")]));
    }

    let code = "resource \"terraform_data\" \"a\" {\n  triggers_replace = 1\n}\nresource \"terraform_data\" \"w\" {\n  lifecycle {\n    replace_triggered_by = [terraform_data.a]\n  }\n}\n";
    let mut state: serde_json::Value = half_applied().read("terraform.tfstate").parse().unwrap();
    let mut other = state["resources"][0].clone();
    other["name"] = "w".into();
    state["resources"].as_array_mut().unwrap().push(other);
    let sandbox = Sandbox::new().file("main.tf", code).file("terraform.tfstate", state.to_string());
    let plan = sandbox.run("plan --target terraform_data.a --format json").json();
    assert_eq!(plan["commands"], json!(["terraform apply -target=terraform_data.a"]));
}
