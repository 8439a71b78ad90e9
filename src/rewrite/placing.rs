//! From a place in rewritten text back to the text that the user has.

use std::path::Path;

use similar::{DiffTag, TextDiff};

use crate::{
    diagnostic::Finding,
    load::{Files, Project},
    source::{FileId, Span},
};

/// `findings` are placed in `result`, which is `original` with some new texts.
pub(crate) fn placed_in(
    original: &Project,
    result: &Project,
    findings: impl IntoIterator<Item = Finding>,
) -> Vec<Finding> {
    let place = |span: Span| {
        let file = original_file(original, &result.files.key(span.file))?;
        Some(place_in(&original.files, file, &result.files.sources.file(span.file).text, span))
    };
    let placed = |it: Finding| Finding {
        span: it.span.and_then(place),
        labels: Vec::new(),
        causes: [].into(),
        call: None,
        fix: None,
        ..it
    };
    findings.into_iter().map(placed).collect()
}

pub(crate) fn original_file(original: &Project, path: &Path) -> Option<FileId> {
    original.code_file(path).or_else(|| original.files.add_named(path.to_str()?))
}

/// Where `span` of a later text of `file` was: the same words near the same line, or else that line.
fn place_in(files: &Files, file: FileId, later: &str, span: Span) -> Span {
    let text = files.sources.file(file).text.as_str();
    if text == later {
        return Span { file, ..span };
    }
    let line = later[..span.start as usize].matches('\n').count();
    let squeezed = |text: &str| text.lines().map(|it| it.replace([' ', '\t'], "") + "\n").collect::<String>();
    let (old, new) = (squeezed(text), squeezed(later));
    let diff = TextDiff::from_lines(&old, &new);
    let lines = diff.ops().iter().find(|it| it.new_range().contains(&line)).map_or(0..1, |it| {
        let near = it.old_range().start + (line - it.new_range().start);
        if it.tag() == DiffTag::Equal || it.old_range().len() == it.new_range().len() {
            near..near + 1
        } else {
            it.old_range().start..it.old_range().end.max(it.old_range().start + 1)
        }
    });
    let offset = |line: usize| text.split_inclusive('\n').take(line).map(str::len).sum::<usize>();
    let (start, region) = (offset(lines.start), &text[offset(lines.start)..offset(lines.end)]);
    let words = later[span.range()].lines().next().unwrap_or_default();
    let words =
        Some(words).filter(|it| region.contains(it)).or(region.lines().next()).unwrap_or_default().trim();
    let start = start + region.find(words).unwrap_or_default();
    Span::new(file, start..start + words.len())
}
