//! Go's regular expressions, rewritten for the `regex` crate.

use std::{cell::RefCell, rc::Rc};

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::eval::stop::{Outcome, Stop, allow_size};

pub(super) fn replace_all(text: &str, expression: &str, replacement: &str) -> Outcome {
    let regex = compiled(expression)?;
    let references = replacement.matches('$').count();
    let mut result = String::new();
    let mut copied = 0;
    for captures in regex.captures_iter(text) {
        let found = captures.get_match();
        allow_size(result.len().saturating_add(references.saturating_mul(found.len())))?;
        result.push_str(&text[copied..found.start()]);
        captures.expand(replacement, &mut result);
        copied = found.end();
    }
    result.push_str(&text[copied..]);
    Ok(result.into())
}

/// Compiling costs far more than matching, and every instance of a resource asks for the same few.
pub(crate) fn compiled(expression: &str) -> Outcome<Rc<Regex>> {
    thread_local!(static COMPILED: RefCell<FxHashMap<String, Rc<Regex>>> = RefCell::default());
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(regex) = compiled.get(expression) {
            return Ok(Rc::clone(regex));
        }
        // Go may accept what the crate refuses, so that alone is no fault.
        let regex = Rc::new(Regex::new(&translate(expression)?).map_err(|_| Stop::Opaque)?);
        if compiled.len() < 256 {
            compiled.insert(expression.to_owned(), Rc::clone(&regex));
        }
        Ok(regex)
    })
}

const MALFORMED: Stop = Stop::Invalid("the pattern is not a regular expression that Go accepts");

fn translate(expression: &str) -> Outcome<String> {
    let mut result = String::new();
    let mut rest = expression;
    let mut open_groups = 0_usize;
    while let Some(c) = take(&mut rest) {
        match c {
            '\\' => escape(&mut rest, &mut result)?,
            '[' => class(&mut rest, &mut result)?,
            '(' if ["?=", "?!", "?<=", "?<!"].iter().any(|look| rest.starts_with(look)) => {
                return Err(MALFORMED);
            }
            '{' if !is_repetition(rest) => result.push_str(r"\{"),
            '*' | '+' | '?' if result.is_empty() => return Err(MALFORMED),
            _ => {
                open_groups += usize::from(c == '(');
                open_groups = open_groups.checked_sub(usize::from(c == ')')).ok_or(MALFORMED)?;
                result.push(c);
            }
        }
    }
    if open_groups == 0 { Ok(result) } else { Err(MALFORMED) }
}

fn take(rest: &mut &str) -> Option<char> {
    let mut chars = rest.chars();
    let first = chars.next();
    *rest = chars.as_str();
    first
}

/// Whether this follows the brace of `{2}`, `{2,}` or `{2,3}`. Go takes any other brace literally.
fn is_repetition(rest: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let after = rest.trim_start_matches(is_digit);
    rest.starts_with(is_digit)
        && after.strip_prefix(',').unwrap_or(after).trim_start_matches(is_digit).starts_with('}')
}

fn escape(rest: &mut &str, result: &mut String) -> Outcome<()> {
    // Go's shorthands match only ASCII.
    match take(rest).ok_or(MALFORMED)? {
        'd' => result.push_str("[0-9]"),
        'D' => result.push_str("[^0-9]"),
        'w' => result.push_str("[0-9A-Za-z_]"),
        'W' => result.push_str("[^0-9A-Za-z_]"),
        's' => result.push_str(r"[\t\n\f\r ]"),
        'S' => result.push_str(r"[^\t\n\f\r ]"),
        'b' => result.push_str(r"(?-u:\b)"),
        'B' => result.push_str(r"(?-u:\B)"),
        'Q' => {
            let (quoted, after) = rest.split_once(r"\E").unwrap_or((rest, ""));
            result.push_str(&regex::escape(quoted));
            *rest = after;
        }
        c @ ('a' | 'f' | 'n' | 'r' | 't' | 'v' | 'A' | 'z' | 'x' | 'p' | 'P') => {
            let braced =
                if matches!(c, 'x' | 'p' | 'P') && rest.starts_with('{') { rest.find('}') } else { None };
            let (argument, after) = rest.split_at(braced.map_or(0, |end| end + 1));
            result.extend(['\\', c]);
            result.push_str(argument);
            *rest = after;
        }
        c if c == 'C' || c == '0' || (c.is_digit(8) && rest.starts_with(|c: char| c.is_digit(8))) => {
            return Err(Stop::Opaque);
        }
        c if c.is_ascii() && !c.is_ascii_alphanumeric() => literal(c, result),
        _ => return Err(MALFORMED),
    }
    Ok(())
}

/// The crate reads `[`, `&&`, `~~` and `--` in a class as set operations, and Go as characters.
fn class(rest: &mut &str, result: &mut String) -> Outcome<()> {
    result.push('[');
    if let Some(after) = rest.strip_prefix('^') {
        result.push('^');
        *rest = after;
    }
    let mut is_first = true;
    loop {
        if !std::mem::take(&mut is_first)
            && let Some(after) = rest.strip_prefix(']')
        {
            result.push(']');
            *rest = after;
            return Ok(());
        }
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|named| named.split_once(":]")) {
            result.extend(["[:", name, ":]"]);
            *rest = after;
            continue;
        }
        let is_set = rest
            .strip_prefix('\\')
            .is_some_and(|name| name.starts_with(['d', 'D', 'w', 'W', 's', 'S', 'p', 'P']));
        member(rest, result)?;
        if !is_set && let Some(after) = rest.strip_prefix('-').filter(|after| !after.starts_with(']')) {
            result.push('-');
            *rest = after;
            member(rest, result)?;
        }
    }
}

fn member(rest: &mut &str, result: &mut String) -> Outcome<()> {
    match take(rest).ok_or(MALFORMED)? {
        '\\' => escape(rest, result)?,
        c => literal(c, result),
    }
    Ok(())
}

fn literal(c: char, result: &mut String) {
    result.push_str(&regex::escape(c.encode_utf8(&mut [0; 4])));
}
