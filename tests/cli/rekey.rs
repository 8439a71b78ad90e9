//! `tfstage fix --rekey`

use serde_json::json;

use crate::sandbox::{Sandbox, snapshot};

const CODE: &str = r#"resource "terraform_data" "web" {}
resource "terraform_data" "db" {}

resource "terraform_data" "rule" {
  for_each = toset([terraform_data.web.id, terraform_data.db.id])
  input    = each.key
}

output "inputs" {
  value = values(terraform_data.rule)[*].input
}
"#;

fn state([web, db]: [&str; 2]) -> String {
    let resource = |name, instances| {
        json!({
            "mode": "managed", "type": "terraform_data", "name": name, "instances": instances,
            "provider": "provider[\"terraform.io/builtin/terraform\"]",
        })
    };
    let plain = |id| json!([{"attributes": {"id": id, "input": null, "output": null}}]);
    let text = |id| json!({"value": id, "type": "string"});
    let rule =
        |id| json!({"index_key": id, "attributes": {"id": "r", "input": text(id), "output": text(id)}});
    let resources = [
        resource("web", plain(web)),
        resource("db", plain(db)),
        resource("rule", json!([rule(web), rule(db)])),
    ];
    json!({"version": 4, "terraform_version": "1.15.5", "serial": 1, "lineage": web, "resources": resources})
        .to_string()
}

#[test]
fn every_workspace_gets_its_moves_and_every_reader_its_value() {
    let sandbox = (Sandbox::new().file("main.tf", CODE).file("terraform.tfstate", state(["z1", "a1"])))
        .file("terraform.tfstate.d/staging/terraform.tfstate", state(["b2", "y2"]));
    snapshot("cli/rekey", sandbox.run("fix --rekey"));
    assert_eq!(sandbox.run("fix --rekey --write").code, 0);
    for flags in ["--no-state", "", "--workspace staging"] {
        let plan = sandbox.run(&format!("plan --format json {flags}")).json();
        assert_eq!((&plan["outcome"], &plan["stages"][0]["destroys"]), (&json!("single"), &json!([])));
    }
}

#[test]
fn a_remote_state_has_to_be_handed_over() {
    let sandbox =
        Sandbox::new().file("main.tf", CODE).file("backend.tf", "terraform {\n  backend \"s3\" {}\n}\n");
    let ran = sandbox.run("fix --rekey --write");
    assert!(ran.code != 0 && ran.stderr.contains("state pull"), "{ran}");
    assert_eq!(sandbox.read("main.tf"), CODE);
    assert_eq!(sandbox.run("fix --rekey --write --no-state").code, 0);
    assert!(!sandbox.read("main.tf").contains("moved"));
}

#[test]
fn a_plain_fix_keeps_the_keys_and_plan_names_the_flag() {
    let sandbox = Sandbox::new().file("main.tf", CODE);
    sandbox.run("fix --write");
    assert_eq!(sandbox.read("main.tf"), CODE);
    assert!(sandbox.run("plan").stdout.contains("tfstage fix --rekey"));
}

#[test]
fn another_workspace_is_moved_under_the_variables_that_fit_its_state() {
    let code = CODE.replace(
        "toset([terraform_data.web.id, terraform_data.db.id])",
        "toset(concat(var.more, [terraform_data.db.id]))",
    );
    let code = code + "variable \"more\" {\n  default = [\"first\", \"second\"]\n}\n";
    let with = |files: &[(&str, &str)]| {
        let sandbox = Sandbox::new()
            .file("main.tf", &code)
            .file("terraform.tfstate.d/prod/terraform.tfstate", state(["second", "d"]));
        let sandbox = files.iter().fold(sandbox, |it, (name, text)| it.file(name, text));
        (sandbox.run("fix --rekey --write").code, sandbox.read("main.tf"))
    };
    assert_eq!(with(&[]), (2, code.clone()));
    let (status, text) = with(&[("prod.tfvars", "more = [\"second\"]"), ("test.tfvars", "more = []")]);
    assert!(status == 0 && text.contains("rule[\"second\"]\n  to   = terraform_data.rule[\"0\"]"), "{text}");
}

#[test]
fn an_instance_of_a_module_that_these_variables_lack_stops_it() {
    let call = "variable \"on\" {\n  type = list(string)\n  default = [\"a\"]\n}\nmodule \"m\" {\n  source = \"./m\"\n  for_each = toset(var.on)\n}\n";
    let state = state(["w", "d"]).replace("\"mode\"", "\"module\":\"module.m[\\\"b\\\"]\",\"mode\"");
    let sandbox =
        Sandbox::new().file("main.tf", call).file("m/main.tf", CODE).file("terraform.tfstate", state);
    assert_eq!((sandbox.run("fix --rekey --write").code, sandbox.read("m/main.tf")), (2, CODE.into()));
    assert_eq!(sandbox.run("fix --rekey --write --var 'on=[\"b\"]'").code, 0);
}

#[test]
fn a_secret_in_an_old_key_or_a_test_that_reads_one_stops_it() {
    let code = CODE.replace("terraform_data.web.id", "var.token") + "variable \"token\" {}\n";
    let sandbox = Sandbox::new().file("main.tf", code).file("terraform.tfstate", state(["hunter2", "d"]));
    let ran = sandbox.file("terraform.tfvars", "token = \"hunter2\"").run("fix --rekey");
    assert!(ran.to_string().contains("spell out var.token") && !ran.stdout.contains("hunter2"), "{ran}");
    let sandbox =
        Sandbox::new().file("main.tf", CODE).file("tests/a.tftest.hcl", "# terraform_data.rule[\"a\"]");
    assert!(sandbox.run("fix --rekey").to_string().contains("a.tftest.hcl reads an instance by its key"));
}

#[test]
fn a_set_that_a_module_is_given_becomes_a_list() {
    let call = "resource \"terraform_data\" \"a\" {}\nmodule \"m\" {\n  source = \"./m\"\n  ids = [terraform_data.a.id]\n}\n";
    let module = "variable \"ids\" {\n  type = set(string)\n}\nresource \"terraform_data\" \"b\" {\n  for_each = var.ids\n}\n";
    let sandbox = Sandbox::new().file("main.tf", call).file("m/main.tf", module);
    assert_eq!(sandbox.run("fix --rekey --write").code, 0);
    assert_eq!(sandbox.run("plan --format json").json()["outcome"], "single");
}
