//! The functions that went or changed after 0.12: `list`, `map` and `substr`.

use itertools::Itertools;

use super::{Change, Visit, document::is_term, note, warning};
use crate::{
    diagnostic::{Edit, Rule},
    source::{Sources, Span},
    syntax::{BinaryOperator, Call, Expr, ExprKind, Item, UnaryOperator, modern},
};

pub(super) fn rewrite(visit: &mut Visit) {
    let documents = std::mem::take(&mut visit.documents);
    let mut templates = Vec::new();
    for document in &documents {
        let mut values = Vec::new();
        for item in &document.tree.body.items {
            let Item::Block(block) = item else { continue };
            // `list(string)` is a type there.
            let ty =
                block.body.attribute("type").filter(|_| matches!(&*block.kind.text, "variable" | "output"));
            block
                .body
                .visit_values(&mut |it| values.extend(ty.is_none_or(|ty| ty.span != it.span).then_some(it)));
        }
        for (expr, call) in values.into_iter().flat_map(calls_in) {
            templates.extend(
                call.arguments.first().filter(|_| call.name.text == "templatefile").map(|it| it.span),
            );
            if let Some((kind, edits)) = rewritten(visit, expr, call) {
                visit.need(kind, edits);
            }
        }
    }
    visit.documents = documents;
    for path in templates {
        template(visit, path);
    }
}

fn calls_in(value: &Expr) -> Vec<(&Expr, &Call)> {
    let mut found = Vec::new();
    value.visit(&mut |expr| {
        found.extend(if let ExprKind::Call(call) = &expr.kind { Some((expr, &**call)) } else { None });
    });
    found
}

/// Terraform evaluates the file of `templatefile` with its own functions. `path` is where a call names it.
fn template(visit: &mut Visit, path: Span) {
    let (round, files) = (visit.round, &visit.project.files);
    let in_use = |(root, module): (usize, usize)| {
        let project = round.project(root);
        let is_it =
            |it: Span| it.range() == path.range() && project.files.key(it.file) == files.key(path.file);
        round.named_files(root).files_at(project, module, is_it)
    };
    for name in visit.uses().flat_map(in_use).unique().collect_vec() {
        let Some(file) = name.to_str().and_then(|it| files.add_named(it)) else { continue };
        let text = &files.sources.file(file).text;
        let Ok(parsed) =
            modern::parse_template(text, Span::new(file, 0..text.len()), &|it| Span::new(file, it))
        else {
            continue;
        };
        let found = calls_in(&parsed)
            .into_iter()
            .filter_map(|(expr, call)| rewritten(visit, expr, call))
            .collect_vec();
        let is_rendered_only =
            || (0..round.drafts.len()).all(|it| round.named_files(it).only_renders(round.project(it), &name));
        if found.is_empty() || is_rendered_only() {
            for (kind, edits) in found {
                visit.need(kind, edits);
            }
        } else {
            let message = format!(
                "this template needs an edit for {}, and is also read as it is",
                visit.target.series()
            );
            visit.report(
                warning(Rule::SharedFile, message).at(path).help("give templatefile() a copy of its own"),
            );
        }
    }
}

