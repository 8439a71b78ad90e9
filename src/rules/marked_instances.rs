//! A `count` or `for_each` that is sensitive or ephemeral, which no apply changes.

use crate::{
    diagnostic::{Finding, Rule},
    source::Span,
    value::Marks,
};

pub(super) fn finding(span: Span, argument: &str, marks: Marks) -> Finding {
    let why =
        if marks.ephemeral { "the state has to keep its instances" } else { "its keys appear in addresses" };
    Finding::error(Rule::InvalidValue, span, format!("{argument} cannot be {}, since {why}", word(marks)))
        .help(help(marks))
}

/// For one that is unknown now, and turns out so once it is known.
pub(super) fn after_stage(finding: Finding, marks: Marks) -> Finding {
    let note =
        format!("no stage helps: once it is known it is {}, and Terraform refuses that too", word(marks));
    let help = format!("use keys that are constant, and read the {} value inside the block", word(marks));
    Finding { help: vec![help], ..finding.note(note) }
}

fn word(marks: Marks) -> &'static str {
    if marks.ephemeral { "ephemeral" } else { "sensitive" }
}

fn help(marks: Marks) -> &'static str {
    if marks.ephemeral {
        "decide it by an input that is not ephemeral"
    } else {
        "take the keys from something else or, if they are no secret, wrap it in nonsensitive()"
    }
}
