//! Go's regular expressions, rewritten for the `regex` crate.

use std::{cell::RefCell, rc::Rc};

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use crate::eval::stop::{OpResult, Stop, allow_size};

pub(super) fn replace_all(text: &str, expression: &str, replacement: &str) -> OpResult {
    let regex = compiled(expression)?;
    let references = replacement.matches('$').count();
    let mut result = String::new();
    let mut copied = 0;
    for captures in regex.captures_iter(text) {
        let found = captures.get_match();
        allow_size(result.len().saturating_add(references.saturating_mul(found.len())))?;
        result.push_str(&text[copied..found.start()]);
        expand(&captures, replacement, &mut result);
        copied = found.end();
    }
    result.push_str(&text[copied..]);
    Ok(result.into())
}

/// The crate's own expansion differs from Go's on `$01`, on `${a-b}` and on letters beyond ASCII.
fn expand(captures: &Captures, replacement: &str, result: &mut String) {
    let mut rest = replacement;
    while let Some((before, after)) = rest.split_once('$') {
        result.push_str(before);
        let Some((name, after)) = group_name(after) else {
            result.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        let number = name.parse().ok().filter(|number: &usize| number.to_string() == name);
        let group = number.map_or_else(|| captures.name(name), |number| captures.get(number));
        result.push_str(group.map_or("", |group| group.as_str()));
        rest = after;
    }
    result.push_str(rest);
}

/// Splits `name…` or `{name}…`.
fn group_name(text: &str) -> Option<(&str, &str)> {
    let braced = text.strip_prefix('{');
    let text = braced.unwrap_or(text);
    let (name, after) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    let after = if braced.is_some() { after.strip_prefix('}')? } else { after };
    (!name.is_empty()).then_some((name, after))
}

/// Compiling costs far more than matching, and every instance of a resource asks for the same few.
pub(crate) fn compiled(expression: &str) -> OpResult<Rc<Regex>> {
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

const NAMED_CLASSES: &str =
    "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";

fn translate(expression: &str) -> OpResult<String> {
    let mut result = String::new();
    let mut rest = expression;
    let mut open_groups = 0_usize;
    let mut follows_repetition = false;
    while let Some(c) = take(&mut rest) {
        if let Some(operator) = repetition(c, rest)? {
            if result.is_empty() || follows_repetition {
                return Err(MALFORMED);
            }
            result.extend([c].into_iter().chain(operator.chars()));
            rest = &rest[operator.len()..];
            follows_repetition = true;
            continue;
        }
        follows_repetition = false;
        match c {
            '\\' => escape(&mut rest, &mut result)?,
            '[' => class(&mut rest, &mut result)?,
            '(' if rest.starts_with('?') => {
                let options = group_options(rest).ok_or(MALFORMED)?;
                open_groups += usize::from(!options.ends_with(')'));
                result.extend(["(", options]);
                rest = &rest[options.len()..];
            }
            '{' => result.push_str(r"\{"),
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

/// The rest of the operator that `first` starts, as in `*?` or `{2,3}`. Any other brace is a character.
fn repetition(first: char, rest: &str) -> OpResult<Option<&str>> {
    const MOST_REPEATS: u32 = 1000;
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let length = match (first, rest.find('}').filter(|_| first == '{')) {
        ('*' | '+' | '?', _) => 0,
        (_, Some(end)) => {
            let counts = &rest[..end];
            let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
            if !is_number(least) || !(most.is_empty() || is_number(most)) {
                return Ok(None);
            }
            let is_allowed =
                |count: &str| count.is_empty() || count.parse().is_ok_and(|n: u32| n <= MOST_REPEATS);
            if !(is_allowed(least) && is_allowed(most)) {
                return Err(MALFORMED);
            }
            end + 1
        }
        _ => return Ok(None),
    };
    Ok(Some(&rest[..length + usize::from(rest[length..].starts_with('?'))]))
}

/// The `?i)`, `?s:` or `?P<name>` after a parenthesis. Go has no lookaround, and fewer flags.
fn group_options(rest: &str) -> Option<&str> {
    let is_named = rest.starts_with("?P<") || (rest.starts_with("?<") && !rest[2..].starts_with(['=', '!']));
    let end = if is_named { rest.find('>')? } else { 1 + rest[1..].find(|c| !"imsU-".contains(c))? };
    (is_named || rest[end..].starts_with([':', ')'])).then(|| &rest[..=end])
}

fn escape(rest: &mut &str, result: &mut String) -> OpResult<()> {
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
fn class(rest: &mut &str, result: &mut String) -> OpResult<()> {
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
            if !NAMED_CLASSES.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name)) {
                return Err(MALFORMED);
            }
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

fn member(rest: &mut &str, result: &mut String) -> OpResult<()> {
    match take(rest).ok_or(MALFORMED)? {
        '\\' => escape(rest, result)?,
        c => literal(c, result),
    }
    Ok(())
}

fn literal(c: char, result: &mut String) {
    result.push_str(&regex::escape(c.encode_utf8(&mut [0; 4])));
}
