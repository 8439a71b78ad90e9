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
