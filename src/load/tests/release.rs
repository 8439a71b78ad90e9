use super::{Given, given};

const EITHER: &str = "resource \"a_b\" \"c\" {}\n";

fn found(folder: &Given) -> String {
    let project = folder.detected();
    format!("{} from {}", project.release, project.release_origin)
}

fn requiring(constraint: &str) -> Given {
    given(&[("main.tf", &format!("terraform {{\n  required_version = \"{constraint}\"\n}}\n"))])
}

#[test]
fn a_version_manager_comes_first() {
    for (name, text, release) in [
        (".terraform-version", "0.11.7\r\n", "0.11.7"),
        (".terraform-version", "\u{feff}# why\nv1.5.7", "1.5.7"),
        (".terraform-version", "latest:^0.12", "0.12.31"),
        (".opentofu-version", "1.8.2\n", "tofu-1.8.2"),
        (".tool-versions", "terraform-docs 0.16.0\nterraform\t1.3.9 1.2.0 # old\n", "1.3.9"),
        ("mise.toml", "[tools]\n\"aqua:hashicorp/terraform\" = \"1.9.8\"", "1.9.8"),
        (".mise.toml", "[tools]\nopentofu = { version = \"1.9.1\" }", "tofu-1.9.1"),
    ] {
        assert_eq!(found(&given(&[("main.tf", EITHER), (name, text)])), format!("{release} from {name}"));
    }
}

#[test]
fn the_nearest_pin_counts_if_the_configuration_allows_it() {
    let mut folder = given(&[("a/b/main.tf", EITHER), (".terraform-version", "1.0.0")])
        .file("a/.tool-versions", "terraform 1.1.0");
    folder.request.folder.push("a/b");
    assert_eq!(found(&folder), "1.1.0 from .tool-versions");
    let folder = requiring("~> 0.11.7").file(".terraform-version", "1.5.7");
    assert_eq!(found(&folder), "0.11.14 from required_version");
}

#[test]
fn required_version_gives_the_newest_that_it_allows() {
    for (constraint, release) in [("< 0.12", "0.11.14"), ("~> 0.12.6", "0.12.31"), (">= 1.3, < 1.6", "1.5.7")]
    {
        assert_eq!(found(&requiring(constraint)), format!("{release} from required_version"));
    }
    assert_eq!(
        requiring("< 0.12").findings("1"),
        ["note[invalid-configuration] main.tf:2:22: Terraform 1.15.5 does not meet this `required_version`"]
    );
}

#[test]
fn the_state_counts_unless_the_code_has_moved_on() {
    let state = r#"{"version": 3, "terraform_version": "0.11.13", "modules": []}"#;
    let folder = given(&[("main.tf", EITHER), ("terraform.tfstate", state)]);
    assert_eq!(found(&folder), "0.11.13 from the state");
    assert_eq!(found(&folder.file("more.tf", "locals {\n  a = a_b.c.id\n}")), "1.15.5 from the syntax");
}

#[test]
fn opentofu_leaves_signs() {
    assert_eq!(found(&given(&[("main.tofu", EITHER)])), "tofu-1.11.5 from the .tofu files");
    let lock = (".terraform.lock.hcl", "provider \"registry.opentofu.org/hashicorp/null\" {}");
    assert_eq!(found(&given(&[("main.tf", EITHER), lock])), "tofu-1.11.5 from .terraform.lock.hcl");
}

#[test]
fn the_syntax_decides_the_rest() {
    for (text, release) in [
        (EITHER, "1.15.5"),
        ("locals {\n  a = \"${var.b}\"\n}", "0.11.14"),
        ("variable \"a\" {\n  type = \"list\"\n}", "0.11.14"),
        ("locals {\n  a = \"${jsondecode(var.b)}\"\n}", "1.15.5"),
        ("locals {\n  a = list(var.b)\n}", "0.12.31"),
        // A slip is reported in the language that reads furthest.
        ("locals {\n  a = [for b in var.c : b]\n  d = \n}", "1.15.5"),
        ("locals {\n  \"a\" = \"${var.b}\"\n  d = \"\n}", "0.11.14"),
    ] {
        assert_eq!(found(&given(&[("main.tf", text)])), format!("{release} from the syntax"), "{text}");
    }
}
