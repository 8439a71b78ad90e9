//! The new text of the files of one folder.

use itertools::Itertools;

use super::{
    Rewritten,
    block::{Context, LEAST_RELEASE},
    estate::{Estate, ModuleFolder},
    flow::{Demands, Flow},
    rewriter::Rewriter,
    template, tidy,
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    load::Files,
    release::Release,
    rewrite::dialect::LegacyFile,
    source::Span,
};

pub(super) struct Folder<'a> {
    pub(super) home: &'a ModuleFolder,
    pub(super) pending: &'a [LegacyFile],
    /// No file of it is for 0.12 yet.
    pub(super) is_whole: bool,
}

/// One attempt, which stands unless it makes a new demand.
#[derive(Default)]
pub(super) struct Draft {
    texts: Vec<String>,
    findings: Vec<Finding>,
    pub(super) demands: Demands,
}

impl Folder<'_> {
    pub(super) fn draft(&self, estate: &Estate, flow: &Flow) -> Draft {
        let mut draft = Draft::default();
        for LegacyFile { file, tree, holds_values, .. } in self.pending {
            let rewriter = Rewriter::new(estate, flow, self.home.root, self.home.module, *file);
            let rewriter = Rewriter { comments: &tree.comments, ..rewriter };
            draft
                .texts
                .push(rewriter.file(&tree.body, if *holds_values { Context::Values } else { Context::Top }));
            draft.findings.extend(rewriter.findings.take());
            draft.demands.absorb(rewriter.demands.take());
        }
        draft
    }

    /// With an error among the findings there are no files, since a folder is written whole or not at all.
    pub(super) fn finish(
        &self,
        estate: &Estate,
        flow: &Flow,
        draft: Draft,
    ) -> (Vec<Rewritten>, Vec<Finding>) {
        let (root, Draft { mut texts, mut findings, .. }) = (self.home.root, draft);
        let (files, destination) = (estate.roots[root].files(), estate.roots[root].destination);
        if self.is_whole {
            self.mark(estate, &mut texts);
        }
        let mut rewritten = Vec::new();
        for (pending, text) in self.pending.iter().zip(texts) {
            let text = if files.is_json(pending.file, destination) { text } else { tidy::tidy(&text) };
            findings.extend(check(files, destination, pending, &text));
            let holds_values = pending.holds_values;
            if !self.is_whole && pending.is_ambiguous && text != files.sources.file(pending.file).text {
                findings.push(straggler(pending));
            }
            rewritten.push(Rewritten { holds_values, ..Rewritten::new(root, files, pending.file, text) });
        }
        let resources = &estate.config(root, self.home.module).resources;
        let is_pending = |span: Span| self.pending.iter().any(|it| it.file == span.file);
        let mut with_hil = None;
        for resource in resources.iter().filter(|it| it.name.kind == "template_file" && is_pending(it.span)) {
            let with_hil = *with_hil.get_or_insert_with(|| {
                let callers = estate.callers(self.home).map(template::renders_with_hil);
                callers.dedup().exactly_one().ok().flatten()
            });
            let rewriter = Rewriter::new(estate, flow, root, self.home.module, resource.span.file);
            if let Some((file, path, text)) = rewriter.template(resource, with_hil) {
                rewritten.push(Rewritten { named_at: Some(path), ..Rewritten::new(root, files, file, text) });
            }
            findings.extend(rewriter.findings.take());
        }
        findings.extend(rewritten.iter().filter_map(|it| unwritable(files, it)));
        if findings.iter().any(Finding::is_error) {
            rewritten.clear();
        }
        (rewritten, findings)
    }

    /// Where nothing else would tell a later run that the folder is done, `required_version` does.
    fn mark(&self, estate: &Estate, texts: &mut [String]) {
        let root = &estate.roots[self.home.root];
        let (files, destination) = (root.files(), root.destination);
        let letters = |text: &str| text.split_whitespace().collect::<String>();
        let mut both = self.pending.iter().zip(texts.iter());
        let has_changed =
            both.clone().any(|(it, text)| letters(text) != letters(&files.sources.file(it.file).text));
        let is_marked =
            !estate.config(self.home.root, self.home.module).terraform.required_versions.is_empty();
        let shows = |(it, text): (&LegacyFile, &String)| {
            !it.holds_values && files.parse_edited(it.file, text, root.source(), false).is_err()
        };
        if !has_changed || is_marked || both.any(shows) {
            return;
        }
        let configuration = self.pending.iter().zip(texts).filter(|(it, _)| !it.holds_values);
        let Some((pending, text)) = configuration
            .min_by_key(|(it, _)| (files.is_linked(it.file), files.is_json(it.file, destination)))
        else {
            return;
        };
        let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
        if files.is_json(pending.file, destination) {
            return mark_json(files, destination, pending, text);
        }
        let body = text.trim_end_matches(['\r', '\n']);
        let setting = format!("required_version = \"{LEAST_RELEASE}\"");
        *text = [body, "", "terraform {", &setting, "}"].join(line_break) + &text[body.len()..];
    }
}

