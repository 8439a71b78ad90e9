use super::{BOTH, decode, resource, valid};
use crate::release::Release;

#[test]
fn an_argument_replaces_its_namesake_and_a_block_all_of_its_type() {
    let original = resource(&["a = 1", "b = [1]", "rule { n = 1 }", "rule { n = 2 }", "other { n = 3 }"]);
    for release in BOTH {
        let merged = valid(release, &[&original, &resource(&["b = [2]", "rule { n = 4 }", "c = 5"])]);
        let items = merged.items(&merged.module.resources[0].body);
        assert_eq!(items, "a = 1; b = [2]; c = 5; other { n = 3 }; rule { n = 4 }");
    }
}

#[test]
fn a_dynamic_block_counts_as_what_it_makes() {
    let original = resource(&["dynamic \"rule\" {}", "dynamic \"kept\" {}", "tag {}"]);
    let merged = valid(Release::V1, &[&original, &resource(&["rule {}", "dynamic \"tag\" {}"])]);
    assert_eq!(
        merged.items(&merged.module.resources[0].body),
        r#"dynamic "kept" {}; dynamic "tag" {}; rule {}"#
    );
}

#[test]
fn provisioners_are_replaced_as_a_group() {
    let original = resource(&["provisioner \"file\" {}", "provisioner \"local-exec\" {}"]);
    for release in BOTH {
        let merged = valid(release, &[&original, &resource(&["provisioner \"remote-exec\" {}"])]);
        let kinds = merged.module.resources[0].provisioners.iter().map(|each| each.kind.text.as_str());
        assert!(kinds.eq(["remote-exec"]));
    }
}

#[test]
fn later_releases_merge_lifecycle_and_locals_by_name() {
    let original = resource(&["lifecycle { ignore_changes = [a] }"]) + "locals {\na = 1\nb = 2\n}";
    let changes = resource(&["lifecycle { replace_triggered_by = [a_b.d] }"]) + "locals { b = 3 }";
    let merged = valid(Release::V1, &[&original, &changes]);
    let lifecycle = &merged.module.resources[0].lifecycle;
    assert_eq!(lifecycle.ignore_changes, [["a"]]);
    assert_eq!(merged.text(&lifecycle.replace_triggered_by[0]), "a_b.d");
    assert!(merged.module.locals.iter().map(|local| merged.text(&local.value)).eq(["1", "3"]));
}

#[test]
fn only_0_11_adds_a_block_with_no_original() {
    for (changes, address) in [
        (r#"resource "a_b" "c" {}"#, "a_b.c"),
        (r#"module "m" { source = "./m" }"#, "module.m"),
        (r#"variable "v" {}"#, "var.v"),
        (r#"output "o" { value = 1 }"#, "output.o"),
        ("locals { l = 1 }", "local.l"),
    ] {
        let expected = format!("this overrides {address}, which no other file declares");
        assert_eq!(decode(Release::V1, &["", changes]).messages, [expected]);
        let added = valid(Release::V0_11, &["", changes]).module;
        let named = added.variables.len() + added.outputs.len() + added.locals.len();
        assert_eq!(added.resources.len() + added.calls.len() + named, 1);
    }
}

#[test]
fn what_an_override_cannot_change() {
    let changed = decode(Release::V1, &[&resource(&[]), &resource(&["depends_on = [a_b.d]"])]);
    assert_eq!(changed.messages, ["an override cannot change `depends_on`"]);
    assert_eq!(decode(Release::V0_11, &["locals { a = 1 }"; 2]).messages, ["local.a is declared twice"]);
}

#[test]
fn release_0_11_keeps_the_meta_arguments_of_a_resource() {
    let with = |count, name| {
        format!(
            r#"resource "a_b" "c" {{
                count = {count}
                provider = "a.{name}"
                depends_on = ["a_b.{name}"]
                lifecycle {{ ignore_changes = ["{name}"] }}
            }}"#
        )
    };
    for (count, expected) in [(1, "3"), (2, "2")] {
        let merged = valid(Release::V0_11, &[&with(3, "old"), &with(count, "new")]);
        let resource = &merged.module.resources[0];
        assert_eq!(merged.text(resource.repetition.expr().unwrap()), expected);
        assert_eq!(resource.provider.to_string(), "a.old");
        assert_eq!(resource.depends_on[0].reference.steps[0].attribute().unwrap(), "old");
        assert_eq!(resource.lifecycle.ignore_changes, [["old"]]);
    }
}

#[test]
fn release_0_11_matches_a_provider_whatever_its_alias() {
    let texts = ["provider \"a\" {\nalias = \"x\"\nn = 1\n}", "provider \"a\" { n = 2 }"];
    for (release, expected) in [(Release::V0_11, ["n = 2"].as_slice()), (Release::V1, &["n = 1", "n = 2"])] {
        let merged = valid(release, &texts);
        let bodies: Vec<_> = merged.module.providers.iter().map(|each| merged.items(&each.body)).collect();
        assert_eq!(bodies, expected);
    }
}
