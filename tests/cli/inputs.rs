use itertools::Itertools;

use crate::sandbox::{Sandbox, snapshot};

const MODULE: &str = r#"variable "size" {
  type = number
}
variable "name" {
  type = string
}
variable "zone_id" {
  type    = string
  default = null
}
variable "key_id" {
  type    = string
  default = ""
}
variable "subnets" {
  type = list(string)
}
variable "members" {
  type = list(string)
}
variable "rules" {
  type = map(object({ enabled = bool, port = number, note = string }))
}
variable "settings" {
  type    = map(string)
  default = {}
}
variable "jobs" {
  type    = any
  default = {}
}
variable "create_alarms" {
  type    = bool
  default = false
}
variable "alarms" {
  type    = map(string)
  default = {}
}
resource "null_resource" "node" {
  count    = var.size
  triggers = { name = var.name }
}
resource "null_resource" "record" {
  count = var.zone_id == null ? 0 : 1
}
resource "null_resource" "grant" {
  count = var.key_id == "" ? 0 : 1
}
resource "null_resource" "route" {
  count = length(var.subnets)
}
resource "null_resource" "member" {
  for_each = toset(var.members)
}
resource "null_resource" "rule" {
  for_each = { for name, rule in var.rules : name => rule if rule.enabled }
}
resource "null_resource" "spare" {
  count = lookup(var.settings, "spares", 0)
}
resource "null_resource" "job" {
  for_each = { for name, job in var.jobs : name => job.command if try(job.create, true) }
}
resource "null_resource" "alarm" {
  for_each = var.create_alarms ? var.alarms : {}
}
"#;

#[test]
fn each_format() {
    let sandbox = Sandbox::new().file("main.tf", MODULE);
    for format in ["text", "markdown", "json"] {
        snapshot(&format!("inputs/{format}"), sandbox.run(&format!("inputs --format {format}")));
    }
}

fn needs(sandbox: &Sandbox, flags: &str) -> String {
    let answer = sandbox.run(&format!("inputs --format json {flags}")).json();
    let inputs = answer["inputs"].as_array().unwrap().iter();
    inputs.map(|input| format!("{}={}", input["name"], input["need"])).join(" ").replace('"', "")
}

#[test]
fn a_given_value_settles_a_condition() {
    let sandbox = Sandbox::new().file("main.tf", MODULE);
    assert!(needs(&sandbox, "").ends_with(" alarms=nothing"));
    assert!(needs(&sandbox, "--var create_alarms=true").ends_with(" alarms=keys"));
}

#[test]
fn before_refinements_a_null_check_needs_the_value() {
    let sandbox = Sandbox::new().file("main.tf", MODULE);
    assert!(needs(&sandbox, "--terraform 1.6.0").contains(" zone_id=null key_id=empty subnets=length "));
    assert!(needs(&sandbox, "--terraform 1.5.7").contains(" zone_id=value key_id=value subnets=length "));
}

#[test]
fn on_0_11() {
    let main = r#"variable "subnets" {
  type = "list"
}
variable "groups" {
  type = "list"
}
variable "names" {
  type = "list"
}
resource "aws_instance" "node" {
  count                  = "${length(var.subnets)}"
  vpc_security_group_ids = "${var.groups}"
  security_groups        = ["${var.names}"]
}
"#;
    snapshot("inputs/0.11", Sandbox::new().file("main.tf", main).run("inputs --terraform 0.11"));
}

#[test]
fn a_name_stays_in_its_cell() {
    let main = r#"variable "a" {
  type = object({ "x|`<b>" = number })
}
resource "null_resource" "b" {
  count = var.a["x|`<b>"]
}
"#;
    let table = Sandbox::new().file("main.tf", main).run("inputs --format markdown").stdout;
    assert!(table.contains("| `` a.x\\|`<b> `` | its value |"), "{table}");
}

#[test]
fn a_module_with_no_variables_says_so() {
    let said = Sandbox::new().file("main.tf", "resource \"null_resource\" \"a\" {}\n").run("inputs").stdout;
    assert!(said.ends_with(": this module has no inputs\n"), "{said}");
}
