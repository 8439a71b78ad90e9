//! Booleans, case, replacing and splitting.

use itertools::Itertools;

use super::pattern;
use crate::{
    eval::stop::{OpResult, Stop, allow_size},
    value::Value,
};

pub(crate) fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

pub(crate) fn lower(text: &str) -> String {
    text.chars().filter_map(|c| c.to_lowercase().next()).collect()
}

pub(crate) fn upper(text: &str) -> String {
    text.chars().map(capital).collect()
}

pub(crate) fn title(text: &str) -> String {
    let mut starts_word = true;
    let titled = text.chars().map(|c| {
        let ends_word = if c.is_ascii() { !c.is_ascii_alphanumeric() && c != '_' } else { c.is_whitespace() };
        if std::mem::replace(&mut starts_word, ends_word) { initial(c) } else { c }
    });
    titled.collect()
}

/// Go maps one character to one, so `ß` stays.
fn capital(c: char) -> char {
    c.to_uppercase().exactly_one().unwrap_or(c)
}

/// A character that is two letters has a form of its own for the start of a word.
fn initial(c: char) -> char {
    ['ǅ', 'ǈ', 'ǋ', 'ǲ'].into_iter().find(|pair| capital(*pair) == capital(c)).unwrap_or_else(|| capital(c))
}

pub(crate) fn indent(spaces: i64, text: &str) -> OpResult {
    let spaces = usize::try_from(spaces).map_err(|_| Stop::Invalid("an indent cannot be negative"))?;
    allow_size(spaces)?;
    replace_all(text, "\n", &("\n".to_owned() + &" ".repeat(spaces)))
}

/// `search` is a pattern where it stands between slashes. An opaque `replacement` is `None`.
pub(crate) fn replace(text: &str, search: &str, replacement: Option<&str>) -> OpResult {
    let replacement = replacement.ok_or(Stop::Opaque);
    match search.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some(expression) => pattern::replace_all(text, expression, replacement?),
        None if !text.contains(search) => Ok(text.into()),
        None => replace_all(text, search, replacement?),
    }
}

fn replace_all(text: &str, search: &str, replacement: &str) -> OpResult {
    allow_size(text.matches(search).count().saturating_mul(replacement.len()))?;
    Ok(text.replace(search, replacement).into())
}

pub(crate) fn split(separator: &str, text: &str) -> Vec<Value> {
    if separator.is_empty() {
        text.split_inclusive(|_| true).map(Value::from).collect()
    } else {
        text.split(separator).map(Value::from).collect()
    }
}
