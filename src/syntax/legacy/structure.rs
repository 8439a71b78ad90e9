//! HCL1: bodies, lists and literal values. Line breaks mean nothing between them.

use smol_str::SmolStr;

use super::{
    context::Context,
    cursor::{Cursor, continues_name, is_letter},
    decoded::Decoded,
    heredoc, number, quoted, slips, template,
};
use crate::{
    diagnostic::Finding,
    source::{FileId, Span},
    syntax::{Attribute, Block, Body, Expr, ExprKind, File, Item, Name, Parsed},
};

pub(super) struct Hcl<'a> {
    cursor: Cursor<'a>,
    comments: Vec<Span>,
    /// The last error is a `}` that cut a value short.
    is_cut_short: bool,
}

impl<'a> Hcl<'a> {
    pub(super) fn new(text: &'a str, file: FileId) -> Parsed<Self> {
        // 0.11 takes a final NUL for the end of the file.
        let text = text.strip_suffix('\0').unwrap_or(text);
        let cursor = Cursor::in_file(text, file);
        if let Some(at) = text.find('\0') {
            let error = cursor.error(at..at + 1, "expected text, found a NUL character");
            return Err(error.help("save the file as UTF-8").into());
        }
        Ok(Self { cursor, comments: Vec::new(), is_cut_short: false })
    }

    pub(super) fn file(mut self, context: Context) -> Parsed<File> {
        let mut items = Vec::new();
        while self.peek()?.is_some() {
            items.extend(self.item(context, 0)?);
        }
        Ok(File { body: Body { items, span: self.cursor.span_since(0) }, comments: self.comments })
    }

    pub(super) fn lone_value(mut self) -> Parsed<Expr> {
        let value = self.value(Context::Verbatim, 0)?;
        self.eat(b',')?;
        match self.peek()? {
            None => Ok(value),
            Some(_) => Err(self.cursor.expected("nothing after the value").into()),
        }
    }

    /// An attribute or a block, and the comma that may follow it.
    fn item(&mut self, context: Context, depth: usize) -> Parsed<Option<Item>> {
        let Some(name) = self.key(context, depth)? else {
            return Err(slips::not_a_key(&self.cursor).into());
        };
        let inside = context.inside(&name.text);
        let item = if self.eat(b'=')? {
            if self.peek()?.is_none() {
                // 0.11 drops a `name =` that ends the file.
                return Ok(None);
            }
            Item::Attribute(Attribute { name, value: self.value(inside, depth)? })
        } else {
            let mut labels = Vec::new();
            while self.peek()? != Some(b'{') {
                let label = self.key(context, depth)?;
                labels.push(label.ok_or_else(|| slips::after_key(&self.cursor, &name, &labels))?);
            }
            // Each label stands for one more map around the body.
            let body = self.body(inside, depth + 1 + labels.len())?;
            Item::Block(Block { kind: name, labels, body })
        };
        self.eat(b',')?;
        Ok(Some(item))
    }

    fn key(&mut self, context: Context, depth: usize) -> Parsed<Option<Name>> {
        let start = self.cursor.at;
        if self.cursor.peek() == Some(b'"') {
            let text = SmolStr::new(quoted::read(&mut self.cursor)?.text);
            let name = Name { text, span: self.cursor.span_since(start) };
            if context.checks_keys() {
                name.parse_as_template(depth).transpose()?;
            }
            return Ok(Some(name));
        }
        if !self.cursor.next_char().is_some_and(is_letter) {
            return Ok(None);
        }
        self.cursor.skip_chars(continues_name);
        let text = self.cursor.since(start);
        if matches!(text, "true" | "false") {
            self.cursor.at = start;
            return Ok(None);
        }
        Ok(Some(Name { text: text.into(), span: self.cursor.span_since(start) }))
    }

    fn body(&mut self, context: Context, depth: usize) -> Parsed<Body> {
        self.cursor.check_depth(depth)?;
        let start = self.cursor.at;
        self.cursor.at += 1;
        let mut items = Vec::new();
        while !self.eat(b'}')? {
            if self.cursor.peek().is_none() {
                return Err(self.cursor.error(start..start + 1, "expected `}` to close this `{`").into());
            }
            match self.item(context, depth) {
                Ok(item) => items.extend(item),
                Err(error) => self.forgive(error)?,
            }
        }
        // A list starts with room for four, and most bodies have fewer items.
        items.shrink_to_fit();
        Ok(Body { items, span: self.cursor.span_since(start) })
    }

