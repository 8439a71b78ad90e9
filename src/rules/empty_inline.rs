//! A `remote-exec` that someone tried to switch off by emptying its commands.

use crate::{
    diagnostic::{Finding, Rule, Severity},
    eval::{EmptyInline, Walk},
    syntax::ExprKind,
};

pub(super) fn find<'a>(plan: &'a Walk) -> impl Iterator<Item = Finding> + 'a {
    plan.notes.empty_inlines.iter().map(|found| finding(plan, found))
}

fn finding(plan: &Walk, &EmptyInline { object, span, has_blank }: &EmptyInline) -> Finding {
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
    graph[object].expr_at(span).into_iter().for_each(|expr| {
        expr.visit(&mut |inner| {
            let found = match &inner.kind {
                ExprKind::Conditional(operands) => Some(&operands[0]),
                ExprKind::For(each) => each.condition.as_ref(),
                _ => None,
            };
            condition = condition.or(found);
        });
    });
    let condition = condition.map_or("CONDITION", |it| graph.project.files.sources.text(it.span));
    let count = format!("{condition} ? 1 : 0");
    let count = if release.is_legacy() { format!("\"${{{count}}}\"") } else { count };
    let holder = if release.has_terraform_data() { "terraform_data" } else { "null_resource" };
    let finding =
        Finding::new(Rule::EmptyInline, Severity::Warning, message).at(span).about(address).note(note);
    let finding = if has_blank {
        finding.help("to leave out one command, wrap the list in compact()")
    } else {
        finding
    };
    finding.help(format!(
        "to make any provisioner conditional, `file` too, move it to a {holder} with count = {count}"
    ))
}
