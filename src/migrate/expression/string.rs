//! Quoted strings and heredocs.

use std::borrow::Cow;

use itertools::Itertools;

use crate::{
    address::Quoted,
    migrate::{
        code::{Binding, Code, Want},
        names,
        rewriter::Rewriter,
        shape::{Shape, Traits},
    },
    syntax::{Expr, ExprKind, Part, modern},
};

enum Segment<'a> {
    Text(Cow<'a, str>),
    Code(String),
}

impl Rewriter<'_> {
    pub(super) fn string(&self, expr: &Expr, want: &Want) -> Code {
        let (segments, shape) = self.segments(expr, want);
        let written = self.source(expr.span);
        let code = Code { literal: expr.as_str().cloned(), ..Code::new("", shape, expr.span) };
        if written.starts_with("<<")
            && let Some(heredoc) = self.heredoc(written, &segments, &code, true)
        {
            return heredoc;
        }
        let reads_alike = |text| {
            let parsed = modern::parse_expression(written, &|_| expr.span);
            parsed.is_ok_and(|parsed| parsed.as_str() == Some(text))
        };
        // It may spell a character in a way of its own, as `\u00e9`.
        if written.contains(['\\', '\t']) && !self.was_json && code.literal.as_ref().is_some_and(reads_alike)
        {
            return Code { text: written.into(), ..code };
        }
        let quote = |text: &str| Quoted(text).inner();
        Code { text: format!("\"{}\"", joined(&segments, quote)), ..code }
    }

    /// A heredoc whose line endings do not matter.
    pub(in crate::migrate) fn prose(&self, expr: &Expr) -> Code {
        let (segments, shape) = self.segments(expr, &Want::Text);
        let heredoc =
            self.heredoc(self.source(expr.span), &segments, &Code::new("", shape, expr.span), false);
        heredoc.unwrap_or_else(|| self.string(expr, &Want::Text))
    }

    /// A template with no quotes around it, as in a file of its own.
    pub(in crate::migrate) fn bare_template(&self, expr: &Expr) -> String {
        joined(&self.segments(expr, &Want::Text).0, escaped)
    }

    fn segments<'e>(&self, expr: &'e Expr, want: &Want) -> (Vec<Segment<'e>>, Shape) {
        let ExprKind::Template(parts) = &expr.kind else {
            let text = expr.as_str().map_or("", |text| text.as_str());
            return (vec![Segment::Text(text.into())], Shape::of_text(text));
        };
        let want = if *want == Want::Path { want } else { &Want::Text };
        let (mut segments, mut traits) = (Vec::new(), Traits::STRING | Traits::EMPTY);
        for part in parts {
            let shape = match part {
                Part::Text(text, _) => {
                    segments.push(Segment::Text(text.as_str().into()));
                    Shape::of_text(text)
                }
                Part::Interpolation(inner, _) => {
                    let code = self.wanted(inner, want);
                    segments.push(Segment::Code(code.text));
                    code.shape
                }
                Part::If { .. } | Part::For { .. } => Shape::unseen_string(),
            };
            traits |= shape.traits & Traits::INHERITED;
            traits.set(Traits::EMPTY, traits.contains(Traits::EMPTY) && shape.has(Traits::EMPTY));
        }
        (segments, traits.into())
    }

    /// `None` where only a quoted string can hold the text.
    fn heredoc(&self, written: &str, segments: &[Segment], plain: &Code, is_exact: bool) -> Option<Code> {
        let line_break = self.line_break;
        let opening = written.lines().next()?;
        let old_marker = opening.trim_start_matches(['<', '-']);
        let margin = written.rsplit('\n').next()?.strip_suffix(old_marker).filter(|it| it.trim().is_empty());
        // A placeholder keeps the line breaks of interpolations apart from those of the text.
        let hidden = segments.iter().map(|segment| match segment {
            Segment::Text(text) => Segment::Text(text.clone()),
            Segment::Code(code) => Segment::Code(code.replace(line_break, "\0")),
        });
        let body = joined(&hidden.collect_vec(), escaped);
        let (mut lines, last) = (body.split('\n').map(String::from).collect_vec(), body.rsplit('\n').next()?);
        let is_chomped = !last.is_empty();
        let has_returns = is_exact && line_break != "\n" && !body.is_empty();
        if body.contains('\r') || (self.is_constant.get() && (is_chomped || has_returns)) {
            return None;
        }
        lines.pop();
        if is_chomped {
            // Spelled out, since an editor would trim them.
            lines.push(if last.trim().is_empty() { format!("${{{}}}", Quoted(last)) } else { last.into() });
        }
        let mut marker =
            if old_marker.is_empty() { "EOT".into() } else { names::plain(old_marker).into_owned() };
        while lines.iter().any(|line| line.trim() == marker) {
            marker.push('_');
        }
        // 0.12 strips the least indent of the lines that are not blank.
        let is_flush = |line: &String| line.starts_with(|it: char| !it.is_whitespace());
        let strips = opening.starts_with("<<-") && lines.iter().any(is_flush);
        let margin = margin.unwrap_or_default();
        let has_margin = written.lines().skip(1).all(|line| line.starts_with(margin));
        let indent = |line: &str| if strips && has_margin && !line.trim().is_empty() { margin } else { "" };
        let lines = lines.iter().map(|line| format!("{}{line}{line_break}", indent(line))).join("");
        let (dash, margin) = if strips { ("-", margin) } else { ("", "") };
        let text = format!("<<{dash}{marker}{line_break}{}{margin}{marker}", lines.replace('\0', line_break));
        let mut code = Code { text, binding: Binding::Heredoc, ..plain.clone() };
        if has_returns {
            // 0.11 reads every line ending of a heredoc as \n, and 0.12 keeps what the file has.
            let text = format!(r#"replace({}, "\r\n", "\n")"#, code.followed(line_break));
            code = Code { text, binding: Binding::Term, ..code };
        }
        Some(if is_chomped { code.inside("chomp", code.shape.clone(), line_break) } else { code })
    }
}

/// Text as part of a template that has no quotes around it.
pub(in crate::migrate) fn escaped(text: &str) -> String {
    text.replace("${", "$${").replace("%{", "%%{")
}

fn joined(segments: &[Segment], escape: impl Fn(&str) -> String) -> String {
    let mut result = String::new();
    for (at, segment) in segments.iter().enumerate() {
        let piece = match segment {
            Segment::Code(code) => format!("${{{code}}}"),
            // A dollar before `${` would escape it.
            Segment::Text(text) if at + 1 < segments.len() && text.ends_with('$') => {
                let before = text.trim_end_matches('$');
                format!("{}${{\"{}\"}}", escape(before), &text[before.len()..])
            }
            Segment::Text(text) => escape(text),
        };
        result += &piece;
    }
    result
}
