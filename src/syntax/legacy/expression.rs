//! HIL's expressions: what stands between `${` and `}`.

use unicode_normalization::char::is_combining_mark;

use super::{
    cursor::{Cursor, is_letter},
    number, slips,
};
use crate::{
    diagnostic::Finding,
    syntax::{BinaryOperator, Call, Expr, ExprKind, Name, Parsed, Reference, Step, StepKind, UnaryOperator},
};

/// How tightly `? :` binds. Every binary operator binds more tightly.
const CONDITIONAL: u8 = 0;
/// Tighter than every binary operator.
const UNARY: u8 = 7;

pub(super) struct Hil<'a> {
    pub(super) cursor: Cursor<'a>,
    depth: usize,
    /// The depth of the lowest node in the current expression. A chain of operators pushes its
    /// first operand down without any recursion, so `depth` alone would miss it.
    deepest: usize,
}

impl<'a> Hil<'a> {
    pub(super) fn new(cursor: Cursor<'a>, depth: usize) -> Self {
        Self { cursor, depth, deepest: depth }
    }

    pub(super) fn lone_expression(mut self) -> Parsed<Expr> {
        let expr = self.whole()?;
        match self.cursor.peek() {
            None => Ok(expr),
            Some(_) => Err(slips::after_operand(&self.cursor, "an operator or nothing more").into()),
        }
    }

    /// An expression and the bracket that closes it.
    pub(super) fn enclosed(&mut self, closer: u8) -> Parsed<Expr> {
        let expr = self.whole()?;
        if !self.cursor.eat(closer) {
            return Err(slips::after_operand(&self.cursor, &format!("`{}`", char::from(closer))).into());
        }
        Ok(expr)
    }

    /// An expression that is no part of a conditional, so that a `:` after it is a slip.
    fn whole(&mut self) -> Parsed<Expr> {
        let start = self.cursor.at;
        let expr = self.expression(CONDITIONAL)?;
        if self.cursor.peek() == Some(b':') {
            return Err(self.stray_colon(start).into());
        }
        Ok(expr)
    }

    fn stray_colon(&mut self, start: usize) -> Finding {
        let error = self.cursor.error(self.cursor.at..self.cursor.at + 1, "expected `?` before this `:`");
        let condition = self.cursor.since(start).trim();
        let mut operand_after = |operator| {
            let start = self.cursor.at + 1;
            (self.cursor.eat(operator) && self.expression(CONDITIONAL + 1).is_ok())
                .then(|| self.cursor.since(start).trim())
        };
        match (operand_after(b':'), operand_after(b'?')) {
            (Some(then), Some(otherwise)) => {
                error.help(format!("`?` and `:` are swapped: write `{condition} ? {then} : {otherwise}`"))
            }
            _ => error.help("a conditional is written `condition ? a : b`; for a literal `${`, write `$${`"),
        }
    }

    /// Takes the operators that bind at least as tightly as `loosest`, and any space after them.
    fn expression(&mut self, loosest: u8) -> Parsed<Expr> {
        self.cursor.skip_space();
        self.depth += 1;
        self.cursor.check_depth(self.depth)?;
        let deepest_outside = std::mem::replace(&mut self.deepest, self.depth);

        let mut left = self.operand()?;
        self.cursor.skip_space();
        while let Some((operator, tightness, length)) = self.binary_operator()
            && tightness >= loosest
        {
            self.take_operator(length)?;
            let right = self.expression(tightness + 1)?;
            let span = left.span.to(right.span);
            left = Expr { kind: ExprKind::Binary(operator, Box::new([left, right])), span };
        }
        if loosest == CONDITIONAL && self.cursor.peek() == Some(b'?') {
            left = self.conditional(left)?;
        }

        self.depth -= 1;
        self.deepest = self.deepest.max(deepest_outside);
        Ok(left)
    }

    fn conditional(&mut self, condition: Expr) -> Parsed<Expr> {
        self.take_operator(1)?;
        let then = self.expression(CONDITIONAL)?;
        if !self.cursor.eat(b':') {
            return Err(slips::after_operand(&self.cursor, "`:` and a second result").into());
        }
        let otherwise = self.expression(CONDITIONAL)?;
        let span = condition.span.to(otherwise.span);
        Ok(Expr { kind: ExprKind::Conditional(Box::new([condition, then, otherwise])), span })
    }

    fn take_operator(&mut self, length: usize) -> Parsed<()> {
        self.deepest += 1;
        self.cursor.check_depth(self.deepest)?;
        self.cursor.at += length;
        Ok(())
    }

