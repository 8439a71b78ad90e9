//! Which files of a folder are to be rewritten.

use std::path::Path;

use super::Root;
use crate::{
    diagnostic::{Finding, Rule, Severity},
    release::Release,
    rewrite::dialect::{Contents, Later, LegacyFile, requires_later},
    source::FileId,
    syntax::Item,
};

#[derive(Default)]
pub(super) struct Verdict {
    pub(super) pending: Vec<LegacyFile>,
    /// Files that both releases take, and that stay as they are since a later one may run them.
    pub(super) kept: Vec<LegacyFile>,
    /// Of the files that parse in neither language.
    pub(super) faults: Vec<Finding>,
    /// Its own code shows that 0.11 does not run it.
    pub(super) is_later: bool,
}

/// `is_read_by_later` takes the real path of a file.
pub(super) fn judge(root: &Root, module: usize, is_read_by_later: impl Fn(&Path) -> bool) -> Verdict {
    let project = root.graph.project;
    let variable_files: &[FileId] = if module == 0 { &root.variable_files } else { &[] };
    let contents = Contents::of(project, module, variable_files);
    if !contents.faults.is_empty() {
        return Verdict { faults: contents.faults, ..Verdict::default() };
    }
    // Whoever raises `required_version` first has not yet changed the rest.
    let has_old_code = contents.legacy.iter().any(|it| !it.is_ambiguous && !it.holds_values);
    let is_later = contents.has_later_file || (requires_later(project, module) && !has_old_code);
    let was_applied_by_legacy = project.last_writer().is_some_and(Release::needs_migration);
    let stays = |it: &LegacyFile| {
        let is_unfinished = || was_applied_by_legacy && has_habits(root, it);
        let is_shared = || project.files.real_path(it.file).is_some_and(|path| is_read_by_later(&path));
        it.is_ambiguous && ((is_later && !is_unfinished()) || is_shared())
    };
    let (kept, pending) = contents.legacy.into_iter().partition(stays);
    Verdict { pending, kept, faults: Vec::new(), is_later }
}

/// Whether it has a form that 0.11 needs and that a rewrite never leaves.
pub(super) fn has_habits(root: &Root, LegacyFile { file, tree, holds_values, .. }: &LegacyFile) -> bool {
    if *holds_values || root.files().is_json(*file, root.source()) {
        return false;
    }
    let mut found = false;
    tree.body.visit_values(&mut |value| value.visit(&mut |it| found |= it.lone_interpolation().is_some()));
    let mut blocks =
        tree.body.items.iter().filter_map(|item| if let Item::Block(it) = item { Some(it) } else { None });
    found
        || blocks.any(|block| {
            let is_old = |item: &Item| match (block.kind.text.as_str(), item.name().text.as_str(), item) {
                ("variable", "type", _) | ("resource" | "data", "provider", _) => true,
                (_, "depends_on", Item::Attribute(it)) => {
                    !super::expression::elements_of(&it.value).is_empty()
                }
                _ => false,
            };
            block.body.items.iter().any(is_old)
        })
}

/// Why code that may be for 0.11 is taken for later code. With `has_habits` it looks as if it were.
pub(super) fn left_alone(root: &Root, has_habits: bool) -> Option<Finding> {
    let (name, is_certain) = (root.name(), root.later.is_some_and(|it| it.is_certain));
    let message = match root.later {
        Some(Later { sign, .. }) if has_habits || (root.is_named && !is_certain) => {
            format!(
                "{name} runs on 0.12 or later, as {sign} shows, so code that both releases take stays as it is"
            )
        }
        None if has_habits => {
            format!("{name} mixes code for 0.11 and 0.12, so code that both take stays as it is")
        }
        _ => return None,
    };
    let is_doubtful = root.later.is_none() || (has_habits && root.is_named && !is_certain);
    let finding = Finding::new(
        Rule::ChangedValue,
        if is_doubtful { Severity::Warning } else { Severity::Note },
        message,
    );
    Some(if root.later.is_some() && !is_certain {
        finding.help("if 0.11 applied it last, migrate that folder by itself with --terraform 0.11")
    } else {
        finding.help("if 0.11 applied it last, pass its state with --state")
    })
}

pub(super) fn left_for_others(root: &Root, shared_files: &[FileId]) -> Option<Finding> {
    let path = root.files().sources.file(*shared_files.first()?).path.display();
    let message = format!("{path} stays as it is, since a root on 0.12 or later reads it too");
    let finding = Finding::new(Rule::SharedFile, Severity::Note, message);
    Some(finding.note(format!(
        "of {}, only the values that tfstage was shown are sure to stay the same",
        root.name()
    )))
}
