use crate::source::Span;

/// The edits that clear a finding, in any of the root's files.
#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub(crate) edits: Vec<Edit>,
    pub(crate) applicability: Applicability,
}

/// For which of the roots that read its files a fix keeps every value. `tfstage fix` makes no unsafe one.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Applicability {
    Safe,
    SafeOn0_11,
    /// Those that have the finding too.
    SafeWithFinding,
    Unsafe,
}

impl Fix {
    pub(crate) fn new(applicability: Applicability, edits: impl Into<Vec<Edit>>) -> Option<Self> {
        Some(Self { edits: edits.into(), applicability }).filter(|fix| !fix.edits.is_empty())
    }
}

/// New text for a range of bytes. An empty range inserts.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Edit {
    pub(crate) span: Span,
    pub(crate) text: String,
}

impl Edit {
    pub(crate) fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub(crate) fn before(span: Span, text: impl Into<String>) -> Self {
        Self::replace(Span { end: span.start, ..span }, text)
    }

    pub(crate) fn after(span: Span, text: impl Into<String>) -> Self {
        Self::replace(Span { start: span.end, ..span }, text)
    }
}

/// Makes the edits of one file. Insertions at one place keep their order.
///
/// Fails with the first edit that overlaps another, since no order of the two is right.
pub(crate) fn apply_edits<'a>(
    text: &str,
    edits: impl IntoIterator<Item = &'a Edit>,
) -> Result<String, &'a Edit> {
    let mut edits: Vec<&Edit> = edits.into_iter().collect();
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        let range = edit.span.range();
        result += text.get(copied..range.start).ok_or(edit)?;
        result += &edit.text;
        copied = range.end;
    }
    Ok(result + text.get(copied..).unwrap_or_default())
}
