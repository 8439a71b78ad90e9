//! A value much as `terraform console` prints it.

use std::fmt::Write;

use itertools::Itertools;

use super::{Answer, Hole, Shown};
use crate::{
    address::Quoted,
    report::{inert, listed, summary::basis, words::inert_lines},
    rules::origin,
    value::{ListKind, MissingInput},
};

/// The most causes that are named inside a hole.
const MOST_CAUSES: usize = 3;

impl Answer<'_> {
    /// A template, or a string of several lines, is printed as its text.
    pub(crate) fn text(&self) -> String {
        let mut text = match &self.shown {
            Shown::String(lines) if lines.contains('\n') => inert_lines(lines),
            Shown::Template(parts) => self.template(parts, inert_lines),
            other => self.literal(other, 0),
        };
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let remarks = self.remarks();
        if !remarks.is_empty() {
            text.push('\n');
            for remark in remarks.iter().chain([&basis(self.graph.project)]) {
                let _ = writeln!(text, "# {}", inert(remark));
            }
        }
        text
    }

    fn literal(&self, shown: &Shown, depth: usize) -> String {
        let block = |open: &str, lines: Vec<String>, close: &str| {
            let indent = "  ".repeat(depth);
            let lines = lines.iter().map(|line| format!("\n{indent}  {line}")).join("");
            if lines.is_empty() {
                format!("{open}{close}")
            } else {
                format!("{open}{lines}\n{indent}{close}")
            }
        };
        match shown {
            Shown::Null => "null".into(),
            Shown::Bool(flag) => flag.to_string(),
            Shown::Number(number) => number.to_string(),
            Shown::String(text) => format!("\"{}\"", escaped(text)),
            Shown::Template(parts) => format!("\"{}\"", self.template(parts, escaped)),
            Shown::List(kind, elements) => {
                let lines = elements.iter().map(|element| self.literal(element, depth + 1) + ",").collect();
                if *kind == ListKind::Set { block("toset([", lines, "])") } else { block("[", lines, "]") }
            }
            Shown::Map(entries) => {
                let line = |(key, value): (&smol_str::SmolStr, _)| {
                    format!("\"{}\" = {}", escaped(key), self.literal(value, depth + 1))
                };
                block("{", entries.iter().map(line).collect(), "}")
            }
            Shown::Hole(hole) => inert(&self.hole(hole)).into(),
        }
    }

    fn template(&self, parts: &[Shown], spell: fn(&str) -> String) -> String {
        let part = |part: &Shown| match part {
            Shown::String(text) => spell(text),
            other => self.literal(other, 0),
        };
        parts.iter().map(part).collect()
    }

    fn hole(&self, hole: &Hole) -> String {
        let unknown = hole.causes.first().map(|first| {
            let word = match (&hole.missing, first.certainty.hinge()) {
                (Some(_), _) => "holds unknown",
                (None, Some(_)) => "may be unknown",
                (None, None) => "unknown",
            };
            format!("{word}: {}", listed(hole.causes.iter().map(|cause| &cause.subject), MOST_CAUSES))
        });
        let opaque = hole.missing.as_ref().map(|missing| format!("opaque: {}", self.missing(missing)));
        let sensitive = hole.is_sensitive.then(|| "sensitive".to_owned());
        format!("({})", [sensitive, opaque, unknown].into_iter().flatten().join("; "))
    }

    /// What an opaque part hinges on, in a word or two.
    fn missing(&self, missing: &MissingInput) -> String {
        match missing {
            MissingInput::Variable(name) => format!("var.{name}"),
            MissingInput::Unseen(what) => what.to_string(),
            MissingInput::Function(name) => format!("{name}()"),
            MissingInput::DataSource(object) | MissingInput::Module(object) => self.graph.address(*object),
            MissingInput::Provider(_) => "the provider".into(),
            MissingInput::Applied => "an earlier stage".into(),
            MissingInput::Undeclared => "an undeclared name".into(),
            MissingInput::Secret => "a sensitive value".into(),
        }
    }

    /// One line for each cause, whatever its instances, and for each thing that we were not shown.
    fn remarks(&self) -> Vec<String> {
        let holes = self.shown.holes();
        let causes = || holes.iter().flat_map(|hole| &hole.causes);
        let unknown = causes().unique_by(|cause| cause.origin.subject()).map(|cause| {
            let place = self.graph.project.files.sources.locate(cause.origin.span);
            let (subject, reason) = (cause.origin.subject(), &cause.origin.reason);
            format!("{subject} ({}) is {reason}", place.without_column())
        });
        let missing = holes.iter().flat_map(|hole| &hole.missing).map(|missing| {
            format!(
                "opaque, so known to Terraform but not to tfstage: it hinges on {}",
                origin::hinge(self.graph, missing).0
            )
        });
        let hinges = holes.iter().filter(|hole| hole.missing.is_none()).flat_map(|hole| &hole.causes);
        let hinges = hinges.filter_map(|cause| cause.certainty.hinge()).map(|missing| {
            format!("whether it is unknown hinges on {}", origin::hinge(self.graph, missing).0)
        });
        unknown.chain(missing).chain(hinges).unique().collect()
    }
}

/// What stands between the quotes of a literal.
fn escaped(text: &str) -> String {
    inert(&Quoted(text).inner()).into()
}
