//! `format` and `formatlist`. Where a verb and its value do not match, 0.11 prints a complaint into
//! the text, which is then in the state.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};

use crate::{
    diagnostic::Rule,
    eval::legacy::Kind,
    migrate::{code::Code, rewriter::Rewriter},
    source::Span,
    syntax::{Expr, ExprKind, Part, modern},
};

static VERB: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"%([-+# 0-9.]*)([a-zA-Z%\[*])").ok());

impl Rewriter<'_> {
    /// Makes the format print on 0.12 what it printed on 0.11.
    pub(super) fn keep_misprints(&self, format: &mut Code, values: &[Code]) {
        let (Some(pattern), Some(inner)) = (VERB.as_ref(), format.text.strip_suffix('"')) else { return };
        // An interpolation or a position may bring other verbs into play.
        let has_positions = pattern.captures_iter(inner).any(|verb| matches!(&verb[2], "[" | "*"));
        if has_positions || !inner.starts_with('"') || interpolates_percent(format) {
            return;
        }
        let mut values = values.iter();
        let mut kept = pattern
            .replace_all(inner, |verb: &Captures| {
                let (flags, letter) = (&verb[1], &verb[2]);
                match if letter == "%" { None } else { values.next() } {
                    Some(value) => self.verb(flags, letter, value),
                    None if letter == "%" || format.literal.is_none() => verb[0].into(),
                    None => format!("%%!{letter}(MISSING)"),
                }
            })
            .into_owned();
        if format.literal.is_some() && values.len() > 0 {
            kept.extend(["%%!(EXTRA ", &values.map(|it| format!("{}=%v", go_type(it))).join(", "), ")"]);
        }
        if kept != inner {
            let message = "0.11 prints a complaint such as %!d(string=7) here, which the rewrite keeps";
            self.note(Rule::KeptQuirk, format.span, message, "mend the format after the upgrade");
            *format = Code { text: kept + "\"", literal: None, ..format.clone() };
        }
    }

    fn verb(&self, flags: &str, letter: &str, value: &Code) -> String {
        let fitting = match value.kind {
            Kind::Integer => "bdoxXv",
            Kind::Float => "eEfgGv",
            Kind::Bool => "tv",
            _ => "sqv",
        };
        if fitting.contains(letter) {
            return format!("%{flags}{letter}");
        }
        if matches!(letter, "x" | "X" | "c" | "q" | "U" | "T") {
            let message = format!("0.12 has no %{letter} for this value");
            self.warn(Rule::ChangedValue, value.span, message, "write the text in another way");
            return format!("%{flags}{letter}");
        }
        let natural = if value.kind == Kind::Integer { 'd' } else { 's' };
        format!("%%!{letter}({}=%{flags}{natural})", go_type(value))
    }
}

/// Whether a `%` stands inside a `${ … }`, as an operator or in a string.
fn interpolates_percent(format: &Code) -> bool {
    let parsed = modern::parse_expression(&format.text, &|range| Span::new(format.span.file, range));
    let Ok(Expr { kind: ExprKind::Template(parts), .. }) = parsed else { return false };
    parts
        .iter()
        .any(|part| matches!(part, Part::Interpolation(_, span) if format.text[span.range()].contains('%')))
}

fn go_type(value: &Code) -> &'static str {
    match value.kind {
        Kind::Integer => "int",
        Kind::Float => "float64",
        Kind::Bool => "bool",
        _ => "string",
    }
}
