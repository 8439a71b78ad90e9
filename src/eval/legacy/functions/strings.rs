//! Functions on strings. Lengths and offsets count bytes.

use super::call::{Call, new_list, new_text};
use crate::{
    eval::{
        go,
        legacy::{
            bounds::is_empty,
            kind::Kind,
            stop::{OpResult, Stop, allow_size, require},
            text::Text,
        },
    },
    value::Value,
};

pub(super) fn chomp(call: &Call) -> OpResult {
    Ok(call.text(0)?.trim_end_matches(['\r', '\n']).into())
}

pub(super) fn trimspace(call: &Call) -> OpResult {
    Ok(call.text(0)?.trim().into())
}

pub(super) fn lower(call: &Call) -> OpResult {
    Ok(go::text::lower(call.text(0)?).into())
}

pub(super) fn upper(call: &Call) -> OpResult {
    Ok(go::text::upper(call.text(0)?).into())
}

pub(super) fn title(call: &Call) -> OpResult {
    Ok(go::text::title(call.text(0)?).into())
}

pub(super) fn indent(call: &Call) -> OpResult {
    go::text::indent(call.integer(0)?, call.text(1)?)
}

pub(super) fn replace(call: &Call) -> OpResult {
    go::text::replace(call.text(0)?, call.text(1)?, call.text(2).ok())
}

pub(super) fn split(call: &Call) -> OpResult {
    let (separator, text) = (call.text(0)?, call.text(1)?);
    allow_size(text.len() + text.matches(separator).count())?;
    Ok(new_list(go::text::split(separator, text)))
}

pub(super) fn timeadd(call: &Call) -> OpResult {
    go::time::add(call.text(0)?, call.text(1)?)
}

pub(super) fn join(call: &Call) -> OpResult {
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

pub(super) fn substr(call: &Call) -> OpResult {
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
