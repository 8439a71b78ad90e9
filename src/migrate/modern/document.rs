//! A file of code, and edits to its structure that suit both the native syntax and JSON.

use itertools::Itertools;

use crate::{
    address::Quoted,
    diagnostic::Edit,
    load::{self, Files},
    release::Release,
    source::{FileId, Span},
    syntax::{Block, Body, Expr, ExprKind, File, Item, text::is_identifier},
};

#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(super) struct Document<'a> {
    pub(super) file: FileId,
    pub(super) text: &'a str,
    pub(super) tree: File,
    pub(super) is_json: bool,
    pub(super) is_override: bool,
    pub(super) is_linked: bool,
    is_main: bool,
}

/// Something to write.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Literal {
    Text(String),
    /// Already in the notation of its file.
    Written(String),
    /// References, which JSON holds as strings.
    Names(Vec<String>),
    Object(Vec<Entry>),
    Block(Vec<Entry>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    pub(super) name: String,
    pub(super) value: Literal,
    /// The last follows the value, and the others stand above it.
    pub(super) comments: Vec<String>,
}

impl Entry {
    pub(super) fn new(name: &str, value: Literal) -> Self {
        Self { name: name.into(), value, comments: Vec::new() }
    }
}

/// An attribute of a body, or an entry of an object.
#[derive(Clone, Copy)]
pub(super) struct Field<'t> {
    pub(super) name: &'t str,
    pub(super) key: Span,
    pub(super) value: &'t Expr,
}

impl<'t> Field<'t> {
    pub(super) fn all_in(body: &'t Body) -> Vec<Self> {
        let field = |item: &'t Item| match item {
            Item::Attribute(it) => Some(Self { name: &it.name.text, key: it.name.span, value: &it.value }),
            Item::Block(_) => None,
        };
        body.items.iter().filter_map(field).collect()
    }

    /// Those with a constant key, where `value` is written in braces.
    pub(super) fn all_of(value: &'t Expr) -> Vec<Self> {
        let field = |(key, value): &'t (Expr, Expr)| Some(Self { name: key.as_str()?, key: key.span, value });
        match &value.kind {
            ExprKind::Object(entries) => entries.iter().filter_map(field).collect(),
            ExprKind::Record(body) => Self::all_in(body),
            _ => Vec::new(),
        }
    }

    pub(super) fn named(body: &'t Body, name: &str) -> Option<Self> {
        Self::all_in(body).into_iter().find(|it| it.name == name)
    }

    pub(super) fn span(&self) -> Span {
        self.key.to(self.value.span)
    }
}

impl<'a> Document<'a> {
    pub(super) fn parse(files: &'a Files, file: FileId) -> Option<Self> {
        let source = files.sources.file(file);
        Some(Self {
            file,
            text: &source.text,
            tree: files.parse_configuration(file, Release::V1).ok()?,
            is_json: files.is_json(file, Release::V1),
            is_override: source.path.file_name().is_some_and(|it| load::is_override(&it.to_string_lossy())),
            is_linked: files.is_linked(file),
            is_main: source.path.ends_with("main.tf"),
        })
    }

    pub(super) fn blocks<'d>(&'d self, kind: &'d str) -> impl Iterator<Item = &'d Block> {
        self.tree.body.blocks(kind)
    }

