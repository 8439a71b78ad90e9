use super::given;

#[test]
fn a_module_is_the_files_of_one_folder_in_name_order() {
    let skipped =
        [".hidden.tf", "old.tf~", "#open.tf#", "inner/c.tf", "x.tftest.hcl", "notes.json", "d.tf/e"];
    let folder = given(&[("b.tf", ""), ("a.tf.json", "{}"), ("B.tf", "")]);
    let folder = skipped.iter().fold(folder, |folder, name| folder.file(name, "{{{"));
    for release in ["0.11", "1", "tofu"] {
        assert_eq!(folder.files(release), "B.tf a.tf.json b.tf");
    }
}

#[test]
fn a_tofu_file_hides_its_twin_from_opentofu_alone() {
    let native = ["a.tf", "a.tofu", "c.tf", "override.tf", "override.tofu"].map(|name| (name, ""));
    let json = ["b.tf.json", "b.tofu.json", "c.tofu.json"].map(|name| (name, "{}"));
    let folder = given(&[native.as_slice(), &json].concat());
    assert_eq!(folder.files("tofu"), "a.tofu b.tofu.json c.tf c.tofu.json override.tofu");
    for release in ["1", "tofu-1.7.10"] {
        assert_eq!(folder.files(release), "a.tf b.tf.json c.tf override.tf");
    }
}

#[test]
fn override_files_come_last_in_name_order() {
    let native = |value| format!("variable \"v\" {{ default = \"{value}\" }}");
    let folder = given(&[("z.tf", &native("z")), ("a_override.tf", &native("a"))]);
    let default = |folder: &super::Given, release| {
        let project = folder.read_as(release);
        assert!(project.findings.is_empty());
        project.modules[0].config.variables[0].default.as_ref().unwrap().as_str().cloned().unwrap()
    };
    assert_eq!([default(&folder, "0.11"), default(&folder, "1")], ["a", "a"]);
    let folder = folder.file("override.tf.json", r#"{"variable": {"v": {"default": "last"}}}"#);
    assert_eq!([default(&folder, "0.11"), default(&folder, "1")], ["last", "last"]);
    assert_eq!(
        folder.file("nooverride.tf", native("n")).findings("1"),
        ["error[invalid-configuration] z.tf:1:1: var.v is declared twice"]
    );
}

#[test]
fn a_syntax_error_hides_what_may_only_follow_from_it() {
    let folder = given(&[("main.tf", "locals {\n  a = \"b\n}\n"), ("override.tf", "locals { a = 1 }")]);
    for release in ["0.11", "1"] {
        let findings = folder.findings(release);
        assert_eq!(findings.len(), 1);
        assert!(findings[0].starts_with("error[syntax] main.tf:2:7: "), "{findings:?}");
    }
}

#[test]
fn a_wrong_folder_is_named() {
    let mut folder = given(&[("inner/main.tf", "")]);
    assert_eq!(folder.failure("1"), "there are no configuration files (*.tf, *.tf.json) in .");
    folder.request.folder.push("inner/main.tf");
    assert_eq!(folder.failure("1"), "inner/main.tf is a file; name the folder that holds the configuration");
    folder.request.folder.set_file_name("absent");
    assert!(folder.failure("1").starts_with("cannot read inner/absent: "));
}

#[test]
fn a_rewritten_file_keeps_its_encoding() {
    let text = "\u{feff}# é\r\n";
    let little: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<_> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.as_bytes(), &text.as_bytes()[3..], &little, &big] {
        let project = given(&[]).file("main.tf", bytes).read_as("1");
        let file = project.modules[0].files[0];
        assert_eq!(project.files.sources.file(file).text, "# é\r\n");
        assert_eq!(project.files.encode(file, "# é\r\n").unwrap(), bytes);
    }
    let project = given(&[]).file("main.tf", b"# \xe9\n").read_as("1");
    assert!(project.files.encode(project.modules[0].files[0], "").is_err());
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_into_a_device() {
    let folder = given(&[("shared/versions.tf", "")]).link("linked name.tf", "shared/versions.tf");
    assert_eq!(folder.files("1"), "linked name.tf");
    let folder = folder.link("zero.tf", "/dev/zero");
    assert_eq!(folder.failure("1"), "cannot read zero.tf: it is not a regular file");
}

#[test]
fn a_recursive_search_passes_over_hidden_and_ignored_folders() {
    let names = ["main.tf", "a/b/x.tf.json", ".terraform/modules/m/main.tf", "vendor/main.tf", "c/README.md"];
    let folder = given(&names.map(|name| (name, ""))).file(".gitignore", "vendor\n");
    let found = crate::load::folders_below(folder.folder.path());
    assert_eq!(found.iter().map(|path| folder.relative(&path.display())).collect::<Vec<_>>(), [".", "a/b"]);
}
