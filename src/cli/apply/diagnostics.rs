//! What Terraform's own words say: its release, and where an unknown value has blocked it.

use itertools::Itertools;
use regex::Regex;

use crate::{config::parse_address, load::Refused, release::Release};

/// From what `terraform version` prints. A wrapper may print lines of its own first.
pub(super) fn release(printed: &str) -> Option<Release> {
    printed.lines().find_map(|line| {
        let (product, version) = line.trim().split_once(" v")?;
        matches!(product, "Terraform" | "OpenTofu").then(|| Release::named(version, product == "OpenTofu"))?
    })
}

/// Empty unless every error is a `count` or `for_each` that is unknown, since no stage cures another.
pub(super) fn refused(said: &str) -> Vec<Refused> {
    let plain = anstream::adapter::strip_str(said)
        .to_string()
        .replace(['│', '╷', '╵'], " ")
        .split_whitespace()
        .join(" ");
    let matches = |pattern: &str, text: &str| {
        let all = Regex::new(pattern).into_iter().flat_map(|it| {
            it.captures_iter(text)
                .map(|it| it.iter().skip(1).flatten().map(|it| it.as_str().to_owned()).collect_vec())
                .collect_vec()
        });
        all.collect_vec()
    };
    let legacy = matches(r"\* (\S+): \S+: value of 'count' cannot be computed", &plain);
    if !legacy.is_empty() {
        return legacy.iter().filter_map(|it| parse_address(it.last()?)).map(Refused::Named).collect();
    }
    let place = |error: &str| {
        let pattern = r"^Invalid (?:count|for_each|enabled) argument .*?on (.+?) line (\d+), in .*(?:until apply|after apply)";
        let [file, line] = <[String; 2]>::try_from(matches(pattern, error).pop()?).ok()?;
        Some(Refused::At(file, line.parse().ok()?))
    };
    plain
        .split("Error: ")
        .skip(1)
        .map(place)
        .collect::<Option<Vec<_>>>()
        .unwrap_or_default()
        .into_iter()
        .sorted()
        .dedup()
        .collect()
}

#[test]
fn only_unknown_instances_are_taken_for_blocked() {
    let blocked = "╷\n│ \x1b[31mError: \x1b[0mInvalid count argument\n│ \n│   on m/a b.tf line 7, in resource \"a\" \"b\":\n│ determined until\n│ apply, so\n╵\n";
    assert_eq!(refused(blocked), [Refused::At("m/a b.tf".into(), 7)]);
    assert_eq!(refused(&format!("{blocked}Error: local-exec provisioner error")), []);
    let legacy = "Error: Error running plan: 1 error occurred:\n\t* module.m.null_resource.b: null_resource.b: value of 'count' cannot be computed";
    assert_eq!(refused(legacy), [Refused::Named(parse_address("module.m.null_resource.b").unwrap())]);
    assert_eq!(release("OpenTofu v1.11.5\non linux_amd64"), Some(Release::TOFU));
}
