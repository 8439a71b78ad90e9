//! `tfstage verify-plan`

use clap::Args;
use serde::Deserialize;
use serde_json::Value;

use super::{Error, Status, output};
use crate::{load, report::inert};

/// Check that a saved plan changes no object
///
/// Reads the output of `terraform show -json PLAN` from standard input. An update that only marks an
/// argument as sensitive is no change, and nor is a move. Exits 2 where anything else is planned. The
/// steps of `migrate --to` run this before each apply.
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  terraform show -json my.tfplan | tfstage verify-plan")]
pub(super) struct Arguments {}

#[derive(Deserialize)]
struct Plan {
    /// A state has none.
    #[serde(rename = "planned_values")]
    _planned_values: serde::de::IgnoredAny,
    #[serde(default)]
    resource_changes: Vec<ResourceChange>,
}

#[derive(Deserialize)]
struct ResourceChange {
    address: String,
    mode: String,
    change: Change,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Change {
    actions: Vec<String>,
    before: Value,
    after: Value,
    after_unknown: Value,
    importing: Value,
}

pub(super) fn run(_: &Arguments) -> Result<Status, Error> {
    let text = load::standard_input()?;
    // The cause may quote a value.
    let plan: Plan =
        serde_json::from_str(&text).map_err(|cause| Error::NoPlan(cause.line(), cause.column()))?;
    let mut status = Status::Clean;
    for ResourceChange { address, change, .. } in plan.resource_changes.iter().filter(|it| it.mode != "data")
    {
        let is_same = change.before == change.after && !holds_unknown(&change.after_unknown);
        let is_none = change.actions == ["no-op"] || (change.actions == ["update"] && is_same);
        if !is_none || !change.importing.is_null() {
            let actions = if is_none { "import".into() } else { change.actions.join(" and ") };
            output::aside(&format!("This plan would {} {}.\n", inert(&actions), inert(address)));
            status = Status::Findings;
        }
    }
    if status != Status::Clean {
        output::aside("Take that change back, or apply it by itself, and then go on.\n");
    }
    Ok(status)
}

fn holds_unknown(flags: &Value) -> bool {
    match flags {
        Value::Array(elements) => elements.iter().any(holds_unknown),
        Value::Object(entries) => entries.values().any(holds_unknown),
        flag => *flag == true,
    }
}
