//! The scan of strings, heredocs and templates.

use std::ops::Range;

use super::{Code, Scan, Text, TokenKind};
use crate::syntax::{
    Parsed,
    modern::{LEGACY_HELP, literal::escape},
    text::word_length,
};

/// The keyword of each directive that is still open, and the place of the directive.
type Directives<'a> = Vec<(&'a str, Range<usize>)>;

impl<'a> Scan<'a, '_> {
    pub(super) fn heredoc(&mut self) -> Parsed<()> {
        let start = self.at;
        let line = self.rest().lines().next().unwrap_or_default();
        let marker = line.strip_prefix("<<-").unwrap_or(&line[2..]);
        if marker.is_empty() || word_length(marker) < marker.len() {
            return self
                .fail(start..start + line.len(), "a heredoc opens with `<<NAME` at the end of a line");
        }
        self.replace(1, b'"');
        self.blank(line.len() - 1);
        self.mark(TokenKind::OpenHeredoc, start);
        self.template(Text::Heredoc(marker), start)
    }

    /// Scans over the end of a template that opens at `start`.
    pub(super) fn template(&mut self, text: Text, start: usize) -> Parsed<()> {
        let quoted = text == Text::Quoted;
        let mut open = Directives::new();
        loop {
            let is_special = |byte| matches!(byte, b'$' | b'%' | b'\n' | b'"' | b'\\');
            self.blank(self.rest().bytes().position(is_special).unwrap_or(self.rest().len()));
            let (at, rest) = (self.at, self.rest());
            match (rest.as_bytes(), text) {
                ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => self.blank(3),
                ([b'$' | b'%', b'{', ..], _) => self.tag(&mut open)?,
                ([b'"', ..], Text::Quoted) => {
                    self.at += 1;
                    break;
                }
                ([b'\\', ..], _) if quoted => {
                    let Some((_, length)) = escape(rest) else {
                        let error =
                            self.error(at..at + rest.ceil_char_boundary(2), "this is no escape sequence");
                        return Err(error.help(r"for a backslash, write \\").into());
                    };
                    self.blank(length);
                }
                ([] | [b'\n', ..], Text::Quoted) => {
                    return self.fail(start..start + 1, "this string does not end on its line");
                }
                ([], Text::Heredoc(marker)) => {
                    return self
                        .fail(start..start + 2, format!("no line with only `{marker}` ends this heredoc"));
                }
                ([], Text::Bare) => break,
                ([b'\n', ..], Text::Heredoc(marker)) => {
                    self.blank(1);
                    let line = self.rest().lines().next().unwrap_or_default();
                    if line.trim() == marker {
                        self.blank(line.trim_end().len() - 1);
                        self.replace(1, b'"');
                        self.blank(line.len() - line.trim_end().len());
                        break;
                    }
                }
                _ => self.blank(1),
            }
        }
        self.mark(TokenKind::CloseText, self.marked);
        match open.pop() {
            Some(("for", tag)) => self.fail(tag, "this `for` has no `%{ endfor }`"),
            Some((_, tag)) => self.fail(tag, "this `if` has no `%{ endif }`"),
            None => Ok(()),
        }
    }

    /// An interpolation or a directive.
    fn tag(&mut self, open: &mut Directives<'a>) -> Parsed<()> {
        let opener = self.at..self.at + 2;
        let is_directive = self.rest().starts_with('%');
        self.mark(TokenKind::Text, self.marked);
        self.pass(TokenKind::OpenCode, if self.rest()[2..].starts_with('~') { 3 } else { 2 });
        if !is_directive {
            return self.code(Code::Brackets, Some(opener));
        }
        self.skip_space(true)?;
        let keyword = &self.rest()[..word_length(self.rest())];
        self.pass(TokenKind::Name, keyword.len());
        let tag = opener.start..self.at;
        match (keyword, open.last_mut()) {
            ("if" | "for", _) => open.push((keyword, tag)),
            ("else", Some((last @ "if", _))) => *last = keyword,
            ("endif", Some(("if" | "else", _))) | ("endfor", Some(("for", _))) => drop(open.pop()),
            ("else" | "endif" | "endfor", _) => {
                let needed = if keyword == "endfor" { "for" } else { "if" };
                return self.fail(tag, format!("no `%{{ {needed} … }}` is open for this `{keyword}`"));
            }
            _ => {
                let error =
                    self.error(tag, "`%{` opens a directive: `if`, `else`, `endif`, `for` or `endfor`");
                return Err(error.help("for the text itself, write %%{").help(LEGACY_HELP).into());
            }
        }
        self.code(Code::Brackets, Some(opener))
    }
}
