use itertools::Itertools;

use crate::sandbox::{Sandbox, snapshot};

const NODES: &str = r#"variable "domain" {}
variable "token" {
  default   = "hunter2"
  sensitive = true
}
data "aws_ami" "base" {}
resource "aws_instance" "node" {
  count = 2
  ami   = data.aws_ami.base.id
}
locals {
  lines     = [for at, node in aws_instance.node : "ubuntu-0${at + 1} ansible_host=${node.public_ip}"]
  inventory = templatefile("hosts.tpl", { lines = local.lines, domain = var.domain })
}
module "site" {
  source   = "./site"
  for_each = toset(["blue", "green"])
  host     = "${each.key}.${aws_instance.node[0].public_ip}"
}
resource "local_file" "inventory" {
  filename = "hosts"
  content  = local.inventory
}
output "inventory" {
  value = local.inventory
}
"#;

const SITE: &str = r#"variable "host" {
  type = string
}
output "url" {
  value = "https://${var.host}/"
}
"#;

fn nodes() -> Sandbox {
    let template = "[${domain}]\n%{ for line in lines }${line}\n%{ endfor ~}\n";
    Sandbox::new().file("main.tf", NODES).file("hosts.tpl", template).file("site/main.tf", SITE)
}

fn transcript(sandbox: &Sandbox, calls: &[&str]) -> String {
    calls.iter().map(|call| sandbox.run(&format!("eval {call}"))).join("\n")
}

#[test]
fn holes_stay_in_place() {
    let calls = [
        "output.inventory",
        "local_file.inventory.content --var domain=example.org",
        "module.site",
        "'join(\",\", aws_instance.node[*].id)'",
        "'upper(local.lines[0])'",
        "'{ n = length(local.lines), ami = aws_instance.node[0].ami, at = timestamp(), s = toset([\"a\"]) }'",
        "var.host --module 'site[\"green\"]'",
        "'\"a\\u001b[2J\"'",
    ];
    snapshot("eval/text", transcript(&nodes(), &calls));
}

#[test]
fn json() {
    let call =
        "'{ n = 1.5, lines = [local.lines[0]], domain = var.domain, token = var.token }' --format json";
    snapshot("eval/json", transcript(&nodes(), &[call]));
}

#[test]
fn wrong_calls() {
    let calls = [
        "local.inventroy",
        "output.inventroy",
        "'1 +'",
        "count.index",
        "var.host --module site",
        "var.host --module 'module.site[\"red\"]'",
        "var.host --module 1",
    ];
    snapshot("eval/wrong_calls", transcript(&nodes(), &calls));
}

#[test]
fn an_invalid_configuration_still_answers_where_it_can() {
    let sandbox = Sandbox::new().file("main.tf", "locals {\n  good = 1\n  bad  = [][0]\n}\n");
    snapshot("eval/invalid", transcript(&sandbox, &["local.good", "local.bad"]));
}

#[test]
fn on_0_11() {
    let main = r#"resource "aws_instance" "node" {
  count = 2
}
data "template_file" "line" {
  count    = 2
  template = "node-$${index} ansible_host=$${ip}"
  vars {
    index = "${count.index}"
    ip    = "${element(aws_instance.node.*.public_ip, count.index)}"
  }
}
locals {
  first = "[web]\n${data.template_file.line.0.rendered}"
  ids   = ["a", "${aws_instance.node.0.id}"]
}
"#;
    let calls =
        ["local.first", "'\"${aws_instance.node.count + 1}\"'", "'${local.ids}'", "aws_instance.node.*.id"];
    let calls = calls.map(|call| format!("{call} --terraform 0.11"));
    snapshot(
        "eval/0.11",
        transcript(&Sandbox::new().file("main.tf", main), &calls.each_ref().map(String::as_str)),
    );
}

#[test]
fn no_secret_is_shown() {
    let main = r#"variable "token" {
  default   = "hunter2"
  sensitive = true
}
resource "random_password" "db" {
  length = 7
  lifecycle {
    ignore_changes = all
  }
}
resource "null_resource" "copy" {
  triggers = { password = random_password.db.result }
}
resource "acme_account" "main" {}
resource "random_id" "new" {
  byte_length = 1
}
output "url" {
  value     = "hunter2@${random_id.new.hex}"
  sensitive = true
}
"#;
    let resource = |kind, name, attributes| serde_json::json!({"mode": "managed", "type": kind, "name": name, "instances": [{"attributes": attributes}]});
    let state = serde_json::json!({"version": 4, "resources": [
        resource("random_password", "db", serde_json::json!({"id": "none", "length": 7, "result": "hunter2"})),
        resource("null_resource", "copy", serde_json::json!({"id": "1", "triggers": {"password": "hunter2"}})),
        resource("acme_account", "main", serde_json::json!({"id": "a-1", "key": "hunter2"})),
    ]});
    let sandbox = Sandbox::new().file("main.tf", main).file("terraform.tfstate", state.to_string());
    let secrets = [
        "var.token",
        "\"x${var.token}${random_id.new.hex}\"",
        "random_password.db",
        "upper(random_password.db.result)",
        "jsonencode(random_password.db)",
        "null_resource.copy.triggers",
        "acme_account.main.key",
        "output.url",
    ];
    for (secret, release) in secrets.iter().cartesian_product(["0.12.31", "1.15.5"]) {
        for format in ["text", "json"] {
            let ran = sandbox.run(&format!("eval '{secret}' --terraform {release} --format {format}"));
            let shown = format!("{}{}", ran.stdout, ran.stderr).to_lowercase();
            let has_hole = shown.contains("sensitive") || shown.contains("unknown");
            assert!(ran.code == 0 && has_hole && !shown.contains("hunter2"), "{ran}");
        }
    }
    assert_eq!(sandbox.run("eval acme_account.main.id").stdout, "\"a-1\"\n");
}

#[test]
fn a_secret_stays_one_in_a_dynamic_block_however_it_is_declared() {
    for flag in ["true", "(true)", "\"1\"", "!false"] {
        let main = format!(
            r#"variable "names" {{
  default   = ["hunter2"]
  sensitive = {flag}
}}
resource "aws_security_group" "a" {{
  dynamic "ingress" {{
    for_each = var.names
    content {{
      description = ingress.value
    }}
  }}
}}
"#
        );
        let ran =
            Sandbox::new().file("main.tf", main).run("eval aws_security_group.a.ingress[*].description");
        assert!(ran.stdout.contains("(sensitive)") && !ran.stdout.contains("hunter2"), "{flag}: {ran}");
    }
}