    /// The next operator, how tightly it binds, and its length.
    fn binary_operator(&self) -> Option<(BinaryOperator, u8, usize)> {
        Some(match (self.cursor.peek()?, self.cursor.ahead(1)) {
            (b'|', Some(b'|')) => (BinaryOperator::Or, 1, 2),
            (b'&', Some(b'&')) => (BinaryOperator::And, 2, 2),
            (b'=', Some(b'=')) => (BinaryOperator::Equal, 3, 2),
            (b'!', Some(b'=')) => (BinaryOperator::NotEqual, 3, 2),
            (b'<', Some(b'=')) => (BinaryOperator::LessOrEqual, 4, 2),
            (b'>', Some(b'=')) => (BinaryOperator::GreaterOrEqual, 4, 2),
            (b'<', _) => (BinaryOperator::Less, 4, 1),
            (b'>', _) => (BinaryOperator::Greater, 4, 1),
            (b'+', _) => (BinaryOperator::Add, 5, 1),
            (b'-', _) => (BinaryOperator::Subtract, 5, 1),
            (b'*', _) => (BinaryOperator::Multiply, 6, 1),
            (b'/', _) => (BinaryOperator::Divide, 6, 1),
            (b'%', _) => (BinaryOperator::Modulo, 6, 1),
            _ => return None,
        })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.cursor.at;
        let kind = match self.cursor.next_char() {
            Some('"') => self.quoted()?,
            Some('0'..='9') => number::read_interpolated(&mut self.cursor)?,
            Some('(') => {
                self.cursor.at += 1;
                ExprKind::Parentheses(Box::new(self.enclosed(b')')?))
            }
            Some('-') => return self.unary(UnaryOperator::Negate),
            Some('!') => return self.unary(UnaryOperator::Not),
            Some(first) if is_letter(first) => self.named()?,
            _ => return Err(slips::not_an_operand(&self.cursor).into()),
        };
        Ok(Expr { kind, span: self.cursor.span_since(start) })
    }

    fn unary(&mut self, operator: UnaryOperator) -> Parsed<Expr> {
        self.cursor.at += 1;
        let sign = self.cursor.span_since(self.cursor.at - 1);
        let operand = self.expression(UNARY)?;
        Ok(Expr { span: sign.to(operand.span), kind: ExprKind::Unary(operator, Box::new(operand)) })
    }

    /// A boolean, a call or a reference. To HIL, all of `a.b-1.*.0` is one name.
    fn named(&mut self) -> Parsed<ExprKind> {
        let start = self.cursor.at;
        self.cursor.skip_chars(continues_segment);
        let root = self.cursor.since(start);
        // Most references have one or two steps, where a list would start with room for four.
        let mut steps = Vec::with_capacity(if self.cursor.peek() == Some(b'.') { 2 } else { 0 });
        let names = match root {
            "self" => 0,
            "data" | "module" => 2,
            _ => 1,
        };
        while let Some(step) = self.dotted_step(steps.len() < names) {
            steps.push(step);
        }
        if steps.is_empty() && matches!(root, "true" | "false") {
            return Ok(ExprKind::Bool(root == "true"));
        }

        let end = self.cursor.at;
        self.cursor.skip_space();
        let bracket = self.cursor.at;
        if self.cursor.eat(b'(') {
            let name =
                Name { text: self.cursor.slice(start..end).into(), span: self.cursor.span(start..end) };
            let arguments = self.arguments()?;
            return Ok(ExprKind::Call(Box::new(Call { name, arguments, expands_last: false })));
        }
        if self.cursor.eat(b'[') {
            let kind = StepKind::Index(Box::new(self.enclosed(b']')?));
            steps.push(Step { kind, span: self.cursor.span_since(bracket) });
        } else {
            self.cursor.at = end;
        }
        Ok(ExprKind::Reference(Reference { root: root.into(), steps }))
    }

    /// `is_name` where it names an object, which may be called `443`.
    fn dotted_step(&mut self, is_name: bool) -> Option<Step> {
        let start = self.cursor.at;
        if !self.cursor.eat(b'.') {
            return None;
        }
        let kind = if self.cursor.eat(b'*') {
            if self.cursor.next_char().is_some_and(continues_segment) {
                self.cursor.at = start;
                return None;
            }
            StepKind::AttributeSplat
        } else {
            self.cursor.skip_chars(continues_segment);
            let segment = self.cursor.since(start + 1);
            match segment.parse() {
                Ok(position) if !is_name && (segment == "0" || !segment.starts_with('0')) => {
                    StepKind::Position(position)
                }
                _ => StepKind::Attribute(segment.into()),
            }
        };
        Some(Step { kind, span: self.cursor.span_since(start) })
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        loop {
            self.cursor.skip_space();
            if self.cursor.eat(b')') {
                return Ok(arguments);
            }
            arguments.push(self.whole()?);
            if !self.cursor.eat(b',') && self.cursor.peek() != Some(b')') {
                return Err(slips::after_operand(&self.cursor, "`,` or `)`").into());
            }
        }
    }
}

fn continues_segment(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || matches!(character, '_' | '-');
    }
    character.is_alphanumeric() || is_combining_mark(character)
}
