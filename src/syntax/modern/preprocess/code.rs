//! The scan of bodies and expressions.

use std::ops::Range;

use super::{
    Code, Scan, Text,
    TokenKind::{Close, CloseCode, LineBreak, Name, Number, Open, OpenQuote, Symbol},
};
use crate::syntax::{
    Parsed,
    modern::literal::number_length,
    text::{starts_name, word_length},
};

const KEYWORDS: [&str; 6] = ["false", "for", "if", "in", "null", "true"];

/// Beyond these, an expression is parsed apart. They keep well below the limits of hcl-edit.
const MOST_OPERATORS: usize = 24;
const MOST_LEVELS: usize = 16;
const MOST_RETRIES: usize = 5;

/// Operands with operators between them.
struct Chain {
    extent: Range<usize>,
    /// Where it starts in the result, and among the operators of the scan.
    written: usize,
    first_operator: usize,
}

/// What has been seen of one argument, block header, object entry or element.
#[derive(Default)]
struct Entry {
    /// The `=` of an argument or an object entry, or the `:` of a `for`, has been passed.
    assigned: bool,
    /// From the first token since then to the last.
    extent: Option<Range<usize>>,
    chain: Option<Chain>,
    after_operand: bool,
    operators: usize,
    open_conditions: usize,
    /// A `:` that no `?` precedes, and then the `?` that follows it.
    stray_colon: Option<usize>,
    late_question: Option<usize>,
}

impl Scan<'_, '_> {
    /// Scans up to and over the bracket that matches `opener`, or else to the end of the text.
    pub(super) fn code(&mut self, code: Code, opener: Option<Range<usize>>) -> Parsed<()> {
        let mut entry = Entry::default();
        loop {
            self.skip_space(matches!(code, Code::For | Code::Brackets))?;
            let start = self.at;
            let here = start..start + 1;
            let names_first = !entry.assigned && matches!(code, Code::Body | Code::Object);
            match self.rest().as_bytes() {
                [] | [b')' | b']' | b'}', ..] | [b'~', b'}', ..] => {
                    self.finish(code, &entry, opener.as_ref())?;
                    self.end_chain(&mut entry);
                    return self.close(code, opener);
                }
                [b',', ..] if code == Code::Body => {
                    return self.fail_as_legacy(here, "arguments are separated by line breaks, not commas");
                }
                [b',', ..] if code == Code::Object && entry.extent.is_none() => {
                    return self.fail(here, "expected a key and a value before this comma");
                }
                [byte @ (b'\n' | b','), ..] => {
                    self.finish(code, &entry, None)?;
                    self.end_chain(&mut entry);
                    let separator = if entry.assigned { b',' } else { b' ' };
                    let kind = if *byte == b',' { Symbol } else { LineBreak };
                    self.pass_as(kind, if code == Code::Object { separator } else { *byte });
                    entry = Entry::default();
                }
                [b'=', rest @ ..] if names_first && entry.after_operand && !rest.starts_with(b"=") => {
                    self.end_chain(&mut entry);
                    self.pass_as(Symbol, if code == Code::Object { b',' } else { b'=' });
                    entry = Entry { assigned: true, ..Entry::default() };
                }
                [b':', rest @ ..]
                    if matches!(code, Code::Object | Code::For)
                        && !entry.assigned
                        && entry.after_operand
                        && entry.open_conditions == 0
                        && !rest.starts_with(b":") =>
                {
                    self.end_chain(&mut entry);
                    self.pass_as(Symbol, if code == Code::Object { b',' } else { b':' });
                    entry = Entry { assigned: true, ..Entry::default() };
                }
                _ => {
                    if names_first {
                        self.check_name(code, &entry)?;
                    }
                    let is_separator = self.is_separator(code, opener.as_ref(), &entry);
                    if is_separator {
                        self.end_chain(&mut entry);
                    } else if entry.chain.is_none() {
                        let (written, first_operator) = (self.written(), self.operators.len());
                        entry.chain = Some(Chain { extent: here.clone(), written, first_operator });
                    }
                    entry.after_operand = self.token(&mut entry, names_first && code == Code::Body)?;
                    if (entry.assigned || code == Code::Brackets) && self.tokens.is_none() {
                        self.join_attributes(start);
                    }
                    entry.extent.get_or_insert(here).end = self.at;
                    entry.chain.iter_mut().for_each(|chain| chain.extent.end = self.at);
                }
            }
        }
    }

