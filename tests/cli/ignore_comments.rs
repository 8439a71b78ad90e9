use crate::{
    check::{DRAWN, POOL, repository},
    sandbox::{Sandbox, snapshot},
};

const IGNORE: &str = "tfstage-ignore: unknown-count";

/// The rules that are reported where `nodes` counts by an unknown, as `COUNT`.
fn reported(release: &str, nodes: &str) -> Vec<String> {
    let source = format!("resource \"random_integer\" \"size\" {{\n  min = 1\n  max = 3\n}}\n{nodes}\n");
    let source = (source.replace("NODE", "resource \"null_resource\""))
        .replace("COUNT", "count = \"${random_integer.size.result}\"")
        .replace("IGNORE", IGNORE);
    let ran =
        Sandbox::new().file("main.tf", source).run(&format!("check --terraform {release} --format json"));
    ran.json()["findings"].as_array().unwrap().iter().map(|it| it["rule"].as_str().unwrap().into()).collect()
}

#[test]
fn a_comment_covers_what_it_stands_in_beside_or_above() {
    let cases: [(&str, &[&str]); 12] = [
        ("NODE \"a\" {\n  # IGNORE\n  COUNT\n}", &[]),
        ("NODE \"a\" {\r\n  COUNT // IGNORE since it's 2 stages\r\n}", &[]),
        ("/* IGNORE */\n# More words.\nNODE \"a\" {\n  COUNT\n}", &[]),
        ("NODE \"a\" { #tfstage-ignore:unknown-count\n  triggers = {}\n  COUNT\n}", &[]),
        ("# IGNORE\nNODE \"a\" {\n  COUNT\n}\nNODE \"b\" {\n  COUNT\n}", &["unknown-count"]),
        ("NODE \"a\" {\n  # IGNORE, cycle\n  COUNT\n}", &["unused-ignore"]),
        ("NODE \"a\" {\n  triggers = {} # IGNORE\n  COUNT\n}", &["unknown-count", "unused-ignore"]),
        ("NODE \"a\" {\n  # IGNORE\n}\nNODE \"b\" {\n  COUNT\n}", &["unknown-count", "unused-ignore"]),
        ("NODE \"a\" {\n  COUNT\n  # IGNORE\n}", &["unknown-count", "unused-ignore"]),
        ("NODE \"a\" {\n  # tfstage-ignore: cycle\n  COUNT\n}", &["unknown-count", "unused-ignore"]),
        ("NODE \"a\" {\n  # no IGNORE here\n  COUNT\n}", &["unknown-count"]),
        ("NODE \"a\" {\n  triggers = { a = \"# IGNORE\" }\n  COUNT\n}", &["unknown-count"]),
    ];
    for release in ["0.11", "1"] {
        for (nodes, expected) in cases {
            assert_eq!(reported(release, nodes), expected, "{release}: {nodes}");
        }
    }
    assert!(
        reported("1", "NODE \"a\" {\n  count = max(\n    1, # IGNORE\n    random_integer.size.result)\n}")
            .is_empty()
    );
}

#[test]
fn a_comment_that_silences_nothing_says_why() {
    let source = format!("# {IGNORE}\n# tfstage-ignore: unknown_count\n# tfstage-ignore\n{POOL}");
    snapshot("check/unused_ignore", Sandbox::new().file("main.tf", source).run("check"));
}

#[test]
fn one_root_that_needs_a_shared_comment_is_enough() {
    let silenced = POOL.replace("var.size", &format!("var.size # {IGNORE}"));
    let sandbox = repository().file("modules/pool/main.tf", silenced);
    for arguments in ["check --recursive", "check envs/dev", "check modules/pool/main.tf"] {
        let ran = sandbox.run(arguments);
        assert_eq!(ran.code, 0, "{ran}");
    }
    let ran = sandbox.file(".gitignore", "prod\ntest\n").run("check --recursive");
    assert!(ran.code == 2 && ran.stdout.starts_with("warning[unused-ignore]"), "{ran}");
}

#[test]
fn a_comment_on_a_call_covers_that_call_alone() {
    let silenced = DRAWN.replace("module \"", &format!("# {IGNORE}\nmodule \""));
    let report =
        repository().file("envs/prod/main.tf", silenced).run("check --recursive --format json").json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(report["findings"][0]["roots"], serde_json::json!(["envs/test"]));
}
