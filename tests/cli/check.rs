use itertools::Itertools;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, snapshot};

const FORMATS: [&str; 7] = ["text", "json", "sarif", "github", "gitlab", "junit", "markdown"];

pub const POOL: &str = r#"variable "size" {}
resource "null_resource" "node" {
  count = var.size
}
"#;

pub const DRAWN: &str = r#"resource "random_integer" "size" {
  min = 1
  max = 3
}
module "pool" {
  source = "../../modules/pool"
  size   = random_integer.size.result
}
"#;

const FIXED: &str = "module \"pool\" {\n  source = \"../../modules/pool\"\n  size = 2\n}\n";
const REMOTE: &str = "module \"vpc\" {\n  source = \"example/vpc/aws\"\n}\n";

/// Three roots share a module, and two of them pass it an unknown.
pub fn repository() -> Sandbox {
    Sandbox::new()
        .file("modules/pool/main.tf", POOL)
        .file("envs/dev/main.tf", FIXED)
        .file("envs/prod/main.tf", DRAWN)
        .file("envs/test/main.tf", DRAWN.replace("\"pool\"", "\"workers\""))
}

pub fn roots(sandbox: &Sandbox, arguments: &str) -> Value {
    let report = sandbox.run(&format!("check --format json {arguments}")).json();
    report["roots"].as_array().unwrap().iter().map(|root| root["path"].clone()).collect()
}

