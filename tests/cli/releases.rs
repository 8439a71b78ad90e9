//! The releases in which each behaviour holds, as `docs/releases.md` gives them.

use serde_json::Value;

use crate::sandbox::Sandbox;

/// A fixture, and for each of its objects the releases that block it and those that do not.
type Cuts = (&'static str, &'static [(&'static str, &'static str, &'static str)]);

const BLOCKED: &[Cuts] = &[
    (
        "releases/expressions",
        &[
            ("null_resource.not_null", "1.5.7", "1.6.0 tofu-1.6.0"),
            ("null_resource.prefix", "1.5.7", "1.6.0 tofu-1.6.0"),
            ("null_resource.range", "1.5.7", "1.6.0 tofu-1.6.0"),
            ("null_resource.try", "1.5.7", "1.6.0 tofu-1.6.0"),
            ("null_resource.can", "1.5.7", "1.6.0 tofu-1.6.0"),
            ("null_resource.short_circuit", "1.11.4 tofu-1.9.1", "1.12.0 tofu-1.10.0"),
            ("null_resource.short_circuit_right", "1.11.4 tofu-1.9.1", "1.12.0 tofu-1.10.0"),
            ("null_resource.splat", "1.1.0", "1.0.11"),
        ],
    ),
    (
        "releases/functions",
        &[
            ("null_resource.merge", "0.12.31", "0.13.0"),
            ("null_resource.contains", "0.13.0", "0.12.31"),
            ("null_resource.lookup", "0.13.7", "0.14.0"),
            ("null_resource.set_length", "0.14.0", "0.13.7"),
            ("null_resource.setsubtract", "0.14.0", "0.13.7"),
            ("null_resource.flatten", "1.0.1", "1.0.0"),
            ("null_resource.formatlist", "1.0.5", "1.0.4"),
            ("null_resource.sort", "1.5.7", "1.6.0"),
            ("null_resource.result_not_null", "1.5.7", "1.6.0"),
        ],
    ),
    (
        "releases/data",
        &[
            ("null_resource.after_data", "0.12.31", "0.14.0"),
            ("null_resource.through_local", "0.12.31", "0.13.7"),
            ("null_resource.reference", "0.12.31 0.14.0", "0.13.7"),
            ("null_resource.upstream", "0.13.7 1.0.11", "1.1.0 tofu-1.6.0"),
        ],
    ),
    (
        "releases/upstream-of-module",
        &[("module.child.null_resource.inside", "0.13.7 1.15.5 tofu-1.11.5", "")],
    ),
    (
        "releases/index-of-unknown-object",
        &[
            ("null_resource.absent_key", "1.5.7 1.12.2 tofu-1.11.5", "1.13.0"),
            ("null_resource.absent_attribute", "", "1.5.7 1.12.2 1.13.0 tofu-1.11.5"),
            ("null_resource.below_key", "1.5.7 1.12.2 tofu-1.11.5", "1.13.0"),
        ],
    ),
    ("releases/refresh-of-module", &[("module.child", "0.13.7", "0.14.0")]),
    ("releases/refresh-of-nothing", &[("null_resource.follower", "0.12.31 0.13.7", "0.14.0")]),
    ("cases/1/dynamic-block-unknown", &[("null_resource.blocks", "0.15.2", "0.15.1")]),
];

/// A fixture, some releases, and the outcome on each of them.
const OUTCOMES: &[(&str, &str, &str)] = &[
    ("cases/0.12/for-each-set-of-only-references", "0.12.31", "needs-edit"),
    ("cases/0.12/for-each-set-of-only-references", "0.13.0", "staged"),
    ("cases/0.12/data-depends-on-never-settles", "0.12.31", "needs-edit"),
    ("cases/0.12/data-depends-on-never-settles", "0.13.0", "staged"),
    ("releases/refresh-of-nothing", "0.12.31 0.14.0", "staged"),
    ("releases/refresh-of-nothing", "0.13.7", "needs-edit"),
    ("releases/sensitive", "0.13.7 1.8.0 1.12.2", "single"),
    ("releases/sensitive", "0.14.0 1.7.5 1.13.0 tofu-1.9.1", "invalid"),
    ("releases/sensitive-branch", "1.9.8 tofu-1.9.1", "single"),
    ("releases/sensitive-branch", "1.10.0 tofu-1.10.0", "invalid"),
    ("releases/sensitive-condition", "1.9.8 tofu-1.9.1", "single"),
    ("releases/sensitive-condition", "1.10.0 tofu-1.10.0", "invalid"),
];

/// A fixture, some releases, and the sorted targets of each stage before the plain apply.
const STAGES: &[(&str, &str, &[&str])] = &[
    ("cases/tofu/output-indexes-untargeted-resource", "1.2.9 1.10.0", &["random_id.seed"]),
    (
        "cases/tofu/output-indexes-untargeted-resource",
        "1.3.0 1.9.8 tofu-1.6.0 tofu-1.11.5",
        &["null_resource.other random_id.seed"],
    ),
    ("releases/path-through-nothing", "0.12.31 0.13.7 1.5.7", &["random_id.first random_id.second"]),
    ("releases/path-through-nothing", "1.6.0 tofu-1.6.0", &["random_id.second"]),
    ("releases/data-in-module", "0.13.7", &["module.child.data.null_data_source.inside"]),
    ("releases/data-in-module", "0.14.0", &["random_id.seed"]),
    ("releases/whole-module", "0.12.31", &["module.child.random_id.seed random_id.seed"]),
    ("releases/whole-module", "0.13.0", &["module.child.random_id.seed", "random_id.seed"]),
];

#[test]
fn blocked_objects() {
    for (fixture, objects) in BLOCKED {
        for (address, blocking, passing) in *objects {
            for (releases, expected) in [(blocking, true), (passing, false)] {
                for (release, plan) in plans(fixture, releases) {
                    let is_blocked = elements(&plan["findings"])
                        .any(|finding| finding["severity"] == "error" && finding["address"] == *address);
                    assert_ne!(plan["outcome"], "invalid", "{fixture} on {release}");
                    assert_eq!(is_blocked, expected, "{address} of {fixture} on {release}");
                }
            }
        }
    }
}

#[test]
fn outcomes() {
    for (fixture, releases, outcome) in OUTCOMES {
        for (release, plan) in plans(fixture, releases) {
            assert_eq!(plan["outcome"], *outcome, "{fixture} on {release}");
        }
    }
}

#[test]
fn stages() {
    let targets = |stage: &Value| {
        let mut targets: Vec<_> = elements(&stage["targets"]).map(|it| it.as_str().unwrap()).collect();
        targets.sort_unstable();
        targets.join(" ")
    };
    for (fixture, releases, expected) in STAGES {
        for (release, plan) in plans(fixture, releases) {
            let stages: Vec<_> = elements(&plan["stages"]).map(targets).collect();
            assert_eq!(stages, [*expected, &[""]].concat(), "{fixture} on {release}");
        }
    }
}

fn plans<'a>(fixture: &str, releases: &'a str) -> impl Iterator<Item = (&'a str, Value)> {
    let sandbox = Sandbox::of(fixture);
    let plan = move |release| sandbox.run(&format!("plan --format json --terraform {release}")).json();
    releases.split_whitespace().map(move |release| (release, plan(release)))
}

fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

#[test]
fn a_count_that_is_gone_needs_a_move_on_0_12_only() {
    let state = r#"{"version": 4, "resources": [{"mode": "managed", "type": "null_resource", "name": "a", "instances": [{"index_key": 0}]}]}"#;
    let code = "resource \"null_resource\" \"a\" {}\noutput \"o\" {\n  value = null_resource.a.id\n}\n";
    let sandbox = Sandbox::new().file("main.tf", code).file("terraform.tfstate", state);
    let first = |release| {
        sandbox.run(&format!("plan --terraform {release} --format json")).json()["commands"][0].clone()
    };
    assert_eq!(first("0.12"), "terraform state mv 'null_resource.a[0]' null_resource.a && terraform apply");
    assert_eq!(first("0.13"), "terraform apply");
}

#[test]
fn from_1_8_what_names_a_whole_module_waits_as_that_module_does() {
    let main = "resource \"terraform_data\" \"r\" {}\nmodule \"a\" {\n source = \"./a\"\n count = 1\n depends_on = [terraform_data.r]\n}\n\
                module \"b\" {\n source = \"./b\"\n count = length(module.a)\n}\n";
    let called = "data \"template_file\" \"d\" {\n template = \"x\"\n}\n\
                  resource \"terraform_data\" \"e\" {\n count = length(data.template_file.d.rendered)\n}\n";
    let sandbox = Sandbox::new().file("main.tf", main).file("a/main.tf", "").file("b/main.tf", called);
    for (release, outcome) in [("1.7", "single"), ("1.8", "staged"), ("tofu", "single")] {
        assert_eq!(
            sandbox.run(&format!("plan --format json --terraform {release}")).json()["outcome"],
            outcome
        );
    }
}
