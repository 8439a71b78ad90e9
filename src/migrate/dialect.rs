//! Which files of a folder are still written for 0.11.

use itertools::Itertools;

use super::Root;
use crate::{
    config::{is_map, is_reserved},
    diagnostic::Finding,
    release::{Constraint, Release},
    source::FileId,
    syntax::{File, Item},
};

pub(super) enum Verdict {
    /// A file parses in neither language.
    Unreadable(Vec<Finding>),
    Migrated,
    Whole(Vec<Pending>),
    /// Other files of the folder are for 0.12, as an interrupted run leaves them.
    Rest(Vec<Pending>),
}

pub(super) struct Pending {
    pub(super) file: FileId,
    pub(super) tree: File,
    pub(super) holds_values: bool,
    /// 0.12 parses it too, and may read it in another way.
    pub(super) is_ambiguous: bool,
}

pub(super) fn judge(root: &Root, module: usize, variable_files: &[FileId]) -> Verdict {
    let project = root.graph.project;
    let (files, loaded) = (&project.files, &project.modules[module]);
    let configuration = loaded.files.iter().map(|&file| (file, false));
    let (mut pending, mut faults, mut has_later_file) = (Vec::new(), Vec::new(), false);
    for (file, holds_values) in configuration.chain(variable_files.iter().map(|&file| (file, true))) {
        let parse = |release| {
            if holds_values {
                files.parse_values(file, release)
            } else {
                files.parse_configuration(file, release)
            }
        };
        match (parse(Release::V0_11), parse(Release::V0_12).is_ok()) {
            // A variable file may have any name.
            (Ok(tree), is_ambiguous) if !holds_values && tree.body.items.iter().any(is_assignment) => {
                let tree = files.parse_values(file, Release::V0_11).unwrap_or(tree);
                pending.push(Pending { file, tree, holds_values: true, is_ambiguous });
            }
            (Ok(tree), _) if !holds_values && tree.body.items.iter().any(is_misnamed) => {
                let own = project.findings.iter().filter(|it| it.span.is_some_and(|span| span.file == file));
                faults.extend(own.filter(|it| it.is_error()).cloned());
            }
            (Ok(tree), is_ambiguous) => pending.push(Pending { file, tree, holds_values, is_ambiguous }),
            (Err(_), true) => has_later_file |= !holds_values,
            (Err(fault), false) => faults.push(*fault),
        }
    }
    if !faults.is_empty() {
        return Verdict::Unreadable(faults);
    }
    let allowed = |module: usize| {
        let required = project.modules[module].config.settings.required_versions.iter();
        Release::candidates(&required.filter_map(|text| Constraint::parse(&text.text)).collect_vec())
    };
    let requires_later =
        |module| !allowed(module).is_empty() && !allowed(module).iter().any(|it| it.is_legacy());
    let writer = project.state.written_by.as_ref().and_then(|version| Release::named(version, false));
    let has_run_later = writer.is_some_and(|writer| !writer.is_legacy())
        || (requires_later(module) && !allowed(module).contains(&Release::V0_12));
    let has_habits = |it: &Pending| !files.is_json(it.file, Release::V0_11) && has_habits(it);
    let is_called_by_later = module > 0 && requires_later(0) && !pending.iter().any(has_habits);
    if !(has_later_file || requires_later(module) || has_run_later || is_called_by_later) {
        return Verdict::Whole(pending);
    }
    pending.retain(|it| !it.is_ambiguous || (has_habits(it) && !has_run_later));
    if pending.is_empty() { Verdict::Migrated } else { Verdict::Rest(pending) }
}

fn is_assignment(item: &Item) -> bool {
    matches!(item, Item::Attribute(attribute) if !is_map(&attribute.value))
}

fn is_misnamed(item: &Item) -> bool {
    matches!(item, Item::Block(it) if matches!(&*it.kind.text, "data" | "resource") && !matches!(it.labels.len(), 0 | 2))
}

/// Whether it has a form that 0.11 needs and that a rewrite never leaves.
fn has_habits(Pending { tree, holds_values, .. }: &Pending) -> bool {
    let is_block = |item: &Item| matches!(item, Item::Block(_));
    if *holds_values {
        return tree.body.items.iter().any(|it| is_block(it) || is_reserved(&it.name().text));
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
                (_, "lifecycle", Item::Attribute(it)) => is_map(&it.value),
                ("variable", "default", _)
                | ("module" | "locals", ..)
                | (_, "tags" | "triggers" | "vars" | "keepers", _) => is_block(item),
                _ => false,
            };
            block.body.items.iter().any(is_old)
        })
}