#[test]
fn each_format() {
    let sandbox = repository().file("edge/main.tf", REMOTE).file("empty/notes.txt", "");
    for format in FORMATS {
        let ran = sandbox.run(&format!("check --recursive edge empty envs --format {format}"));
        snapshot(&format!("check/{format}"), ran.to_string().replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    }
}

#[test]
fn one_root_ends_with_its_commands() {
    let sandbox = repository();
    let runs = ["check envs/prod/main.tf", "check envs/dev"].map(|arguments| sandbox.run(arguments));
    snapshot("check/one_root", runs.iter().format("\n"));
}

#[test]
fn a_root_is_a_folder_that_no_other_calls() {
    let call = |source: &str| format!("module \"m\" {{\n  source = \"{source}\"\n}}\n");
    let sandbox = repository()
        .file("modules/library/main.tf", POOL)
        .file("ring/a/main.tf", call("../b"))
        .file("ring/b/main.tf", call("../a"))
        .file("old/main.tf", "module m { source = \"inner\", size = 1 }\n")
        .file("old/inner/main.tf", "variable size {}\n")
        .file("json/main.tf.json", r#"{"module": {"m": {"source": "./inner"}}}"#)
        .file("json/inner/main.tf", "")
        .file(".gitignore", "scratch/\n")
        .file("scratch/main.tf", POOL)
        .file("envs/dev/.terraform/modules/m/main.tf", POOL);
    let expected = ["envs/dev", "envs/prod", "envs/test", "json", "modules/library", "old", "ring/a"];
    assert_eq!(roots(&sandbox, "--recursive"), json!(expected));
    assert_eq!(roots(&sandbox, "--recursive ring/b"), json!(["ring/b"]));
}

#[test]
fn exclusions_hold_unless_the_folder_is_named() {
    let sandbox = repository().file(".tfstage.toml", "exclude = ['envs']").file("vars/a.tfvars", "");
    assert_eq!(roots(&sandbox, "--recursive"), json!(["modules/pool"]));
    assert_eq!(roots(&sandbox, "envs/prod/main.tf vars/a.tfvars"), json!([]));
    assert_eq!(roots(&sandbox, "envs/prod"), json!(["envs/prod"]));
    assert_eq!(roots(&sandbox, "--recursive envs"), json!(["envs/dev", "envs/prod", "envs/test"]));
}

#[test]
fn paths_are_relative_and_each_root_counts_once() {
    let sandbox = repository();
    let absolute = shlex::try_quote(sandbox.path("envs/prod").to_str().unwrap()).unwrap().into_owned();
    let report =
        sandbox.run(&format!("check {absolute} ./envs/prod/ envs/prod/main.tf --format json")).json();
    assert_eq!(report["findings"][0]["location"]["file"], "modules/pool/main.tf");
    assert_eq!(report["findings"][0]["roots"], json!(["envs/prod"]));
}

#[test]
fn the_state_is_ignored() {
    let backend = "terraform {\n  backend \"s3\" {}\n}\n";
    let sandbox =
        Sandbox::new().file("a/main.tf", backend).file("b/main.tf", POOL).file("b/terraform.tfstate", "{");
    assert_eq!(sandbox.run("check a b").stdout, "Checked 2 roots: no findings.\n");
}

#[test]
fn a_broken_root_hides_no_other() {
    let sandbox = repository().file("envs/broken/main.tf", "resource {{\n");
    let ran = sandbox.run("check --recursive . absent --format json");
    let report = ran.json();
    assert_eq!(
        (ran.code, &report["errors"], &report["failures"][0]["path"]),
        (1, &json!(2), &json!("absent"))
    );
    assert_eq!(sandbox.run("check envs/broken").code, 1);
}

#[test]
fn each_of_many_roots_takes_the_variables_that_it_declares() {
    let sandbox = repository().file("solo/main.tf", POOL).file("all.tfvars", "other = 1\n");
    let report = sandbox.run("check --recursive --var size=2 --var-file all.tfvars --format json").json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(
        report["roots"][0]["commands"][0],
        "terraform -chdir=./envs/dev apply -var-file=../../all.tfvars"
    );
    assert!(report["roots"][3]["commands"][0].as_str().unwrap().contains("size=2"));
    assert_eq!(sandbox.run("check envs/dev --var size=2").code, 1);
}

#[test]
fn severities_decide_the_exit_code() {
    for (level, code, shown) in
        [("error", 2, true), ("warning", 2, true), ("note", 0, true), ("off", 0, false)]
    {
        let settings =
            format!("rules.unknown-count = 'error'\n[paths.envs.rules]\nunknown-count = '{level}'");
        let ran = repository().file(".tfstage.toml", settings).run("check envs/prod");
        assert_eq!(
            (ran.code, ran.stdout.contains(&format!("{level}[unknown-count]"))),
            (code, shown),
            "{ran}"
        );
    }
}

#[test]
fn modules_that_are_not_installed_are_one_warning() {
    let sandbox = (0..8).fold(Sandbox::new(), |sandbox, at| sandbox.file(format!("r{at}/main.tf"), REMOTE));
    snapshot("check/not_installed", sandbox.run("check --recursive"));
    assert_eq!(sandbox.run("check --recursive --format json").json()["warnings"], 8);
}

#[cfg(unix)]
#[test]
fn awkward_text_stays_text() {
    let folder = "a b,%<&\"\n::error::x\x1b[2J```";
    let source = crate::plan::STAGED.replace("size.result", "size.result # ```` @team ]]> \x1b[2J\u{ffff}");
    let sandbox = Sandbox::new().file(format!("{folder}/main.tf"), source).file("b/main.tf", "");
    let output = |format| sandbox.run(&format!("check --recursive --format {format}"));
    for format in FORMATS {
        let ran = output(format);
        assert!(
            ran.code == 2 && !ran.stdout.contains('\x1b') && !ran.stdout.contains("\n::error::x"),
            "{ran}"
        );
    }
    let sarif = output("sarif").json();
    let uri = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!(uri, "a%20b%2C%25%3C%26%22%0A%3A%3Aerror%3A%3Ax%1B%5B2J%60%60%60/main.tf");
    assert_eq!(output("gitlab").json()[0]["location"]["path"], format!("{folder}/main.tf"));
    snapshot("check/awkward", ["github", "junit", "markdown"].map(output).iter().format("\n"));
}

#[test]
fn a_fingerprint_outlives_a_move_down_the_file() {
    let fingerprint = |it: Sandbox| it.run("check -r --format gitlab").json()[0]["fingerprint"].to_string();
    let moved = repository().file("modules/pool/main.tf", format!("\n\n{POOL}"));
    assert_eq!(fingerprint(repository()), fingerprint(moved));
}

#[test]
fn a_long_comment_is_cut_to_what_github_takes() {
    let node =
        |at| format!("resource \"null_resource\" \"n{at}\" {{\n  count = random_integer.size.result\n}}\n");
    let source = crate::plan::STAGED.to_owned() + &(0..400).map(node).join("");
    let comment = Sandbox::new().file("main.tf", source).run("check --format markdown").stdout;
    assert!(comment.len() < 65_536 && comment.ends_with("did not fit; `tfstage check` prints all.\n"));
}
