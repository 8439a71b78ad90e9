//! Many roots that read each other: `--recursive`.

use serde_json::{Value, json};

use crate::{
    sandbox::{Sandbox, snapshot},
    terragrunt::{POOL, findings},
};

const NETWORK: &str = r#"resource "terraform_data" "subnet" {}

output "zones" {
  value = 2
}
"#;

/// The order of the names is not that of the applies.
fn estate() -> Sandbox {
    let source = |name| format!("terraform {{\n  source = \"../../modules//{name}\"\n}}\n");
    let service = source("service")
        + "dependency \"network\" {\n  config_path = \"../network\"\n  mock_outputs = { zones = 0 }\n}\n"
        + "inputs = { size = dependency.network.outputs.zones }\n";
    Sandbox::new()
        .file("modules/network/main.tf", NETWORK)
        .file("modules/service/main.tf", POOL)
        .file("modules/spare/main.tf", NETWORK)
        .file("live/network/terragrunt.hcl", source("network"))
        .file("live/app/terragrunt.hcl", service)
        .file("live/alarm/terragrunt.hcl", source("network") + "dependencies {\n  paths = [\"../app\"]\n}\n")
}

fn plan(sandbox: &Sandbox) -> Value {
    sandbox.run("plan --recursive --format json").json()
}

