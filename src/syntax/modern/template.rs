//! Lowering of strings, heredocs and templates, where `~` and `<<-` take space out of the text.

use std::ops::Range;

use hcl::edit::template::{Directive, Element, Strip, Template};
use smol_str::SmolStr;

use super::{literal::unescape, lower::Lowering};
use crate::syntax::{Expr, ExprKind, Loop, Part, text::normalized};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Quoted,
    Bare,
    /// `<<-`
    Indented,
}

/// A template without its nesting, which trimming ignores.
enum Token {
    /// Outside quotes, no more than a line: `~` reaches no further.
    Text(String, Range<usize>),
    Tag(Tag, Strip),
}

enum Tag {
    Interpolation(Part),
    If(Expr),
    Else,
    For(Box<Loop>),
    End,
}

impl Lowering<'_> {
    /// A quoted string or a heredoc, with its `template` where it has any tag.
    pub(super) fn string(&self, template: Option<&Template>, extent: &Range<usize>) -> ExprKind {
        let text = self.slice(extent.clone());
        let after = |line_break: Option<usize>| extent.start + line_break.map_or(0, |at| at + 1);
        let lines = || after(text.find('\n'))..after(text.rfind('\n'));
        let (content, form) = match text.as_bytes() {
            [b'<', b'<', b'-', ..] => (lines(), Form::Indented),
            [b'<', ..] => (lines(), Form::Bare),
            _ => (extent.start + 1..extent.end - 1, Form::Quoted),
        };
        match template {
            Some(template) => self.template(template, &content, form),
            None if form == Form::Indented => {
                let mut tokens = Vec::new();
                self.push_text(content, form, &mut tokens);
                self.finish(tokens, form)
            }
            None => ExprKind::String(normalized(&unescape(self.slice(content), form == Form::Quoted))),
        }
    }

    pub(super) fn template(&self, template: &Template, content: &Range<usize>, form: Form) -> ExprKind {
        let mut tokens = Vec::new();
        self.flatten(template, content, form, &mut tokens);
        self.finish(tokens, form)
    }

    fn flatten(&self, template: &Template, content: &Range<usize>, form: Form, tokens: &mut Vec<Token>) {
        for element in template {
            match element {
                Element::Literal(literal) => {
                    let Range { start, end } = self.range(literal);
                    self.push_text(start.max(content.start)..end.min(content.end), form, tokens);
                }
                Element::Interpolation(tag) => {
                    let part = Part::Interpolation(self.expr(&tag.expr), self.span(tag));
                    tokens.push(Token::Tag(Tag::Interpolation(part), tag.strip));
                }
                Element::Directive(directive) => match &**directive {
                    Directive::If(choice) => {
                        let open = &choice.if_expr;
                        tokens.push(Token::Tag(Tag::If(self.expr(&open.cond_expr)), open.strip));
                        self.flatten(&open.template, content, form, tokens);
                        if let Some(otherwise) = &choice.else_expr {
                            tokens.push(Token::Tag(Tag::Else, otherwise.strip));
                            self.flatten(&otherwise.template, content, form, tokens);
                        }
                        tokens.push(Token::Tag(Tag::End, choice.endif_expr.strip));
                    }
                    Directive::For(each) => {
                        let open = &each.for_expr;
                        let head = self.head(open.key_var.as_ref(), &open.value_var, &open.collection_expr);
                        tokens.push(Token::Tag(Tag::For(Box::new(head)), open.strip));
                        self.flatten(&open.template, content, form, tokens);
                        tokens.push(Token::Tag(Tag::End, each.endfor_expr.strip));
                    }
                },
            }
        }
    }

    fn push_text(&self, extent: Range<usize>, form: Form, tokens: &mut Vec<Token>) {
        let mut start = extent.start;
        // Text between quotes holds no line break until it is unescaped.
        for line in self.slice(extent).split_inclusive('\n') {
            tokens.push(Token::Text(unescape(line, form == Form::Quoted).into(), start..start + line.len()));
            start += line.len();
        }
    }

    fn finish(&self, mut tokens: Vec<Token>, form: Form) -> ExprKind {
        strip(&mut tokens);
        if form == Form::Indented {
            dedent(&mut tokens);
        }
        tokens.dedup_by(|later, earlier| match (earlier, later) {
            (Token::Text(text, extent), Token::Text(more, last)) => {
                text.push_str(more);
                extent.end = last.end;
                true
            }
            _ => false,
        });
        let (parts, _) = self.nest(&mut tokens.into_iter());
        match parts.as_slice() {
            [] => ExprKind::String(SmolStr::default()),
            [Part::Text(text, _)] => ExprKind::String(text.clone()),
            _ => ExprKind::Template(parts),
        }
    }

    /// The parts up to the end of the open directive, and whether an `else` ends them.
    fn nest(&self, tokens: &mut impl Iterator<Item = Token>) -> (Vec<Part>, bool) {
        let mut parts = Vec::new();
        loop {
            parts.push(match tokens.next() {
                // Text that is trimmed to nothing stays: beside it, an interpolation gives a string.
                Some(Token::Text(text, extent)) => Part::Text(normalized(&text), (self.place)(extent)),
                Some(Token::Tag(Tag::Interpolation(part), _)) => part,
                Some(Token::Tag(Tag::If(condition), _)) => {
                    let (then, has_else) = self.nest(tokens);
                    let otherwise = if has_else { self.nest(tokens).0 } else { Vec::new() };
                    Part::If { condition, then, otherwise }
                }
                Some(Token::Tag(Tag::For(head), _)) => Part::For { head, body: self.nest(tokens).0 },
                Some(Token::Tag(Tag::Else, _)) => return (parts, true),
                Some(Token::Tag(Tag::End, _)) | None => return (parts, false),
            });
        }
    }
}

fn strip(tokens: &mut [Token]) {
    for at in 1..tokens.len() {
        match &mut tokens[at - 1..=at] {
            [Token::Text(text, _), Token::Tag(_, strip)] if strip.strip_start() => {
                text.truncate(text.trim_end().len());
            }
            [Token::Tag(_, strip), Token::Text(text, _)] if strip.strip_end() => {
                text.drain(..text.len() - text.trim_start().len());
            }
            _ => {}
        }
    }
}

/// Blank lines do not count and keep their spaces, as does a line that `~` has joined to the one before.
fn dedent(tokens: &mut [Token]) {
    let mut lines = Vec::new();
    let mut starts_line = true;
    for token in tokens {
        match token {
            Token::Tag(..) if starts_line => return,
            Token::Tag(..) => {}
            Token::Text(text, _) => {
                let ends_line = text.ends_with('\n');
                if starts_line && !(ends_line && text.trim_start().is_empty()) {
                    lines.push(text);
                }
                starts_line = ends_line;
            }
        }
    }
    let indents = lines.iter().map(|line| line.chars().take_while(|c| c.is_whitespace()).count());
    let indent = indents.min().unwrap_or_default();
    for line in lines {
        line.drain(..line.chars().take(indent).map(char::len_utf8).sum::<usize>());
    }
}
