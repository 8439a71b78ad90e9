//! Functions on strings. Lengths and offsets count bytes.

use itertools::Itertools;

use super::{
    call::{Call, new_list, new_text},
    pattern,
};
use crate::{
    eval::legacy::{
        bounds::is_empty,
        kind::Kind,
        stop::{Outcome, Stop, allow_size, require},
        text::Text,
    },
    value::Value,
};

pub(super) fn chomp(call: &Call) -> Outcome {
    Ok(call.text(0)?.trim_end_matches(['\r', '\n']).into())
}

pub(super) fn trimspace(call: &Call) -> Outcome {
    Ok(call.text(0)?.trim().into())
}

pub(super) fn lower(call: &Call) -> Outcome {
    Ok(call.text(0)?.chars().filter_map(|c| c.to_lowercase().next()).collect::<String>().into())
}

pub(super) fn upper(call: &Call) -> Outcome {
    Ok(call.text(0)?.chars().map(capital).collect::<String>().into())
}

pub(super) fn title(call: &Call) -> Outcome {
    let mut starts_word = true;
    let titled = call.text(0)?.chars().map(|c| {
        let ends_word = if c.is_ascii() { !c.is_ascii_alphanumeric() && c != '_' } else { c.is_whitespace() };
        if std::mem::replace(&mut starts_word, ends_word) { capital(c) } else { c }
    });
    Ok(titled.collect::<String>().into())
}

/// Go maps one character to one, so `ß` stays.
fn capital(c: char) -> char {
    c.to_uppercase().exactly_one().unwrap_or(c)
}

pub(super) fn indent(call: &Call) -> Outcome {
    let spaces =
        usize::try_from(call.integer(0)?).map_err(|_| Stop::Invalid("an indent cannot be negative"))?;
    allow_size(spaces)?;
    replace_all(call.text(1)?, "\n", &("\n".to_owned() + &" ".repeat(spaces)))
}

pub(super) fn replace(call: &Call) -> Outcome {
    let (text, search) = (call.text(0)?, call.text(1)?);
    match search.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some(expression) => pattern::replace_all(text, expression, call.text(2)?),
        None if !text.contains(search) => call.value(0).cloned(),
        None => replace_all(text, search, call.text(2)?),
    }
}

fn replace_all(text: &str, search: &str, replacement: &str) -> Outcome {
    allow_size(text.matches(search).count().saturating_mul(replacement.len()))?;
    Ok(text.replace(search, replacement).into())
}

pub(super) fn split(call: &Call) -> Outcome {
    let (separator, text) = (call.text(0)?, call.text(1)?);
    Ok(if separator.is_empty() {
        new_list(text.split_inclusive(|_| true).map(Value::from))
    } else {
        new_list(text.split(separator).map(Value::from))
    })
}

pub(super) fn join(call: &Call) -> Outcome {
    require(call.arguments.len() >= 2, "join() takes at least 2 arguments")?;
    let separator = call.value(0)?;
    let mut text = Text::default();
    let mut is_first = true;
    for (at, list) in call.arguments.iter().enumerate().skip(1) {
        let elements = match list {
            Value::Opaque(opaque) => {
                let is_filled = |value| is_empty(value) == Some(false);
                text.push_unseen(f64::from(is_filled(list) && opaque.element.iter().any(is_filled)));
                continue;
            }
            _ => call.strings(at)?,
        };
        for element in elements {
            if !std::mem::take(&mut is_first) {
                text.push(separator)?;
            }
            text.push(element)?;
        }
    }
    Ok(text.finish(|| call.opaque(Kind::String)))
}

pub(super) fn substr(call: &Call) -> Outcome {
    let (offset, length) = (call.integer(1)?, call.integer(2)?);
    require(length >= -1, "the length of substr() must be -1 or more")?;
    let bytes = call.text(0)?.as_bytes();
    let size = bytes.len() as i64;
    let start = if offset < 0 { offset + size } else { offset };
    let end = if length == -1 { size } else { start.saturating_add(length) };
    let range = usize::try_from(start).ok().zip(usize::try_from(end).ok());
    let piece = range.and_then(|(start, end)| bytes.get(start..end));
    new_text(piece.ok_or(Stop::Invalid("substr() reaches outside the string"))?)
}
