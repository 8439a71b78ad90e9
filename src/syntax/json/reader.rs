use super::string::Unescaped;
use crate::{
    diagnostic::{Finding, Rule},
    source::{FileId, Span},
    syntax::{Attribute, Body, Expr, ExprKind, Item, MAX_DEPTH, Name, Parsed},
};

pub(super) struct Reader<'a> {
    text: &'a str,
    file: FileId,
    at: usize,
    /// 0.11 takes a trailing comma, reads `null` as `""`, and drops a boolean from an array.
    legacy: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(text: &'a str, file: FileId, legacy: bool) -> Self {
        Self { text, file, at: 0, legacy }
    }

    pub(super) fn document(mut self) -> Parsed<Expr> {
        let value = self.value(0)?;
        match self.peek() {
            None => Ok(value),
            Some(_) => Err(self.expected("the end of the file")),
        }
    }

    fn value(&mut self, depth: usize) -> Parsed<Expr> {
        let first = self.peek();
        let start = self.at;
        let kind = match first {
            Some(b'{' | b'[') if depth >= MAX_DEPTH => {
                let message = format!("this is nested more than {MAX_DEPTH} levels deep");
                return Err(Box::new(Finding::error(Rule::Limit, self.here(), message)));
            }
            Some(b'{') => {
                let items = self.sequence(b'}', |this| this.member(depth + 1))?;
                ExprKind::Record(Body { items, span: Span::new(self.file, start..self.at) })
            }
            Some(b'[') => {
                let mut elements = self.sequence(b']', |this| this.value(depth + 1))?;
                elements.retain(|element| !(self.legacy && matches!(element.kind, ExprKind::Bool(_))));
                ExprKind::List(elements)
            }
            Some(b'"') => ExprKind::String(self.string()?.text),
            _ => self.word()?,
        };
        Ok(Expr { kind, span: Span::new(self.file, start..self.at) })
    }

    /// Reads from an opening bracket to its `close`.
    fn sequence<T>(&mut self, close: u8, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.at += 1;
        let mut elements = Vec::new();
        while !((elements.is_empty() || self.legacy) && self.eat(close)) {
            elements.push(element(self)?);
            if self.eat(close) {
                break;
            }
            if !self.eat(b',') {
                return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
            }
        }
        Ok(elements)
    }

    fn member(&mut self, depth: usize) -> Parsed<Item> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a name in double quotes"));
        }
        let name = self.string()?;
        if !self.eat(b':') {
            return Err(self.expected("`:`"));
        }
        Ok(Item::Attribute(Attribute { name, value: self.value(depth)? }))
    }

    fn string(&mut self) -> Parsed<Name> {
        let string = Unescaped::read(self.text, self.file, self.at)?;
        self.at = string.span.end as usize;
        Ok(Name { text: string.text.into(), span: string.span })
    }

    fn word(&mut self) -> Parsed<ExprKind> {
        let is_inside = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.');
        let word = self.rest().split(|c| !is_inside(c)).next().unwrap_or_default();
        let kind = match word {
            "true" | "false" => ExprKind::Bool(word == "true"),
            "null" if self.legacy => ExprKind::String("".into()),
            "null" => ExprKind::Null,
            _ => {
                let number = word.parse::<serde_json::Number>().ok();
                let integer = number.as_ref().and_then(serde_json::Number::as_i64).map(ExprKind::Integer);
                let float = || number.and_then(|_| word.parse().ok()).map(ExprKind::Float);
                integer.or_else(float).ok_or_else(|| self.expected("a JSON value"))?
            }
        };
        self.at += word.len();
        Ok(kind)
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Passes over white space.
    fn peek(&mut self) -> Option<u8> {
        let rest = self.rest().trim_ascii_start();
        self.at = self.text.len() - rest.len();
        rest.bytes().next()
    }

    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn here(&self) -> Span {
        Span::new(self.file, self.at..self.at + self.rest().chars().next().map_or(0, char::len_utf8))
    }

    fn expected(&self, what: &str) -> Box<Finding> {
        let end = if self.rest().is_empty() { ", but the file ends" } else { "" };
        Box::new(Finding::error(Rule::Syntax, self.here(), format!("expected {what}{end}")))
    }
}
