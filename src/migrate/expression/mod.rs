//! A 0.11 value as 0.12 code. Each rewrite gives the shape of its result too, so the two cannot disagree.

mod collection;
mod conditional;
mod convert;
mod equality;
mod format;
mod function;
mod operator;
mod reference;
mod result;
mod string;

pub(super) use collection::{body_of, elements_of, surviving};
pub(super) use reference::selector;
pub(super) use string::escaped;

use super::{
    code::{Code, Want},
    rewriter::Rewriter,
    shape::{Shape, Traits},
};
use crate::{
    eval::legacy::{Kind, as_variable},
    syntax::{Expr, ExprKind},
    value::Value,
};

impl Rewriter<'_> {
    /// A value outside any interpolation: of an argument, an element or an entry.
    pub(super) fn stored(&self, expr: &Expr, want: &Want) -> Code {
        let code = match expr.kind {
            ExprKind::Bool(value) => flag(Code::bool(value, expr.span)),
            ExprKind::Float(value) => {
                let literal = as_variable(&Value::from(value)).as_str().cloned();
                Code { literal, ..self.code(expr, want) }
            }
            _ => self.code(expr, want),
        };
        self.store(self.convert(code, want), expr)
    }

    /// Makes `expr` the place where its value is converted, should some later use demand that.
    fn store(&self, mut code: Code, expr: &Expr) -> Code {
        let Some(origin) = self.origin(expr.span).filter(|_| !code.shape.is_collection()) else {
            return code;
        };
        if self.flow.demands.strings.contains(&origin) {
            code = self.exact_scalar(code, Traits::LOOSE);
        } else if self.flow.demands.digits.contains(&origin) {
            code = self.convert(code, &Want::Text);
        }
        if code.shape.has(Traits::NUMBER | Traits::BOOL | Traits::FLAG) {
            code.shape.origins = [origin].into();
        }
        code
    }

    /// An operand, converted for its place.
    pub(super) fn wanted(&self, expr: &Expr, want: &Want) -> Code {
        self.convert(self.code(expr, want), want)
    }

    /// `want` is only a hint here, for the parts that can meet it more plainly than the whole.
    fn code(&self, expr: &Expr, want: &Want) -> Code {
        let span = expr.span;
        if let Some(inner) = expr.lone_interpolation() {
            let code = self.code(inner, want);
            if code.kind == Kind::Float && !matches!(want, Want::Number) {
                self.check_float_text(&code);
            }
            let is_converted = matches!(code.kind, Kind::Integer | Kind::Float | Kind::Bool);
            return if is_converted { code.of_kind(Kind::String) } else { code };
        }
        match &expr.kind {
            ExprKind::Null => Code::string("", span),
            ExprKind::Bool(value) => Code::bool(*value, span),
            ExprKind::Integer(value) => Code::integer(*value, span),
            ExprKind::Float(value) => self.float(*value, expr),
            ExprKind::String(_) | ExprKind::Template(_) => self.string(expr, want),
            ExprKind::List(elements) => self.list(&elements.iter().collect::<Vec<_>>(), span, true, want),
            ExprKind::Record(body) => self.record(&[body], span, want, &[]),
            ExprKind::Reference(reference) => self.reference(reference, span, want),
            ExprKind::Call(call) => self.call(call, span, want),
            ExprKind::Parentheses(inner) => {
                let code = self.code(inner, want);
                let text =
                    if code.is_broken { code.enclosed(self.line_break) } else { format!("({})", code.text) };
                Code { literal: code.literal, ..Code::new(text, code.shape, span).of_kind(code.kind) }
            }
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand, span),
            ExprKind::Binary(operator, operands) => self.binary(*operator, operands, span),
            ExprKind::Conditional(operands) => self.conditional(operands, span, want),
            // Only in code that is migrated already, of which we need no more than the shape.
            ExprKind::Object(entries) => {
                let values = entries.iter().map(|(_, value)| self.stored(value, &Want::Keep).shape);
                let others = values.fold(Shape::default(), |all, one| all.or(&one));
                Code::new(self.source(span), Shape::map_of(others), span)
            }
            ExprKind::Traversal(..) | ExprKind::For(_) => {
                Code::new(self.source(span), Shape::unknown(), span)
            }
        }
    }

    fn float(&self, value: f64, expr: &Expr) -> Code {
        let written = self.source(expr.span);
        // 0.12 refuses `1.` and `.5`.
        let is_valid = written
            .split('.')
            .all(|half| half.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit()));
        let mut traits = Traits::NUMBER;
        traits.set(Traits::FRACTION, value.fract() != 0.0);
        traits.set(Traits::NEGATIVE, value < 0.0);
        let code = Code::new(if is_valid { written.into() } else { value.to_string() }, traits, expr.span);
        Code { literal: Some(value.to_string().into()), ..code.of_kind(Kind::Float) }
    }
}

/// A boolean that 0.11 stores as "1" or "0".
fn flag(code: Code) -> Code {
    let literal = code.literal.as_ref().map(|text| if text == "true" { "1" } else { "0" }.into());
    Code { literal, shape: code.shape.without(Traits::PLAIN).with(Traits::FLAG), ..code }
}
