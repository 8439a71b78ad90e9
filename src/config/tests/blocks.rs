use super::{decode, resource, valid};
use crate::release::Release;

#[test]
fn meta_arguments_are_kept_from_the_provider() {
    let quoted =
        ["provider = \"x.y\"", "depends_on = [\"a_b.d\"]", "provisioner \"file\" { when = \"destroy\" }"];
    let bare = ["provider = x.y", "depends_on = [a_b.d]", "provisioner \"file\" { when = destroy }"];
    for (release, items) in [(Release::V0_11, quoted), (Release::V0_12, quoted), (Release::V1, bare)] {
        let decoded =
            valid(release, &[&resource(&[&items[..], &["count = 2", "connection {}", "a = 1"]].concat())]);
        let resource = &decoded.module.resources[0];
        assert_eq!(decoded.items(&resource.body), "a = 1");
        assert_eq!(resource.provider.to_string(), "x.y");
        assert_eq!(resource.depends_on[0].reference.root, "a_b");
        assert!(resource.provisioners[0].on_destroy && resource.connection.is_some());
    }
}

#[test]
fn in_0_11_the_last_scalar_wins_but_the_first_count() {
    let decoded = valid(Release::V0_11, &[&resource(&["count = 2", "count = 3", "a = 1", "a = 2"])]);
    let resource = &decoded.module.resources[0];
    assert_eq!(decoded.items(&resource.body), "a = 2");
    assert_eq!(decoded.text(resource.repetition.expr().unwrap()), "2");
}

#[test]
fn count_is_an_ordinary_argument_of_a_0_11_module() {
    let text = "module \"m\" {\nsource = \"./m\"\ncount = 2\n}";
    assert_eq!(valid(Release::V0_11, &[text]).module.calls[0].arguments[0].name.text, "count");
    assert!(valid(Release::V1, &[text]).module.calls[0].repetition.expr().is_some());
    let refused = decode(Release::V0_12, &[text]).messages;
    assert_eq!(refused, ["Terraform 0.12.31 does not take `count` in a module call"]);
}

#[test]
fn blocks_of_recent_releases() {
    let text = r#"
        moved {
          from = a_b.c[0]
          to   = module.m["k"].a_b.c
        }
        removed { from = module.old }
        import {
          to = a_b.d
          id = "x"
        }
        ephemeral "a_b" "e" {}
        check "up" {
          data "a_b" "f" {}
          assert { condition = true }
        }
    "#;
    let module = valid(Release::V1, &[text]).module;
    let addresses = [&module.moves[0].from, &module.moves[0].to].map(ToString::to_string);
    assert_eq!(addresses, ["a_b.c[0]", r#"module.m["k"].a_b.c"#]);
    assert_eq!(module.imports[0].id.as_str().unwrap(), "x");
    let resources: Vec<_> = module.resources.iter().map(|it| (it.name.to_string(), it.in_check)).collect();
    assert_eq!(resources, [("ephemeral.a_b.e".into(), false), ("data.a_b.f".into(), true)]);
}

#[test]
fn what_is_wrong_or_too_new_is_named() {
    let (old, new) = (Release::V0_11, Release::V1);
    for (release, text, expected) in [
        (old, "moved {}", "Terraform 0.11 has no `moved` at the top level"),
        (new, "future {}", "tfstage does not know `future` at the top level, and passes over it"),
        (new, "a = 1", "`a` is an argument outside any block"),
        (old, r#"data "a" {}"#, r#"this block must start `data "type" "name" {`"#),
        (new, r#"output "o" {}"#, "this `output` block has no `value`"),
        (old, r#"variable "v" { default = "${var.w}" }"#, "a default cannot hold an interpolation"),
        (
            old,
            r#"variable "v" { type = "list", default = "a" }"#,
            "var.v is a list, but its default is a string",
        ),
        (new, r#"variable "v" { type = "list" }"#, "Terraform 1.15.5 does not take a type in quotes"),
        (new, r#"variable "source" {}"#, "since 0.12 a variable cannot be named `source`"),
        (old, &resource(&["for_each = []"]), "Terraform 0.11 has no `for_each`"),
        (
            new,
            &resource(&["count = 1", "for_each = {}"]),
            "a block takes only one of `count`, `for_each` and `enabled`",
        ),
    ] {
        assert_eq!(decode(release, &[text]).messages, [expected]);
    }
}
