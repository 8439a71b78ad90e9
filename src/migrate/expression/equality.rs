//! `==` and `!=`. 0.11 converts the right operand to the type of the left, and 0.12 converts neither.

use crate::{
    diagnostic::Rule,
    eval::legacy::Kind,
    migrate::{
        code::{Binding, Code, Want},
        rewriter::Rewriter,
        shape::Traits,
    },
    source::Span,
    syntax::{BinaryOperator, Expr},
};

impl Rewriter<'_> {
    pub(super) fn equality(&self, operator: BinaryOperator, operands: &[Expr; 2], span: Span) -> Code {
        let [left, right] = self.operands(operands, &Want::Keep);
        self.used_as_scalar(&left.shape);
        self.used_as_scalar(&right.shape);
        let [left, right] = match (left.kind, left.literal.clone(), right.literal.clone()) {
            (Kind::Integer | Kind::Float, ..) => [left, right].map(|code| self.as_number(code)),
            (Kind::Bool, ..) => [left, right].map(|code| self.as_bool(code)),
            (_, None, Some(digit))
                if left.shape.is_pure_flag()
                    && !left.shape.traits.contains(Traits::SETTABLE | Traits::SPELLED)
                    && matches!(digit.as_str(), "0" | "1") =>
            {
                if left.shape.has(Traits::SETTABLE) {
                    let (value, truth) = (left.operand(Binding::Comparison), digit == "1");
                    let (sign, link, binding) = if operator == BinaryOperator::Equal {
                        ("==", "||", Binding::Or)
                    } else {
                        ("!=", "&&", Binding::And)
                    };
                    let text = format!(r#"{value} {sign} {truth} {link} {value} {sign} "{digit}""#);
                    return Code::new(text, Traits::BOOL, span).of_kind(Kind::Bool).bound(binding);
                }
                let truth = self.as_bool(left);
                if (digit == "1") == (operator == BinaryOperator::Equal) {
                    return Code { span, shape: Traits::BOOL.into(), ..truth }.of_kind(Kind::Bool);
                }
                let negated = format!("!{}", truth.operand(Binding::Unary));
                return Code::new(negated, Traits::BOOL, span).of_kind(Kind::Bool).bound(Binding::Unary);
            }
            (_, None, Some(literal)) => self.against_literal(left, &right, &literal),
            (_, Some(literal), None) => {
                let [right, left] = self.against_literal(right, &left, &literal);
                [left, right]
            }
            _ if [Traits::NUMBER, Traits::BOOL, Traits::FLAG]
                .into_iter()
                .any(|ty| left.shape.is_only(ty) && right.shape.is_only(ty)) =>
            {
                [left, right]
            }
            _ => {
                let has_numbers = left.shape.has(Traits::NUMBER) || right.shape.has(Traits::NUMBER);
                let also = if has_numbers { Traits::LOOSE | Traits::UNKNOWN } else { Traits::empty() };
                [left, right].map(|code| self.exact_scalar(code, also))
            }
        };
        self.joined(operator, [&left, &right], operands, span)
    }

    /// 0.11 compared the two as strings.
    fn against_literal(&self, value: Code, literal: &Code, text: &str) -> [Code; 2] {
        let quoted = || self.exact_scalar(literal.clone(), Traits::empty());
        if let Ok(truth) = text.parse::<bool>() {
            if value.shape.is_only(Traits::BOOL) {
                return [value, Code::bool(truth, literal.span)];
            }
            if value.shape.has(Traits::FLAG) {
                let message =
                    format!(r#"a bare {truth} never equalled "{truth}" on 0.11, which the rewrite keeps"#);
                let help = "if the two were meant to be equal, change that after the upgrade";
                self.note(Rule::KeptQuirk, value.span.to(literal.span), message, help);
            }
            // A bare boolean equals no string on 0.12 either.
            if !value.shape.has(Traits::BOOL | Traits::SPELLED | Traits::UNKNOWN) {
                return [value, quoted()];
            }
            return [self.exact_scalar(value, Traits::UNKNOWN), quoted()];
        }
        match text.parse::<f64>() {
            Ok(number) if number.to_string() == text && value.shape.is_only(Traits::NUMBER) => {
                [value, Code::new(text, Traits::NUMBER, literal.span)]
            }
            Ok(number) if number.to_string() == text => {
                [self.exact_scalar(value, Traits::LOOSE | Traits::UNKNOWN), quoted()]
            }
            _ => [value, quoted()],
        }
    }

    fn as_number(&self, code: Code) -> Code {
        let code = self.convert(code, &Want::Number);
        match code.literal.as_ref().and_then(|text| text.parse().ok()) {
            _ if code.shape.is_only(Traits::NUMBER) => code,
            Some(whole) => Code::integer(whole, code.span),
            None => code.inside("tonumber", Traits::NUMBER, self.line_break),
        }
    }

    pub(super) fn as_bool(&self, code: Code) -> Code {
        let code = self.convert(code, &Want::Bool);
        match code.literal.as_ref().and_then(|text| text.parse().ok()) {
            _ if code.shape.is_only(Traits::BOOL | Traits::FLAG) => code,
            Some(truth) => Code::bool(truth, code.span),
            None => code.inside("tobool", Traits::BOOL, self.line_break),
        }
    }
}
