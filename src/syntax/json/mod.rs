//! JSON with exact spans. Strings stay verbatim, since only their place says how to read them.

mod reader;
mod string;

use self::{reader::Reader, string::Unescaped};
use super::{Expr, ExprKind, File, Parsed, legacy, modern};
use crate::{
    diagnostic::{Finding, Rule},
    release::Release,
    source::{FileId, Span},
};

/// An object becomes a `Record`, and the outermost one the body of the file.
pub(crate) fn parse_file(text: &str, file: FileId, release: Release) -> Parsed<File> {
    let document = Reader::new(text, file, release.is_legacy()).document()?;
    let not_an_object = |span| Box::new(Finding::error(Rule::Syntax, span, "expected a JSON object"));
    let mut parsed = File::default();
    parsed.body.span = document.span;
    let objects = match document.kind {
        ExprKind::List(objects) => objects,
        _ => vec![document],
    };
    for object in objects {
        let ExprKind::Record(body) = object.kind else { return Err(not_an_object(object.span)) };
        parsed.body.items.extend(body.items);
    }
    Ok(parsed)
}

/// Reads the string at `span` of the file's `text` as a template.
pub(crate) fn parse_template(text: &str, span: Span, release: Release) -> Parsed<Expr> {
    let string = Unescaped::read(text, span.file, span.start as usize)?;
    let parse = if release.is_legacy() { legacy::parse_template } else { modern::parse_template };
    parse(&string.text, span, &|range| string.place(range))
}

/// Reads the string at `span` of the file's `text` as an expression of 0.12 or later.
pub(crate) fn parse_expression(text: &str, span: Span) -> Parsed<Expr> {
    let string = Unescaped::read(text, span.file, span.start as usize)?;
    modern::parse_expression(&string.text, &|range| string.place(range))
}

#[cfg(test)]
mod tests;
