//! A `remote-exec` that someone tried to switch off by emptying its commands.

use crate::{
    address::ObjectId,
    diagnostic::{Finding, Rule, Severity},
    eval::Walk,
    syntax::{Expr, ExprKind},
    value::Value,
};

pub(super) const RULE: Rule = Rule::Advisory("empty-inline");

pub(super) fn find(plan: &Walk) -> Vec<Finding> {
    let (graph, mut findings) = (plan.context.graph, Vec::new());
    let is_blank = |it: &Value| *it == Value::NULL || it.as_str().is_some_and(smol_str::SmolStr::is_empty);
    for (object, resource) in graph.ids().filter_map(|it| Some((it, graph[it].resource()?))) {
        let remote =
            resource.provisioners.iter().filter(|it| it.kind.text == "remote-exec" && !it.on_destroy);
        for inline in remote.filter_map(|it| it.body.attribute("inline")) {
            findings.extend(plan.provisioned(object, inline).iter().find_map(|it| match it.unmarked().0 {
                Value::List(commands) if commands.is_empty() || commands.iter().any(is_blank) => {
                    Some(finding(plan, object, inline, !commands.is_empty()))
                }
                _ => None,
            }));
        }
    }
    findings
}

fn finding(plan: &Walk, object: ObjectId, inline: &Expr, has_blank: bool) -> Finding {
    let (graph, release) = (plan.context.graph, plan.context.release);
    let address = graph.address(object);
    let (message, note) = if has_blank {
        (
            format!("remote-exec of {address} is given an empty command"),
            "the plan passes, and the apply refuses the command once the resource exists, which taints it",
        )
    } else {
        (
            format!("remote-exec of {address} has no commands, which does not switch it off"),
            "the plan passes, and the apply still waits for a connection",
        )
    };
    let mut condition = None;
    inline.visit(&mut |inner| {
        let found = match &inner.kind {
            ExprKind::Conditional(operands) => Some(&operands[0]),
            ExprKind::For(each) => each.condition.as_ref(),
            _ => None,
        };
        condition = condition.or(found);
    });
    let condition = condition.map_or("CONDITION", |it| graph.project.files.sources.text(it.span));
    let count = format!("{condition} ? 1 : 0");
    let count = if release.has_bare_expressions() { count } else { format!("\"${{{count}}}\"") };
    let holder = if release.has_terraform_data() { "terraform_data" } else { "null_resource" };
    let finding = Finding::new(RULE, Severity::Warning, message).at(inline.span).about(address).note(note);
    let finding = if has_blank {
        finding.help("to leave out one command, wrap the list in compact()")
    } else {
        finding
    };
    finding.help(format!(
        "to make any provisioner conditional, `file` too, move it to a {holder} with count = {count}"
    ))
}
