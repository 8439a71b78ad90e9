//! A `$${call(…)}` in a template, which lands in the result as text.

use crate::{
    diagnostic::{Applicability, Edit, Finding, Fix, Rule, Severity},
    eval::{EvalContext, RenderedTemplate, Walk, modern::functions},
    release::Release,
    source::Span,
    syntax::{Expr, ExprKind, modern::parse_expression},
};

pub(super) const RULE: Rule = Rule::Advisory("escaped-interpolation");

/// A file with one of these in its name is code in which `${call(…)}` has a meaning of its own.
const INTERPOLATING_LANGUAGES: [&str; 12] =
    ["tf", "tofu", "tfvars", "hcl", "nomad", "js", "mjs", "ts", "groovy", "gradle", "kt", "kts"];

pub(super) fn find(plan: &Walk) -> Vec<Finding> {
    plan.templates().flat_map(|it| in_template(plan.context, it)).collect()
}

fn in_template(context: &EvalContext, rendered: &RenderedTemplate) -> Vec<Finding> {
    let (sources, whole) = (&context.project.files.sources, rendered.template.span);
    let file = sources.file(whole.file);
    let name = file.path.file_name().unwrap_or_default().to_string_lossy();
    let escapes =
        || sources.text(whole).match_indices("$${").filter_map(|(at, _)| escaped(&file.text, whole, at));
    // In a configuration file, the escape is how a template gets past the string that holds it.
    if name.split('.').skip(1).any(|part| INTERPOLATING_LANGUAGES.contains(&part))
        || escapes().any(|(_, expr)| names_an_object(&expr))
    {
        return Vec::new();
    }
    let calls = escapes().filter_map(|(span, expr)| {
        let ExprKind::Call(call) = &expr.kind else { return None };
        functions::exists(&call.name.text, Release::V1).then_some(())?;
        let message =
            format!("this call of {}() is escaped, so it lands in the result as text", call.name.text);
        let help = format!("to evaluate it, write {}", sources.text(Span { start: span.start + 1, ..span }));
        let finding = Finding::new(RULE, Severity::Warning, message).at(span).help(help);
        let fix = Fix::new(Applicability::Unsafe, [Edit::replace(Span { end: span.start + 1, ..span }, "")]);
        Some(Finding { fix, ..finding }.about(context.graph.address(rendered.object)))
    });
    calls.collect()
}

/// The expression of the `$${…}` that starts `at` bytes into `whole`, if it is one and ends on its line.
fn escaped(text: &str, whole: Span, at: usize) -> Option<(Span, Expr)> {
    const MOST_BRACES: usize = 8;
    let start = whole.start as usize + at;
    let line = text.get(start + 3..)?.lines().next()?;
    line.match_indices('}').take(MOST_BRACES).find_map(|(end, _)| {
        let span = Span::new(whole.file, start..start + 3 + end + 1);
        Some((span, parse_expression(&line[..end], &|_| span).ok()?))
    })
}

/// Then the template writes Terraform code.
fn names_an_object(expr: &Expr) -> bool {
    let mut found = false;
    expr.visit_references(&mut |reference, _| {
        let is_prefix =
            matches!(reference.root.as_str(), "var" | "local" | "module" | "data" | "path" | "count");
        found |= is_prefix && !reference.steps.is_empty();
    });
    found
}