    /// Whether the next token stands between the expressions of a loop, a directive or a call.
    fn is_separator(&self, code: Code, opener: Option<&Range<usize>>, entry: &Entry) -> bool {
        let rest = self.rest();
        match rest.as_bytes() {
            [b'=', b'>', ..] | [b'.', b'.', b'.', ..] => true,
            [b'i', b'f' | b'n', ..]
                if word_length(rest) == 2 && (entry.after_operand || entry.chain.is_none()) =>
            {
                code == Code::For || opener.is_some_and(|it| self.text[it.clone()].starts_with('%'))
            }
            _ => false,
        }
    }

    fn end_chain(&mut self, entry: &mut Entry) {
        let Some(Chain { extent, written, first_operator }) = entry.chain.take() else { return };
        if self.operators.len() - first_operator > MOST_OPERATORS && self.tokens.is_none() {
            let operators = self.operators.split_off(first_operator);
            self.detach(written, extent, operators);
        }
        self.operators.truncate(first_operator);
    }

    fn detached_brackets(&mut self) -> Parsed<()> {
        let (start, written, outer) = (self.at, self.written(), (self.attached, self.retries));
        (self.attached, self.retries) = (0, 0);
        self.nested(false, Self::brackets)?;
        (self.attached, self.retries) = outer;
        if self.tokens.is_none() {
            self.detach(written, start..self.at, Vec::new());
        }
        Ok(())
    }

    /// Passes one token, or one pair of brackets, and says whether an operand ends with it.
    fn token(&mut self, entry: &mut Entry, in_header: bool) -> Parsed<bool> {
        let (start, rest) = (self.at, self.rest());
        let retried = entry.operators >= 2;
        match rest.as_bytes() {
            [b'{', ..] if in_header => self.nested(false, |scan| {
                scan.pass(Open, 1);
                scan.code(Code::Body, Some(start..start + 1))
            })?,
            [b'(' | b'[' | b'{', ..]
                if !entry.after_operand && (self.attached >= MOST_LEVELS || self.retries >= MOST_RETRIES) =>
            {
                self.detached_brackets()?;
            }
            [b'(' | b'[' | b'{', ..] => self.nested(retried, Self::brackets)?,
            [b'"', ..] => self.nested(retried, |scan| {
                scan.pass(OpenQuote, 1);
                scan.template(Text::Quoted, start)
            })?,
            [b'<', b'<', ..] => self.nested(retried, Self::heredoc)?,
            [b'0', b'x' | b'X', ..] => {
                return self
                    .fail_as_legacy(start..start + word_length(rest), "numbers are written in decimal");
            }
            [b'0'..=b'9', ..] => {
                self.replace(number_length(rest.as_bytes()), b'0');
                self.mark(Number, start);
            }
            [b'.', b'.', b'.', ..] => self.pass(Symbol, 3),
            [b'.', b'0'..=b'9' | b'*', ..] => {
                self.pass(Symbol, 1);
                self.pass(Number, rest[1..].bytes().take_while(u8::is_ascii_digit).count().max(1));
            }
            _ if starts_name(rest) => self.pass(Name, word_length(rest)),
            _ => return self.operator(entry).map(|()| false),
        }
        Ok(true)
    }

    /// Makes one name of the token from `start` and the `.name` steps after it, if that token is a name.
    fn join_attributes(&mut self, start: usize) {
        let first = &self.text[start..self.at];
        if !self.rest().starts_with('.') || !starts_name(first) || KEYWORDS.contains(&first) {
            return;
        }
        while let Some(step) = self.rest().strip_prefix('.').filter(|step| starts_name(step)) {
            let length = word_length(step);
            // Joined, it would pass for the name of a function.
            if let [b'(', ..] | [b':', b':', ..] = step[length..].trim_start_matches(' ').as_bytes() {
                return;
            }
            self.omit(1 + length);
        }
    }

