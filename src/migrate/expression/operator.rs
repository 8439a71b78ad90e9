//! Arithmetic, comparison and logic.

use crate::{
    eval::legacy::Kind,
    migrate::{
        code::{Binding, Code, Want},
        rewriter::Rewriter,
        shape::Traits,
    },
    source::Span,
    syntax::{BinaryOperator, Expr, UnaryOperator},
};

const LONGEST_REPEATED: usize = 80;

impl Rewriter<'_> {
    pub(super) fn unary(&self, operator: UnaryOperator, operand: &Expr, span: Span) -> Code {
        let (sign, want) =
            if operator == UnaryOperator::Not { ('!', Want::Bool) } else { ('-', Want::Number) };
        let operand = self.wanted(operand, &want);
        let kept = operand.shape.traits & (Traits::VOLATILE | Traits::FRACTION);
        let (traits, kind) = match operator {
            UnaryOperator::Not => (Traits::BOOL, Kind::Bool),
            UnaryOperator::Negate => (Traits::NUMBER | Traits::NEGATIVE, number_kind(&[&operand])),
        };
        let text = format!("{sign}{}", operand.operand(Binding::Unary));
        let is_literal = operand.literal.is_some() && operand.kind == Kind::Integer && sign == '-';
        let literal = text.parse::<i64>().ok().filter(|_| is_literal).map(|value| value.to_string().into());
        Code { literal, ..Code::new(text, traits | kept, span).of_kind(kind).bound(Binding::Unary) }
    }

    pub(super) fn binary(&self, operator: BinaryOperator, operands: &[Expr; 2], span: Span) -> Code {
        use BinaryOperator::{Add, And, Divide, Equal, Modulo, Multiply, NotEqual, Or, Subtract};
        if matches!(operator, Equal | NotEqual) {
            return self.equality(operator, operands, span);
        }
        let want = if matches!(operator, And | Or) { Want::Bool } else { Want::Number };
        let [left, right] = self.operands(operands, &want).map(|code| self.convert(code, &want));
        let mut code = self.joined(operator, [&left, &right], operands, span);
        if !matches!(operator, Add | Subtract | Multiply | Divide | Modulo) {
            return code;
        }
        code.kind = number_kind(&[&left, &right]);
        let kept = (left.shape.traits | right.shape.traits) & (Traits::NEGATIVE | Traits::VOLATILE);
        code.shape = (Traits::NUMBER | kept).into();
        code.shape.traits.set(Traits::NEGATIVE, kept.contains(Traits::NEGATIVE) || operator == Subtract);
        let has_fraction = [&left, &right].iter().any(|it| it.shape.has(Traits::FRACTION));
        code.shape
            .traits
            .set(Traits::FRACTION, code.kind == Kind::Float && (has_fraction || operator == Divide));
        if operator == Divide && code.kind == Kind::Integer {
            self.truncated(code, &left, &right)
        } else {
            code
        }
    }

    /// Unconverted. Beside a literal 0, nothing minds whether `length` counts bytes or characters.
    pub(super) fn operands(&self, operands: &[Expr; 2], want: &Want) -> [Code; 2] {
        let has_zero = operands.iter().any(|it| matches!(self.source(it.span), "0" | "\"0\""));
        operands.each_ref().map(|operand| {
            self.taking_characters(has_zero && operand.call_of("length").is_some(), || {
                self.code(operand, want)
            })
        })
    }

    /// Two operands around their operator, with a line break where they had one. It counts as a boolean.
    pub(super) fn joined(
        &self,
        operator: BinaryOperator,
        [left, right]: [&Code; 2],
        written: &[Expr; 2],
        span: Span,
    ) -> Code {
        let (symbol, binding, tighter) = spelling(operator);
        let between = self.between(&written[0], &written[1], symbol);
        let is_broken = between.contains('\n') || left.is_broken || right.is_broken;
        let text = format!("{}{between}{}", left.operand(binding), right.operand(tighter));
        let traits = Traits::BOOL | ((left.shape.traits | right.shape.traits) & Traits::VOLATILE);
        Code { is_broken, ..Code::new(text, traits, span).of_kind(Kind::Bool).bound(binding) }
    }

    /// An operator with the space around it.
    pub(super) fn between(&self, left: &Expr, right: &Expr, symbol: &str) -> String {
        let written = self.source(Span { start: left.span.end, end: right.span.start, ..left.span });
        let (before, after) = written.split_once(symbol).unwrap_or_default();
        let space = |written: &str| if written.contains('\n') { self.line_break } else { " " };
        format!("{}{symbol}{}", space(before), space(after))
    }

    /// 0.11 divides whole numbers towards zero.
    fn truncated(&self, quotient: Code, left: &Code, right: &Code) -> Code {
        let whole = |code: &Code| code.literal.as_ref()?.parse::<i64>().ok();
        let function = match (whole(left), whole(right)) {
            (_, Some(1)) => return quotient,
            (Some(left), Some(right)) if left.checked_rem(right) == Some(0) => return quotient,
            (Some(left), Some(right)) if (left < 0) != (right < 0) => "ceil",
            (Some(_), Some(_)) => "floor",
            _ if !quotient.shape.has(Traits::NEGATIVE) => "floor",
            // The form below repeats its operands, which nesting would multiply.
            _ if quotient.text.len() > LONGEST_REPEATED => {
                let text = format!(r#"parseint(split(".", {})[0], 10)"#, quotient.text);
                return Code::new(text, quotient.shape, quotient.span).of_kind(Kind::Integer);
            }
            _ => {
                let (dividend, divisor) = (left.operand(Binding::Product), right.operand(Binding::Unary));
                return Code {
                    text: format!("({dividend} - {dividend} % {divisor}) / {divisor}"),
                    ..quotient
                };
            }
        };
        quotient.inside(function, quotient.shape.clone(), self.line_break)
    }
}

fn number_kind(operands: &[&Code]) -> Kind {
    if operands.iter().any(|code| code.kind == Kind::Float) { Kind::Float } else { Kind::Integer }
}

/// The symbol, how tightly it binds, and how tightly its right operand must.
fn spelling(operator: BinaryOperator) -> (&'static str, Binding, Binding) {
    use Binding::{And, Comparison, Equality, Or, Product, Sum, Unary};
    match operator {
        BinaryOperator::Or => ("||", Or, And),
        BinaryOperator::And => ("&&", And, Equality),
        BinaryOperator::Equal => ("==", Equality, Comparison),
        BinaryOperator::NotEqual => ("!=", Equality, Comparison),
        BinaryOperator::Less => ("<", Comparison, Sum),
        BinaryOperator::LessOrEqual => ("<=", Comparison, Sum),
        BinaryOperator::Greater => (">", Comparison, Sum),
        BinaryOperator::GreaterOrEqual => (">=", Comparison, Sum),
        BinaryOperator::Add => ("+", Sum, Product),
        BinaryOperator::Subtract => ("-", Sum, Product),
        BinaryOperator::Multiply => ("*", Product, Unary),
        BinaryOperator::Divide => ("/", Product, Unary),
        BinaryOperator::Modulo => ("%", Product, Unary),
    }
}
