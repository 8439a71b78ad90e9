//! An expression that is too deep or too long for hcl-edit, which is given one operand at a time.

use std::{iter::Peekable, ops::Range, vec};

use super::{lower::Lowering, parse_inside, preprocess::Detached};
use crate::{
    diagnostic::{Finding, Rule},
    source::Span,
    syntax::{BinaryOperator, Expr, ExprKind, MAX_DEPTH, Parsed},
};

/// From those that bind the least.
const OPERATORS: [&[(&str, BinaryOperator)]; 6] = {
    use BinaryOperator::{
        Add, And, Divide, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Modulo, Multiply, NotEqual, Or,
        Subtract,
    };
    [
        &[("||", Or)],
        &[("&&", And)],
        &[("==", Equal), ("!=", NotEqual)],
        &[("<", Less), ("<=", LessOrEqual), (">", Greater), (">=", GreaterOrEqual)],
        &[("+", Add), ("-", Subtract)],
        &[("*", Multiply), ("/", Divide), ("%", Modulo)],
    ]
};

impl Lowering<'_> {
    pub(super) fn detached(&self, Detached { extent, operators, depth }: &Detached) -> Parsed<Expr> {
        if operators.is_empty() {
            let place = |it: Range<usize>| (self.place)(extent.start + it.start..extent.start + it.end);
            return parse_inside(self.slice(extent.clone()), &place, *depth);
        }
        let starts = [extent.start].into_iter().chain(operators.iter().map(|it| it.end));
        let ends = operators.iter().map(|it| it.start).chain([extent.end]);
        let operands: Vec<_> = starts.zip(ends).map(|(start, end)| start..end).collect();
        let mut chain =
            Chain { lowering: self, operands: operands.into_iter(), operators: operators.iter().peekable() };
        let (expr, _) = chain.conditional(*depth)?;
        match chain.operators.next() {
            Some(stray) => {
                Err(Finding::error(Rule::Syntax, (self.place)(stray.clone()), "`:` cannot come here").into())
            }
            None => Ok(expr),
        }
    }
}

struct Chain<'a> {
    lowering: &'a Lowering<'a>,
    operands: vec::IntoIter<Range<usize>>,
    operators: Peekable<std::slice::Iter<'a, Range<usize>>>,
}

/// With how deep the deepest of its operands lies.
type Built = Parsed<(Expr, usize)>;

impl Chain<'_> {
    fn takes(&mut self, operator: &str) -> bool {
        self.operators.next_if(|it| self.lowering.slice(Range::clone(it)) == operator).is_some()
    }

    fn conditional(&mut self, depth: usize) -> Built {
        let (test, deepest) = self.binary(0, depth)?;
        if !self.takes("?") {
            return Ok((test, deepest));
        }
        allow(depth, test.span)?;
        let (first, _) = self.conditional(depth + 1)?;
        if !self.takes(":") {
            return Err(Finding::error(
                Rule::Syntax,
                first.span,
                "expected `:` and a second result after this",
            )
            .into());
        }
        let (second, _) = self.conditional(depth + 1)?;
        let span = test.span.to(second.span);
        Ok((Expr { kind: ExprKind::Conditional(Box::new([test, first, second])), span }, depth))
    }

    fn binary(&mut self, level: usize, depth: usize) -> Built {
        let Some(operators) = OPERATORS.get(level) else { return Ok((self.operand(depth)?, depth)) };
        let (first, mut deepest) = self.binary(level + 1, depth)?;
        let mut run = vec![first];
        while let Some(&(_, operator)) = operators.iter().find(|(text, _)| self.takes(text)) {
            let (next, below) = self.binary(level + 1, depth)?;
            deepest = deepest.max(below);
            run.push(next);
            if operators.len() > 1 {
                deepest += 1;
                allow(deepest, run[0].span)?;
                run = vec![joined(operator, run)];
            }
        }
        Ok((joined(operators[0].1, run), deepest))
    }

    fn operand(&mut self, depth: usize) -> Parsed<Expr> {
        let Range { start, end } = self.operands.next().unwrap_or_default();
        let place = |range: Range<usize>| (self.lowering.place)(start + range.start..start + range.end);
        // The operators above it count as levels too, so that chains inside chains stay within the limit.
        parse_inside(self.lowering.slice(start..end), &place, depth + 8)
    }
}

/// `||` and `&&` give the same however they are grouped, so a run of any length makes a shallow tree.
fn joined(operator: BinaryOperator, mut run: Vec<Expr>) -> Expr {
    if run.len() == 1 {
        return run.remove(0);
    }
    let right = run.split_off(run.len().div_ceil(2));
    let sides = [run, right].map(|half| joined(operator, half));
    Expr { span: sides[0].span.to(sides[1].span), kind: ExprKind::Binary(operator, Box::new(sides)) }
}

fn allow(depth: usize, span: Span) -> Parsed<()> {
    if depth > MAX_DEPTH {
        return Err(Finding::error(Rule::Limit, span, "this is nested too deeply").into());
    }
    Ok(())
}
