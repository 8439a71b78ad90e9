//! `format` and `formatlist`, which are Go's `Sprintf`: a mistake is not an error but shows in the text.

use super::{
    call::{Call, new_list, text_of},
    verb::{Verb, type_name},
};
use crate::{
    eval::legacy::{
        bounds::Bounds,
        kind::Kind,
        operators::opaque_from,
        stop::{OpResult, Stop, allow_size, require},
        text::Text,
    },
    value::{Number, Type, Value},
};

pub(super) fn format(call: &Call) -> OpResult {
    Ok(print(call.text(0)?, call.rest(1))?.finish(|| call.opaque(Kind::String)))
}

pub(super) fn formatlist(call: &Call) -> OpResult {
    require(Kind::of(call.value(0)?).may_be(Kind::String), "argument 1 of formatlist() must be a string")?;
    let may_be_list = |argument: &Value| Kind::of(argument).may_be(Kind::List);
    require(call.rest(1).iter().any(may_be_list), "formatlist() needs a list among its arguments")?;
    let mut length = None;
    for at in 1..call.arguments.len() {
        if call.list(at).is_ok() {
            let own = call.strings(at)?.len();
            require(*length.get_or_insert(own) == own, "the lists of formatlist() must be of one length")?;
        }
    }
    let Some(length) = length else {
        let list =
            call.rest(1).iter().find(|argument| Kind::of(argument) == Kind::List).ok_or(Stop::Opaque)?;
        return Ok(Bounds::of_length(list).refine(call.opaque(Kind::List)));
    };
    let mut size = 0;
    let rows = (0..length).map(|row| {
        let in_row = |argument: &Value| match argument {
            Value::List(list) => list.get(row).unwrap_or(argument).clone(),
            Value::Opaque(opaque) if may_be_list(argument) => opaque.like(Type::String).into(),
            _ => argument.clone(),
        };
        let cells: Vec<Value> = call.arguments.iter().map(in_row).collect();
        let opaque = || opaque_from(Type::String, &cells, call.name);
        let text = match text_of(&cells[0]).and_then(|template| print(template, &cells[1..])) {
            Err(Stop::Opaque) => opaque().into(),
            text => text?.finish(opaque),
        };
        size += text.contents().size;
        allow_size(size).map(|()| text)
    });
    Ok(new_list(rows.collect::<OpResult<Vec<_>>>()?))
}

fn print(template: &str, arguments: &[Value]) -> OpResult<Text> {
    let mut printer =
        Printer { rest: template, arguments, next: 0, is_reordered: false, text: Text::default() };
    while let Some((literal, rest)) = printer.rest.split_once('%') {
        printer.text.push_str(literal)?;
        printer.rest = rest;
        printer.directive()?;
    }
    printer.text.push_str(printer.rest)?;
    printer.leftovers()?;
    Ok(printer.text)
}

struct Printer<'a> {
    rest: &'a str,
    arguments: &'a [Value],
    next: usize,
    is_reordered: bool,
    text: Text,
}

impl<'a> Printer<'a> {
    /// What follows a `%`: flags, width, precision, `[argument]`, letter.
    fn directive(&mut self) -> OpResult<()> {
        let flags = self.take_while(|c| "+-# 0".contains(c));
        let width = self.amount()?;
        let precision =
            if self.rest != "." && self.eat('.') { Some(self.amount()?.unwrap_or(0)) } else { None };
        let is_placed = !self.eat('[') || self.position()?;
        let Some(letter) = self.rest.chars().next() else { return self.text.push_str("%!(NOVERB)") };
        self.eat(letter);
        match self.arguments.get(self.next) {
            _ if letter == '%' => self.text.push_str("%"),
            _ if !is_placed => self.text.push_str(&format!("%!{letter}(BADINDEX)")),
            None => self.text.push_str(&format!("%!{letter}(MISSING)")),
            Some(argument) => {
                self.next += 1;
                Verb { flags, width, precision, letter }.print(argument, &mut self.text)
            }
        }
    }

    /// A width or a precision. Go's ways to complain about a bad one are not worked out.
    fn amount(&mut self) -> OpResult<Option<usize>> {
        let amount = if self.eat('*') {
            self.next += 1;
            match self.arguments.get(self.next - 1) {
                Some(Value::Number(Number::Integer(amount))) => usize::try_from(*amount).ok(),
                _ => None,
            }
        } else {
            match self.take_while(|c| c.is_ascii_digit()) {
                "" => return Ok(None),
                digits => digits.parse().ok(),
            }
        };
        amount.filter(|amount| *amount <= 10_000).map(Some).ok_or(Stop::Opaque)
    }

    /// Reads the rest of `[2]`, and answers whether there is such an argument.
    fn position(&mut self) -> OpResult<bool> {
        let position: usize = self.take_while(|c| c.is_ascii_digit()).parse().map_err(|_| Stop::Opaque)?;
        if !self.eat(']') || self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '*' || c == '.') {
            return Err(Stop::Opaque);
        }
        self.is_reordered = true;
        let exists = (1..=self.arguments.len()).contains(&position);
        if exists {
            self.next = position - 1;
        }
        Ok(exists)
    }

    fn leftovers(&mut self) -> OpResult<()> {
        let unused = self.arguments.get(self.next..).unwrap_or_default();
        if self.is_reordered || unused.is_empty() {
            return Ok(());
        }
        for (at, argument) in unused.iter().enumerate() {
            self.text.push_str(if at == 0 { "%!(EXTRA " } else { ", " })?;
            self.text.push_str(type_name(argument)?)?;
            self.text.push_str("=")?;
            Verb { flags: "", width: None, precision: None, letter: 'v' }.print(argument, &mut self.text)?;
        }
        self.text.push_str(")")
    }

    fn eat(&mut self, c: char) -> bool {
        self.rest.strip_prefix(c).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }
}