fn rewritten(visit: &mut Visit, expr: &Expr, call: &Call) -> Option<(Change, Vec<Edit>)> {
    let sources = &visit.project.files.sources;
    let parts = Parts { sources, whole: expr.span, call };
    match (call.name.text.as_str(), call.arguments.as_slice()) {
        ("list", [_, ..]) => Some((Change::Constructors, parts.list()?)),
        ("map", [_, ..]) => Some((Change::Constructors, parts.map()?)),
        ("substr", [_, _, length]) if may_be_zero(sources, call) => {
            let origin = visit
                .uses()
                .map(|(root, _)| visit.round.drafts[root].origin)
                .find(|it| !it.code.has_empty_substrings())?;
            if origin.is_certain {
                return Some((Change::Substring, vec![rest_for_zero(sources, length)]));
            }
            let message = "a length of 0 gives the rest of the text on 0.12 and nothing on 0.13, and nothing shows which runs this";
            visit.report(
                warning(Rule::ChangedValue, message)
                    .at(length.span)
                    .help("pass --terraform 0.12 or --terraform 0.13"),
            );
            None
        }
        ("yamldecode", [text])
            if !visit.origin.code.reads_yaml_radixes() && visit.target.reads_yaml_radixes() =>
        {
            let mut is_shown = true;
            text.visit_references(&mut |it, _| is_shown &= it.root == "path");
            let message =
                "yamldecode() now takes `0x1F` and `0o7` for numbers, and `1_000` and `0b11` for text";
            let finding =
                note(Rule::ChangedValue, message).at(call.name.span).help("look for these in its input");
            (!is_shown).then(|| visit.report(finding));
            None
        }
        _ => None,
    }
}

struct Parts<'a> {
    sources: &'a Sources,
    whole: Span,
    call: &'a Call,
}

impl Parts<'_> {
    /// Both give their elements one type, which bare brackets would not.
    fn list(&self) -> Option<Vec<Edit>> {
        if self.call.expands_last {
            return Some(vec![Edit::replace(self.whole, format!("tolist({})", self.expanded()?))]);
        }
        self.framed("tolist([", "])")
    }

    fn map(&self) -> Option<Vec<Edit>> {
        if self.call.expands_last {
            // `chunklist` would give the values the type of the keys.
            let pairs = self.expanded()?;
            let entries = |pairs: &str| {
                format!("tomap({{ for at, key in {pairs} : key => {pairs}[at + 1] if at % 2 == 0 }})")
            };
            let is_name = matches!(self.call.arguments.as_slice(), [Expr { kind: ExprKind::Reference(it), .. }]
                if matches!(&*it.root, "var" | "local") && it.steps.iter().all(|it| it.attribute().is_some()));
            let text = if is_name {
                entries(&pairs)
            } else {
                format!("[for pairs in [{pairs}] : {}][0]", entries("pairs"))
            };
            return Some(vec![Edit::replace(self.whole, text)]);
        }
        // Every release refuses that.
        if !self.call.arguments.len().is_multiple_of(2) {
            return None;
        }
        let mut edits = self.framed("tomap({ ", " })")?;
        let ends =
            self.call.arguments.iter().step_by(2).skip(1).map(|it| it.span.start).chain([self.whole.end - 1]);
        for ((key, value), end) in self.call.arguments.iter().tuples().zip(ends) {
            let is_text =
                matches!(key.kind, ExprKind::String(_) | ExprKind::Template(_) | ExprKind::Parentheses(_));
            let is_bare = is_text && !self.is_heredoc(key);
            if !is_bare {
                edits.extend([Edit::before(key.span, "("), Edit::after(key.span, self.closing(key))]);
            }
            // Between braces a line break ends an entry.
            let gap = Span { start: key.span.end, end: value.span.start, ..key.span };
            let comments = self.without_comma(gap);
            let is_broken = self.sources.text(value.span).contains('\n') && !is_term(value);
            if comments.trim().is_empty() && !is_broken {
                edits.push(Edit::replace(gap, " = "));
            } else {
                let comments = if comments.trim().is_empty() { "" } else { &comments };
                edits.extend([
                    Edit::replace(gap, format!(" = ({comments}")),
                    Edit::after(value.span, self.closing(value)),
                ]);
            }
            let after = Span { start: value.span.end, end, ..key.span };
            if self.comma(after).is_some_and(|at| self.sources.text(after)[..at].contains('\n')) {
                edits.push(Edit::replace(after, self.without_comma(after)));
            }
        }
        // Insertions at one place keep their order, and the closing brace comes last.
        edits.sort_by_key(|it| it.text.ends_with("})"));
        Some(edits)
    }

    fn is_heredoc(&self, expr: &Expr) -> bool {
        self.sources.text(expr.span).starts_with("<<")
    }

    fn closing(&self, expr: &Expr) -> &'static str {
        if self.is_heredoc(expr) { "\n)" } else { ")" }
    }

    /// The first that is in no comment.
    fn comma(&self, gap: Span) -> Option<usize> {
        let text = self.sources.text(gap);
        let is_code = |before: &str| {
            let line = before.rsplit('\n').next().unwrap_or_default();
            !line.contains('#')
                && !line.contains("//")
                && before.matches("/*").count() == before.matches("*/").count()
        };
        text.match_indices(',').map(|(at, _)| at).find(|&at| is_code(&text[..at]))
    }

    fn without_comma(&self, gap: Span) -> String {
        let mut text = self.sources.text(gap).to_owned();
        self.comma(gap).map(|at| text.remove(at));
        text
    }

    /// Replaces the name with its parenthesis, and the closing one.
    fn framed(&self, opening: &str, closing: &str) -> Option<Vec<Edit>> {
        let text = self.sources.text(self.whole);
        let open = Span { end: self.whole.start + u32::try_from(text.find('(')?).ok()? + 1, ..self.whole };
        let is_spread = text.contains('\n');
        let [opening, closing] = [opening, closing].map(|it| if is_spread { it.trim() } else { it });
        Some(vec![
            Edit::replace(open, opening),
            Edit::replace(Span { start: self.whole.end - 1, ..self.whole }, closing),
        ])
    }

    /// All the arguments as one list, where the last is expanded.
    fn expanded(&self) -> Option<String> {
        let (last, others) = self.call.arguments.split_last()?;
        let last = self.sources.text(last.span);
        let others = others.iter().map(|it| self.sources.text(it.span)).join(", ");
        Some(if others.is_empty() {
            last.into()
        } else {
            format!("concat([{others}], [for each in {last} : each])")
        })
    }
}

