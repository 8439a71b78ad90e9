//! One page that needs nothing else: the diagram as SVG, the commands and the findings.

use std::fmt::Write;

use itertools::Itertools;
use quick_xml::escape::escape;

use super::{Drawing, Line, Look, address, layout::Layout, lines};
use crate::{
    diagram::{Arrow, Node},
    report::{inert, words::inert_lines},
};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// In pixels, for the monospace fonts of `page.css`.
const NAME_ADVANCE: f64 = 7.3;
const REMARK_ADVANCE: f64 = 6.1;
const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 8.0;
/// Around the boxes of a stage, and above them for its title.
const MARGIN: f64 = 20.0;
const TITLE_HEIGHT: f64 = 44.0;
const TITLE_WIDTH: f64 = 230.0;

impl Drawing<'_> {
    pub(crate) fn html(&self) -> String {
        let caption = escape(&self.caption);
        let preformatted = |title: &str, text: &str| match text.trim_end() {
            "" => String::new(),
            text => format!("<h2>{title}</h2>\n<pre>{}</pre>\n", escape(inert_lines(text))),
        };
        let commands = preformatted("Commands", &self.commands);
        let findings = preformatted("Findings", &anstream::adapter::strip_str(&self.findings).to_string());
        let figure = if self.diagram.nodes.is_empty() { String::new() } else { self.legend() + &self.svg() };
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>{caption}</title>\n\
             <style>\n{STYLE}</style>\n<h1>{caption}</h1>\n{figure}{commands}{findings}\
             <script>\n{SCRIPT}</script>\n</html>\n"
        )
    }

    fn legend(&self) -> String {
        let key = |Look { meaning, fill, border, .. }| {
            format!("<span style=\"background:{fill};border-color:{border}\">{meaning}</span>")
        };
        format!(
            "<p class=\"legend\">{} A solid arrow carries an unknown value, and a dashed one is a dependency. \
             Click a box to see only what leads to it and from it.</p>\n",
            self.looks().map(key).join(" ")
        )
    }

    fn svg(&self) -> String {
        let lines = self.diagram.nodes.iter().map(lines).collect_vec();
        let stages = self.stages();
        let mut sizes = lines.iter().map(|lines| size(lines)).collect_vec();
        // A stage is never narrower than its title.
        for (first, _) in stages.iter().filter_map(|(_, nodes)| nodes.first()) {
            sizes[*first].0 = sizes[*first].0.max(TITLE_WIDTH);
        }
        let layout = Layout::new(self.diagram, &sizes);
        let (width, height) = (layout.width + 2.0 * MARGIN, layout.height + TITLE_HEIGHT + MARGIN);
        let mut svg = format!(
            "<figure><svg viewBox=\"-{MARGIN} -{TITLE_HEIGHT} {width:.0} {height:.0}\" \
             style=\"max-width:{width:.0}px;min-width:{:.0}px\">\n\
             <marker id=\"head\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" markerWidth=\"7\" markerHeight=\"7\" \
             orient=\"auto\"><path d=\"M0 0L8 4L0 8z\"/></marker>\n",
            width * 0.75
        );
        for (title, nodes) in &stages {
            let columns = || nodes.iter().map(|&(place, _)| layout.place(place).0);
            let left = columns().map(|column| column.start).fold(f64::INFINITY, f64::min);
            let right = columns().map(|column| column.end).fold(0.0, f64::max);
            let _ = writeln!(
                svg,
                "<g class=\"stage\"><rect x=\"{:.0}\" y=\"-{TITLE_HEIGHT}\" width=\"{:.0}\" height=\"{height:.0}\" rx=\"8\"/>\
                 <text x=\"{left:.0}\" y=\"-{MARGIN}\">{title}</text></g>",
                left - MARGIN,
                right - left + 2.0 * MARGIN
            );
        }
        svg.extend(self.diagram.arrows.iter().map(|arrow| path(&layout, arrow)));
        for (place, (node, lines)) in self.diagram.nodes.iter().zip(&lines).enumerate() {
            svg += &self.node(&layout, place, node, lines);
        }
        svg + "</svg></figure>\n"
    }

    fn node(&self, layout: &Layout, place: usize, node: &Node, lines: &[Line]) -> String {
        let sources = self.sources;
        let ((column, middle), (_, height)) = (layout.place(place), size(lines));
        let Look { fill, border, .. } = Look::of(node);
        let member =
            |member| inert(&format!("{} ({})", address(member), sources.locate(member.span))).into_owned();
        let mut svg = format!(
            "<g class=\"node\" data-node=\"{place}\" transform=\"translate({:.0} {:.0})\"><title>{}</title>\
             <rect width=\"{:.0}\" height=\"{height}\" rx=\"5\" fill=\"{fill}\" stroke=\"{border}\"/>",
            column.start,
            middle - height / 2.0,
            escape(node.members.iter().map(member).join("\n")),
            column.end - column.start,
        );
        for (line, number) in lines.iter().zip(1..) {
            let class = if line.is_name { "" } else { " class=\"remark\"" };
            let baseline = f64::from(number) * LINE_HEIGHT;
            let _ =
                write!(svg, "<text x=\"{PADDING}\" y=\"{baseline}\"{class}>{}</text>", escape(&line.text));
        }
        svg + "</g>\n"
    }
}

fn size(lines: &[Line]) -> (f64, f64) {
    // A character from outside ASCII may be twice as wide.
    let cells = |line: &Line| line.text.chars().map(|it| if it.is_ascii() { 1.0 } else { 2.0 }).sum::<f64>();
    let widths =
        lines.iter().map(|line| cells(line) * if line.is_name { NAME_ADVANCE } else { REMARK_ADVANCE });
    (widths.fold(0.0, f64::max) + 2.0 * PADDING, lines.len() as f64 * LINE_HEIGHT + PADDING)
}

/// Straight across each column, and curved between them.
fn path(layout: &Layout, arrow: &Arrow) -> String {
    let mut steps = String::new();
    for ((from, start), (to, end)) in layout.route(arrow).into_iter().tuple_windows() {
        let (verb, bend) = (if steps.is_empty() { 'M' } else { 'L' }, f64::midpoint(from.end, to.start));
        let _ = write!(
            steps,
            "{verb}{:.0} {start:.0}C{bend:.0} {start:.0} {bend:.0} {end:.0} {:.0} {end:.0}",
            from.end, to.start
        );
    }
    let class = if arrow.carries { "arrow" } else { "arrow dependency" };
    format!("<path class=\"{class}\" data-from=\"{}\" data-to=\"{}\" d=\"{steps}\"/>\n", arrow.from, arrow.to)
}
