//! Functions on numbers.

use super::call::Call;
use crate::{
    eval::legacy::{bounds::Bounds, kind::Kind, numeral, stop::OpResult},
    value::Value,
};

pub(super) fn abs(call: &Call) -> OpResult {
    Ok(call.float(0)?.abs().into())
}

pub(super) fn ceil(call: &Call) -> OpResult {
    round(call, f64::ceil)
}

pub(super) fn floor(call: &Call) -> OpResult {
    round(call, f64::floor)
}

pub(super) fn signum(call: &Call) -> OpResult {
    round(call, |number| number.clamp(-1.0, 1.0))
}

fn round(call: &Call, whole: fn(f64) -> f64) -> OpResult {
    Ok(match call.value(0)? {
        Value::Number(number) => numeral::truncate(whole(number.as_float())).into(),
        opaque => Bounds::of_number(opaque).map(whole).integer(call.opaque(Kind::Integer)),
    })
}

pub(super) fn max(call: &Call) -> OpResult {
    extreme(call, f64::max)
}

pub(super) fn min(call: &Call) -> OpResult {
    extreme(call, f64::min)
}

fn extreme(call: &Call, pick: fn(f64, f64) -> f64) -> OpResult {
    let all = || call.arguments.iter().map(Bounds::of_number);
    let bounds = all().fold(Bounds::of_number(call.value(0)?), |all, one| Bounds {
        least: pick(all.least, one.least),
        most: pick(all.most, one.most),
    });
    Ok(match bounds {
        _ if all().any(|one| one.least.is_nan()) => f64::NAN.into(),
        Bounds { least, most } if least == most => least.into(),
        _ => bounds.refine(call.opaque(Kind::Float)),
    })
}

pub(super) fn pow(call: &Call) -> OpResult {
    let (base, exponent) = (call.float(0)?, call.float(1)?);
    Ok(match exponent {
        0.5 => base.sqrt().into(),
        -0.5 => base.sqrt().recip().into(),
        // Go multiplies its way to a whole power, as `powi` does, and so rounds alike.
        _ if exponent.fract() == 0.0 && exponent.abs() < 1e9 => {
            let power = base.powi(exponent as i32);
            // `powi` overflows on its way to a tiny result.
            if power.is_normal() { power } else { base.powf(exponent) }.into()
        }
        _ => roughly(call, base.powf(exponent)),
    })
}

pub(super) fn log(call: &Call) -> OpResult {
    // Go and `libm` both have FreeBSD's logarithm and so round alike, where the system's may not.
    Ok((libm::log(call.float(0)?) / libm::log(call.float(1)?)).into())
}

/// Go may differ from us in the last digit. The bounds still let `ceil` and `floor` give a number.
fn roughly(call: &Call, result: f64) -> Value {
    if !result.is_finite() {
        return result.into();
    }
    let error = result.abs() * 1e-12;
    Bounds { least: result - error, most: result + error }.refine(call.opaque(Kind::Float))
}
