//! For Graphviz.

use std::fmt::Write;

use itertools::Itertools;
use quick_xml::escape::partial_escape;

use super::{Drawing, Line, Look, lines};

const HEAD: &str = r##"digraph stages {
  graph [rankdir=LR, newrank=true, nodesep=0.2, ranksep=0.5, fontname="Helvetica", labelloc=t, labeljust=l];
  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11, height=0.3];
  edge [color="#374151", arrowsize=0.7];
"##;

impl Drawing<'_> {
    pub(crate) fn dot(&self) -> String {
        let mut text = format!("{HEAD}  label=<{}>;\n", escaped(&self.caption));
        for (at, (title, nodes)) in self.stages().iter().enumerate() {
            let _ = writeln!(text, "  subgraph cluster_{at} {{");
            let _ = writeln!(text, "    graph [label=<<b>{title}</b>>, style=filled, color=\"#f3f4f6\"];");
            for (place, node) in nodes {
                let Look { fill, border, .. } = Look::of(node);
                let label = lines(node).iter().map(line).join("");
                let _ = writeln!(
                    text,
                    "    n{place} [label=<{label}>, fillcolor=\"{fill}\", color=\"{border}\"];"
                );
            }
            text += "  }\n";
        }
        for arrow in &self.diagram.arrows {
            let style = if arrow.carries { "" } else { " [style=dashed, color=\"#9ca3af\"]" };
            let _ = writeln!(text, "  n{} -> n{}{style};", arrow.from, arrow.to);
        }
        text + "}\n"
    }
}

fn line(line: &Line) -> String {
    let (open, close) =
        if line.is_name { ("", "") } else { ("<font point-size=\"9\" color=\"#4b5563\">", "</font>") };
    format!("{open}{}{close}<br align=\"left\"/>", escaped(&line.text))
}

/// Even in an HTML label, Graphviz puts a name in place of `\N` or `\G`.
fn escaped(text: &str) -> String {
    partial_escape(text).replace('\\', "\\\\")
}
