//! `# tfstage-ignore: RULE` covers the argument or block that it stands in, beside or above.

use std::path::PathBuf;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Pool;
use crate::{
    diagnostic::{Finding, Rule, Severity, nearest},
    load::Project,
    rules::Outcome,
    source::{FileId, Span},
    syntax::{Body, ExprKind, Item},
};

const MARK: &str = "tfstage-ignore";

/// One rule's name in a comment of the user's own code, as one root saw it.
pub(super) struct Comment {
    /// The name, or the mark where it has none.
    pub(super) name: Span,
    /// The module that holds it.
    pub(super) folder: PathBuf,
    /// Also true where this root cannot tell.
    pub(super) is_used: bool,
}

struct Ignore {
    name: Span,
    covered: Option<Span>,
    /// Where it covers a module call: the call's name.
    call: Option<String>,
}

/// The findings that no comment covers, and the comments.
pub(super) fn apply(
    project: &Project,
    findings: Vec<Finding>,
    outcome: Outcome,
    pool: &Pool,
) -> (Vec<Finding>, Vec<Comment>) {
    let files = &project.files;
    let (mut silenced, mut comments) = (FxHashSet::default(), Vec::new());
    let has_downloads = project.modules.iter().any(|module| module.downloaded);
    let uses = (0..project.modules.len()).into_group_map_by(|&module| project.modules[module].files.first());
    for modules in uses.values() {
        let module = &project.modules[modules[0]];
        for ignore in module.files.iter().flat_map(|&file| ignores(project, file)) {
            let rule = files.sources.text(ignore.name);
            let called =
                |name| modules.iter().map(move |&it| format!("{}module.{name}.", prefix(project, it)));
            let calls = ignore.call.iter().flat_map(called).collect_vec();
            let is_inside = |address: &String| calls.iter().any(|call| address.starts_with(call));
            let covers = |finding: &Finding| {
                finding.span.zip(ignore.covered).is_some_and(|(span, covered)| covered.contains(span))
                    || finding.address.as_ref().is_some_and(is_inside)
            };
            let hits = findings.iter().positions(|it| it.rule.name() == rule && covers(it)).collect_vec();
            // What is installed differs from one machine to the next.
            let is_unsure = outcome == Outcome::Invalid
                || (rule == Rule::ModuleNotInstalled.name() && has_downloads)
                || (ignore.call.is_some()
                    && findings.iter().any(|it| it.rule == Rule::ModuleNotInstalled && covers(it)));
            if !module.downloaded {
                comments.push(Comment {
                    name: pool.span(files, ignore.name),
                    folder: path_clean::clean(files.root.join(&module.path)),
                    is_used: !hits.is_empty() || (is_unsure && is_rule(rule)),
                });
            }
            silenced.extend(hits);
        }
    }
    let kept = findings.into_iter().enumerate().filter(|(at, _)| !silenced.contains(at));
    (kept.map(|(_, finding)| finding).collect(), comments)
}

pub(super) fn unused(name: &str) -> Finding {
    let warning = |message: String| Finding::new(Rule::UnusedIgnore, Severity::Warning, message);
    if is_rule(name) {
        return warning(format!("this comment silences no {name} finding"))
            .help("remove it, or put it above the argument or block that has the finding");
    }
    let help = match nearest(name, crate::rules::all().map(Rule::name)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("write the name in a finding's brackets, as in `# {MARK}: unknown-count`"),
    };
    warning(if name == MARK {
        "this comment names no rule".into()
    } else {
        format!("there is no rule `{name}`")
    })
    .help(help)
}

pub(super) fn is_rule(name: &str) -> bool {
    crate::rules::all().any(|rule| rule.name() == name)
}

/// What the addresses inside a module start with.
fn prefix(project: &Project, module: usize) -> String {
    project.modules[module].caller.map_or_else(String::new, |(caller, call)| {
        format!("{}module.{}.", prefix(project, caller), project.modules[caller].config.calls[call].name)
    })
}

fn ignores(project: &Project, file: FileId) -> Vec<Ignore> {
    let text = &project.files.sources.file(file).text;
    let parsed = text.contains(MARK).then(|| project.files.parse_configuration(file, project.release));
    let Some(Ok(parsed)) = parsed else { return Vec::new() };
    let of_comment = |&comment: &Span| {
        let item = covered(&parsed.body, comment, text);
        let call = item.and_then(|item| match item {
            Item::Block(block) if block.kind.text == "module" => Some(block.labels.first()?.text.to_string()),
            _ => None,
        });
        names(comment, text).into_iter().map(move |name| Ignore {
            name,
            covered: item.map(Item::span),
            call: call.clone(),
        })
    };
    parsed.comments.iter().flat_map(of_comment).collect()
}

/// The names after the mark, with commas between them. Whatever follows them is the user's reason.
fn names(comment: Span, text: &str) -> Vec<Span> {
    let whole = text.get(comment.range()).unwrap_or_default();
    let start_of = |rest: &str| comment.end as usize - rest.len();
    let marked = whole.trim_start_matches(|it: char| it.is_whitespace() || "#/*".contains(it));
    let Some(after) = marked.strip_prefix(MARK) else { return Vec::new() };
    let mut names = Vec::new();
    let mut rest = after.trim_start().strip_prefix(':');
    while let Some(next) = rest.map(str::trim_start).filter(|it| it.starts_with(char::is_alphanumeric)) {
        let after = next.trim_start_matches(|it: char| it.is_alphanumeric() || "-_".contains(it));
        names.push(Span::new(comment.file, start_of(next)..start_of(after)));
        rest = after.trim_start().strip_prefix(',');
    }
    if names.is_empty() {
        names.push(Span::new(comment.file, start_of(marked)..start_of(after)));
    }
    names
}

fn covered<'a>(body: &'a Body, comment: Span, text: &str) -> Option<&'a Item> {
    let is_on_its_line =
        |offset: u32| text.get(offset as usize..comment.start as usize).is_some_and(|it| !it.contains('\n'));
    let before = body.items.iter().rfind(|item| item.span().start < comment.start);
    match before.map(|item| (item, item.span())) {
        Some((item, span)) if is_on_its_line(span.start) || is_on_its_line(span.end) => Some(item),
        Some((item, span)) if span.contains(comment) => match item {
            Item::Block(block) => covered(&block.body, comment, text),
            Item::Attribute(attribute) => match &attribute.value.kind {
                ExprKind::Record(body) => covered(body, comment, text),
                _ => Some(item),
            },
        },
        _ => body.items.iter().find(|item| item.span().start > comment.start),
    }
}
