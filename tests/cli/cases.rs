//! Each case under `fixtures/cases`: what real Terraform does with it, and what a user sees.

use std::{collections::BTreeSet, fs, path::Path};

use serde_json::Value;

use crate::sandbox::{Sandbox, fixtures, snapshot};

macro_rules! groups {
    ($($test:ident $folder:literal,)*) => {
        $(#[test] fn $test() { check_group($folder); })*

        #[test]
        fn every_group_has_a_test() {
            let tested = BTreeSet::from([$($folder.to_owned()),*]);
            assert_eq!(folders_in(&fixtures().join("cases")), tested);
        }
    };
}

groups! {
    headline "headline",
    terraform_0_11 "0.11",
    terraform_0_12 "0.12",
    terraform_1 "1",
    opentofu "tofu",
    migration_traps "migrate",
    providers "providers",
    reports "reports",
    unseen "unseen",
}

fn folders_in(folder: &Path) -> BTreeSet<String> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
    entries.map(|entry| entry.file_name().into_string().unwrap()).collect()
}

fn check_group(group: &str) {
    for name in folders_in(&fixtures().join("cases").join(group)) {
        let name = format!("cases/{group}/{name}");
        let sandbox = Sandbox::of(&name);
        let case: Value = serde_json::from_str(&sandbox.read("case.json")).unwrap();
        let release = format!("--terraform {}", case["terraform"].as_str().unwrap());
        let plan = sandbox.run(&format!("plan {release} --format json")).json();
        agrees(&name, &case, &plan);
        let mut transcript = sandbox.run(&format!("plan {release}")).to_string();
        if items(&plan["findings"]).any(|finding| finding["fixable"] == true) {
            transcript = format!("{transcript}\n{}", sandbox.run(&format!("fix {release} --write")));
            assert_eq!(sandbox.run(&format!("fix {release}")).stdout, "", "{name}: a second fix has edits");
        }
        snapshot(&name, transcript);
    }
}

fn agrees(name: &str, case: &Value, plan: &Value) {
    assert_eq!(plan["outcome"], case["outcome"], "{name}");
    for rule in items(&case["rules"]) {
        assert!(items(&plan["findings"]).any(|finding| finding["rule"] == *rule), "{name}: no {rule}");
    }
    if case["outcome"] == "invalid" {
        return;
    }
    let errors = items(&plan["findings"]).filter(|finding| finding["severity"] == "error");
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
