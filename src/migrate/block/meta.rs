//! Meta-arguments, whose references and keywords lose their quotes.

use itertools::Itertools;

use crate::{
    config,
    diagnostic::Rule,
    graph::Referent,
    migrate::{
        code::Code,
        expression::{body_of, elements_of, selector},
        layout::Piece,
        names,
        rewriter::Rewriter,
    },
    provider::Schema,
    syntax::{Attribute, Expr, ExprKind, legacy, text::is_identifier},
    value::Type,
};

impl Rewriter<'_> {
    pub(super) fn dependencies(&self, values: &[&Expr]) -> Code {
        self.entries(values, |entry| {
            let text = entry.as_str()?.trim_start_matches("${").trim_end_matches('}');
            let ExprKind::Reference(reference) = legacy::parse_expression(text, entry.span.file).ok()?.kind
            else {
                return None;
            };
            match self.graph.resolve(self.module, &reference).ok()?.0 {
                Referent::Resource(it)
                | Referent::Module(it)
                | Referent::Value(it)
                | Referent::Output { call: it, .. } => Some(self.address(it)),
                Referent::Builtin(..) | Referent::OwnInstance => None,
            }
        })
    }

    /// `None` where it ignores nothing.
    pub(super) fn ignored(&self, values: &[&Expr], schema: Option<&Schema>) -> Option<Code> {
        let entries = values.iter().flat_map(|value| elements_of(value));
        let paths = entries.filter_map(|entry| Some(entry.as_str()?.as_str())).collect_vec();
        if paths.contains(&"*") {
            return Some(Code::word("all", values[0].span));
        }
        let code = self.entries(values, |entry| {
            let path = entry.as_str()?.as_str();
            // The size of a map, beside some of its keys, is no wish to ignore them all.
            let whole = path.strip_suffix('%').unwrap_or(path);
            if whole != path && paths.iter().any(|other| *other != path && other.starts_with(whole)) {
                return Some(String::new());
            }
            ignored_path(&path.split('.').collect_vec(), schema)
        });
        Some(code).filter(|it| {
            paths.is_empty() || !it.text.chars().all(|it| it.is_whitespace() || "[]".contains(it))
        })
    }

    /// A list of words. An entry that gives `None` names nothing, and an empty one is not needed.
    fn entries(&self, values: &[&Expr], word: impl Fn(&Expr) -> Option<String>) -> Code {
        let entries = values.iter().flat_map(|value| elements_of(value)).collect_vec();
        let span = values[0].span;
        let codes = entries.iter().filter_map(|entry| {
            let word = word(entry);
            if word.is_none() {
                let message = "this names nothing, which 0.11 passed over and 0.12 refuses, so it is dropped";
                self.note(
                    Rule::RemovedFeature,
                    entry.span,
                    message,
                    "add what it was meant to name after the upgrade",
                );
            }
            Some(Code::word(word.filter(|word| !word.is_empty())?, entry.span))
        });
        let codes = codes.unique_by(|code| code.text.clone()).collect_vec();
        let is_whole = values.len() == 1 && codes.len() == entries.len() && self.is_framed(span, '[');
        let gaps = is_whole.then(|| self.list_gaps(&entries, span));
        if gaps.is_none() && self.source(span).contains('\n') {
            let words = codes.into_iter().map(|code| code.text).collect_vec();
            return Code::word(self.fresh(["[", "]"], &words, true), span);
        }
        Code::word(self.sequence(["[", "]"], &codes, gaps.as_deref()), span)
    }

    pub(super) fn passed_providers(&self, value: &Expr) -> Code {
        let Some(body) = body_of(value) else { return Code::word("{}", value.span) };
        let piece = |Attribute { name, value }| {
            let text = value
                .as_str()
                .map(|it| format!("{} = {}", provider_address(&name.text), provider_address(it)));
            Piece { span: name.span.to(value.span), text, needs_own_line: false }
        };
        let pieces = body.items.iter().cloned().map(config::into_attribute).map(piece).collect_vec();
        Code::word(self.object(Some(body.span), pieces, Vec::new()), value.span)
    }
}

pub(super) fn provider_address(name: &str) -> String {
    name.splitn(2, '.').map(names::plain).join(".")
}

/// `None` where no attribute has this name.
fn ignored_path(steps: &[&str], schema: Option<&Schema>) -> Option<String> {
    let (name, rest) = steps.split_first()?;
    let rest = match rest {
        [before @ .., "#" | "%" | "*" | ""] => before,
        _ => rest,
    };
    let Some(schema) = schema else {
        let step =
            |step: &&str| step.parse::<usize>().map_or_else(|_| selector(step), |at| format!("[{at}]"));
        return is_identifier(name).then(|| format!("{name}{}", rest.iter().map(step).join("")));
    };
    let Some(spec) = schema.field(name) else {
        // 0.11 ignores whatever starts with the text.
        let longer = schema.fields.iter().map(|(field, _)| field).filter(|field| field.starts_with(name));
        return Some(longer.format(", ").to_string())
            .filter(|it| !it.is_empty() && rest.is_empty() && !name.is_empty());
    };
    let inner = match (&spec.ty, rest) {
        (Type::Map(_), [_, ..]) => format!("[{}]", crate::address::Quoted(&rest.join("."))),
        (Type::List(_), [at, deeper @ ..]) if at.parse::<usize>().is_ok() => {
            let nested = spec.nested.as_ref().and_then(|nested| ignored_path(deeper, Some(&nested.schema)));
            format!(
                "[{at}]{}",
                nested.filter(|it| !it.contains(", ")).map(|it| format!(".{it}")).unwrap_or_default()
            )
        }
        // The elements of a set have no address.
        _ => String::new(),
    };
    Some(format!("{name}{inner}"))
}
