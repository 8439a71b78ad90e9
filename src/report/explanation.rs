//! What `explain` prints: the sections of `docs/rules.md`, set for a terminal.

use anstyle::Style;
use itertools::Itertools;

use crate::diagnostic::Rule;

const PAGE: &str = include_str!("../../docs/rules.md");
const BOLD: Style = Style::new().bold();

/// Each rule with its first sentence, under the headings of the page.
pub(crate) fn list() -> String {
    let place = |rule: Rule| PAGE.lines().position(|line| is_heading_of(rule, line));
    let group = |rule: &Rule| {
        let above = PAGE.lines().take(place(*rule).unwrap_or_default());
        above.filter_map(|line| line.strip_prefix("## ")).last().unwrap_or("Others")
    };
    let width = crate::rules::all().map(|rule| rule.name().len()).max().unwrap_or_default();
    let line = |rule: Rule| format!("  {:width$}  {}\n", rule.name(), summary(rule));
    let groups = crate::rules::all().sorted_by_key(|&rule| place(rule)).chunk_by(group);
    groups
        .into_iter()
        .map(|(title, rules)| format!("{BOLD}{title}{BOLD:#}\n{}", rules.map(line).join("")))
        .join("\n")
}

/// The first sentence.
pub(super) fn summary(rule: Rule) -> &'static str {
    section(rule).find(|line| !line.is_empty()).unwrap_or_default()
}

/// With the code indented in place of its fences.
pub(crate) fn of(rule: Rule) -> String {
    let mut is_code = false;
    let mut lines = section(rule).filter_map(|line| match line {
        _ if line.starts_with("```") => {
            is_code = !is_code;
            None
        }
        _ if is_code && line.starts_with("tfstage ") => Some(format!("    $ {line}")),
        _ if is_code && !line.is_empty() => Some(format!("    {line}")),
        _ => Some(line.to_owned()),
    });
    format!("{BOLD}{}{BOLD:#}\n{}\n", rule.name(), lines.join("\n").trim_end())
}

fn section(rule: Rule) -> impl Iterator<Item = &'static str> {
    let below = PAGE.lines().skip_while(move |line| !is_heading_of(rule, line)).skip(1);
    below.take_while(|line| !line.starts_with("##"))
}

fn is_heading_of(rule: Rule, line: &str) -> bool {
    line.strip_prefix("### ") == Some(rule.name())
}
