//! A name in a template that neither its variables nor a loop binds.

use itertools::Itertools;
use smol_str::SmolStr;

use crate::{
    diagnostic::{Applicability, Edit, Finding, Fix, Rule, nearest},
    eval::EvalContext,
    source::Span,
};

pub(super) fn finding(
    context: &EvalContext,
    span: Span,
    name: &str,
    bound: &[SmolStr],
    lone_symbol: Option<Span>,
) -> Finding {
    let finding =
        Finding::error(Rule::UnboundTemplateName, span, format!("nothing binds `{name}` in this template"));
    let finding = match bound {
        [] => finding.note("the template is given no variables"),
        _ => finding.note(format!("the names here are {}", bound.iter().unique().join(", "))),
    };
    let is_position = matches!(name, "index" | "idx" | "i" | "key" | "k");
    match (nearest(name, bound.iter().map(SmolStr::as_str)).filter(|_| !is_position), lone_symbol) {
        (Some(near), _) => finding.help(format!("did you mean {near}?")),
        (None, Some(symbol)) => {
            let head = format!("%{{ for {name}, {} in … }}", context.project.files.sources.text(symbol));
            // Any other name may as well be a variable that the caller forgot.
            if !is_position {
                return finding.help(format!(
                    "pass `{name}` among its variables, or, if it is the position, write {head}"
                ));
            }
            let help = format!("a second loop symbol is the position: `tfstage fix` writes {head}");
            // In another root the name may be a variable, whose value we cannot see.
            let fix = Fix::new(Applicability::SafeWithFinding, [Edit::before(symbol, format!("{name}, "))]);
            Finding { fix, ..finding.help(help) }
        }
        (None, None) => {
            finding.help(format!("pass `{name}` among its variables, or write $${{{name}}} to keep the text"))
        }
    }
}
