//! Each case under `fixtures/cases`: what real Terraform does with it, and what a user sees.

#[expect(dead_code, reason = "the tests in `cli` use the rest")]
#[path = "cli/sandbox.rs"]
mod sandbox;

use std::{collections::BTreeSet, process::ExitCode};

use libtest_mimic::{Arguments, Trial};
use sandbox::{Sandbox, fixtures, snapshot};
use serde_json::Value;

fn main() -> ExitCode {
    let folders =
        walkdir::WalkDir::new(fixtures().join("cases")).min_depth(2).max_depth(2).sort_by_file_name();
    let folders = folders.into_iter().map(Result::unwrap).filter(|it| it.file_type().is_dir());
    let trials = folders.map(|folder| {
        let name = folder.path().strip_prefix(fixtures()).unwrap().to_string_lossy().replace('\\', "/");
        Trial::test(name.clone(), move || {
            check(&name);
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn check(name: &str) {
    let sandbox = Sandbox::of(name);
    let case: Value = serde_json::from_str(&sandbox.read("case.json")).unwrap();
    let release = format!("--terraform {}", case["terraform"].as_str().unwrap());
    let plan = sandbox.run(&format!("plan {release} --format json")).json();
    agrees(name, &case, &plan);
    let mut transcript = sandbox.run(&format!("plan {release}")).to_string();
    if items(&plan["findings"]).any(|finding| finding["fixable"] == true) {
        transcript = format!("{transcript}\n{}", sandbox.run(&format!("fix {release} --write")));
        assert_eq!(sandbox.run(&format!("fix {release}")).stdout, "", "{name}: a second fix has edits");
    }
    snapshot(name, transcript);
}

fn agrees(name: &str, case: &Value, plan: &Value) {
    let is_warned = items(&plan["findings"]).any(|finding| finding["severity"] == "warning");
    assert!(!(is_warned && case["quiet"] == true), "{name}: a needless warning");
    let only_warns = is_warned && case["fails"] == "apply";
    assert_eq!(
        plan["outcome"],
        if only_warns { "single" } else { case["outcome"].as_str().unwrap() },
        "{name}"
    );
    for rule in items(&case["rules"]) {
        assert!(items(&plan["findings"]).any(|finding| finding["rule"] == *rule), "{name}: no {rule}");
    }
    if case["outcome"] == "invalid" {
        return;
    }
    let errors = items(&plan["findings"]).filter(|finding| only_warns || finding["severity"] == "error");
    let blocked: BTreeSet<_> = errors.map(|finding| finding["address"].as_str()).collect();
    assert_eq!(blocked, items(&case["blocked"]).map(Value::as_str).collect(), "{name}");
    assert_eq!(plan["complete"], case["complete"] != false, "{name}");
    if case["outcome"] != "needs-edit" && case["complete"] != false {
        assert_eq!(items(&plan["stages"]).count() - 1, items(&case["stages"]).count(), "{name}: stages");
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
