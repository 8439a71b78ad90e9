//! Go's forms of a time and a duration.

use jiff::{SignedDuration, civil::DateTime};

use crate::eval::stop::{OpResult, Stop};

pub(crate) fn add(time: &str, duration: &str) -> OpResult {
    let duration = parse_duration(duration).ok_or(Stop::Invalid("this is not a duration such as 1h30m"))?;
    let (time, zone) = parse(time)?;
    let later = time.checked_add(duration).ok().filter(|later| later.year() >= 0).ok_or(Stop::Opaque)?;
    let zone = if zone.ends_with("00:00") { "Z" } else { zone };
    Ok(format!("{}{zone}", later.strftime("%Y-%m-%dT%H:%M:%S")).into())
}

/// The time on the clock, and the offset as it is written.
pub(crate) fn parse(text: &str) -> OpResult<(DateTime, &str)> {
    parse_time(text).ok_or(Stop::Invalid("this is not a time such as 2017-11-22T00:00:00Z"))
}

fn parse_time(text: &str) -> Option<(DateTime, &str)> {
    let (clock, zone) =
        text.split_at_checked(text.len().checked_sub(if text.ends_with('Z') { 1 } else { 6 })?)?;
    let shape = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "0");
    let whole = clock.split('.').next()?;
    let is_well_formed = matches!(shape(whole).as_str(), "0000-00-00T00:00:00" | "0000-00-00T0:00:00")
        && matches!(shape(zone).as_str(), "Z" | "+00:00" | "-00:00")
        && !whole.ends_with("60");
    DateTime::strptime("%Y-%m-%dT%H:%M:%S%.f", clock).ok().filter(|_| is_well_formed).map(|time| (time, zone))
}

fn parse_duration(text: &str) -> Option<SignedDuration> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0_i64;
    if rest == "0" {
        return Some(SignedDuration::ZERO);
    }
    loop {
        let (amount, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        total = total.checked_add(nanoseconds(amount, unit)?)?;
        if after.is_empty() {
            return Some(SignedDuration::from_nanos(if text.starts_with('-') { -total } else { total }));
        }
        rest = after;
    }
}

fn nanoseconds(amount: &str, unit: &str) -> Option<i64> {
    let unit: i64 = match unit {
        "ns" => 1,
        "us" | "µs" | "μs" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        "m" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        _ => return None,
    };
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let fraction = fraction.get(..15).unwrap_or(fraction);
    let scaled = format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(i128::from(unit))?;
    i64::try_from(scaled / 10_i128.pow(fraction.len() as u32)).ok()
}
