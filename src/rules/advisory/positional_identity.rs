//! Names that come from positions in a list, so that removing one in the middle renames the rest.

use crate::{
    address::{Mode, ObjectId},
    config::Repetition,
    diagnostic::{Finding, Rule, Severity},
    eval::{EvalContext, RenderedTemplate, Walk},
    rules::new_keys,
    source::Span,
    syntax::{Expr, ExprKind, Loop, Part},
};

pub(super) const RULE: Rule = Rule::Advisory("positional-identity");

const RENAMES: &str = "removing an element in the middle renames all that follow it";

pub(super) fn find(plan: &Walk) -> Vec<Finding> {
    let in_resources = plan.context.graph.ids().filter_map(|object| in_resource(plan, object));
    plan.templates().flat_map(|it| in_template(plan.context, it)).chain(in_resources).collect()
}

/// A loop that prints the position of each element.
fn in_template(context: &EvalContext, rendered: &RenderedTemplate) -> Vec<Finding> {
    let ExprKind::Template(parts) = &rendered.template.kind else { return Vec::new() };
    let mut findings = Vec::new();
    each_printed(parts, &mut Vec::new(), &mut |printed, loops| {
        let Some(head) = loops.iter().rfind(|head| prints_position(printed, head)) else { return };
        let list = context.project.files.sources.text(head.collection.span);
        let finding = note(context, rendered.object, printed.span, list);
        findings.push(finding.help("for names that last, loop over a map and print its keys"));
    });
    findings
}

/// A resource that has an instance for each element of a list, and is named after `count.index`.
fn in_resource(plan: &Walk, object: ObjectId) -> Option<Finding> {
    let (context, sources) = (plan.context, &plan.context.project.files.sources);
    let resource = context.graph[object].resource().filter(|it| it.name.mode == Mode::Managed)?;
    let Repetition::Count(count) = &resource.repetition else { return None };
    let [list] = count.call_of("length")?.arguments.as_slice() else { return None };
    let is_index = |expr: &Expr| matches!(&expr.kind, ExprKind::Reference(it) if it.root == "count");
    let mut names = ["name", "hostname"].into_iter().filter_map(|name| resource.body.attribute(name));
    let name = names.find(|name| prints(name, &is_index))?;
    (context.is_editable(object) && plan.has_instances(object)).then(|| {
        let finding = note(context, object, name.span, sources.text(list.span));
        let finding =
            finding.help("for names that last, use for_each (from 0.12 on) and name each after its key");
        finding.help(new_keys::caution(context.release))
    })
}

fn note(context: &EvalContext, object: ObjectId, span: Span, list: &str) -> Finding {
    let message = format!("this name comes from a position in {list}");
    let finding = Finding::new(RULE, Severity::Note, message);
    finding.at(span).about(context.graph.address(object)).note(RENAMES)
}

fn each_printed<'a>(parts: &'a [Part], loops: &mut Vec<&'a Loop>, visit: &mut impl FnMut(&Expr, &[&Loop])) {
    for part in parts {
        match part {
            Part::Text(..) => {}
            Part::Interpolation(expr, _) => visit(expr, loops),
            Part::If { then, otherwise, .. } => {
                each_printed(then, loops, visit);
                each_printed(otherwise, loops, visit);
            }
            Part::For { head, body } => {
                loops.push(head);
                each_printed(body, loops, visit);
                loops.pop();
            }
        }
    }
}

/// The first symbol of a loop over a map is a key, so it counts only where it is used or named as a number.
fn prints_position(printed: &Expr, head: &Loop) -> bool {
    let Some(symbol) = head.key.as_ref().map(|key| key.text.as_str()) else { return false };
    let is_symbol = |expr: &Expr| matches!(&expr.kind, ExprKind::Reference(it) if it.root == symbol);
    let mut is_number = matches!(symbol, "i" | "idx" | "index");
    printed.visit(&mut |expr| {
        is_number |= matches!(&expr.kind, ExprKind::Binary(_, operands)
            if is_symbol(&operands[0]) && matches!(operands[1].kind, ExprKind::Integer(_)));
    });
    is_number && prints(printed, &is_symbol)
}

/// Whether the position shows in the text, and does not only pick an element.
fn prints(expr: &Expr, is_position: &impl Fn(&Expr) -> bool) -> bool {
    match &expr.kind {
        ExprKind::Template(parts) => parts
            .iter()
            .any(|part| matches!(part, Part::Interpolation(inner, _) if prints(inner, is_position))),
        ExprKind::Call(call) if call.name.text == "format" => {
            call.arguments.iter().any(|it| prints(it, is_position))
        }
        ExprKind::Parentheses(inner) => prints(inner, is_position),
        ExprKind::Binary(_, operands) => operands.iter().any(|it| prints(it, is_position)),
        _ => is_position(expr),
    }
}
