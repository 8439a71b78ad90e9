//! A call of a function that the release does not have.

use crate::{
    diagnostic::{Finding, Rule, nearest},
    eval::{legacy, modern::functions},
    release::Release,
    source::Span,
};

pub(super) fn finding(release: Release, span: Span, name: &str) -> Finding {
    let message = format!("{} has no such function: {name}", release.series());
    let finding = Finding::error(Rule::UnknownFunction, span, message);
    let names: Vec<&str> = if release.is_legacy() {
        legacy::function_names().collect()
    } else {
        functions::names(release).collect()
    };
    let finding = match (functions::introduced(name), nearest(name, names)) {
        _ if !release.is_legacy() && matches!(name, "list" | "map") => {
            let form = if name == "list" { "tolist([…])" } else { "tomap({ … })" };
            finding.note("it was removed in Terraform 0.15").help(format!("write {form}"))
        }
        (Some(first), _) => finding.note(format!("{name} was added in {}", first.title())),
        (None, Some(near)) => finding.help(format!("did you mean {near}?")),
        (None, None) => finding,
    };
    if release.is_legacy()
        && matches!(name, "tostring" | "tolist" | "toset" | "tomap" | "tonumber" | "tobool")
    {
        return finding.help(
            "remove the call: 0.11 converts by itself, and no conversion makes an unknown value known",
        );
    }
    finding
}
