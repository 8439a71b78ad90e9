use itertools::Itertools;

use crate::sandbox::{Sandbox, snapshot};

const PAGE: &str = include_str!("../../docs/rules.md");

/// Writes the files of a section and runs its commands, in order. Gives all that the last one printed.
fn run_example(section: &str) -> String {
    let (mut sandbox, mut printed) = (Sandbox::new(), String::new());
    for (prose, block) in section.split("```").tuples() {
        let (language, code) = block.split_once('\n').unwrap();
        if language == "sh" {
            printed = sandbox.run(code.trim().strip_prefix("tfstage ").unwrap()).to_string();
        } else {
            let name = prose.trim().lines().last().and_then(|it| it.strip_prefix('`')?.strip_suffix("`:"));
            sandbox = sandbox.file(name.unwrap_or("main.tf"), code);
        }
    }
    printed
}

#[test]
fn each_rule_has_a_section_whose_example_gives_it() {
    let list = Sandbox::new().run("explain").stdout;
    let rules = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect_vec();
    assert!(rules.contains(&"unknown-count"), "{list}");
    let page = PAGE.replace("\r\n", "\n");
    let faults = rules.iter().filter_map(|rule| {
        let Some(section) = page.split("\n### ").find(|it| it.lines().next() == Some(rule)) else {
            return Some(format!("{rule} has no section in docs/rules.md"));
        };
        let printed = run_example(section);
        let is_whole = printed.contains(&format!("[{rule}]")) && section.contains("\nWays out:\n");
        (!is_whole).then(|| format!("{rule} needs ways out, and an example that gives it:\n{printed}"))
    });
    let faults = faults.collect_vec();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn one_rule() {
    snapshot("explain/rule", Sandbox::new().run("explain shortened-list"));
}

#[test]
fn a_wrong_name() {
    let runs = ["unknown-cuont", "for_each", "collapsed", "zzz"]
        .map(|it| Sandbox::new().run(&format!("explain {it}")));
    snapshot("explain/wrong_names", runs.iter().format("\n"));
}
