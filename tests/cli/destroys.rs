//! Edits to what exists: what each stage destroys, and in which order.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, snapshot};

/// A `local_file` is no logical resource, so the order in which it goes matters.
const NETWORK: &str = "resource \"local_file\" \"network\" {\n  filename = \"n\"\n  content = \"new\"\n}\n";
const LOG: &str = "resource \"terraform_data\" \"log\" { for_each = toset([local_file.network.id]) }\n";
const SERVER: &str =
    "resource \"local_file\" \"server\" {\n  filename = \"s\"\n  content = local_file.network.id\n}\n";

fn entry(address: &str, instances: Value) -> Value {
    let (module, resource) =
        address.rsplit_once("].").map_or((String::new(), address), |(a, b)| (format!("{a}]"), b));
    let (kind, name) = resource.split_once('.').unwrap();
    let mut entry = json!({"module": module, "mode": "managed", "type": kind, "name": name});
    entry["instances"] = instances;
    entry
}

fn file(key: &Value, name: &str, content: &str, dependencies: &[&str]) -> Value {
    let attributes = json!({"id": format!("id-of-{content}"), "filename": name, "content": content,
        "file_permission": "0777", "directory_permission": "0777"});
    json!({"index_key": key, "attributes": attributes, "dependencies": dependencies})
}

fn network() -> Value {
    entry("local_file.network", json!([file(&Value::Null, "n", "old", &[])]))
}

fn server(key: &Value) -> Value {
    entry("local_file.server", json!([file(key, "s", "id-of-old", &["local_file.network"])]))
}

fn edited(code: &[&str], resources: &[Value]) -> Sandbox {
    let state = json!({"version": 4, "terraform_version": "1.15.5", "resources": resources});
    Sandbox::new().file("main.tf", code.concat()).file("terraform.tfstate", state.to_string())
}

