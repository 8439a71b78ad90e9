//! For Mermaid, which GitHub and GitLab render in Markdown.

use std::fmt::Write;

use itertools::Itertools;

use super::{Drawing, Line, Look, lines};

impl Drawing<'_> {
    pub(crate) fn mermaid(&self) -> String {
        let mut text = String::from("flowchart LR\n");
        if self.diagram.nodes.is_empty() {
            let _ = writeln!(text, "  summary[\"{}\"]", escaped(&self.caption));
        }
        for (at, (title, nodes)) in self.stages().iter().enumerate() {
            let _ = writeln!(text, "  subgraph stage{at}[\"{title}\"]");
            for (place, node) in nodes {
                let label = lines(node).iter().map(line).join("<br>");
                let _ = writeln!(text, "    n{place}(\"{label}\"):::{}", Look::of(node).class);
            }
            let _ = writeln!(text, "  end\n  style stage{at} fill:none,stroke:#9ca3af");
        }
        for arrow in &self.diagram.arrows {
            let _ = writeln!(
                text,
                "  n{} {} n{}",
                arrow.from,
                if arrow.carries { "-->" } else { "-.->" },
                arrow.to
            );
        }
        for Look { class, fill, border, .. } in self.looks() {
            let _ = writeln!(text, "  classDef {class} fill:{fill},stroke:{border},color:#111827");
        }
        text
    }
}

fn line(line: &Line) -> String {
    let text = escaped(&line.text);
    if line.is_name { text } else { format!("<small>{text}</small>") }
}

/// A label may hold HTML, Markdown, icons and formulas, so all but plain characters go by number.
fn escaped(text: &str) -> String {
    let plain = |word: &str| {
        let is_plain = |it: char| !it.is_ascii() || it.is_ascii_alphanumeric() || " .,-[]()".contains(it);
        word.chars()
            .map(|it| if is_plain(it) { it.to_string() } else { format!("#{};", u32::from(it)) })
            .join("")
    };
    // Within a word an underscore is no emphasis, and stays readable in the source.
    let parts = text.split('_').collect_vec();
    let joints = parts.iter().tuple_windows().map(|(before, after)| {
        let is_inside = before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        if is_inside { "_" } else { "#95;" }.to_owned()
    });
    parts.iter().map(|part| plain(part)).interleave(joints).collect()
}
