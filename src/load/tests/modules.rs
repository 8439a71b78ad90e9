use serde_json::{Value as Json, json};

use super::{Given, given};

const MANIFEST: &str = ".terraform/modules/modules.json";

fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n")
}

fn versioned(name: &str, version: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"x/net/aws\"\n  version = \"{version}\"\n}}\n")
}

impl Given {
    fn installed(self, records: &[Json]) -> Self {
        self.file(MANIFEST, json!({ "Modules": records }).to_string())
    }
}

#[test]
fn a_path_is_relative_to_the_caller() {
    let folder =
        given(&[("main.tf", &call("a", "./m/a")), ("m/a/main.tf", &call("b", "../b")), ("m/b/main.tf", "")]);
    for release in ["0.11", "1"] {
        assert_eq!(folder.files(release), "main.tf m/a/main.tf m/b/main.tf");
    }
    assert_eq!(folder.read_as("1").modules[2].path, "m/b");
    assert!(std::path::Path::new(&folder.read_as("0.11").modules[2].path).is_absolute());
}

#[test]
fn later_releases_find_a_module_by_its_calls() {
    let folder = given(&[
        ("main.tf", &versioned("a", "~> 1.0")),
        (".terraform/modules/a/main.tf", &(call("b", "github.com/x/y//sub?ref=v1") + &call("c", "./c"))),
        (".terraform/modules/a/c/main.tf", ""),
        (".terraform/modules/a.b/sub/main.tf", ""),
    ])
    .installed(&[
        json!({"Key": "a.b", "Source": "git::https://github.com/x/y.git//sub?ref=v1", "Dir": ".terraform/modules/a.b/sub"}),
        json!({"Key": "", "Source": "", "Dir": "."}),
        json!({"Key": "1.a;x/net/aws.1.0.0", "Source": "x/net/aws", "Version": "1.0.0", "Dir": "left/by/0.11"}),
        json!({"Key": "a", "Source": "registry.terraform.io/x/net/aws", "Version": "1.2.0", "Dir": ".terraform/modules/a"}),
    ]);
    let files = folder.files("1").replace(".terraform/modules/", "");
    assert_eq!(files, "main.tf a/main.tf a.b/sub/main.tf a/c/main.tf");
    assert!(folder.read_as("1").modules.iter().map(|module| module.downloaded).eq([false, true, true, true]));
}

#[test]
fn release_0_11_shares_a_registry_module_and_keys_the_rest_by_source() {
    let folder = given(&[
        ("main.tf", &(versioned("a", "~> 1.0") + &versioned("other", "1.2.0"))),
        ("one/net-1/main.tf", &call("b", "git::https://example.com/b.git")),
        ("two/main.tf", ""),
        ("git/main.tf", ""),
    ])
    .installed(&[
        json!({"Key": "1.a;x/net/aws.1.2.0", "Source": "x/net/aws", "Version": "1.2.0", "Dir": "one", "Root": "net-1"}),
        json!({"Key": "1.z;x/net/aws.2.0.0", "Source": "x/net/aws", "Version": "2.0.0", "Dir": "two", "Root": ""}),
        json!({"Key": "1.a#1.2.0;x/net/aws|b;git::https://example.com/b.git", "Dir": "git"}),
    ]);
    assert_eq!(folder.files("0.11"), "main.tf one/net-1/main.tf one/net-1/main.tf git/main.tf");
    let expected = "module.other.module.b is not installed, so nothing inside it is analysed";
    assert_eq!(
        folder.findings("0.11"),
        [format!("warning[module-not-installed] one/net-1/main.tf:2:12: {expected}")]
    );
}

#[test]
fn a_record_of_another_source_or_version_is_not_an_installation() {
    for (text, source) in [
        (versioned("a", "2.0.0"), "x/net/aws"),
        (versioned("a", "1.0.0"), "x/db/aws"),
        (call("a", "git::https://example.com/a?ref=v2"), "git::https://example.com/a?ref=v2.1"),
    ] {
        let record = json!({"Key": "a", "Source": source, "Version": "1.0.0", "Dir": "a"});
        let project = given(&[("main.tf", &text), ("a/main.tf", "")]).installed(&[record]).read_as("1");
        assert_eq!(project.modules.len(), 1, "{source}");
        assert_eq!(project.findings[0].help, ["run `terraform init`, and then tfstage again"]);
    }
}

#[test]
fn the_data_folder_can_move() {
    let manifest = json!({"Modules": [{"Key": "a", "Source": "x/net/aws", "Dir": "data/modules/a"}]});
    let folder = given(&[("main.tf", &call("a", "x/net/aws")), ("data/modules/a/main.tf", "")])
        .file("data/modules/modules.json", manifest.to_string());
    assert_eq!(folder.files("1"), "main.tf");
    assert_eq!(folder.env("TF_DATA_DIR", "data").files("1"), "main.tf data/modules/a/main.tf");
}

#[test]
fn only_recent_releases_work_out_a_source() {
    let folder = given(&[("main.tf", &call("a", "./${local.name}")), ("a/main.tf", "")]);
    for (release, is_taken) in [("1.15", true), ("tofu-1.8.0", true), ("1.14.0", false), ("0.11", false)] {
        let project = folder.load(Some(release), &|_, _| vec![Some("./a".into())]).unwrap();
        assert_eq!((project.findings.is_empty(), project.modules.len() == 2), (is_taken, is_taken));
    }
}

#[test]
fn a_wrong_call_is_placed() {
    for release in ["0.11", "1"] {
        assert_eq!(
            given(&[("main.tf", &call("a", "./a")), ("a/main.tf", &call("b", "../"))]).findings(release),
            ["error[cycle] a/main.tf:2:12: module.a.module.b calls itself without end"]
        );
        assert_eq!(
            given(&[("main.tf", &call("a", "./a"))]).findings(release),
            ["error[invalid-configuration] main.tf:2:12: there is no folder `./a` for module.a"]
        );
    }
}

#[test]
fn a_cut_off_manifest_is_named() {
    assert_eq!(
        given(&[("main.tf", ""), (MANIFEST, r#"{"Modules": ["#)]).failure("1"),
        format!(
            "cannot read {MANIFEST}: EOF while parsing a list at line 1 column 13; \
             `terraform init` writes it again"
        )
    );
}
