//! Edits as a unified diff, which `git apply` and `patch -p1` take.

use std::path::Path;

use anstyle::{AnsiColor, Style};
use similar::TextDiff;

use super::words::{inert, inert_lines};

pub(crate) fn unified(path: &Path, before: &str, after: &str) -> String {
    let name = inert(&path.to_string_lossy()).into_owned();
    // The tab tells `patch` where a name with spaces ends.
    let end = if name.contains(' ') { "\t" } else { "" };
    let diff = TextDiff::from_lines(before, after);
    diff.unified_diff().header(&format!("a/{name}{end}"), &format!("b/{name}{end}")).to_string()
}

/// Names a file and shows none of its text. It never applies, so that no patch makes half of a change.
pub(crate) fn concealed(path: &Path) -> String {
    unified(path, "(not shown, since this file may hold secrets)\n", "(only --write makes this change)\n")
}

/// A diff for a terminal, where it need not apply.
pub(crate) fn coloured(diff: &str) -> String {
    let shown = inert_lines(diff);
    shown.lines().fold(String::new(), |text, line| {
        let style = match line.as_bytes() {
            [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', ..] => Style::new().bold(),
            [b'+', ..] => AnsiColor::Green.on_default(),
            [b'-', ..] => AnsiColor::Red.on_default(),
            [b'@', ..] => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        text + &format!("{style}{line}{style:#}\n")
    })
}
