//! A module that Terragrunt runs. Its code is rewritten, and the states of its units are left to a person.

use itertools::Itertools;

use super::Root;
use crate::{
    diagnostic::{Finding, Rule, Severity},
    load::{self, WorkingFolder},
};

pub(super) fn findings(root: &Root) -> Vec<Finding> {
    let names = |is_meant: fn(&WorkingFolder) -> bool| {
        let all = root.units.iter().filter(|it| is_meant(it));
        Some(all.map(|it| load::from_working_folder(&it.own).display().to_string()).join(", "))
            .filter(|it| !it.is_empty())
    };
    let clashing = names(may_generate_requirements).map(|units| {
        let message = format!(
            "nothing of {} is written, since Terragrunt may generate `required_providers` for it in {units}",
            root.name()
        );
        Finding::new(Rule::SharedFile, Severity::Error, message)
            .help("a module can have only one such block: move it from `generate` into the module")
    });
    let left = names(|_| true).map(|units| {
        let message =
            format!("Terragrunt runs {} in {units}, and no step is printed for their states", root.name());
        Finding::new(Rule::SharedFile, Severity::Warning, message).help(
            "back up each with `terragrunt state pull`; one from 0.12 also needs `state replace-provider`",
        )
    });
    clashing.or(left).into_iter().collect()
}

fn may_generate_requirements(unit: &WorkingFolder) -> bool {
    unit.has_unseen_code || unit.generated.values().any(|(text, _)| text.contains("required_providers"))
}
