//! The native syntax of 0.12 and later: hcl-edit parses the preprocessed text, which is then lowered.

mod detached;
mod errors;
mod literal;
mod lower;
mod preprocess;
mod template;
#[cfg(test)]
mod tests;
mod token;

use hcl::edit::parser;

use self::{
    lower::Lowering,
    preprocess::{Preprocessed, Start},
    template::Form,
};
pub(crate) use self::{
    preprocess::tokens,
    token::{Token, TokenKind},
};
use super::{Expr, File, Parsed, Placement};
use crate::source::{FileId, Span};

const LEGACY_HELP: &str = "Terraform 0.11 accepts this: for code of that release, pass `--terraform 0.11`";

pub(crate) fn parse_file(text: &str, file: FileId) -> Parsed<File> {
    let place = &|range| Span::new(file, range);
    let preprocessed = Preprocessed::of(text, Start::File, place)?;
    let body = parser::parse_body(&preprocessed.text)
        .map_err(|error| errors::explain(&error, text, &preprocessed, place))?;
    Ok(File {
        body: Lowering::run(text, &preprocessed, place, |it| it.body(&body, 0..text.len()))?,
        comments: preprocessed.comments.into_iter().map(place).collect(),
    })
}

/// One expression, which may run over several lines.
pub(crate) fn parse_expression(text: &str, place: Placement) -> Parsed<Expr> {
    parse_inside(text, place, 0)
}

fn parse_inside(text: &str, place: Placement, depth: usize) -> Parsed<Expr> {
    // hcl-edit allows no space around it.
    let preprocessed = Preprocessed::of(text, Start::Expression(depth), place)?.trimmed();
    let expr = parser::parse_expr(&preprocessed.text)
        .map_err(|error| errors::explain(&error, text, &preprocessed, place))?;
    Lowering::run(text, &preprocessed, place, |it| it.expr(&expr))
}

/// A template with no quotes around it, such as a template file or a JSON string. The result has `span`.
pub(crate) fn parse_template(text: &str, span: Span, place: Placement) -> Parsed<Expr> {
    let preprocessed = Preprocessed::of(text, Start::Template, place)?;
    let template = parser::parse_template(&preprocessed.text)
        .map_err(|error| errors::explain(&error, text, &preprocessed, place))?;
    let content = text.len() - text.trim_start_matches('\u{feff}').len()..text.len();
    let kind = Lowering::run(text, &preprocessed, place, |it| it.template(&template, &content, Form::Bare))?;
    Ok(Expr { kind, span })
}
