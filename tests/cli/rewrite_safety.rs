//! `fix` and `migrate` change no value of any root, lose no file and show no secret.

use std::{collections::BTreeMap, fs, path::PathBuf};

use crate::sandbox::{Ran, Sandbox, snapshot};

const SECRET: &str = "walrus-91";
/// Only 0.11 takes it.
const OLD: &str = "resource \"null_resource\" \"old\" {\n  triggers {\n    a = \"b\"\n  }\n}\n";
/// Only later releases take it.
const NEW: &str = "locals {\n  workspace = terraform.workspace\n}\n";
/// Both take it, and give other values.
const EITHER: &str =
    "resource \"null_resource\" \"either\" {\n  triggers = {\n    half = \"${7 / 2}\"\n  }\n}\n";
const CALL: &str = "module \"m\" {\n  source = \"../m\"\n}\n";
const COLLAPSED: &str = r#"resource "random_pet" "a" {}
resource "random_shuffle" "b" {
  input = "${concat(list("x"), list(random_pet.a.id))}"
}
"#;

fn repository() -> Sandbox {
    Sandbox::new().file(".git/HEAD", "")
}

/// A root for 0.11 that stores a value.
fn storing(declarations: &str, value: &str) -> String {
    format!(
        "{declarations}\nresource \"null_resource\" \"a\" {{\n  triggers {{\n    value = \"{value}\"\n  }}\n}}\n"
    )
}

fn with_map(name: &str, default: &str) -> String {
    storing(
        &format!("variable \"{name}\" {{\n  default = {{ {default} }}\n}}"),
        &format!("${{jsonencode(var.{name})}}"),
    )
}

fn contents(sandbox: &Sandbox) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(sandbox.path("")).into_iter().map(Result::unwrap);
    entries.filter_map(|it| Some((it.path().to_owned(), fs::read(it.path()).ok()?))).collect()
}

/// Requires that the command fails with these words and changes no file, with and without `--write`.
#[track_caller]
fn refused(sandbox: &Sandbox, command: &str, words: &str) -> Ran {
    let before = contents(sandbox);
    let [json, shown, ran] =
        ["--format json", "", "--write"].map(|flag| sandbox.run(&format!("{command} {flag}")));
    assert!(ran.code != 0 && ran.stderr.contains(words) && shown.stdout.is_empty(), "{ran}{shown}");
    assert!(!format!("{ran}{json}").contains(SECRET), "{ran}{json}");
    assert_eq!(contents(sandbox), before);
    ran
}

/// Requires that the command changes just these files, and leaves nothing behind.
#[track_caller]
fn writes(sandbox: &Sandbox, command: &str, files: &[&str]) -> Ran {
    let before = contents(sandbox);
    let ran = sandbox.run(&format!("{command} --write"));
    let changed = contents(sandbox).into_iter().filter(|(path, text)| before.get(path) != Some(text));
    let expected: Vec<_> = files.iter().map(|it| sandbox.path(it)).collect();
    assert_eq!(changed.map(|it| it.0).collect::<Vec<_>>(), expected, "{ran}");
    assert!(!ran.to_string().contains(SECRET), "{ran}");
    ran
}

#[test]
fn a_module_is_migrated_with_all_its_roots_or_not_at_all() {
    let sandbox = repository()
        .file("web/main.tf", CALL)
        .file(".ci/batch/main.tf", "module \"between\" {\n  source = \"../../between\"\n}\n")
        .file("between/main.tf", CALL)
        .file("m/main.tf", OLD);
    snapshot("migrate/shared_module", refused(&sandbox, "migrate web", "does not suit .ci/batch\n"));
    refused(&sandbox, "migrate m", "does not suit .ci/batch, web\n");
    fs::rename(sandbox.path(".ci"), sandbox.path("ci")).unwrap();
    writes(&sandbox, "migrate --recursive", &["m/main.tf"]);
}

#[test]
fn outside_git_a_root_that_is_left_behind_is_named() {
    let sandbox = Sandbox::new().file("web/main.tf", CALL).file("batch/main.tf", CALL).file("m/main.tf", OLD);
    let ran = writes(&sandbox, "migrate web", &["m/main.tf"]);
    assert!(ran.code == 2 && ran.stderr.contains("0.11 runs it in batch too"), "{ran}");
}

