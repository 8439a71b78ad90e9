//! The syntax of 0.11: HCL1, with HIL inside its strings.
//!
//! 0.11 reads a string twice: HCL1 takes out its escapes or indent, and HIL parses what is left.
//! We do the same, and [`decoded::Decoded`] leads from the second text back to the file.

mod context;
mod cursor;
mod decoded;
mod expression;
mod heredoc;
mod number;
mod quoted;
mod slips;
mod structure;
mod template;
#[cfg(test)]
mod tests;

use std::ops::Range;

use context::Context;
use cursor::Cursor;
use expression::Hil;
use structure::Hcl;

use super::{Expr, File, Name, Parsed, Placement};
use crate::source::{FileId, Span};

/// A `.tf` file. Strings that 0.11 does not interpolate, such as a variable's default, are verbatim.
pub(crate) fn parse_configuration(text: &str, file: FileId) -> Parsed<File> {
    Hcl::new(text, file)?.file(Context::Root)
}

/// A variable file, in which every string is verbatim.
///
/// 0.11 reads any file that starts with `{` as JSON, whatever its name. That choice is the caller's.
pub(crate) fn parse_values(text: &str, file: FileId) -> Parsed<File> {
    Hcl::new(text, file)?.file(Context::Verbatim)
}

/// One verbatim value, as in `-var 'x=["a"]'`.
pub(crate) fn parse_value(text: &str, file: FileId) -> Parsed<Expr> {
    Hcl::new(text, file)?.lone_value()
}

/// The unescaped content of a string, as a `String` or a `Template` that has the given span.
pub(crate) fn parse_template(text: &str, span: Span, place: Placement) -> Parsed<Expr> {
    Ok(Expr { kind: template::parse(text, place, 0)?, span })
}

/// An expression with no `${ }` around it, as typed in `terraform console`.
pub(crate) fn parse_expression(text: &str, file: FileId) -> Parsed<Expr> {
    Hil::new(Cursor::in_file(text, file), 0).lone_expression()
}

impl Name {
    /// What a key such as `"${var.k}"` or `"a$$b"` evaluates, or `None` for a plain key.
    ///
    /// In a key with escapes, every inner span is that of the whole key.
    pub(crate) fn legacy_template(&self) -> Option<Expr> {
        self.parse_as_template(0)?.ok()
    }

    fn parse_as_template(&self, depth: usize) -> Option<Parsed<Expr>> {
        if template::is_plain(&self.text) {
            return None;
        }
        let is_as_written = self.span.range().len() == self.text.len() + 2;
        let start = self.span.start as usize + 1;
        let place = |range: Range<usize>| {
            if is_as_written {
                Span::new(self.span.file, start + range.start..start + range.end)
            } else {
                self.span
            }
        };
        Some(template::parse(&self.text, &place, depth).map(|kind| Expr { kind, span: self.span }))
    }
}
