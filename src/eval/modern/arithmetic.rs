//! Arithmetic on 64 bits that gives the answers of Terraform's 512, or else an opaque number.

use crate::{
    syntax::BinaryOperator,
    value::{MissingInput, Number, Type, Value, convert},
};

/// Up to here a float holds every whole number.
const EXACT: f64 = (1_u64 << 53) as f64;

/// A number in the text that is no 64-bit integer.
pub(super) fn literal(float: f64) -> Value {
    if float.abs() >= EXACT && significant_digits(float) > 15 { inexact() } else { float.into() }
}

pub(super) fn negate(number: Number) -> Value {
    match number {
        Number::Integer(integer) => whole(-i128::from(integer)),
        Number::Float(float) => (-float).into(),
    }
}

/// `None` where the result is no number, as for `0 / 0`.
pub(super) fn calculate(operator: BinaryOperator, a: Number, b: Number) -> Option<Value> {
    if operator == BinaryOperator::Modulo && b.as_float() == 0.0 {
        return Some(a.into());
    }
    if let (Some(a), Some(b)) = (a.as_integer().map(i128::from), b.as_integer().map(i128::from)) {
        match operator {
            BinaryOperator::Add => return Some(whole(a + b)),
            BinaryOperator::Subtract => return Some(whole(a - b)),
            BinaryOperator::Multiply => return Some(whole(a * b)),
            BinaryOperator::Modulo => return Some(whole(a % b)),
            _ if b != 0 && a % b == 0 => return Some(whole(a / b)),
            _ => {}
        }
    }
    let (a, b) = (a.as_float(), b.as_float());
    let places = decimals(a).max(decimals(b));
    let (result, places) = match operator {
        BinaryOperator::Add => (a + b, Some(places)),
        BinaryOperator::Subtract => (a - b, Some(places)),
        BinaryOperator::Multiply => (a * b, Some(decimals(a) + decimals(b))),
        BinaryOperator::Modulo => (a - b * without_noise(a / b, None).trunc(), Some(places)),
        _ => (a / b, None),
    };
    let large = [a, b, result].iter().any(|number| number.abs() >= EXACT);
    match result {
        _ if result.is_nan() => None,
        _ if large && b != 0.0 && a.is_finite() && b.is_finite() => Some(inexact()),
        _ => Some(Value::Number(Number::computed(without_noise(result, places)))),
    }
}

/// The least and the most that a result can be.
pub(super) fn range(operator: BinaryOperator, a: (f64, f64), b: (f64, f64)) -> Option<(f64, f64)> {
    let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
    let corners = match operator {
        BinaryOperator::Add => corners.map(|(a, b)| a + b),
        BinaryOperator::Subtract => corners.map(|(a, b)| a - b),
        BinaryOperator::Multiply => corners.map(|(a, b)| a * b),
        _ => return None,
    };
    // Fractions would bring noise into a bound.
    let is_exact = |bound: &f64| bound.is_infinite() || (bound.fract() == 0.0 && bound.abs() < EXACT);
    let bounds = (corners.into_iter().reduce(f64::min)?, corners.into_iter().reduce(f64::max)?);
    corners.iter().all(is_exact).then_some(bounds)
}

/// Rounds to the decimal `places` that the exact result has, or else to a short decimal very near it.
fn without_noise(result: f64, places: Option<usize>) -> f64 {
    const SHORT: usize = 12;
    match places {
        Some(places @ ..=SHORT) => format!("{result:.places$}").parse().ok(),
        _ => format!("{result:.14e}").parse().ok().filter(|near| significant_digits(*near) <= SHORT),
    }
    .unwrap_or(result)
}

fn decimals(float: f64) -> usize {
    float.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len())
}

fn significant_digits(float: f64) -> usize {
    format!("{float:e}").bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).count()
}

fn whole(integer: i128) -> Value {
    match i64::try_from(integer) {
        Ok(integer) => integer.into(),
        Err(_) => convert::parse_number(&integer.to_string()).unwrap_or_else(inexact),
    }
}

fn inexact() -> Value {
    Value::opaque(Type::Number, MissingInput::Function("tonumber".into()))
}
