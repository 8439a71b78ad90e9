//! Values that a root is given from where no rewrite reaches: the environment, pipes and encrypted files.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Root, expression::body_of, names, renames};
use crate::{
    config::{self, Variable},
    diagnostic::{Finding, Rule, Severity},
    load,
    source::FileId,
    syntax::{Attribute, Expr},
};

pub(super) fn findings(root: &Root) -> Vec<Finding> {
    let encrypted = root.variable_files.iter().filter_map(|&file| encrypted(root, file));
    encrypted
        .chain(renamed(root))
        .chain(missing(root))
        .chain(given_together(root))
        .chain(merged_over_default(root))
        .collect()
}

fn encrypted(root: &Root, file: FileId) -> Option<Finding> {
    let (project, files) = (root.graph.project, root.files());
    if !files.is_encrypted(file) || (files.shows_names(file) && !needs_edit(root, file)) {
        return None;
    }
    let path = files.sources.file(file).path.display();
    let is_own = project.variable_files.contains(&file)
        || files.shows_names(file)
        || files.real_path(file).is_some_and(|it| it.starts_with(&files.root));
    let (severity, message) = if is_own {
        let name = root.name();
        (
            Severity::Error,
            format!("nothing of {name} is written, since {path} is encrypted and may need an edit"),
        )
    } else {
        (
            Severity::Warning,
            format!("{path} is encrypted, and may need an edit if a root of this run is given it"),
        )
    };
    let finding = Finding::new(Rule::SecretFile, severity, message)
        .note("0.12 does not merge a map over the default, and reads a bare true or false in another way");
    Some(finding.help("decrypt it in place for the rewrite, and then encrypt it again"))
}

/// Of a file in which only the values are encrypted.
fn needs_edit(root: &Root, file: FileId) -> bool {
    let (project, files) = (root.graph.project, root.files());
    let Ok(tree) = files.parse_values(file, root.source()) else { return true };
    let module = &project.modules[0].config;
    let has_entries = |it: &Expr| body_of(it).is_some_and(|it| !it.items.is_empty());
    config::values(tree.body).iter().any(|Attribute { name, value }| {
        let Some(variable) = module.variables.iter().find(|it| it.name == name.text) else { return false };
        let given = project.variables.get(&variable.name).into_iter().flatten();
        let mut others = variable.default.iter().chain(given.filter(|it| it.span.file != file));
        names::variable(module, &variable.name) != variable.name.as_str()
            || files.sources.text(value.span).contains("type:bool]")
            || others.any(has_entries)
    })
}

/// Terraform passes over a `TF_VAR_` that names no variable, and so takes the default without a word.
fn renamed(root: &Root) -> Vec<Finding> {
    let variables = &root.graph.project.modules[0].config.variables;
    let finding = |[old, new]: &[smol_str::SmolStr; 2]| {
        let variable = variables.iter().find(|it| it.name == *old)?;
        let finding = if load::sets_only_old_name(old, new) {
            let message =
                format!("nothing of this root is written, since TF_VAR_{old} would no longer set var.{new}");
            Finding::new(Rule::Renamed, Severity::Error, message)
        } else {
            let message = format!("TF_VAR_{old} no longer sets var.{new}, which then takes its default");
            variable.default.as_ref().map(|_| Finding::new(Rule::Renamed, Severity::Warning, message))?
        };
        Some(
            finding
                .at(variable.span)
                .help(format!("wherever TF_VAR_{old} is set, set TF_VAR_{new} to the same")),
        )
    };
    renames::variables(root.graph).iter().filter_map(finding).collect()
}

/// A variable with no value anywhere has to get one from where we cannot look.
fn missing(root: &Root) -> Option<Finding> {
    let project = root.graph.project;
    let trees =
        root.variable_files.iter().filter_map(|&it| root.files().parse_values(it, root.source()).ok());
    let set = trees.flat_map(|tree| config::values(tree.body)).map(|it| it.name.text).collect_vec();
    let is_unseen = |it: &&Variable| {
        it.default.is_none() && !project.variables.contains_key(&it.name) && !set.contains(&it.name)
    };
    let first = project.modules[0].config.variables.iter().find(is_unseen)?;
    let message =
        format!("var.{} gets its value from elsewhere, where a variable file may need an edit", first.name);
    let finding = Finding::new(Rule::ChangedValue, Severity::Note, message).at(first.span);
    let finding = finding.note(r#"a bare true or false in such a file is "1" or "0" only on 0.11"#);
    Some(finding.help(
        "name each variable file outside the repository with --var-file; -var and TF_VAR_ need nothing",
    ))
}

/// Only `--var-file` tells which files are given together, so that 0.11 merges their maps.
fn given_together(root: &Root) -> Option<Finding> {
    let (project, files) = (root.graph.project, root.files());
    let path = |file| files.sources.file(file).path.display().to_string();
    // A map on the command line discards that of the automatic files.
    let is_automatic = |name: &str| {
        name.contains(".auto.tfvars") || name.trim_end_matches(".json").ends_with("terraform.tfvars")
    };
    let named = root.variable_files.iter().filter(|&&file| !is_automatic(&path(file)));
    let values = named
        .filter_map(|&file| files.parse_values(file, root.source()).ok())
        .flat_map(|it| config::values(it.body));
    let maps = values.filter_map(|Attribute { name, value }| {
        let keys: BTreeSet<_> = body_of(&value)?.items.iter().map(|it| it.name().text.clone()).collect();
        project.modules[0].config.variables.iter().any(|it| it.name == name.text).then_some((name, keys))
    });
    let maps = maps.collect_vec();
    let mut unread = maps.iter().filter(|(name, _)| !project.variable_files.contains(&name.span.file));
    let (own, other) = unread.find_map(|(own, keys)| {
        Some((own, &maps.iter().find(|(other, more)| other.text == own.text && !more.is_subset(keys))?.0))
    })?;
    let message = format!(
        "{} lacks keys of var.{} that {} has, and only 0.11 merges the two",
        path(own.span.file),
        own.text,
        path(other.span.file)
    );
    let help = "if Terraform is given both, name them with --var-file in the same order";
    Some(Finding::new(Rule::ChangedValue, Severity::Note, message).help(help))
}

/// Merging at each use would be wrong for whoever calls the folder as a module, so it waits to be shown a value.
fn merged_over_default(root: &Root) -> Option<Finding> {
    let project = root.graph.project;
    let is_merged = |it: &&Variable| {
        let has_entries = it.default.as_ref().and_then(body_of).is_some_and(|body| !body.items.is_empty());
        has_entries && !project.variables.contains_key(&it.name)
    };
    let first = project.modules[0].config.variables.iter().find(is_merged)?;
    let message =
        format!("only 0.11 merges a map from -var or TF_VAR_ over a default, as that of var.{}", first.name);
    let finding = Finding::new(Rule::ChangedValue, Severity::Note, message).at(first.span);
    Some(
        finding.help("if you give it such a map, pass one with --var, and each use is rewritten to merge it"),
    )
}
