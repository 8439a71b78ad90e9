use itertools::Itertools;
use serde_json::json;

use crate::{
    check::{DRAWN, POOL, repository, roots},
    sandbox::{Sandbox, snapshot},
};

const FILE: &str = ".tfstage-record.toml";

/// Users have committed files like this one. Never change it: add the next version beside it.
const VERSION_1: &str = include_str!("../../fixtures/records/version-1.toml");

const THIRD_STAGE: &str = r#"resource "random_integer" "more" {
  count = random_integer.size.result
  min   = 1
  max   = 3
}
resource "null_resource" "last" {
  count = random_integer.more[0].result
}
"#;

fn recorded() -> Sandbox {
    repository().file(FILE, VERSION_1)
}

#[test]
fn accepts_two_stages_and_tells_of_a_third() {
    let sandbox = repository();
    let first = ["check --recursive --record", "check --recursive"].map(|arguments| sandbox.run(arguments));
    assert_eq!(sandbox.read(FILE), VERSION_1);
    let sandbox = sandbox.file("envs/prod/more.tf", THIRD_STAGE);
    let then = ["check --recursive", "check envs/prod --record"].map(|arguments| sandbox.run(arguments));
    snapshot(
        "record/third_stage",
        format!("{}\n{}", first.iter().chain(&then).format("\n"), sandbox.read(FILE)),
    );
}

#[test]
fn version_1_holds_while_code_moves() {
    let sandbox =
        recorded().file("modules/pool/main.tf", "").file("modules/pool/nodes.tf", format!("\n\n{POOL}"));
    for arguments in ["check --recursive", "check envs/prod", "check modules/pool/nodes.tf"] {
        let ran = sandbox.run(arguments);
        assert!(
            ran.code == 0 && ran.stdout.contains("nothing new") && !ran.stdout.contains("--record"),
            "{ran}"
        );
    }
    assert_eq!(sandbox.run("check --recursive --no-record").code, 2);
}

#[test]
fn other_targets_fail_with_no_new_finding() {
    let sandbox =
        recorded().file("envs/prod/main.tf", DRAWN.replace("\"size\"", "\"n\"").replace(".size", ".n"));
    let runs = ["text", "github", "markdown"]
        .map(|format| sandbox.run(&format!("check envs/prod --format {format}")));
    snapshot("record/other_targets", runs.iter().format("\n"));
}

#[test]
fn what_is_graver_or_unrecorded_fails_and_what_is_milder_passes() {
    assert_eq!(recorded().file(FILE, VERSION_1.replace("error ", "warning ")).run("check -r").code, 2);
    assert_eq!(recorded().file("envs/new/main.tf", DRAWN).run("check -r").code, 2);
    assert_eq!(recorded().file("envs/new/main.tf", "").run("check -r").code, 0);
    let ran = recorded().file(".tfstage.toml", "rules.unknown-count = 'warning'").run("check -r");
    assert!(ran.code == 0 && ran.stdout.contains("--record brings it up to date"), "{ran}");
}

#[test]
fn a_module_is_checked_through_its_recorded_callers() {
    assert_eq!(roots(&recorded(), "modules/pool"), json!(["envs/dev", "envs/prod", "envs/test"]));
    assert_eq!(roots(&recorded(), "--recursive modules"), json!(["envs/dev", "envs/prod", "envs/test"]));
}

#[test]
fn recording_drops_what_is_gone_and_keeps_what_is_invalid() {
    let sandbox = recorded().file("envs/prod/broken.tf", "{");
    std::fs::remove_dir_all(sandbox.path("envs/test")).unwrap();
    assert_eq!(sandbox.run("check --recursive --record").code, 1);
    assert_eq!(sandbox.read(FILE), VERSION_1.split("\n[roots.\"envs/test\"]").next().unwrap());
}

#[test]
fn a_new_record_goes_to_the_top_of_the_repository_or_where_it_is_told() {
    let sandbox = repository().file(".git/HEAD", "");
    assert_eq!(sandbox.run("check envs/prod --record --record-file envs/blue.toml").code, 0);
    assert!(sandbox.read("envs/blue.toml").contains("[roots.prod]"));
    assert_eq!(sandbox.run("check envs/prod").code, 2);
    assert_eq!(sandbox.run("check envs/prod --record").code, 0);
    assert!(sandbox.read(FILE).contains("[roots.\"envs/prod\"]"));
}

#[test]
fn a_newer_or_damaged_record_is_refused_and_left_alone() {
    let texts = [
        "format_version = 2\nroots = []\n".into(),
        String::new(),
        VERSION_1.replace("stages = []", "<<<<<<< HEAD"),
        VERSION_1.replace("stages = []", "stage = []"),
        VERSION_1.replace("error unknown", "unknown"),
    ];
    let runs = texts.map(|text| {
        let sandbox = repository().file(FILE, &text);
        let ran = sandbox.run("check --recursive --record");
        assert_eq!((ran.code, sandbox.read(FILE)), (1, text));
        ran.stderr
    });
    snapshot("record/refused", runs.concat());
}

#[cfg(unix)]
#[test]
fn a_record_is_replaced_and_never_overwritten_in_place() {
    let old = "format_version = 1\n";
    let sandbox = repository().file("kept/record.toml", old);
    std::os::unix::fs::symlink("kept/record.toml", sandbox.path(FILE)).unwrap();
    std::fs::hard_link(sandbox.path("kept/record.toml"), sandbox.path("kept/before.toml")).unwrap();
    assert_eq!(sandbox.run("check --recursive --record").code, 0);
    assert!(sandbox.path(FILE).is_symlink() && sandbox.read(FILE).contains("envs/prod"));
    assert_eq!(sandbox.read("kept/before.toml"), old);
}
