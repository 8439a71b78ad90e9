//! Functions on timestamps.

use jiff::{SignedDuration, civil::DateTime};

use super::{
    call::{Call, FILLED},
    signature::{Function, Returns, STRING, function},
};
use crate::{
    eval::{
        go::time::{add, parse},
        stop::{OpResult, Stop, require},
    },
    value::Opaque,
};

pub(super) const FUNCTIONS: &[Function] = &[
    function("timestamp", &[], Returns::String, |call| Ok(call.unpredictable())),
    function("plantimestamp", &[], Returns::String, plantimestamp),
    function("timeadd", &[STRING, STRING], Returns::FilledString, |call| {
        add(strict(call, 0)?, call.text(1)?)
    })
    .nullable(),
    function("timecmp", &[STRING, STRING], Returns::Number, timecmp),
    function("formatdate", &[STRING, STRING], Returns::String, formatdate),
];

fn strict<'a>(call: &'a Call, at: usize) -> OpResult<&'a str> {
    let text = call.text(at)?;
    let has_short_hour = text.split_once('T').is_some_and(|(_, clock)| clock.find(':') == Some(1));
    require(!has_short_hour || call.release.takes_short_hours(), "the hour needs two digits")?;
    Ok(text)
}

fn plantimestamp(call: &Call) -> OpResult {
    Ok(Opaque { volatile: true, ..call.opaque(Some(FILLED)) }.into())
}

fn timecmp(call: &Call) -> OpResult {
    let instant = |at| {
        let (clock, zone) = parse(call.text(at)?)?;
        Ok(clock.duration_since(DateTime::ZERO) - SignedDuration::from_mins(minutes(zone)))
    };
    Ok((instant(0)?.cmp(&instant(1)?) as i64).into())
}

/// How far a zone such as `-08:30` is ahead of UTC.
fn minutes(zone: &str) -> i64 {
    let part = |at: usize| zone.get(at..at + 2).and_then(|digits| digits.parse::<i64>().ok()).unwrap_or(0);
    (part(1) * 60 + part(4)) * if zone.starts_with('-') { -1 } else { 1 }
}

fn formatdate(call: &Call) -> OpResult {
    let (clock, zone) = parse(strict(call, 1)?)?;
    let zone = if minutes(zone) == 0 { "+00:00" } else { zone };
    let mut format = call.text(0)?.chars().peekable();
    let mut text = String::new();
    while let Some(c) = format.next() {
        match c {
            '\'' if format.next_if_eq(&'\'').is_some() => text.push(c),
            '\'' => loop {
                let quoted = format.next().ok_or(Stop::Invalid("a quote in the format is not closed"))?;
                if quoted == '\'' && format.next_if_eq(&'\'').is_none() {
                    break;
                }
                text.push(quoted);
            },
            _ if c.is_ascii_alphabetic() => {
                let count = 1 + std::iter::from_fn(|| format.next_if_eq(&c)).count();
                text.push_str(&field(c, count, clock, zone)?);
            }
            _ => text.push(c),
        }
    }
    Ok(text.into())
}

fn field(letter: char, count: usize, clock: DateTime, zone: &str) -> OpResult<String> {
    let is_utc = zone == "+00:00";
    let directive = match (letter, count) {
        ('Z', 1) if is_utc => "Z",
        ('Z', 3) if is_utc => "UTC",
        ('Z', 1 | 5) => return Ok(zone.to_owned()),
        ('Z', 3 | 4) => return Ok(zone.replace(':', "")),
        ('Y', 2) => return Ok(format!("{:02}", clock.year() % 100)),
        ('Y', 4) => "%Y",
        ('M', 1) => "%-m",
        ('M', 2) => "%m",
        ('M', 3) => "%b",
        ('M', 4) => "%B",
        ('D', 1) => "%-d",
        ('D', 2) => "%d",
        ('E', 3) => "%a",
        ('E', 4) => "%A",
        ('h', 1) => "%-H",
        ('h', 2) => "%H",
        ('H', 1) => "%-I",
        ('H', 2) => "%I",
        ('A', 2) => "%p",
        ('a', 2) => "%P",
        ('m', 1) => "%-M",
        ('m', 2) => "%M",
        ('s', 1) => "%-S",
        ('s', 2) => "%S",
        _ => {
            return Err(Stop::Invalid("letters in the format name no part of a date: put plain text in '…'"));
        }
    };
    Ok(clock.strftime(directive).to_string())
}