    /// 0.11 drops the item in `{ name = } }`, where a spare `}` follows one that cuts a value short.
    fn forgive(&mut self, error: Box<Finding>) -> Parsed<()> {
        if std::mem::take(&mut self.is_cut_short) && self.cursor.eat(b'}') && self.peek()? == Some(b'}') {
            return Ok(());
        }
        Err(error)
    }

    fn value(&mut self, context: Context, depth: usize) -> Parsed<Expr> {
        let first = self.peek()?;
        let start = self.cursor.at;
        let kind = match (first, self.cursor.ahead(1)) {
            (Some(b'"'), _) => {
                let decoded = quoted::read(&mut self.cursor)?;
                self.string(&decoded, context, depth)?
            }
            (Some(b'<'), Some(b'<')) => {
                let decoded = heredoc::read(&mut self.cursor)?;
                self.string(&decoded, context, depth)?
            }
            (Some(b'['), _) => ExprKind::List(self.list(context, depth + 1)?),
            (Some(b'{'), _) => ExprKind::Record(self.body(context, depth + 1)?),
            (Some(b'0'..=b'9'), _) | (Some(b'-' | b'.'), Some(b'0'..=b'9')) => {
                number::read_bare(&mut self.cursor)?
            }
            _ => {
                let word = self.cursor.next_token();
                if !matches!(word, "true" | "false") {
                    self.is_cut_short = first == Some(b'}');
                    return Err(slips::not_a_value(&self.cursor, context).into());
                }
                self.cursor.at += word.len();
                ExprKind::Bool(word == "true")
            }
        };
        Ok(Expr { kind, span: self.cursor.span_since(start) })
    }

    fn string(&self, decoded: &Decoded, context: Context, depth: usize) -> Parsed<ExprKind> {
        if context != Context::Verbatim {
            let place = |range| self.cursor.span(decoded.written(range));
            let parsed = template::parse(&decoded.text, &place, depth)?;
            if context != Context::Checked {
                return Ok(parsed);
            }
        }
        Ok(ExprKind::String(SmolStr::new(&decoded.text)))
    }

    /// Commas may be repeated or come first, and none is needed after a nested list.
    fn list(&mut self, context: Context, depth: usize) -> Parsed<Vec<Expr>> {
        self.cursor.check_depth(depth)?;
        let start = self.cursor.at;
        self.cursor.at += 1;
        let mut elements = Vec::new();
        let mut needs_comma = false;
        while !self.eat(b']')? {
            if self.cursor.eat(b',') {
                needs_comma = false;
            } else if self.cursor.peek().is_none() {
                return Err(self.cursor.error(start..start + 1, "expected `]` to close this `[`").into());
            } else if needs_comma {
                self.is_cut_short = self.cursor.peek() == Some(b'}');
                return Err(slips::after_element(&self.cursor).into());
            } else {
                needs_comma = self.cursor.peek() != Some(b'[');
                elements.push(self.value(context, depth)?);
            }
        }
        Ok(elements)
    }

    fn eat(&mut self, byte: u8) -> Parsed<bool> {
        self.peek()?;
        Ok(self.cursor.eat(byte))
    }

    /// Moves past spaces and comments to the next token, and gives its first byte.
    fn peek(&mut self) -> Parsed<Option<u8>> {
        loop {
            self.cursor.skip_space();
            let start = self.cursor.at;
            match self.cursor.peek() {
                Some(b'#') => self.skip_line(),
                Some(b'/') if self.cursor.ahead(1) == Some(b'/') => self.skip_line(),
                Some(b'/') if self.cursor.ahead(1) == Some(b'*') => {
                    self.cursor.at += 2;
                    let Some(length) = self.cursor.rest().find("*/") else {
                        let message = "expected `*/` to close this comment";
                        return Err(self.cursor.error(start..start + 2, message).into());
                    };
                    self.cursor.at += length + 2;
                }
                next => return Ok(next),
            }
            self.comments.push(self.cursor.span_since(start));
        }
    }

    fn skip_line(&mut self) {
        self.cursor.at += self.cursor.rest().lines().next().map_or(0, str::len);
    }
}
