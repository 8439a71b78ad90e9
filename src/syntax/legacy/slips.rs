//! Errors for an unexpected token, with help where it looks like a common slip.

use super::{
    context::Context,
    cursor::{Cursor, is_curly_quote, is_letter},
};
use crate::{diagnostic::Finding, syntax::Name};

const LATER_RELEASE: &str = "if this is written for 0.12 or later, name the release with `--terraform`";
const USE_LENGTH: &str = "count the elements with `length(…)`";
const LITERAL_BRACE: &str = "for a literal `${`, as in a shell script, write `$${`";

pub(super) fn not_a_key(cursor: &Cursor) -> Finding {
    let error = expected(cursor, "the name of an argument or block");
    match cursor.next_token() {
        word @ ("true" | "false") => error.help(format!("put the key in quotes: `\"{word}\"`")),
        "}" => error.help("this `}` closes nothing"),
        "?" | "+" | "-" | "*" | "/" | "%" | "=" | "!" | "<" | ">" | "&" | "|" => {
            error.help("in 0.11 an operator goes inside `\"${ }\"`")
        }
        word if word.starts_with(|first: char| first.is_ascii_digit()) => {
            error.help("a key that starts with a digit needs quotes")
        }
        _ => error,
    }
}

pub(super) fn after_key(cursor: &Cursor, name: &Name, labels: &[Name]) -> Finding {
    let Some(last) = labels.last() else {
        let error = expected(cursor, &format!("`=` or `{{` after `{}`", name.text));
        return match cursor.peek() {
            Some(b':') => error.help("0.11 takes only `=` between a key and its value"),
            _ => error,
        };
    };
    if name.text == "for" && matches!(cursor.peek(), Some(b':' | b',' | b'(' | b'[')) {
        return no_loops(cursor.expected("`=` or `{`"));
    }
    let error = expected(cursor, &format!("`{{` after `{}`", last.text));
    match cursor.peek() {
        Some(b'=') if cursor.rest().trim_start_matches(['=', ' ']).starts_with('{') => {
            error.help("a block with labels takes no `=`")
        }
        _ if error.help.is_empty() => {
            error.help(format!("if `{}` is an argument, it needs `=` and a value", name.text))
        }
        _ => error,
    }
}

pub(super) fn not_a_value(cursor: &Cursor, context: Context) -> Finding {
    let error = expected(cursor, "a value");
    let word = cursor.next_token();
    if word == "$" {
        return error.help("an interpolation needs quotes around it: `\"${ }\"`");
    }
    if !word.starts_with(is_letter) {
        return error;
    }
    let after = cursor.rest().trim_start_matches(word).trim_start_matches([' ', '\t']);
    let stands_alone = after.is_empty() || after.starts_with(['\n', '\r', ',', ']', '}', '#']);
    let help = match word {
        "for" => return no_loops(error),
        "null" => "0.11 has no `null`: leave the argument out".to_owned(),
        "True" | "TRUE" | "False" | "FALSE" => return error.help(format!("write `{}`", word.to_lowercase())),
        _ if context == Context::Verbatim && !stands_alone => "0.11 takes only a literal here".to_owned(),
        _ if !stands_alone => "in 0.11 an expression goes inside `\"${ }\"`".to_owned(),
        _ if context == Context::Interpolated && word.contains('.') => {
            format!("in 0.11 a reference is written `\"${{{word}}}\"`")
        }
        _ => format!("in 0.11 this needs quotes: `\"{word}\"`"),
    };
    error.help(help).help(LATER_RELEASE)
}

pub(super) fn after_element(cursor: &Cursor) -> Finding {
    expected(cursor, "`,` or `]`")
}

pub(super) fn not_an_operand(cursor: &Cursor) -> Finding {
    let error = expected(cursor, "an expression");
    match cursor.peek() {
        Some(b'[' | b'{') if cursor.rest().trim_start_matches(['[', '{', ' ']).starts_with("for ") => {
            no_loops(error)
        }
        Some(b'[') => error.help("inside `${ }`, 0.11 writes a list as `list(a, b)`").help(LATER_RELEASE),
        Some(b'{') => {
            error.help("inside `${ }`, 0.11 writes a map as `map(\"key\", value)`").help(LATER_RELEASE)
        }
        Some(b'*') if cursor.ahead(1) == Some(b']') => {
            error.help("0.11 writes a splat as `.*`").help(LATER_RELEASE)
        }
        Some(b'~') => error.help("0.11 has no `~` to trim spaces").help(LATER_RELEASE),
        Some(b'\\') => error.help("quotes inside `${ }` take no backslash"),
        Some(b'$') => error.help("inside `${ }`, write the expression without another `${ }`"),
        Some(b'#' | b'@') => error.help(LITERAL_BRACE),
        _ if cursor.since(0).ends_with(".%") => error.help(USE_LENGTH),
        _ => error,
    }
}

pub(super) fn after_operand(cursor: &Cursor, wanted: &str) -> Finding {
    let error = expected(cursor, wanted);
    match cursor.peek() {
        Some(b'#') if cursor.since(0).ends_with('.') => error.help(USE_LENGTH),
        Some(b'[') => {
            error.help("0.11 takes one index, straight after a name: use `element(…)` or `lookup(…)`")
        }
        Some(b'.') if cursor.since(0).ends_with([']', ')']) => {
            error.help("0.11 takes no attribute after a bracket: use `a.b.*.id[0]` or `lookup(…)`")
        }
        Some(b'=') => error.help("compare with `==`"),
        Some(b'~') => error.help("0.11 has no `~` to trim spaces").help(LATER_RELEASE),
        Some(b'#') => error.help(LITERAL_BRACE),
        _ => error,
    }
}

fn no_loops(error: Finding) -> Finding {
    error.help("0.11 has no `for` expressions").help(LATER_RELEASE)
}

fn expected(cursor: &Cursor, wanted: &str) -> Finding {
    let error = cursor.expected(wanted);
    match cursor.next_char() {
        Some('\'' | '`') => error.help("a string takes double quotes: `\"`"),
        Some(quote) if is_curly_quote(quote) => {
            error.help("replace the curly quotes with straight ones: `\"`")
        }
        _ => error,
    }
}
