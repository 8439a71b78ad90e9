use itertools::Itertools;

use crate::sandbox::{Sandbox, snapshot};

const CHAIN: &str = r#"resource "random_integer" "size" {
  min = 1
  max = 3
}
locals {
  size = random_integer.size.result
}
module "pool" {
  source = "./pool"
  size   = local.size
}
resource "random_pet" "name" {
  depends_on = [module.pool]
}
resource "null_resource" "record" {
  for_each = toset([random_pet.name.id])
}
resource "null_resource" "report" {
  depends_on = [null_resource.record, random_pet.name]
}
"#;

const POOL: &str = r#"variable "size" {}
resource "null_resource" "node" {
  count = var.size
}
resource "null_resource" "disk" {
  count = var.size
}
"#;

fn chain() -> Sandbox {
    Sandbox::new().file("main.tf", CHAIN).file("pool/main.tf", POOL)
}

#[test]
fn each_format() {
    for format in ["dot", "mermaid", "html"] {
        snapshot(&format!("graph/{format}"), chain().run(&format!("graph --format {format}")));
    }
}

#[test]
fn all_adds_resources_and_no_implied_arrow() {
    snapshot("graph/all", chain().run("graph --format mermaid --all"));
}

#[test]
fn with_no_stages() {
    let bodies = ["", "count = length(timestamp())", "count = var.missing"];
    let runs = bodies.map(|body| {
        let main = format!("resource \"null_resource\" \"a\" {{\n{body}\n}}\n");
        Sandbox::new().file("main.tf", main).run("graph --format mermaid")
    });
    snapshot("graph/no_stages", runs.iter().format("\n"));
}

#[test]
fn names_stay_text() {
    let main = r#"resource "random_id" "_a_" {
  byte_length = 1
}
resource "acme_thing" "b" {}
resource "null_resource" "c" {
  count = length(acme_thing.b["<b>\"&\\N"]) + length(random_id._a_.hex) # </pre><script>
}
"#;
    let sandbox = Sandbox::new().file("<i>/main.tf", main);
    let [dot, mermaid, html] = ["dot", "mermaid", "html"]
        .map(|format| sandbox.run(&format!("graph '<i>' --format {format}")).stdout);
    assert!(dot.contains(r#".&lt;b&gt;"&amp;\\N"#), "{dot}");
    assert!(
        mermaid.contains(".#60;b#62;#34;#38;#92;N") && mermaid.contains("random_id.#95;a#95;"),
        "{mermaid}"
    );
    assert!(
        !html.contains("<b>") && !html.contains("<i>") && html.matches("<script>").count() == 1,
        "{html}"
    );
}