fn of_roots(plan: &Value, key: &str) -> Value {
    plan["roots"].as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

#[test]
fn roots_come_in_order_with_their_stages() {
    let runs = ["plan -r", "plan -r --format sh", "plan -r --format powershell", "graph -r --format mermaid"];
    snapshot("estates/order", runs.map(|it| estate().run(it).to_string()).join("\n"));
    let plan = plan(&estate());
    assert_eq!(of_roots(&plan, "after"), json!([[], ["live/network"], ["live/app"]]));
    assert_eq!((&plan["outcome"], &plan["complete"]), (&json!("staged"), &json!(true)));
}

#[test]
fn outputs_flow_downstream_as_they_will_be() {
    let state = json!({"version": 4, "terraform_version": "1.15.5", "resources": [], "outputs": {"zones": {"value": 2, "type": "number"}}});
    let edited = estate()
        .file("modules/network/main.tf", NETWORK.replace('2', "0"))
        .file("live/network/terraform.tfstate", state.to_string());
    assert_eq!(plan(&edited)["outcome"], "single");
}

#[test]
fn a_cycle_names_its_roots() {
    let config = estate().read("live/network/terragrunt.hcl") + "dependencies {\n  paths = [\"../app\"]\n}\n";
    let plan = plan(&estate().file("live/network/terragrunt.hcl", config));
    assert_eq!(plan["findings"][0]["message"], "these roots wait for one another: live/app, live/network");
    assert_eq!((&plan["outcome"], &plan["commands"]), (&json!("invalid"), &json!([])));
}

#[test]
fn a_broken_unit_spoils_no_other() {
    let plan = plan(&estate().file("live/broken/terragrunt.hcl", "inputs = {"));
    assert_eq!(of_roots(&plan, "outcome"), json!(["invalid", "single", "staged", "single"]));
    assert_eq!(plan["commands"].as_array().unwrap().len(), 4);
}

#[test]
fn an_excluded_unit_is_not_applied_and_its_mocks_are_not_stored() {
    let exclude = "exclude {\n  if = true\n  actions = [\"all\"]\n}\n";
    let config = estate().read("live/network/terragrunt.hcl") + exclude;
    let plan = plan(&estate().file("live/network/terragrunt.hcl", config));
    assert_eq!(findings(&plan["roots"][1]["findings"])[0], "error missing-output live/app/terragrunt.hcl:4");
    assert_eq!((&plan["outcome"], &plan["commands"]), (&json!("needs-edit"), &json!([])));
}

#[test]
fn a_root_comes_after_the_one_whose_state_it_reads() {
    let reader = |key: &str| {
        let data = format!(
            "data \"terraform_remote_state\" \"n\" {{\n  backend = \"s3\"\n  config = {{ bucket = \"b\", key = \"{key}\" }}\n}}\n"
        );
        data + &POOL
            .replace("var.size", "data.terraform_remote_state.n.outputs.zones")
            .replace("type = number", "default = 0")
    };
    let backend = "terraform {\n  backend \"s3\" {\n    bucket = \"b\"\n    key = \"network\"\n  }\n}\n";
    let roots = |key| {
        let network = format!("{backend}{}", NETWORK.replace('2', "0"));
        Sandbox::new().file("network/main.tf", network).file("app/main.tf", reader(key))
    };
    let plan = |key| roots(key).run("plan -r --no-state --format json").json();
    assert_eq!(of_roots(&plan("network"), "path"), json!(["network", "app"]));
    assert_eq!(plan("network")["outcome"], "single");
    assert_eq!(of_roots(&plan("other"), "after"), json!([[], []]));
}

#[test]
fn a_generated_stack_gives_units_even_if_git_ignores_it() {
    let stack = "unit \"a\" {\n  source = \"../units/service\"\n  path = \"a\"\n}\n";
    let template = "inputs = { size = values.zones }\n";
    let sandbox = Sandbox::new()
        .file(".gitignore", ".terragrunt-stack")
        .file("live/terragrunt.stack.hcl", stack)
        .file("units/service/terragrunt.hcl", template)
        .file("units/service/main.tf", POOL);
    let before = plan(&sandbox);
    assert_eq!(
        findings(&before["roots"][0]["findings"]),
        ["warning module-not-installed live/terragrunt.stack.hcl:1"]
    );
    let sandbox = sandbox
        .file("live/.terragrunt-stack/a/terragrunt.hcl", template)
        .file("live/.terragrunt-stack/a/terragrunt.values.hcl", "zones = 1")
        .file("live/.terragrunt-stack/a/main.tf", POOL);
    let after = plan(&sandbox);
    assert_eq!(
        (of_roots(&after, "path"), &after["outcome"]),
        (json!(["live/.terragrunt-stack/a"]), &json!("staged"))
    );
}

#[test]
fn each_root_has_its_own_state() {
    assert_eq!(estate().file("s", "{}").run("plan -r --state s").code, 1);
}

#[test]
fn a_record_covers_units() {
    let sandbox = estate();
    assert_eq!(sandbox.run("check -r").code, 2);
    assert_eq!(sandbox.run("check -r --record").code, 0);
    assert!(sandbox.read(".tfstage-record.toml").contains("live/app"));
    for paths in ["-r", "live/app", "modules/service/main.tf"] {
        let ran = sandbox.run(&format!("check {paths}"));
        assert_eq!(ran.code, 0, "{ran}");
    }
    let more = format!(
        "{POOL}resource \"terraform_data\" \"more\" {{\n  for_each = toset(terraform_data.node[*].id)\n}}\n"
    );
    let sandbox = sandbox.file("modules/service/main.tf", more);
    for paths in ["-r", "live/app", "modules/service/main.tf"] {
        let ran = sandbox.run(&format!("check {paths}"));
        assert!(ran.code == 2 && ran.stdout.contains("terraform_data.more"), "{ran}");
    }
}

#[test]
fn a_state_is_found_through_the_arguments_of_init_and_from_the_cache() {
    let arguments = "terraform {\nextra_arguments \"b\" {\ncommands = [\"init\"]\narguments = [\"-backend-config=path=${get_terragrunt_dir()}/s\"]\n}\n}";
    let reader = "data \"terraform_remote_state\" \"z\" {\nbackend = \"local\"\nconfig = { path = \"${path.cwd}/../../../../z/s\" }\n}";
    let sandbox = Sandbox::new()
        .file("z/terragrunt.hcl", arguments)
        .file("z/main.tf", "terraform {\nbackend \"local\" {}\n}")
        .file("a/terragrunt.hcl", "dependencies {\npaths = [\"../plain\"]\n}")
        .file("a/main.tf", reader)
        .file("plain/main.tf", NETWORK);
    assert_eq!(of_roots(&plan(&sandbox), "after"), json!([[], [], ["plain", "z"]]));
}
