//! Templates that come from files and strings, parsed.

use std::{
    io,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use rustc_hash::FxHashMap;

use crate::{
    diagnostic::Rule,
    eval::{EvalError, EvalErrorKind, EvalResult},
    load::Files,
    source::Span,
    syntax::{Expr, Placement, modern::parse_template},
};

/// The template files of one [`Files`] that have been parsed. `None` stands for one that does not exist.
#[derive(Debug, Default)]
pub(crate) struct Templates(Mutex<FxHashMap<PathBuf, Loaded>>);

type Loaded = Result<Option<Arc<Expr>>, Unusable>;

#[derive(Clone, Debug)]
enum Unusable {
    Unreadable(String),
    Malformed(EvalError),
}

impl Templates {
    /// `span` is where `path` is given.
    pub(crate) fn get(&self, files: &Files, path: &str, span: Span) -> EvalResult<Option<Arc<Expr>>> {
        let read = |shown: &PathBuf| {
            let text =
                match files.read(path).and_then(|bytes| String::from_utf8(bytes).map_err(io::Error::other)) {
                    Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
                    text => text.map_err(|error| Unusable::Unreadable(error.to_string()))?,
                };
            let file = files.sources.add(shown, text);
            let text = &files.sources.file(file).text;
            let place = |range| Span::new(file, range);
            parse(text, place(0..text.len()), &place).map(Some).map_err(Unusable::Malformed)
        };
        let mut parsed = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        parsed.entry(files.shown(path)).or_insert_with_key(read).clone().map_err(|unusable| match unusable {
            Unusable::Unreadable(why) => {
                EvalError::invalid(span, format!("the template cannot be read: {why}"))
            }
            Unusable::Malformed(fault) => fault,
        })
    }
}

/// A template that is a value, with every part placed at `span`.
pub(crate) fn parse_string_template(text: &str, span: Span) -> EvalResult<Arc<Expr>> {
    // The message of a syntax error would quote the text.
    parse(text, span, &|_| span).map_err(|fault| {
        EvalError::new(fault.span, EvalErrorKind::Syntax("this string is no valid template".into()))
    })
}

fn parse(text: &str, span: Span, place: Placement) -> EvalResult<Arc<Expr>> {
    parse_template(text, span, place).map(Arc::new).map_err(|finding| {
        let kind = if finding.rule == Rule::Limit { EvalErrorKind::Limit } else { EvalErrorKind::Syntax };
        EvalError::new(finding.span.unwrap_or(span), kind(finding.message))
    })
}
