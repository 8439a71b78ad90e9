//! Small pieces of prose.

use std::borrow::Cow;

use itertools::Itertools;

/// Text that stays on its line, and that no terminal takes for a command.
pub(crate) fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let shown = |it: char| if is_active(it) { it.escape_default().to_string() } else { it.to_string() };
    text.chars().map(shown).collect()
}

/// The same for each line of a text, whose tabs and line endings stay.
pub(crate) fn inert_lines(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(inert).join("\t");
    text.split("\r\n").map(|part| part.split('\n').map(line).join("\n")).join("\r\n")
}

/// Control characters, line separators, and the marks that reorder text.
pub(crate) fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `1 edit`, `2 applies`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) if !stem.ends_with('e') => format!("{count} {stem}ies"),
        _ => format!("{count} {noun}s"),
    }
}

/// `a, b and c`, or `a, b and 5 more` where there are more than `most`.
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let mut items = items.into_iter().map(|item| item.to_string()).collect_vec();
    if items.len() > most {
        let rest = items.drain(most - 1..).count();
        items.push(format!("{rest} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_stay_text() {
        assert_eq!(inert("é\x1b[2J\n\u{202e}"), "é\\u{1b}[2J\\n\\u{202e}");
        assert_eq!(inert_lines("a\tb\r\nc\rd\n"), "a\tb\r\nc\\rd\n");
    }

    #[test]
    fn lists() {
        assert_eq!(listed(["a"], 3), "a");
        assert_eq!(listed(["a", "b", "c"], 3), "a, b and c");
        assert_eq!(listed(["a", "b", "c", "d"], 3), "a, b and 2 more");
    }
}
