//! Functions on strings. Lengths and offsets count graphemes.

use rustc_hash::FxHashSet;
use unicode_segmentation::UnicodeSegmentation;

use super::{
    call::{Call, FILLED, text},
    members::{extent, is_filled, members, new_list},
    signature::{Function, NUMBER, Returns, STRING, STRINGS, function},
};
use crate::{
    eval::{
        go,
        stop::{OpResult, Stop, allow_size},
    },
    value::{Contents, Value},
};

pub(super) const FUNCTIONS: &[Function] = &[
    function("lower", &[STRING], Returns::String, |call| each_character(call, go::text::lower)),
    function("upper", &[STRING], Returns::String, |call| each_character(call, go::text::upper)),
    function("title", &[STRING], Returns::String, |call| each_character(call, go::text::title)),
    function("strrev", &[STRING], Returns::String, |call| {
        Ok(call.text(0)?.graphemes(true).rev().collect::<String>().into())
    }),
    function("chomp", &[STRING], Returns::String, |call| {
        Ok(call.text(0)?.trim_end_matches(['\r', '\n']).into())
    }),
    function("trimspace", &[STRING], Returns::String, |call| Ok(call.text(0)?.trim().into())),
    function("trim", &[STRING, STRING], Returns::String, trim),
    function("trimprefix", &[STRING, STRING], Returns::String, |call| {
        without(call, |text, part| text.strip_prefix(part))
    }),
    function("trimsuffix", &[STRING, STRING], Returns::String, |call| {
        without(call, |text, part| text.strip_suffix(part))
    }),
    function("startswith", &[STRING.or_unknown(), STRING], Returns::Bool, startswith),
    function("endswith", &[STRING, STRING], Returns::Bool, |call| {
        Ok(call.text(0)?.ends_with(call.text(1)?).into())
    }),
    function("strcontains", &[STRING, STRING], Returns::Bool, |call| {
        Ok(call.text(0)?.contains(call.text(1)?).into())
    })
    .nullable(),
    function("substr", &[STRING, NUMBER, NUMBER], Returns::String, substr),
    function("indent", &[NUMBER, STRING], Returns::String, |call| {
        go::text::indent(call.integer(0)?, call.text(1)?)
    }),
    function("replace", &[STRING, STRING, STRING], Returns::String, replace),
    function("split", &[STRING, STRING], Returns::Strings, split),
    function("join", &[STRING, STRINGS], Returns::String, join).then_any(STRINGS),
];

fn each_character(call: &Call, change: fn(&str) -> String) -> OpResult {
    Ok(call.text(0).map_or_else(
        |_| {
            let mut result = call.opaque(Some(extent(call.value(0))));
            result.refinements.prefix = change(&call.value(0).refinements().prefix).into();
            result.into()
        },
        |text| change(text).into(),
    ))
}

fn trim(call: &Call) -> OpResult {
    let unwanted: FxHashSet<char> = call.text(1)?.chars().collect();
    Ok(call.text(0)?.trim_matches(|c| unwanted.contains(&c)).into())
}

fn without(call: &Call, strip: for<'a> fn(&'a str, &str) -> Option<&'a str>) -> OpResult {
    let text = call.text(0)?;
    Ok(strip(text, call.text(1)?).unwrap_or(text).into())
}

fn startswith(call: &Call) -> OpResult {
    let (text, wanted) = (call.value(0), call.text(1)?);
    let known = text.refinements().prefix;
    let is_decided = known.starts_with(wanted) || known.len() >= wanted.len();
    match text {
        Value::Unknown(unknown) if !(is_decided && call.release.refines_results()) => {
            Ok(call.unknown(&unknown.trace))
        }
        Value::Opaque(_) if !is_decided && wanted.starts_with(known.as_str()) => Err(Stop::Opaque),
        _ => Ok(known.starts_with(wanted).into()),
    }
}

fn substr(call: &Call) -> OpResult {
    let (offset, length) = (call.integer(1)?, call.integer(2)?);
    if length == 0 && offset >= 0 && call.release.has_empty_substrings() {
        return Ok("".into());
    }
    let graphemes = call.text(0)?.graphemes(true);
    let start = if offset < 0 { (offset + graphemes.clone().count() as i64).max(0) } else { offset };
    let length = if length > 0 { length as usize } else { usize::MAX };
    Ok(graphemes.skip(start as usize).take(length).collect::<String>().into())
}

fn replace(call: &Call) -> OpResult {
    go::text::replace(call.text(0)?, call.text(1)?, call.text(2).ok())
}

fn split(call: &Call) -> OpResult {
    match (call.text(0), call.text(1)) {
        (Ok(separator), Ok(text)) => {
            // A piece takes far more memory than a byte of text.
            allow_size(text.matches(separator).count().saturating_mul(8))?;
            Ok(new_list(go::text::split(separator, text)))
        }
        _ => Ok(call.opaque(is_filled(call.value(0)).then_some(FILLED)).into()),
    }
}

fn join(call: &Call) -> OpResult {
    let lists = call.arguments.get(1..).unwrap_or_default();
    let parts: Vec<Value> = lists.iter().flat_map(members).collect();
    let is_at_hand = lists.iter().all(|list| matches!(list, Value::List(_)));
    let texts = parts.iter().map(text).collect::<OpResult<Vec<_>>>();
    match (call.text(0), texts) {
        (_, Err(Stop::Invalid(why))) if is_at_hand => Err(Stop::Invalid(why)),
        (_, Ok(texts)) if is_at_hand && texts.len() <= 1 => Ok(texts.concat().into()),
        (Ok(separator), Ok(texts)) if is_at_hand => {
            allow_size(
                separator.len().saturating_mul(texts.len()).saturating_add(Contents::of(&parts).size),
            )?;
            Ok(texts.join(separator).into())
        }
        _ => {
            let has_text = |list: &Value| match list {
                Value::Opaque(opaque) => is_filled(list) && is_filled(&opaque.picked()),
                _ => members(list).iter().any(is_filled),
            };
            let is_separated = is_at_hand && parts.len() > 1 && is_filled(call.value(0));
            Ok(call.opaque((is_separated || lists.iter().any(has_text)).then_some(FILLED)).into())
        }
    }
}