fn rest_for_zero(sources: &Sources, length: &Expr) -> Edit {
    let text = sources.text(length.span);
    let operand =
        if matches!(length.kind, ExprKind::Conditional(_)) { format!("({text})") } else { text.into() };
    // Unlike `==`, this takes a number that is held as a string.
    Edit::replace(
        length.span,
        if whole_number(length).is_some() { "-1".into() } else { format!("{operand} > 0 ? {operand} : -1") },
    )
}

fn whole_number(expr: &Expr) -> Option<i64> {
    match &expr.kind {
        ExprKind::Integer(number) => Some(*number),
        ExprKind::String(text) => text.parse().ok(),
        ExprKind::Unary(UnaryOperator::Negate, inner) => whole_number(inner)?.checked_neg(),
        _ => None,
    }
}

/// Whether a call of `substr` may ask for no characters of a text that has some left.
pub(crate) fn may_be_zero(sources: &Sources, call: &Call) -> bool {
    let [text, offset, length] = call.arguments.as_slice() else { return false };
    let same = |a: &Expr, b: &Expr| {
        sources.text(a.span).split_whitespace().eq(sources.text(b.span).split_whitespace())
    };
    let is_whole =
        |it: &Expr| it.call_of("length").is_some_and(|it| matches!(&*it.arguments, [it] if same(it, text)));
    let mut pending = vec![length];
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            _ if whole_number(expr).is_some_and(|it| it != 0) || is_whole(expr) => {}
            ExprKind::Parentheses(inner) => pending.push(inner),
            ExprKind::Call(call) if matches!(&*call.name.text, "min" | "max") => {
                pending.extend(&call.arguments);
            }
            ExprKind::Binary(BinaryOperator::Subtract, sides)
                if is_whole(&sides[0]) && same(&sides[1], offset) => {}
            ExprKind::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                let is_positive = matches!(&condition.kind, ExprKind::Binary(BinaryOperator::Greater, sides)
                    if same(&sides[0], then) && whole_number(&sides[1]).is_some_and(|it| it >= 0));
                pending.extend([otherwise].into_iter().chain((!is_positive).then_some(then)));
            }
            _ => return true,
        }
    }
    false
}
