//! The native syntax of 0.12 and later: hcl-edit parses an outline of the text, which is then lowered.

mod errors;
mod literal;
mod lower;
mod outline;
mod template;
#[cfg(test)]
mod tests;

use hcl::edit::parser;

use self::{
    lower::Lowering,
    outline::{Outline, Start},
    template::Form,
};
use super::{Expr, File, Parsed, Placement};
use crate::source::{FileId, Span};

pub(crate) fn parse_file(text: &str, file: FileId) -> Parsed<File> {
    let place = &|range| Span::new(file, range);
    let outline = Outline::of(text, Start::File, place)?;
    let body =
        parser::parse_body(&outline.text).map_err(|error| errors::explain(&error, text, &outline, place))?;
    Ok(File {
        body: Lowering { text, outline: &outline, place }.body(&body, 0..text.len()),
        comments: outline.comments.into_iter().map(place).collect(),
    })
}

/// One expression, which may run over several lines.
pub(crate) fn parse_expression(text: &str, place: Placement) -> Parsed<Expr> {
    // hcl-edit allows no space around it.
    let outline = Outline::of(text, Start::Expression, place)?.trimmed();
    let expr =
        parser::parse_expr(&outline.text).map_err(|error| errors::explain(&error, text, &outline, place))?;
    Ok(Lowering { text, outline: &outline, place }.expr(&expr))
}

/// A template with no quotes around it, such as a template file or a JSON string. The result has `span`.
pub(crate) fn parse_template(text: &str, span: Span, place: Placement) -> Parsed<Expr> {
    let outline = Outline::of(text, Start::Template, place)?;
    let template = parser::parse_template(&outline.text)
        .map_err(|error| errors::explain(&error, text, &outline, place))?;
    let content = text.len() - text.trim_start_matches('\u{feff}').len()..text.len();
    let kind = Lowering { text, outline: &outline, place }.template(&template, &content, Form::Bare);
    Ok(Expr { kind, span })
}