/// The pairs of folders that link to one file of code, and would each rewrite it in another way.
pub(super) fn at_odds(estate: &Estate, folders: &[Folder], drafts: &[Draft]) -> Vec<[usize; 2]> {
    let texts = folders.iter().zip(drafts).enumerate().flat_map(|(at, (folder, draft))| {
        let code = folder.pending.iter().zip(&draft.texts).filter(|(it, _)| !it.holds_values);
        code.map(move |(it, text)| (estate.file_number(folder.home.root, it.file), (at, text)))
    });
    let differing = texts.into_group_map().into_values().filter(|all| !all.iter().map(|it| it.1).all_equal());
    differing.flat_map(|all| all.into_iter().map(|it| it.0).tuple_windows().map(|(a, b)| [a, b])).collect()
}

/// Into the `terraform` object if there is one, since a JSON key is not to be repeated.
fn mark_json(files: &Files, destination: Release, pending: &LegacyFile, text: &mut String) {
    let setting = format!(r#""required_version": "{LEAST_RELEASE}""#);
    let Ok(tree) = files.parse_edited(pending.file, text, destination, false) else { return };
    let settings = tree.body.blocks("terraform").next().map(|block| block.body.span.start as usize);
    let Some(at) = settings.or_else(|| text.find('{')).map(|brace| brace + 1) else { return };
    let space = &text[at..text.len() - text[at..].trim_start().len()];
    let comma = if text[at..].trim_start().starts_with('}') { "" } else { "," };
    let property = if settings.is_some() { setting } else { format!(r#""terraform": {{{setting}}}"#) };
    text.insert_str(at, &format!("{space}{property}{comma}"));
}

/// The result has to parse, and to have every comment.
fn check(files: &Files, destination: Release, pending: &LegacyFile, text: &str) -> Option<Finding> {
    if let Err(malformed) = files.encode(pending.file, "") {
        return Some(Finding::error(Rule::Syntax, Span::new(pending.file, 0..0), malformed.to_string()));
    }
    let quoted =
        |text: &str| if files.is_private(pending.file) { String::new() } else { format!(" `{text}`") };
    let problem = match files.parse_edited(pending.file, text, destination, pending.holds_values) {
        Ok(new) => {
            let counts =
                |comments: &[Span]| comments.iter().map(|&it| files.sources.text(it).trim_end()).counts();
            let kept = counts(&new.comments);
            let mut old = counts(&pending.tree.comments).into_iter();
            format!("lose the comment{}", quoted(old.find(|(it, count)| kept.get(it) < Some(count))?.0))
        }
        Err(fault) => {
            let line = fault.span.map(|span| files.sources.locate(span).line).unwrap_or_default();
            let written = text.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim();
            let cause =
                if files.is_private(pending.file) { String::new() } else { format!(": {}", fault.message) };
            format!("not parse in its line {line}{}{cause}", quoted(written))
        }
    };
    let message = format!("this folder is left as it is, since the rewrite of this file would {problem}");
    Some(
        Finding::error(Rule::ChangedValue, Span::new(pending.file, 0..0), message)
            .help("rewrite that place by hand"),
    )
}

fn unwritable(files: &Files, Rewritten { file, text, .. }: &Rewritten) -> Option<Finding> {
    let source = files.sources.file(*file);
    let (cause, help) = match files.real_path(*file) {
        _ if *text == source.text => return None,
        _ if files.is_encrypted(*file) => ("encrypted", "decrypt it in place for the rewrite"),
        Some(path) if path.is_file() => return None,
        // The layout of a pipe does not matter.
        _ if text.split_whitespace().eq(source.text.split_whitespace()) => return None,
        _ => (
            "no regular file",
            "name a plain copy of it for the rewrite, and store the result as you stored it",
        ),
    };
    let message =
        format!("this folder is left as it is, since {} needs an edit and is {cause}", source.path.display());
    Some(Finding::new(Rule::SecretFile, Severity::Error, message).help(help))
}

fn straggler(pending: &LegacyFile) -> Finding {
    let message = "this file is read as 0.11, though the rest of its folder is written for 0.12";
    let finding = Finding::new(Rule::ChangedValue, Severity::Note, message).at(Span::new(pending.file, 0..0));
    finding.help("if 0.12 has applied it as it stands, check that no conversion in its diff changes a value")
}
