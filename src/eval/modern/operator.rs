//! Unary and binary operators.

use super::{EvalResult, Evaluator, arithmetic, caught, refine::not_null};
use crate::{
    eval::EvalError,
    syntax::{BinaryOperator, Expr, UnaryOperator},
    value::{Marks, Opaque, Trace, Type, Value, convert},
};

const OPERAND: &str = "this operand";

impl Evaluator<'_> {
    pub(super) fn unary(&mut self, operator: UnaryOperator, operand: &Expr) -> EvalResult {
        let ty = if operator == UnaryOperator::Not { Type::Bool } else { Type::Number };
        let given = self.value(operand)?;
        let result = match self.required(&given, &ty, OPERAND, operand.span)? {
            Value::Bool(flag) => (!flag).into(),
            Value::Number(number) => arithmetic::negate(number),
            hidden => self.undetermined(ty, std::slice::from_ref(&hidden)).unwrap_or(hidden),
        };
        Ok(result.marked(given.marks()))
    }

    pub(super) fn binary(&mut self, operator: BinaryOperator, operands: &[Expr; 2]) -> EvalResult {
        use BinaryOperator as Operator;
        let [left, right] = operands;
        if let Operator::And | Operator::Or = operator {
            return self.logic(operator == Operator::Or, operands);
        }
        let (a, b) = (self.value(left)?, self.value(right)?);
        let marks = a.marks() | b.marks();
        if let Operator::Equal | Operator::NotEqual = operator {
            let equal = convert::equals(&a, &b, self.release);
            return Ok(match equal.unmarked() {
                (Value::Bool(same), marked) if operator == Operator::NotEqual => {
                    Value::from(!same).marked(marked)
                }
                _ => equal,
            });
        }
        let a = self.required(&a, &Type::Number, OPERAND, left.span)?;
        let b = self.required(&b, &Type::Number, OPERAND, right.span)?;
        let result = match operator {
            Operator::Less => self.less(&[a, b], false),
            Operator::LessOrEqual => self.less(&[a, b], true),
            Operator::Greater => self.less(&[b, a], false),
            Operator::GreaterOrEqual => self.less(&[b, a], true),
            _ => self.calculate(operator, &[a, b]),
        };
        let undefined =
            || EvalError::invalid(left.span.to(right.span), "the result is no number, as for 0 / 0");
        Ok(result.ok_or_else(undefined)?.marked(marks))
    }

    fn calculate(&self, operator: BinaryOperator, operands: &[Value; 2]) -> Option<Value> {
        if let [Value::Number(a), Value::Number(b)] = operands {
            return arithmetic::calculate(operator, *a, *b);
        }
        Some(match self.undetermined(Type::Number, operands)? {
            Value::Opaque(opaque) => {
                let [a, b] = operands.each_ref().map(|operand| operand.refinements().range);
                let range = a.zip(b).and_then(|(a, b)| arithmetic::range(operator, a, b));
                Opaque { refinements: not_null(range), ..Opaque::clone(&opaque) }.into()
            }
            unknown => unknown,
        })
    }

    fn less(&self, operands: &[Value; 2], or_equal: bool) -> Option<Value> {
        if let [Value::Number(a), Value::Number(b)] = operands {
            return Some((a < b || (or_equal && a == b)).into());
        }
        let [a, b] = operands.each_ref().map(|operand| operand.refinements().range);
        let unknowns = operands.iter().filter(|operand| !operand.is_wholly_known()).count();
        match a.zip(b) {
            Some((a, b)) if a.1 < b.0 => return Some(true.into()),
            // Terraform also asks whether they are equal, which it cannot tell of two unknowns.
            Some((a, b)) if a.0 > b.1 && !(or_equal && unknowns == 2) => return Some(false.into()),
            // It draws no conclusion from ranges that touch.
            Some((a, b)) if unknowns == 0 && or_equal && a.1 == b.0 => return Some(true.into()),
            Some((a, b)) if unknowns == 0 && !or_equal && a.0 == b.1 => return Some(false.into()),
            _ => {}
        }
        let result = self.undetermined(Type::Bool, operands)?;
        Some(match operands {
            // The number that we do not know may lie outside the range.
            [Value::Unknown(unknown), Value::Opaque(opaque)]
            | [Value::Opaque(opaque), Value::Unknown(unknown)]
                if unknown.refinements.range.is_some() =>
            {
                result.only_if(opaque)
            }
            _ => result,
        })
    }

    /// `settling` is the value of one side that decides the result.
    fn logic(&mut self, settling: bool, [left, right]: &[Expr; 2]) -> EvalResult {
        let earlier = self.may_fail.take();
        let mut marks = Marks::NONE;
        let mut side = |this: &mut Self, expr: &Expr| -> EvalResult<(EvalResult, Option<Opaque>)> {
            let outcome = match caught(this.value(expr))? {
                Ok(given) => {
                    marks |= given.marks();
                    match given.unmarked().0 {
                        Value::Null(_) => Ok(Value::NULL),
                        _ => Ok(this.required(&given, &Type::Bool, OPERAND, expr.span)?),
                    }
                }
                fault => fault,
            };
            Ok((outcome, this.may_fail.take()))
        };
        let sides = side(self, left).and_then(|first| Ok((first, side(self, right)?)));
        self.may_fail = earlier;
        let ((a, a_may_fail), (b, b_may_fail)) = sides?;

        let lazy = self.release.short_circuits();
        let settles = |side: &EvalResult| match side {
            Ok(Value::Bool(flag)) => *flag == settling,
            Ok(Value::Null(_)) => !settling,
            _ => false,
        };
        for (may_fail, other) in [(a_may_fail, &b), (b_may_fail, &a)] {
            if let Some(reason) = may_fail.filter(|_| !(lazy && settles(other))) {
                self.may_fail_by(&reason);
            }
        }
        let result = match (a, b) {
            (a, b) if lazy && (settles(&a) || settles(&b)) => settling.into(),
            (Ok(Value::Unknown(unknown)), Err(_) | Ok(Value::Null(_)))
            | (Ok(Value::Null(_)), Ok(Value::Unknown(unknown)))
                if lazy =>
            {
                self.refined(Type::Bool, unknown.trace.clone(), not_null(None))
            }
            (Ok(Value::Opaque(opaque)), Err(_) | Ok(Value::Null(_)))
            | (Err(_) | Ok(Value::Null(_)), Ok(Value::Opaque(opaque)))
                if lazy =>
            {
                self.may_fail_by(&opaque);
                settling.into()
            }
            (a, b) => {
                let a = self.required(&a?, &Type::Bool, OPERAND, left.span)?;
                let b = self.required(&b?, &Type::Bool, OPERAND, right.span)?;
                self.combine(settling, &[a, b])
            }
        };
        Ok(result.marked(marks))
    }

    fn combine(&self, settling: bool, operands: &[Value; 2]) -> Value {
        let lazy = self.release.short_circuits();
        let settled = operands.contains(&settling.into());
        match operands {
            _ if settled && operands.iter().all(Value::is_wholly_known) => settling.into(),
            [Value::Unknown(unknown), Value::Opaque(opaque)]
            | [Value::Opaque(opaque), Value::Unknown(unknown)]
                if lazy =>
            {
                let trace = unknown.trace.doubted(&opaque.missing);
                self.refined(Type::Bool, trace, not_null(None))
            }
            // A side that turns out to be known may settle it.
            [Value::Unknown(a), Value::Unknown(b)]
                if lazy && a.trace.is_certain() != b.trace.is_certain() =>
            {
                let [unsure, sure] = if a.trace.is_certain() { [b, a] } else { [a, b] };
                let both =
                    Trace::join([unsure.trace.clone(), sure.trace.clone().and(&unsure.trace.certainty())]);
                self.refined(Type::Bool, both.unwrap_or_else(|| unsure.trace.clone()), not_null(None))
            }
            _ => self.undetermined(Type::Bool, operands).unwrap_or((!settling).into()),
        }
    }
}
