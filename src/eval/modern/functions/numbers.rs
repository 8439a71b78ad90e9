//! Functions on numbers.

use super::{
    call::{Call, number},
    members::new_list,
    signature::{ANY, Function, NUMBER, Returns, SEQUENCE, function},
};
use crate::{
    eval::{
        modern::arithmetic::{calculate, negate},
        stop::{OpResult, Stop, require},
    },
    syntax::BinaryOperator,
    value::{Number, Type, Value, convert::convert},
};

pub(super) const FUNCTIONS: &[Function] = &[
    function("abs", &[NUMBER], Returns::Number, abs),
    function("ceil", &[NUMBER], Returns::Number, |call| rounded(call, f64::ceil)),
    function("floor", &[NUMBER], Returns::Number, |call| rounded(call, f64::floor)),
    function("signum", &[NUMBER], Returns::Number, signum),
    function("log", &[NUMBER, NUMBER], Returns::Number, log),
    function("pow", &[NUMBER, NUMBER], Returns::Number, pow),
    function("max", &[NUMBER], Returns::Number, |call| extreme(call, true)).then_any(NUMBER),
    function("min", &[NUMBER], Returns::Number, |call| extreme(call, false)).then_any(NUMBER),
    function("sum", &[SEQUENCE], Returns::Number, sum),
    function("parseint", &[ANY, NUMBER], Returns::Number, parseint),
    function("range", &[NUMBER], Returns::Of(|_| Type::list(Type::Number)), range).then_any(NUMBER),
];

fn bounds(number: &Value) -> (f64, f64) {
    number.refinements().range.unwrap_or((f64::NEG_INFINITY, f64::INFINITY))
}

/// A number that is opaque, unless its bounds leave only one.
fn within(call: &Call, (least, most): (f64, f64)) -> Value {
    if least == most {
        Value::Number(Number::computed(least))
    } else {
        call.opaque(Some((least, most))).into()
    }
}

fn abs(call: &Call) -> OpResult {
    Ok(match call.number(0) {
        Ok(number) if number.as_float() < 0.0 => negate(number),
        Ok(number) => number.into(),
        Err(_) => within(call, (0.0, f64::INFINITY)),
    })
}

fn rounded(call: &Call, round: fn(f64) -> f64) -> OpResult {
    let (least, most) = bounds(call.value(0));
    Ok(match call.value(0) {
        Value::Number(Number::Integer(whole)) if !call.release.rounds_exactly() => {
            (*whole as f64 as i64).into()
        }
        whole @ Value::Number(Number::Integer(_)) => whole.clone(),
        _ => within(call, (round(least), round(most))),
    })
}

fn signum(call: &Call) -> OpResult {
    let sign = |bound: f64| if bound == 0.0 { 0.0 } else { bound.signum() };
    let (least, most) = bounds(call.value(0));
    match call.integer(0) {
        Err(Stop::Opaque) => Ok(within(call, (sign(least), sign(most)))),
        integer => Ok(integer?.signum().into()),
    }
}

fn log(call: &Call) -> OpResult {
    let (number, base) = (call.number(0)?.as_float(), call.number(1)?.as_float());
    let result = libm::log(number) / libm::log(base);
    // Go's logarithm may differ in the last bit, which near a whole number decides `ceil` and `floor`.
    if (result - result.round()).abs() < 1e-9 && ![2.0, 10.0, number].contains(&base) && number != 1.0 {
        return Ok(within(call, (result - 1e-9, result + 1e-9)));
    }
    computed(result)
}

fn pow(call: &Call) -> OpResult {
    let (base, exponent) = (call.number(0)?.as_float(), call.number(1)?);
    // Go multiplies where the exponent is whole, which rounds otherwise.
    let whole = exponent.as_integer().and_then(|whole| i32::try_from(whole).ok());
    computed(whole.map_or_else(|| base.powf(exponent.as_float()), |whole| base.powi(whole)))
}