#[test]
fn an_error_holds_back_each_root_that_shares_a_changed_file() {
    let sandbox = repository()
        .file("a/main.tf", CALL)
        .file("a/slip.tf", "a = = 1")
        .file("b/main.tf", format!("{CALL}{OLD}"))
        .file("c/main.tf", OLD)
        .file("m/main.tf", OLD);
    let ran = writes(&sandbox, "migrate --recursive", &["c/main.tf"]);
    assert!(ran.stderr.contains("nothing of b is written, since it shares m/main.tf with a"), "{ran}");

    let caller = format!("{CALL}{OLD}");
    let sandbox =
        repository().file("a/main.tf", &caller).file("b/main.tf", &caller).file("m/main.tf", "a = = 1");
    refused(&sandbox, "migrate --recursive", "module.m has an error");
}

#[test]
fn each_sign_of_a_later_release_keeps_a_root_and_its_modules() {
    let state = r#"{"version": 4, "terraform_version": "0.12.31"}"#;
    for (file, text) in [
        ("new/outputs.tf", NEW),
        ("new/versions.tf", "terraform {\n  required_version = \">= 0.12\"\n}\n"),
        ("new/versions.tf", "terraform {\n  required_providers {\n    null = \"~> 3.0\"\n  }\n}\n"),
        ("new/.terraform.lock.hcl", ""),
        ("new/.terraform-version", "1.5.7"),
        ("new/.tfstage.toml", "terraform = \"1.5\""),
        ("new/.terraform/providers/a", ""),
        ("new/.terraform/modules/modules.json", r#"{"Modules": [{"Key": "", "Dir": "."}]}"#),
        ("new/terraform.tfstate", state),
        ("new/terraform.tfstate.d/live/terraform.tfstate", state),
        ("live/terragrunt.hcl", "terraform {\n  source = \"..//new\"\n}\n"),
        ("live/terragrunt.hcl", "terraform {\n  source = \"${get_repo_root()}//new\"\n}\n"),
        ("m/outputs.tf", NEW),
    ] {
        let sandbox = repository().file("new/main.tf", format!("{CALL}{EITHER}")).file("m/main.tf", EITHER);
        let sandbox = sandbox.file("old/main.tf", OLD).file(file, text);
        assert_eq!(writes(&sandbox, "migrate --recursive", &["old/main.tf"]).code, 0, "{file}");
        writes(&sandbox, "migrate new", &[]);
        writes(&sandbox, "migrate m", &[]);
    }
}

#[test]
fn a_pin_gives_way_to_old_code_to_an_old_state_and_to_the_flag() {
    let pinned = || repository().file(".terraform-version", "0.12.31").file("main.tf", EITHER);
    refused(&pinned(), "migrate", "as .terraform-version shows");
    writes(&pinned(), "migrate --terraform 0.11", &["main.tf"]);
    writes(&pinned().file("old.tf", OLD), "migrate", &["main.tf", "old.tf"]);
    let state = r#"{"version": 3, "terraform_version": "0.11.14"}"#;
    writes(&pinned().file("terraform.tfstate", state), "migrate", &["main.tf"]);
}

#[test]
fn a_given_state_says_which_release_runs_a_root() {
    let sandbox = || repository().file("main.tf", EITHER).file(".terraform-version", "0.12.31");
    let later = sandbox().stdin(r#"{"version": 4, "terraform_version": "0.12.31"}"#);
    writes(&later, "migrate --terraform 0.11 --state -", &[]);
    let legacy = sandbox().stdin(r#"{"version": 3, "terraform_version": "0.11.14"}"#);
    writes(&legacy, "migrate --state -", &["main.tf"]);
}

#[test]
fn a_map_from_the_environment_still_merges_over_its_default() {
    let main = with_map("a", "own = 1") + "locals {\n  o = \"${null_resource.a.triggers.value}\"\n}\n";
    let sandbox = repository().file("main.tf", main).env("TF_VAR_a", &format!("{{ given = \"{SECRET}\" }}"));
    assert_eq!(writes(&sandbox, "migrate", &["main.tf"]).code, 0);
    assert!(!sandbox.read("main.tf").contains(SECRET));
    let ran = sandbox.run(r#"eval local.o --terraform 0.12 --var 'a={ given = "2" }'"#);
    assert!(ran.stdout.replace('\\', "").contains(r#"{"given":"2","own":"1"}"#), "{ran}");
}

#[test]
fn old_code_in_a_later_folder_is_rewritten_by_itself() {
    let sandbox = repository().file("either.tf", EITHER).file("new.tf", NEW).file("old.tf", OLD);
    let ran = writes(&sandbox, "migrate", &["old.tf"]);
    assert!(ran.code == 2 && ran.stderr.contains("depend on either.tf and new.tf are not compared"), "{ran}");
}

#[test]
fn a_module_that_a_later_root_calls_stays_and_is_compared() {
    let sandbox =
        repository().file("new/main.tf", format!("{CALL}{NEW}")).file("old/main.tf", format!("{CALL}{OLD}"));
    let sandbox = sandbox.file("m/main.tf", EITHER);
    for command in ["migrate old", "migrate --recursive"] {
        refused(&sandbox, command, "m/main.tf stays as it is for new");
    }
    writes(&sandbox.file("m/main.tf", EITHER.replace('7', "8")), "migrate old", &["old/main.tf"]);
}

#[test]
fn a_template_stays_while_anything_else_reads_it() {
    let old = r#"provider "template" { version = "~> 1.0" }
data "template_file" "a" { template = "${file("${path.module}/../t/a.sh")}" }
"#;
    let sandbox = || repository().file("old/main.tf", old).file("t/a.sh", "echo $$\n");
    for value in [
        r#"templatefile("../t/a.sh", {})"#,
        r#""${filemd5("${path.module}/../t/${var.name}")}""#,
        r#"file(format("%s/a.sh", "../t"))"#,
        r#""${path.module}/../t""#,
    ] {
        let other = format!("variable \"name\" {{}}\noutput \"o\" {{\n  value = {value}\n}}\n");
        let sandbox = sandbox().file("other/main.tf", other);
        refused(&sandbox, "migrate old", "t/a.sh does not suit other");
        sandbox.run("migrate --recursive --write");
        assert_eq!(sandbox.read("t/a.sh"), "echo $$\n");
    }
    refused(&sandbox().file("two/main.tf", old.replace("1.0", "2.1")), "migrate old", "does not suit two");
    let alike = sandbox().file("one/main.tf", old);
    writes(&alike, "migrate --recursive", &["old/main.tf", "one/main.tf", "t/a.sh"]);
}

#[test]
fn a_variable_file_suits_each_root_that_is_given_it() {
    let sandbox = |other: &str| {
        repository()
            .file(".tfstage.toml", "var-files = [\"common.tfvars\"]")
            .file("common.tfvars", "a = {\n  given = \"1\"\n}\n\nb = {\n  given = \"2\"\n}\n")
            .file("one/main.tf", with_map("a", "own = \"one\""))
            .file("two/main.tf", with_map(other, "own = \"two\""))
    };
    refused(&sandbox("a"), "migrate one", "common.tfvars does not suit two");
    refused(&sandbox("a"), "migrate --recursive", "common.tfvars does not suit two");
    writes(&sandbox("b"), "migrate one", &["common.tfvars", "one/main.tf"]);
    let together = sandbox("b");
    writes(&together, "migrate --recursive", &["common.tfvars", "one/main.tf", "two/main.tf"]);
    assert_eq!(
        together.read("common.tfvars"),
        "a = {\n  given = \"1\"\n  own   = \"one\"\n}\n\nb = {\n  given = \"2\"\n  own   = \"two\"\n}\n"
    );
}

#[cfg(unix)]
#[test]
fn linked_code_gets_one_text_for_all_its_roots() {
    let sandbox = repository()
        .file("common.tf.in", storing("", "on=${local.on}"))
        .file("a/main.tf", "locals {\n  on = true\n}\n")
        .file("b/main.tf", "locals {\n  on = \"yes\"\n}\n");
    for root in ["a", "b"] {
        std::os::unix::fs::symlink("../common.tf.in", sandbox.path(root).join("common.tf")).unwrap();
    }
    refused(&sandbox, "migrate a", "does not suit b");
    assert_eq!(sandbox.run("migrate --recursive --write").code, 0);
    assert!(sandbox.read("common.tf.in").contains("\"on=${local.on}\""));
    assert!(sandbox.read("a/main.tf").starts_with("locals {\n  on = \"1\"\n}\n"));
}

#[test]
fn fix_keeps_brackets_from_a_later_root() {
    let sandbox = repository().file("old/main.tf", CALL).file("m/main.tf", COLLAPSED);
    let sandbox = sandbox.file("new/main.tf", CALL).file("new/.terraform.lock.hcl", "");
    for command in ["fix old", "fix --recursive", "fix --recursive --terraform 0.11"] {
        refused(&sandbox, command, "m/main.tf does not suit new");
    }
    fs::rename(sandbox.path("old/main.tf"), sandbox.path("old/main.off")).unwrap();
    assert_eq!(writes(&sandbox, "fix --recursive", &[]).code, 0);
    fs::remove_file(sandbox.path("new/.terraform.lock.hcl")).unwrap();
    writes(&sandbox, "fix new", &["m/main.tf"]);
}

#[test]
fn fix_binds_no_name_that_another_root_passes() {
    let root = |more: &str| {
        format!(
            "variable \"v\" {{}}\noutput \"o\" {{\n  value = templatefile(\"../a.tpl\", {{ all = [1]{more} }})\n}}\n"
        )
    };
    let sandbox =
        repository().file("a.tpl", "%{ for it in all }${index}%{ endfor }").file("a/main.tf", root(""));
    let sandbox = sandbox.file("b/main.tf", root(", index = var.v"));
    refused(&sandbox, "fix a", "a.tpl does not suit b");
    writes(&sandbox.file("b/main.tf", root("")), "fix a", &["a.tpl"]);
}

#[test]
fn fix_compares_values_too() {
    let main = COLLAPSED.replace(
        r#"concat(list("x"), list(random_pet.a.id))"#,
        r#"list(list("x", "y"), list(random_pet.a.id))"#,
    );
    refused(
        &repository().file("main.tf", main),
        "fix --terraform 0.11",
        "would change random_shuffle.b.input",
    );
}

#[test]
fn a_value_from_outside_may_be_negative_a_string_or_not_ascii() {
    let declarations = "variable \"n\" { default = 4 }\nvariable \"on\" { default = true }\nvariable \"s\" { default = \"a\" }";
    let main = storing(declarations, "${var.n / 3} ${var.on} ${var.on == 1} ${length(var.s)}");
    let sandbox = repository()
        .file("main.tf", format!("{main}locals {{\n  o = \"${{null_resource.a.triggers.value}}\"\n}}\n"));
    writes(&sandbox, "migrate", &["main.tf"]);
    for (flags, value) in [("", "1 1 true 1"), ("--var n=-4 --var on=true --var s=é", "-1 true false 2")] {
        let ran = sandbox.run(&format!("eval local.o --terraform 0.12 {flags}"));
        assert!(ran.stdout.contains(&format!("\"{value}\"")), "{ran}");
    }
}

#[test]
fn a_variable_file_anywhere_in_the_repository_is_rewritten_and_compared() {
    let sandbox = repository()
        .file("app/main.tf", storing("variable \"on\" {}", "on=${var.on}"))
        .file("values/live.tfvars", "on = false\n")
        .file("values/test.tfvars", "on = \"no\"\n")
        .file("values/other.tfvars", "unrelated {}\n");
    writes(&sandbox, "migrate app", &["app/main.tf", "values/live.tfvars"]);
    assert_eq!(sandbox.read("values/live.tfvars"), "on = \"0\"\n");

    let main = storing("variable \"form\" { default = \"%s\" }", "${format(var.form, \"7\")}");
    let sandbox =
        repository().file("app/main.tf", main).file("live.tfvars", format!("form = \"{SECRET}%d\"\n"));
    refused(&sandbox, "migrate app", "this is with the values of live.tfvars");
}

#[test]
fn files_that_may_be_given_together_get_a_note_until_they_are_named() {
    let sandbox = repository()
        .file("app/.tfstage.toml", "var-files = [\"../usual.vars\"]")
        .file("app/main.tf", with_map("a", ""))
        .file("usual.vars", "a {}\n")
        .file("common.tfvars", "a = { team = \"x\" }\n")
        .file("live.tfvars", "a = { stage = \"y\", team = \"x\" }\n");
    let shown = sandbox.run("migrate app");
    assert!(shown.stderr.contains("common.tfvars lacks keys of var.a that live.tfvars has"), "{shown}");
    let command = "migrate app --var-file live.tfvars --var-file common.tfvars";
    writes(&sandbox, command, &["app/main.tf", "common.tfvars", "usual.vars"]);
    assert!(sandbox.read("common.tfvars").contains("stage"));
}

#[test]
fn a_downloaded_module_does_not_stop_the_comparison() {
    let main = storing("variable \"form\" { default = \"%03d\" }", "${format(var.form, \"7\")}");
    let manifest =
        r#"{"Modules": [{"Key": "1.m;git::https://example.com/m", "Dir": ".terraform/modules/m"}]}"#;
    let sandbox = repository()
        .file("main.tf", format!("{main}module \"m\" {{\n  source = \"git::https://example.com/m\"\n}}\n"))
        .file(".terraform/modules/modules.json", manifest)
        .file(".terraform/modules/m/main.tf", OLD.replace("a =", "\"a\" ="));
    refused(&sandbox, "migrate", "would be \"007\" on 0.12");
}

#[test]
fn no_output_shows_a_variable_file_or_an_ignored_one() {
    let sandbox = repository()
        .file(".gitignore", "local.tf\n")
        .file(".gitattributes", "crypt.tf filter=git-crypt diff=git-crypt\n")
        .file("main.tf", with_map("a", "own = \"one\""))
        .file("local.tf", OLD.replace("\"b\"", &format!("\"{SECRET}${{1.0 / 3}}\"")))
        .file("crypt.tf", format!("locals {{\n  a = \"${{\"{SECRET}\"}}\"\n}}\n"))
        .file("terraform.tfvars", format!("# {SECRET}\na {{\n  password = \"{SECRET}\"\n}}\n"))
        .file("live.tfvars.json", format!(r#"{{"a": {{"password": "{SECRET}"}}}}"#));
    assert!(!sandbox.run("migrate --format json").stdout.contains(SECRET));
    let all = ["crypt.tf", "live.tfvars.json", "local.tf", "main.tf", "terraform.tfvars"];
    let ran = writes(&sandbox, "migrate --verbose", &all);
    assert!(
        all.iter().all(|it| ran.stdout.contains(&format!("+++ b/{it}"))) && ran.stderr.contains("local.tf:3"),
        "{ran}"
    );

    let ignored = repository()
        .file(".gitignore", "a.tf")
        .file("a.tf", COLLAPSED.replace("\"x\"", &format!("\"{SECRET}\"")));
    assert!(!ignored.run("fix --format json").stdout.contains(SECRET));
    writes(&ignored, "fix", &["a.tf"]);

    for slip in [format!("a = {SECRET}\n"), format!("a = \"{SECRET}\n")] {
        let sandbox = repository().file("main.tf", OLD).file("terraform.tfvars", slip);
        refused(&sandbox, "migrate", "terraform.tfvars:");
        refused(&sandbox, "fix --terraform 0.11", "terraform.tfvars:");
    }
}

#[test]
fn a_difference_shows_no_value_that_was_given() {
    let main = storing("variable \"form\" {}", "${format(var.form, \"7\")}");
    let sandbox = repository().file("main.tf", main).env("TF_VAR_form", &format!("{SECRET}%d"));
    refused(&sandbox, "migrate", "the values are not shown");
}

#[test]
fn no_entry_is_copied_out_of_a_private_file() {
    let sandbox = || {
        repository()
            .file("main.tf", with_map("a", ""))
            .file("terraform.tfvars", format!("a = {{\n  password = \"{SECRET}\"\n}}\n"))
            .file("site.auto.tfvars", "a = {\n  host = \"db\"\n}\n")
    };
    for (file, rule) in [
        (".gitignore", "terraform.tfvars"),
        (".git/info/exclude", "*.tfvars"),
        (".gitattributes", "terraform.tfvars filter=git-crypt"),
    ] {
        refused(&sandbox().file(file, rule), "migrate", "over entries of terraform.tfvars");
    }
    writes(&sandbox(), "migrate", &["main.tf", "site.auto.tfvars"]);
}

#[test]
fn an_encrypted_file_is_never_rewritten() {
    let sops =
        |name: &str, value: &str| format!(r#"{{"{name}": {value}, "sops": {{"lastmodified": "2019"}}}}"#);
    let cipher = r#""ENC[AES256_GCM,data:AA==,type:str]""#;
    let root = || repository().file("main.tf", with_map("a", "own = \"one\"") + "variable \"b\" {}\n");
    for (name, text) in [
        ("a.tfvars.json", sops("a", &format!(r#"{{"password": {cipher}}}"#))),
        ("a.tfvars.json", sops("b", &cipher.replace("str", "bool"))),
        ("env/a.tfvars", sops("data", cipher)),
        ("terraform.tfvars", "\0GITCRYPT\0\u{1}".into()),
        ("a.tfvars", "$ANSIBLE_VAULT;1.1;AES256\n6231\n".into()),
    ] {
        refused(&root().file(name, text), "migrate", &format!("{name} is encrypted"));
    }
    assert_eq!(writes(&root().file("b.tfvars.json", sops("b", cipher)), "migrate", &["main.tf"]).code, 0);
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_owner_group_and_mode() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    for (command, text) in [("migrate", OLD), ("fix", COLLAPSED)] {
        let sandbox = repository().file("main.tf", text);
        let path = sandbox.path("main.tf");
        // Only root can give a file away. For anyone else, it has to keep the owner that it has.
        let _ = chown(&path, Some(4321), Some(4322));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        let access = || fs::metadata(&path).map(|it| (it.uid(), it.gid(), it.mode())).unwrap();
        let before = access();
        writes(&sandbox, command, &["main.tf"]);
        assert_eq!(access(), before);
    }
}