    fn line_break(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// Code as it stands inside a string of this file, if that is where its expressions are.
    pub(super) fn code(&self, text: &str) -> String {
        let quoted = serde_json::Value::from(text).to_string();
        if self.is_json { quoted[1..quoted.len() - 1].into() } else { text.into() }
    }

    pub(super) fn comments_in(&self, span: Span) -> Vec<String> {
        let inside = self.tree.comments.iter().filter(|it| span.contains(**it));
        inside.map(|it| self.text[it.range()].trim_end().to_owned()).collect()
    }

    /// `span`, with the comment that follows it on its line.
    pub(super) fn with_comment(&self, span: Span) -> Span {
        let is_next = |it: &&Span| {
            let between = self.text.get(span.end as usize..it.start as usize);
            between.is_some_and(|it| it.chars().all(|it| matches!(it, ' ' | '\t' | ',')))
        };
        self.tree.comments.iter().find(is_next).map_or(span, |comment| span.to(*comment))
    }

    /// Takes out an item, and leaves its comments.
    pub(super) fn remove(&self, span: Span) -> Edit {
        let span = self.with_comment(span);
        match self.comments_in(span).as_slice() {
            [] => self.cut(span),
            comments => Edit::replace(span, comments.join(self.line_break())),
        }
    }

    /// Takes out an item with its comma, its line, and a blank line that would be one too many.
    pub(super) fn cut(&self, span: Span) -> Edit {
        let (before, after) = (&self.text[..span.start as usize], &self.text[span.end as usize..]);
        let between = |before: &str, after: &str| {
            Edit::replace(Span::new(self.file, before.len()..self.text.len() - after.len()), "")
        };
        if self.is_json {
            return match (before.trim_end().strip_suffix(','), after.trim_start().strip_prefix(',')) {
                (Some(before), _) => between(before, after),
                (None, Some(after)) => between(before, after.trim_start()),
                (None, None) => between(before.trim_end(), after.trim_start()),
            };
        }
        let space = [' ', '\t'];
        let after = after.trim_start_matches(space);
        let after = after.strip_prefix(',').unwrap_or(after).trim_start_matches(space);
        let line = |text: &'a str| text.strip_prefix("\r\n").or(text.strip_prefix('\n'));
        let (start, rest) = (before.trim_end_matches(space), line(after).or(after.is_empty().then_some("")));
        let Some(rest) = rest.filter(|_| start.is_empty() || start.ends_with('\n')) else {
            return between(before, after);
        };
        let follows_blank = start[start.trim_end().len()..].matches('\n').count() > 1;
        let is_first = start.trim_end().is_empty() || start.trim_end().ends_with('{');
        let is_last = rest.trim_start().is_empty() || rest.trim_start().starts_with('}');
        match line(rest) {
            _ if is_last && follows_blank => {
                between(start.strip_suffix(self.line_break()).unwrap_or(start), rest)
            }
            Some(rest) if is_first || follows_blank => between(start, rest),
            _ => between(start, rest),
        }
    }

    /// Adds to the end of what stands between the braces of `braces`.
    pub(super) fn append(&self, braces: Span, entries: &[Entry]) -> Vec<Edit> {
        let (open, close) = (braces.start as usize + 1, braces.end as usize - 1);
        let (inside, line_break) = (&self.text[open..close], self.line_break());
        let end = open + inside.trim_end().len();
        if self.is_json {
            let space = &inside[..inside.len() - inside.trim_start().len()];
            let written = entries.iter().map(|it| format!("{space}{}", self.entry(it))).join(",");
            let comma = if inside.trim().is_empty() { "" } else { "," };
            return vec![Edit::replace(Span::new(self.file, end..end), format!("{comma}{written}"))];
        }
        let is_block = |it: &Entry| matches!(it.value, Literal::Block(_));
        let gap = if entries.iter().any(is_block) && !inside.trim().is_empty() { line_break } else { "" };
        let written = format!("{line_break}{gap}{}{line_break}", self.entries(entries));
        let is_one_line = !inside.trim().is_empty() && !inside.contains('\n');
        let opening = is_one_line.then(|| Edit::replace(Span::new(self.file, open..open), line_break));
        opening.into_iter().chain([Edit::replace(Span::new(self.file, end..close), written)]).collect()
    }

    /// Adds above the first item of a body that has several lines.
    fn prepend(&self, body: &Body, entry: &Entry) -> Option<Edit> {
        let (open, first) = (body.span.start as usize, body.items.first()?.span().start as usize);
        let at = open + self.text.get(open..first).filter(|_| !self.is_json)?.find('\n')? + 1;
        let is_in_comment =
            self.tree.comments.iter().any(|it| it.range().contains(&at) && (it.start as usize) < at);
        (!is_in_comment).then(|| {
            Edit::replace(Span::new(self.file, at..at), self.entry(entry) + &self.line_break().repeat(2))
        })
    }

    /// Adds a block to the file, above all others but below its opening comments.
    pub(super) fn add_block(&self, block: &Entry) -> Vec<Edit> {
        if self.is_json {
            let braces = self.text.find('{').zip(self.text.rfind('}'));
            let braces = braces.map(|(open, close)| Span::new(self.file, open..close + 1));
            return braces.map(|it| self.append(it, std::slice::from_ref(block))).unwrap_or_default();
        }
        let first = self.tree.body.items.first().map_or(self.text.len(), |it| it.span().start as usize);
        let blank = self.line_break().repeat(2);
        let is_in_comment = |at: &usize| self.tree.comments.iter().any(|it| it.range().contains(at));
        let ends = self.text[..first].rmatch_indices(&blank).map(|(at, _)| at + blank.len());
        let at = ends.into_iter().find(|at| !is_in_comment(&(at - 1))).unwrap_or(0);
        let end = if self.text[at..].is_empty() { self.line_break() } else { &blank };
        vec![Edit::replace(Span::new(self.file, at..at), self.entry(block) + end)]
    }

    pub(super) fn key(&self, name: &str) -> String {
        if !self.is_json && is_identifier(name) {
            name.into()
        } else {
            self.literal(&Literal::Text(name.into()))
        }
    }

    pub(super) fn entry(&self, Entry { name, value, comments }: &Entry) -> String {
        let (name, written) = (self.key(name), self.literal(value));
        if self.is_json {
            return format!("{name}: {written}");
        }
        let line = if matches!(value, Literal::Block(_)) {
            format!("{name} {written}")
        } else {
            format!("{name} = {written}")
        };
        let Some((last, above)) = comments.split_last() else { return line };
        above.iter().chain([&format!("{line} {last}")]).join(self.line_break())
    }

    fn entries(&self, entries: &[Entry]) -> String {
        let is_block = |it: &Entry| matches!(it.value, Literal::Block(_));
        let gap = |at: usize, it| if at > 0 && is_block(it) { self.line_break() } else { "" };
        entries
            .iter()
            .enumerate()
            .map(|(at, it)| format!("{}{}", gap(at, it), self.entry(it)))
            .join(self.line_break())
    }

    pub(super) fn literal(&self, value: &Literal) -> String {
        let line_break = self.line_break();
        match value {
            Literal::Written(text) => text.clone(),
            Literal::Text(text) if self.is_json => serde_json::Value::from(text.as_str()).to_string(),
            Literal::Text(text) => Quoted(text).to_string(),
            Literal::Names(names) if self.is_json => serde_json::Value::from(names.as_slice()).to_string(),
            Literal::Names(names) => format!("[{}]", names.join(", ")),
            Literal::Object(entries) | Literal::Block(entries) if self.is_json => {
                format!("{{{}}}", entries.iter().map(|it| self.entry(it)).join(", "))
            }
            Literal::Object(entries) if entries.is_empty() => "{}".into(),
            Literal::Object(entries) | Literal::Block(entries) => {
                format!("{{{line_break}{}{line_break}}}", self.entries(entries))
            }
        }
    }
}

/// Adds settings to the first `terraform` block among `documents`, or else to a new one.
pub(super) fn add_setting(documents: &[Document], setting: Entry) -> Vec<Edit> {
    // A link leads to a file that other folders have too.
    let own = || documents.iter().filter(|it| !it.is_override).sorted_by_key(|it| (it.is_linked, it.is_json));
    let is_linked = own().all(|it| it.is_linked);
    let mut blocks = own()
        .filter(|it| it.is_linked == is_linked)
        .flat_map(|it| it.blocks("terraform").map(move |block| (it, block)));
    if let Some((document, block)) = blocks.next() {
        let braces = block.body.span;
        let is_argument = !matches!(setting.value, Literal::Block(_));
        let first = document.prepend(&block.body, &setting).filter(|_| is_argument);
        return first.map_or_else(|| document.append(braces, &[setting]), |it| vec![it]);
    }
    let usual =
        |it: &&Document| (it.is_linked, it.is_json, it.blocks("provider").next().is_none(), !it.is_main);
    let block = Entry::new("terraform", Literal::Block(vec![setting]));
    own().min_by_key(usual).map(|it| it.add_block(&block)).unwrap_or_default()
}

/// Whether it can stand as an operand without parentheses.
pub(super) fn is_term(expr: &Expr) -> bool {
    !matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Conditional(_) | ExprKind::Unary(..))
}