fn computed(result: f64) -> OpResult {
    require(!result.is_nan(), "the result is not a number")?;
    if result.abs() < 9e18 { Ok(Value::Number(Number::computed(result))) } else { Err(Stop::Opaque) }
}

fn extreme(call: &Call, greatest: bool) -> OpResult {
    let pick = if greatest { f64::max } else { f64::min };
    match call.arguments.iter().map(number).collect::<OpResult<Vec<_>>>() {
        Ok(numbers) => {
            let found =
                numbers.into_iter().reduce(|best, next| if (next > best) == greatest { next } else { best });
            found.map(Value::from).ok_or(Stop::Opaque)
        }
        Err(stop) => {
            let all = call.arguments.iter().map(bounds).reduce(|a, b| (pick(a.0, b.0), pick(a.1, b.1)));
            all.map(|all| within(call, all)).ok_or(stop)
        }
    }
}

fn sum(call: &Call) -> OpResult {
    let terms = call.list(0)?;
    require(!terms.is_empty(), "the list is empty")?;
    let mut total = Number::Integer(0);
    for term in terms.iter() {
        let term = convert(term, &Type::Number).map_err(|_| Stop::Invalid("only numbers can be added"))?;
        total = add(total, number(&term)?)?;
    }
    Ok(total.into())
}

fn add(a: Number, b: Number) -> OpResult<Number> {
    number(&calculate(BinaryOperator::Add, a, b).ok_or(Stop::Invalid("the result is not a number"))?)
}

fn parseint(call: &Call) -> OpResult {
    require(matches!(call.value(0).ty(), Type::String | Type::Any), "the first argument is not a string")?;
    let (text, base) = (call.text(0)?, call.integer(1)?);
    require((2..=62).contains(&base), "the base lies outside 2 to 62")?;
    let digit = |c: char| {
        let capital = if base > 36 && c.is_ascii_uppercase() { 26 } else { 0 };
        c.to_digit(36).map(|digit| i64::from(digit) + capital).filter(|digit| *digit < base)
    };
    let digits: Option<Vec<i64>> = text.strip_prefix(['+', '-']).unwrap_or(text).chars().map(digit).collect();
    let digits = digits.filter(|digits| !digits.is_empty());
    let digits = digits.ok_or(Stop::Invalid("the string does not spell a whole number in this base"))?;
    let size = digits.into_iter().try_fold(0_i64, |size, digit| size.checked_mul(base)?.checked_add(digit));
    Ok((size.ok_or(Stop::Opaque)? * if text.starts_with('-') { -1 } else { 1 }).into())
}

fn range(call: &Call) -> OpResult {
    const MAX_LENGTH: usize = 1024;
    require(call.arguments.len() <= 3, "it takes at most 3 arguments")?;
    let Ok(numbers) = call.arguments.iter().map(number).collect::<OpResult<Vec<_>>>() else {
        let is_filled = call.arguments.len() == 1 && bounds(call.value(0)).0 > 0.0;
        return Ok(call.opaque(Some((f64::from(is_filled), MAX_LENGTH as f64))).into());
    };
    let (zero, towards) =
        (Number::Integer(0), |start, end| Number::Integer(if end < start { -1 } else { 1 }));
    let (mut next, end, step) = match numbers[..] {
        [end] => (zero, end, towards(zero, end)),
        [start, end] => (start, end, towards(start, end)),
        [start, end, step] => (start, end, step),
        _ => return Err(Stop::Opaque),
    };
    let is_before = |a: Number, b: Number| if step < zero { a > b } else { a < b };
    require(!is_before(end, next), "the step leads away from the end")?;
    let mut all = Vec::new();
    while is_before(next, end) {
        require(all.len() < MAX_LENGTH, "a range cannot have more than 1024 numbers")?;
        all.push(next.into());
        next = add(next, step)?;
    }
    Ok(new_list(all))
}