/// Each stage as `targets: what it destroys ? what it may destroy`.
fn stages(sandbox: &Sandbox) -> Vec<String> {
    let plan = sandbox.run("plan --format json").json();
    let list = |it: &Value| {
        it.as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let stage = |it: &Value| {
        format!("{}: {} ? {}", list(&it["targets"]), list(&it["destroys"]), list(&it["may_destroy"]))
    };
    plan["stages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| stage(it).trim_end_matches([' ', '?']).into())
        .collect()
}

const BOTH: &str = "local_file.network local_file.server: local_file.network local_file.server";

#[test]
fn a_dependent_joins_the_stage_that_replaces_what_it_depends_on() {
    let sandbox = edited(&[NETWORK, SERVER, LOG], &[network(), server(&Value::Null)]);
    assert_eq!(stages(&sandbox), [BOTH, ":"]);
    snapshot("plan/destroys", sandbox.run("plan"));
}

#[test]
fn so_does_one_that_the_edit_removes_or_points_elsewhere() {
    let stored = [network(), server(&Value::Null)];
    assert_eq!(stages(&edited(&[NETWORK, LOG], &stored)), [BOTH, ":"]);
    let elsewhere = SERVER.replace("local_file.network.id", "\"other\"");
    assert_eq!(stages(&edited(&[NETWORK, &elsewhere, LOG], &stored)), [BOTH, ":"]);
}

#[test]
fn one_that_does_not_change_stays_out_unless_it_makes_the_other_create_first() {
    let stored = [network(), server(&Value::Null)];
    let steady =
        SERVER.replace("local_file.network.id", "\"id-of-old\"\n  depends_on = [local_file.network]");
    assert_eq!(
        stages(&edited(&[NETWORK, &steady, LOG], &stored))[0],
        "local_file.network: local_file.network"
    );
    let forcing = steady.replace("depends_on", "lifecycle { create_before_destroy = true }\n  depends_on");
    assert_eq!(
        stages(&edited(&[NETWORK, &forcing, LOG], &stored))[0],
        "local_file.network local_file.server: local_file.network"
    );
}

#[test]
fn a_trigger_is_not_lost() {
    let triggered = SERVER.replace(
        "local_file.network.id",
        "\"id-of-old\"\n  lifecycle { replace_triggered_by = [local_file.network] }",
    );
    assert_eq!(stages(&edited(&[NETWORK, &triggered, LOG], &[network(), server(&Value::Null)])), [BOTH, ":"]);
    // Creating it triggers nothing.
    assert_eq!(
        stages(&edited(&[NETWORK, &triggered, LOG], &[server(&Value::Null)])),
        ["local_file.network:", ":"]
    );
}

#[test]
fn a_blocked_dependent_leaves_no_stage_unless_it_is_logical() {
    let blocked = SERVER.replace("filename", "for_each = toset([local_file.network.id])\n  filename");
    let ran = edited(&[NETWORK, &blocked], &[network(), server(&"id-of-old".into())]).run("plan");
    assert_eq!(ran.code, 2);
    snapshot("plan/blocked_dependent", ran);
    let log = entry("terraform_data.log", json!([{"index_key": "id-of-old", "attributes": {"id": "1"}}]));
    assert_eq!(
        stages(&edited(&[NETWORK, LOG], &[network(), log])),
        ["local_file.network: local_file.network", r#": terraform_data.log["id-of-old"]"#]
    );
}

#[test]
fn a_stage_leaves_a_deletion_to_the_apply_that_has_its_dependents() {
    let code = r#"resource "local_file" "network" {
  for_each = toset(["kept", "new"])
  filename = "n"
  content  = each.key
}
resource "local_file" "server" {
  for_each = toset([for it in local_file.network : it.id])
  filename = "s"
  content  = each.key
}"#;
    let networks = ["kept", "gone"].map(|key| file(&key.into(), "n", key, &[]));
    let servers =
        ["id-of-kept", "id-of-gone"].map(|key| file(&key.into(), "s", key, &["local_file.network"]));
    let stored = [entry("local_file.network", json!(networks)), entry("local_file.server", json!(servers))];
    assert_eq!(
        stages(&edited(&[code], &stored)),
        [r#"local_file.network["new"]:"#, r#": local_file.network["gone"] local_file.server["id-of-gone"]"#]
    );
}

#[test]
fn a_plain_apply_says_what_it_deletes_and_not_what_it_moves_or_forgets() {
    let code = r#"
moved {
  from = local_file.server
  to   = local_file.host
}
resource "local_file" "host" {
  filename = "s"
  content  = "id-of-old"
}
removed {
  from = local_file.network
  lifecycle { destroy = false }
}
module "cell" {
  source   = "./cell"
  for_each = toset(["a"])
}"#;
    let cell = |key| {
        entry(&format!("module.cell[\"{key}\"].null_resource.it"), json!([{"attributes": {"id": "1"}}]))
    };
    let deposed = entry("null_resource.old", json!([{"deposed": "0a", "attributes": {"id": "1"}}]));
    let sandbox = edited(&[code], &[network(), server(&Value::Null), cell("a"), cell("b"), deposed]);
    let sandbox = sandbox.file("cell/main.tf", "resource \"null_resource\" \"it\" {}");
    assert_eq!(stages(&sandbox), [r#": null_resource.old module.cell["b"].null_resource.it"#]);
}

#[test]
fn what_only_a_provider_knows_may_be_destroyed() {
    let stored = entry("acme_disk.a", json!([{"attributes": {"id": "1", "size": 1}}]));
    assert_eq!(
        stages(&edited(&["resource \"acme_disk\" \"a\" { size = 2 }"], &[stored])),
        [":  ? acme_disk.a"]
    );
}

#[test]
fn a_precaution_that_would_do_harm_is_withheld() {
    let code = "resource \"acme_net\" \"a\" { size = 2 }\nresource \"acme_host\" \"b\" { for_each = toset([acme_net.a.id]) }";
    let net = entry("acme_net.a", json!([{"attributes": {"id": "net-1234", "size": 1}}]));
    let host = entry("acme_host.b", json!([{"index_key": "net-1234", "attributes": {"id": "1"}}]));
    let ran = edited(&[code], &[net, host]).run("plan");
    assert!(
        ran.code == 0 && !ran.stdout.contains("-target=") && ran.stdout.contains("no stage is printed"),
        "{ran}"
    );
}

#[test]
fn what_every_apply_replaces_is_said_again() {
    let code = r#"resource "null_resource" "run" { triggers = { at = timestamp() } }
resource "random_integer" "size" {
  min        = 1
  max        = 2
  depends_on = [null_resource.run]
}
resource "null_resource" "node" { count = random_integer.size.result }"#;
    assert_eq!(stages(&edited(&[code], &[])), ["random_integer.size:", ": null_resource.run"]);
}

#[test]
fn no_stage_starts_what_prevent_destroy_would_stop() {
    let protected = SERVER.replace("filename", "lifecycle { prevent_destroy = true }\n  filename");
    let plan = edited(&[NETWORK, &protected, LOG], &[network(), server(&Value::Null)])
        .run("plan --format json")
        .json();
    assert_eq!((&plan["outcome"], &plan["commands"]), (&json!("needs-edit"), &json!([])));
    assert!(plan["findings"].as_array().unwrap().iter().any(|it| it["rule"] == "prevent-destroy"));
}

#[test]
fn new_keys_come_with_their_moves() {
    let help = |for_each: &str, release: &str| {
        let code = format!(
            "resource \"null_resource\" \"subnet\" {{ count = 2 }}\nresource \"null_resource\" \"db\" {{ for_each = {for_each} }}"
        );
        let subnet = entry("null_resource.subnet", json!([{"index_key": 0, "attributes": {"id": "first"}}]));
        let db = entry("null_resource.db", json!([{"index_key": "first", "attributes": {"id": "1"}}]));
        let plan =
            edited(&[&code], &[subnet, db]).run(&format!("plan --format json --terraform {release}")).json();
        plan["findings"][0]["help"][1].as_str().unwrap().to_owned()
    };
    let block = |key| format!("  from = null_resource.db[\"first\"]\n  to   = null_resource.db[\"{key}\"]\n");
    assert!(help("toset(null_resource.subnet[*].id)", "1").contains(&block("0")));
    assert!(help("{ for it in null_resource.subnet : it.id => it }", "1").contains(&block("0")));
    assert!(
        help("toset([null_resource.subnet[1].id, null_resource.subnet[0].id])", "1")
            .contains(&block("item_1"))
    );
    assert!(help("toset(sort(null_resource.subnet[*].id))", "1").contains(&block("NEW KEY")));
    let command = r#"terraform state mv 'null_resource.db["first"]' 'null_resource.db["0"]'"#;
    assert!(help("toset(null_resource.subnet[*].id)", "0.15").contains(command));
}

#[test]
fn up_to_1_5_a_resource_that_only_loses_instances_pulls_in_nothing() {
    let off = SERVER.replace("{\n", "{\n  count = 0\n");
    let reader = "resource \"random_pet\" \"a\" { keepers = { n = length(local_file.server) } }\n\
        resource \"null_resource\" \"b\" { count = length(random_pet.a.id) }\n";
    let sandbox =
        edited(&[NETWORK, &off, reader], &[network(), server(&json!(0))]).file(".terraform-version", "1.5.7");
    // So the network is replaced only because a target names it.
    let first = "random_pet.a local_file.network local_file.server: local_file.network local_file.server[0]";
    assert_eq!(stages(&sandbox), [first, ":"]);
}

#[test]
fn an_argument_of_no_fixed_type_changes_with_its_type() {
    let third = format!("0.{}", "3".repeat(150));
    for (now, value, ty, is_replaced) in [
        ("[\"a\"]", "[\"a\"]", r#"["tuple", ["string"]]"#, false),
        ("tolist([\"a\"])", "[\"a\"]", r#"["tuple", ["string"]]"#, true),
        ("{ k = toset([1]) }", "{\"k\": [1]}", r#"["object", {"k": ["list", "number"]}]"#, true),
        ("tomap({ k = 1 })", "{\"k\": 1}", r#"["map", "number"]"#, false),
        ("null", "[]", r#"["tuple", []]"#, true),
        ("1 / 3", &third, "\"number\"", false),
    ] {
        let state = format!(
            r#"{{"version": 4, "terraform_version": "1.15.5", "resources": [{{"mode": "managed", "type": "terraform_data", "name": "a",
            "instances": [{{"attributes": {{"id": "x", "triggers_replace": {{"value": {value}, "type": {ty}}}}}}}]}}]}}"#
        );
        let code = format!("resource \"terraform_data\" \"a\" {{\n  triggers_replace = {now}\n}}");
        let plan = Sandbox::new()
            .file("main.tf", code)
            .file("terraform.tfstate", state)
            .run("plan --format json")
            .json();
        assert_eq!(plan["stages"][0]["destroys"][0] == "terraform_data.a", is_replaced, "{now}");
    }
}