    fn operator(&mut self, entry: &mut Entry) -> Parsed<()> {
        let (start, rest) = (self.at, self.rest());
        let (length, binary) = match rest.as_bytes() {
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => (2, true),
            [b'=', b'>', ..] | [b':', b':', ..] => (2, false),
            [b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>', ..] => (1, entry.after_operand),
            [b'!' | b'.', ..] => (1, false),
            [b'?', ..] => {
                entry.late_question = entry.late_question.or(entry.stray_colon.and(Some(start)));
                entry.open_conditions += 1;
                (1, false)
            }
            [b':', ..] => {
                match entry.open_conditions.checked_sub(1) {
                    Some(open) => entry.open_conditions = open,
                    None => entry.stray_colon = entry.stray_colon.or(Some(start)),
                }
                (1, false)
            }
            _ => {
                let found = &rest[..rest.ceil_char_boundary(1)];
                let message = match found {
                    "'" => "strings take double quotes".to_owned(),
                    "$" => "`${ … }` belongs inside a string: write the expression alone".to_owned(),
                    "&" | "|" => format!("`{found}` is no operator: write `{found}{found}`"),
                    _ => format!("`{}` cannot come here", found.escape_debug()),
                };
                return self.fail(start..start + found.len(), message);
            }
        };
        entry.operators += usize::from(binary);
        if binary || matches!(&rest[..length], "?" | ":") {
            self.operators.push(start..start + length);
        }
        self.pass(Symbol, length);
        Ok(())
    }

    fn brackets(&mut self) -> Parsed<()> {
        let start = self.at;
        let bracket = self.text.as_bytes()[start];
        self.pass(Open, 1);
        self.catch_up();
        let written = self.result.text.len();
        self.skip_space(true)?;
        let rest = self.rest();
        let code = match bracket {
            b'[' | b'{' if rest.starts_with("for") && word_length(rest) == 3 => Code::For,
            b'{' => {
                self.result.text.replace_range(written - 1..written, "[");
                Code::Object
            }
            _ => Code::Brackets,
        };
        self.code(code, Some(start..start + 1))
    }

    fn close(&mut self, code: Code, opener: Option<Range<usize>>) -> Parsed<()> {
        let rest = self.rest();
        let Some(opener) = opener else {
            return match rest.get(..1) {
                Some(found) => self.fail(self.at..self.at + 1, format!("this `{found}` closes nothing")),
                None => Ok(()),
            };
        };
        let opening = &self.text[opener.clone()];
        let closing = match opening {
            "(" => ")",
            "[" => "]",
            "${" | "%{" if rest.starts_with('~') => "~}",
            _ => "}",
        };
        if !rest.starts_with(closing) {
            let mut error =
                self.error(opener.clone(), format!("this `{opening}` has no closing `{closing}`"));
            if !rest.is_empty() {
                let found = (self.place)(self.at..self.at + 1);
                error = error.label((self.place)(opener), "opened here").label(found, "this comes first");
            }
            return Err(error.into());
        }
        if code == Code::Object {
            self.pass_as(Close, b']');
        } else {
            self.pass(if opener.len() == 1 { Close } else { CloseCode }, closing.len());
        }
        Ok(())
    }

    /// Refuses what cannot be part of a block's header, an argument's name or an object's key.
    fn check_name(&self, code: Code, entry: &Entry) -> Parsed<()> {
        let rest = self.rest();
        let here = self.at..self.at + rest.ceil_char_boundary(1);
        match (code, entry.extent.is_some(), rest.as_bytes()) {
            (Code::Body, false, [b'"', ..]) => {
                self.fail_as_legacy(here, "the name of an argument or a block takes no quotes")
            }
            (Code::Body, false, _) if !starts_name(rest) => {
                self.fail(here, "expected the name of an argument or a block")
            }
            (Code::Body, true, [b'.', ..]) => {
                self.fail_as_legacy(here, "an argument's name cannot hold a dot")
            }
            (Code::Object, true, [b'{', ..]) if entry.after_operand => {
                self.fail_as_legacy(here, "an object cannot hold a block: put `=` before the brace")
            }
            _ => Ok(()),
        }
    }

    /// Checks an entry at its end, which is the end of all that `opener` holds where one is given.
    fn finish(&self, code: Code, entry: &Entry, opener: Option<&Range<usize>>) -> Parsed<()> {
        let end = self.at..self.at;
        let Some(extent) = entry.extent.clone() else {
            return if entry.assigned { self.fail(end, "expected a value here") } else { Ok(()) };
        };
        if let (Some(colon), Some(question)) = (entry.stray_colon, entry.late_question) {
            let [condition, first, second] =
                [extent.start..colon, colon + 1..question, question + 1..extent.end]
                    .map(|range| self.text[range].trim());
            let error =
                self.error(colon..question + 1, "the `?` and the `:` of this conditional are swapped");
            return Err(error.help(format!("write {condition} ? {first} : {second}")).into());
        }
        match code {
            // The missing bracket is the better thing to report.
            _ if opener.is_some() && self.rest().is_empty() => Ok(()),
            Code::Object if !entry.assigned => self.fail(extent, "this key needs `=` and a value"),
            Code::Body if !entry.assigned && self.rest().trim_start().starts_with('{') => {
                self.fail_as_legacy(extent, "the `{` of a block belongs on the line of its name")
            }
            Code::Body | Code::Object if entry.assigned && !entry.after_operand => {
                let error = self.error(end, "this expression is not finished");
                Err(error.help("an expression runs over several lines only inside parentheses").into())
            }
            _ => Ok(()),
        }
    }
}
