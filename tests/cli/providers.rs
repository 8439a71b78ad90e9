//! What cloud providers plan, by version.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// The severity of a count that reads `attribute`, once `arguments` stand against `stored`.
fn after_edit(version: &str, kind: &str, stored: &Value, arguments: &str, attribute: &str) -> String {
    let provider = kind.split('_').next().unwrap();
    let code = format!(
        "terraform {{\n required_providers {{ {provider} = {{ version = \"{version}\" }} }}\n}}\nresource \"{kind}\" \"x\" {{\n{arguments}\n}}\n\
         resource \"null_resource\" \"y\" {{ count = length(sha1(jsonencode({kind}.x.{attribute}))) }}\n"
    );
    let resource =
        json!({"mode": "managed", "type": kind, "name": "x", "instances": [{"attributes": stored}]});
    let state = json!({"version": 4, "resources": if stored.is_null() { vec![] } else { vec![resource] }});
    let sandbox = Sandbox::new().file("main.tf", code).file("terraform.tfstate", state.to_string());
    let plan = sandbox.run("plan --terraform 1 --format json").json();
    plan["findings"][0]["severity"].as_str().unwrap_or("none").to_owned()
}

#[test]
fn a_switch_decides_what_an_update_does() {
    let stored = json!({"id": "i", "ami": "a", "user_data": "old", "user_data_replace_on_change": true});
    let edit = |switch| format!("ami = \"a\"\nuser_data = \"new\"\nuser_data_replace_on_change = {switch}");
    assert_eq!(after_edit("6.46.0", "aws_instance", &stored, &edit(true), "id"), "error");
    assert_eq!(after_edit("6.46.0", "aws_instance", &stored, &edit(false), "id"), "none");
}

#[test]
fn a_switch_that_is_turned_off_no_longer_makes_anything_unknown() {
    let stored =
        |switch| json!({"id": "i", "name": "t", "default_version": 1, "update_default_version": switch});
    let edit = |old, new| {
        after_edit(
            "6.46.0",
            "aws_launch_template",
            &stored(old),
            &format!("name = \"t\"\n{new}"),
            "default_version",
        )
    };
    assert_eq!([edit(true, ""), edit(false, "update_default_version = true")], ["none", "error"]);
}

#[test]
fn a_field_of_a_block_has_its_own_effect() {
    let stored = json!({"id": "i", "root_block_device": [{"volume_size": 8, "encrypted": false}]});
    let edit = |field| {
        after_edit("5.100.0", "aws_instance", &stored, &format!("root_block_device {{ {field} }}"), "id")
    };
    assert_eq!([edit("volume_size = 9"), edit("encrypted = true")], ["none", "error"]);
}

#[test]
fn a_size_may_grow_in_place_and_not_shrink() {
    let stored = json!({"id": "i", "name": "d", "size": 20});
    let edit = |size| {
        after_edit("7.33.0", "google_compute_disk", &stored, &format!("name = \"d\"\nsize = {size}"), "id")
    };
    assert_eq!([edit(30), edit(10)], ["none", "error"]);
}

#[test]
fn what_the_server_respells_is_no_edit() {
    let stored = json!({"id": "i", "name": "g", "location": "westeurope"});
    let edit = |place| {
        after_edit(
            "4.74.0",
            "azurerm_resource_group",
            &stored,
            &format!("name = \"g\"\nlocation = \"{place}\""),
            "id",
        )
    };
    assert_eq!([edit("West Europe"), edit("North Europe")], ["none", "error"]);
}

#[test]
fn between_records_that_disagree_it_warns() {
    let acl = |version| after_edit(version, "aws_s3_bucket", &Value::Null, "", "acl");
    assert_eq!(
        [acl("3.74.1"), acl("3.76.0"), acl("4.67.0"), acl("5.40.0")],
        ["none", "warning", "error", "error"]
    );
}

#[test]
fn it_says_which_facts_it_used() {
    let code = "resource \"aws_vpc\" \"a\" {}\nresource \"acme_box\" \"b\" {}\nresource \"null_resource\" \"c\" {}\n";
    let lock = "provider \"registry.terraform.io/hashicorp/aws\" { version = \"5.100.0\" }\n";
    let sandbox = Sandbox::new().file("main.tf", code).file(".terraform.lock.hcl", lock);
    let text = sandbox.run("plan").stdout;
    assert!(
        text.starts_with(
            "# hashicorp/acme: no schema\n# hashicorp/aws 5.100.0 (from the lock file): facts of 5.100.0\n"
        ),
        "{text}"
    );
    assert_eq!(sandbox.run("plan --format json").json()["providers"][1]["records"], json!(["5.100.0"]));
}

#[test]
fn a_record_of_the_users_own_is_read() {
    let attributes = json!({
        "id": {"type": "string", "computed": true},
        "size": {"type": "number", "optional": true, "default": 2, "replaces": true},
    });
    let schemas = json!({"resource_schemas": {"acme_box": {"block": {"fully_recorded": true, "attributes": attributes}}}});
    let stored = json!({"mode": "managed", "type": "acme_box", "name": "b", "instances": [{"attributes": {"id": "a", "size": 3}}]});
    let sandbox = Sandbox::new()
        .file("main.tf", "resource \"acme_box\" \"b\" {}\nresource \"null_resource\" \"c\" { count = length(acme_box.b.id) }\n")
        .file("acme.json", json!({"provider_schemas": {"acme/acme": schemas}}).to_string())
        .file("terraform.tfstate", json!({"version": 4, "resources": [stored]}).to_string());
    assert_eq!(
        sandbox.run("plan --terraform 1 --schema acme.json --format json").json()["outcome"],
        "staged"
    );
}
