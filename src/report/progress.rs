//! What `apply` says between the runs of Terraform.

use anstyle::Style;

use super::{inert, listed, script};
use crate::{address::Address, runbook::Step};

const HEADING: Style = Style::new().bold();

/// `total` is `None` where only this stage can show how many follow.
pub(crate) fn heading(step: &Step, number: usize, total: Option<usize>) -> String {
    let targets = step.stage.iter().flat_map(|it| &it.targets).map(|it| &it.address).collect::<Vec<_>>();
    let what = match (targets.as_slice(), number) {
        ([], 1) => "everything".into(),
        ([], _) => "all the rest".into(),
        (targets, _) => listed(targets, 6),
    };
    let total = total.map_or_else(|| format!("{} or more", number + 1), |it| it.to_string());
    let reasons = script::comments(step.reason.iter().cloned().chain(script::destroys(step)));
    format!("\n{HEADING}tfstage: stage {number} of {total}: {}{HEADING:#}\n{reasons}\n", inert(&what))
}

/// `replaced` are the instances that the stage was asked to replace.
pub(crate) fn stopped(number: usize, is_interrupted: bool, replaced: &[Address]) -> String {
    let how = if is_interrupted { "was interrupted" } else { "did not finish" };
    let again = match replaced {
        [] => String::new(),
        all => {
            format!(" Leave out --replace for {} if Terraform has replaced it above.", inert(&listed(all, 6)))
        }
    };
    format!(
        "\ntfstage: stage {number} {how}, and no other was started. Run the same command to go on from here.{again}\n"
    )
}

/// `awaited` is a root before it that is not applied.
pub(crate) fn root(path: &str, [number, total]: [usize; 2], awaited: Option<&str>) -> String {
    let why = awaited
        .map(|it| format!("It is left out, since {} is not applied.\n", inert(it)))
        .unwrap_or_default();
    format!("\n{HEADING}tfstage: root {number} of {total}: {}{HEADING:#}\n{why}", inert(path))
}
