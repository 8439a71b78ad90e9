//! Arithmetic, comparison and logic.

use super::{
    bounds::{Bounds, same_text},
    kind::Kind,
    stop::{OpResult, Stop},
};
use crate::{
    syntax::BinaryOperator::{
        self, Add, And, Divide, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Modulo, Multiply,
        NotEqual, Or, Subtract,
    },
    value::{MissingInput, Number, Opaque, Type, Value},
};

/// The kind that both operands are converted to, and the kind of the result.
pub(super) fn kinds(operator: BinaryOperator, left: Kind, right: Kind) -> (Kind, Kind) {
    // A string counts as a whole number, so "1.5" + 1 fails where "1.5" + 1.0 does not.
    let number = if left == Kind::Float || right == Kind::Float { Kind::Float } else { Kind::Integer };
    match operator {
        Or | And => (Kind::Bool, Kind::Bool),
        Equal | NotEqual => (left.as_scalar(), Kind::Bool),
        Less | LessOrEqual | Greater | GreaterOrEqual => (number, Kind::Bool),
        Add | Subtract | Multiply | Divide | Modulo => (number, number),
    }
}

/// Why the type check refuses operands of this kind.
pub(super) fn refusal(operator: BinaryOperator, operands: Kind) -> Option<&'static str> {
    match (operator, operands) {
        (Modulo, Kind::Float) => Some("% takes only whole numbers"),
        (_, Kind::List | Kind::Map) => Some("lists and maps cannot be compared in Terraform 0.11"),
        _ => None,
    }
}

pub(super) fn apply(operator: BinaryOperator, kind: Kind, operands: &[Value; 2]) -> OpResult {
    let [left, right] = operands;
    let decided = |answer: Option<bool>| answer.map(Value::from).ok_or(Stop::Opaque);
    match operator {
        Or => decided(settled_by(true, left, right)),
        And => decided(settled_by(false, left, right).map(|is_false| !is_false)),
        Equal => decided(equal(kind, left, right)),
        NotEqual => decided(equal(kind, left, right).map(|equal| !equal)),
        Less => decided(less(left, right)),
        Greater => decided(less(right, left)),
        LessOrEqual => decided(at_most(left, right)),
        GreaterOrEqual => decided(at_most(right, left)),
        Add | Subtract | Multiply | Divide | Modulo => arithmetic(operator, kind, operands),
    }
}

/// Whether either operand is `wanted`.
fn settled_by(wanted: bool, left: &Value, right: &Value) -> Option<bool> {
    match (left, right) {
        (Value::Bool(one), _) | (_, Value::Bool(one)) if *one == wanted => Some(true),
        (Value::Bool(_), Value::Bool(_)) => Some(false),
        _ => None,
    }
}

fn equal(kind: Kind, left: &Value, right: &Value) -> Option<bool> {
    match kind {
        _ if left.is_concrete() && right.is_concrete() => Some(left == right),
        Kind::String => same_text(left, right),
        Kind::Bool => None,
        _ => Bounds::of_number(left).excludes(Bounds::of_number(right)).then_some(false),
    }
}

fn less(left: &Value, right: &Value) -> Option<bool> {
    if let (Value::Number(left), Value::Number(right)) = (left, right) {
        return Some(left < right);
    }
    let (left, right) = (Bounds::of_number(left), Bounds::of_number(right));
    if left.is_below(right) { Some(true) } else { (left.least >= right.most).then_some(false) }
}

fn at_most(left: &Value, right: &Value) -> Option<bool> {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => Some(left <= right),
        _ => less(right, left).map(|greater| !greater),
    }
}

fn arithmetic(operator: BinaryOperator, kind: Kind, operands: &[Value; 2]) -> OpResult {
    use Number::{Float, Integer};
    match (operator, operands) {
        (Divide | Modulo, [_, Value::Number(Integer(0))]) => Err(Stop::Invalid("this divides by zero")),
        (_, [Value::Number(Integer(left)), Value::Number(Integer(right))]) => Ok(match operator {
            Add => left.wrapping_add(*right),
            Subtract => left.wrapping_sub(*right),
            Multiply => left.wrapping_mul(*right),
            Divide => left.wrapping_div(*right),
            _ => left.wrapping_rem(*right),
        }
        .into()),
        (_, [Value::Number(Float(left)), Value::Number(Float(right))]) => Ok(match operator {
            Add => left + right,
            Subtract => left - right,
            Multiply => left * right,
            _ => left / right,
        }
        .into()),
        _ if kind == Kind::Integer => integer_bounds(operator, operands)
            .map(|bounds| bounds.integer(opaque_from(Type::Number, operands, "operator")))
            .ok_or(Stop::Opaque),
        _ => Err(Stop::Opaque),
    }
}

fn integer_bounds(operator: BinaryOperator, operands: &[Value; 2]) -> Option<Bounds> {
    let [left, right] = operands.each_ref().map(Bounds::of_number);
    match operator {
        Add => Some(left.plus(right)),
        Subtract => Some(left.plus(Bounds { least: -right.most, most: -right.least })),
        Multiply if [left, right].contains(&Bounds::exactly(0.0)) => Some(Bounds::exactly(0.0)),
        Multiply if left.least >= 0.0 && right.least >= 0.0 => {
            Some(Bounds::at_least(left.least * right.least))
        }
        _ => None,
    }
}

/// A result that is opaque because of its operands, or else because we do not work out `operation`.
pub(super) fn opaque_from(ty: Type, operands: &[Value], operation: &'static str) -> Opaque {
    Opaque::derived(ty.clone(), operands)
        .unwrap_or_else(|| Opaque::new(ty, MissingInput::Function(operation.into())))
}
