//! The values that the user gives to the root module's variables.

use std::{collections::BTreeMap, mem, path::Path, sync::Arc};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Files, LoadError, Loader, Project, VariableSource, read_named_file};
use crate::{
    config::{self, Variable},
    diagnostic::{Finding, Rule, Severity, nearest},
    release::Release,
    source::{FileId, Span},
    syntax::{Attribute, Expr, ExprKind, Item, Parsed, legacy, modern},
};

impl Loader<'_> {
    pub(super) fn add_variables(&self, project: &mut Project) -> Result<(), LoadError> {
        let (root, files, release) =
            (Arc::clone(&project.modules[0].config), &project.files, project.release);
        let mut given = Given {
            files,
            release,
            declared: root.variables.iter().map(|variable| (variable.name.as_str(), variable)).collect(),
            knows_all_names: !self.request.shares_variables
                && !project.has_unseen_code()
                && !project.findings.iter().any(Finding::is_error),
            layer: BTreeMap::new(),
            read: Vec::new(),
            findings: Vec::new(),
        };
        let mut from_environment = Vec::new();
        let working = self.request.working.as_deref();
        for variable in &root.variables {
            let name = self.request.former_names.get(&variable.name).unwrap_or(&variable.name);
            let name = format!("TF_VAR_{name}");
            let (input, is_parsed) =
                (working.and_then(|it| it.inputs.get(&variable.name)), takes_expression(variable, release));
            match (self.environment.variables.get(&name), input) {
                (Some(text), _) if input.is_none_or(|it| !it.overrides) => {
                    given.text(variable, &name, text, is_parsed);
                    from_environment.push((&variable.name, name, text.clone()));
                }
                (_, Some(input)) if is_parsed && let Some(text) = input.value.as_str() => {
                    given.text(variable, &format!("inputs.{}", variable.name), text, true);
                }
                (_, Some(input)) => {
                    let value = if is_parsed { &input.value } else { &input.text };
                    project.inputs.insert(variable.name.clone(), value.clone());
                }
                _ => {}
            }
        }
        let mut values = mem::take(&mut given.layer);
        for name in automatic_names(files.names(&self.root)?, release) {
            let path = self.root.join(name);
            if path.try_exists().is_ok_and(|exists| !exists) && !files.vfs.is_file(&path) {
                given.findings.push(broken_link(&files.shown_path(&path)));
            } else {
                given.file(files.add(&path)?);
            }
        }
        let mut strongest = mem::take(&mut given.layer);
        for source in working.iter().flat_map(|it| &it.variables).chain(&self.request.variables) {
            match source {
                VariableSource::Assignment(text) => given.assignment(text)?,
                VariableSource::File(path) => {
                    let bytes = files.vfs.overlaid(path).map_or_else(|| read_named_file(path), Ok)?;
                    given.file(files.add_bytes(path, path_clean::clean(path), &bytes));
                }
            }
        }
        // Even in 0.11, a map on the command line discards that of the automatic files.
        strongest.extend(given.layer);
        let is_merged = |name| {
            release.has_loose_variables() && values.get(name).is_some_and(|it| it.iter().any(config::is_map))
        };
        from_environment.retain(|&(variable, ..)| !strongest.contains_key(variable) || is_merged(variable));
        project.environment.extend(from_environment.into_iter().map(|(_, name, text)| (name, text)));
        for (name, more) in strongest {
            values.entry(name).or_default().extend(more);
        }
        if !release.has_loose_variables() {
            for layers in values.values_mut() {
                layers.drain(..layers.len() - 1);
            }
        }
        project.has_unseen_values = given.read.iter().any(|&file| files.is_encrypted(file))
            || working.is_some_and(|it| it.has_unseen_inputs);
        project.findings.extend(given.findings);
        (project.variables, project.variable_files) = (values, given.read);
        Ok(())
    }
}

impl Project {
    /// The variable files that were not read, such as one for each environment: those beside the root
    /// module, and those in its subfolders that are no module and that set one of its variables.
    pub(crate) fn other_variable_files(&self) -> Result<Vec<FileId>, LoadError> {
        let files = &self.files;
        let read: Vec<_> = self.variable_files.iter().filter_map(|&file| files.real_path(file)).collect();
        let sets_variable = |file| {
            let is_declared = |item: &Item| {
                self.modules[0].config.variables.iter().any(|variable| variable.name == item.name().text)
            };
            files.parse_values(file, self.release).is_ok_and(|it| it.body.items.iter().any(is_declared))
        };
        let is_entered = |entry: &walkdir::DirEntry| {
            let is_module = || files.configuration_names(entry.path(), true).is_ok_and(|it| !it.is_empty());
            let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
            entry.depth() == 0 || !(is_hidden || (entry.file_type().is_dir() && is_module()))
        };
        let entries = walkdir::WalkDir::new(&files.root).sort_by_file_name().into_iter();
        let mut found = Vec::new();
        for entry in entries.filter_entry(is_entered).filter_map(Result::ok) {
            let name = entry.file_name().to_string_lossy();
            if super::is_variable_file(&name)
                && dunce::canonicalize(entry.path()).is_ok_and(|it| it.is_file() && !read.contains(&it))
            {
                found.extend(
                    Some(files.add(entry.path())?).filter(|&it| entry.depth() == 1 || sets_variable(it)),
                );
            }
        }
        Ok(found)
    }

    /// Those of them that can be read, as a `-var-file` would name each.
    pub(crate) fn other_variable_sources(&self) -> impl Iterator<Item = super::VariableSource> {
        let all = self.other_variable_files().unwrap_or_default().into_iter();
        all.filter(|it| !self.files.is_encrypted(*it))
            .map(|it| super::VariableSource::File(self.files.key(it)))
    }
}

/// Those among a folder's `names` that are read without being asked for, weakest first.
fn automatic_names(mut names: Vec<String>, release: Release) -> Vec<String> {
    let is_default = |name: &str| matches!(name, "terraform.tfvars" | "terraform.tfvars.json");
    names.retain(|name| {
        let is_automatic = name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json");
        is_default(name) || (is_automatic && !(release.has_loose_variables() && name.starts_with('.')))
    });
    names.sort_by_key(|name| !is_default(name));
    names
}

/// Repositories commit such a link where each user has to make the file that it leads to.
fn broken_link(path: &Path) -> Finding {
    let message = format!("{} is a link to nothing, so no values come from it", path.display());
    Finding::new(Rule::InvalidConfiguration, Severity::Warning, message)
        .help("create the file that it leads to, or remove the link")
}

struct Given<'a> {
    files: &'a Files,
    release: Release,
    declared: FxHashMap<&'a str, &'a Variable>,
    /// False after an error, which may have cost a declaration, and where other roots get the same values.
    knows_all_names: bool,
    /// The values since the last were taken, weakest first.
    layer: BTreeMap<SmolStr, Vec<Expr>>,
    read: Vec<FileId>,
    findings: Vec<Finding>,
}

impl Given<'_> {
    fn file(&mut self, file: FileId) {
        self.read.push(file);
        if self.files.is_encrypted(file) {
            self.files.sources.conceal(file);
            let message = format!(
                "{} is encrypted, so the values in it are not seen",
                self.files.sources.file(file).path.display()
            );
            let finding =
                Finding::new(Rule::SecretFile, Severity::Warning, message).at(Span::new(file, 0..0));
            return self.findings.push(finding.help("decrypt it first, or pass the values with --var-file"));
        }
        let body = match self.files.parse_values(file, self.release) {
            Ok(parsed) => parsed.body,
            Err(fault) => return self.findings.push(self.without_values(*fault)),
        };
        for item in body.items.iter().filter(|item| matches!(item, Item::Block(_))) {
            if !self.release.blocks_are_maps() {
                let name = item.name();
                let message =
                    format!("since 0.12 a variable file holds no blocks: write `{} = {{ … }}`", name.text);
                self.findings.push(Finding::error(Rule::InvalidConfiguration, name.span, message));
            }
        }
        for Attribute { name, value } in config::values(body) {
            if let Some(variable) = self.declared.get(name.text.as_str()) {
                self.add(variable, Ok(value));
            } else {
                let place = self.files.sources.locate(name.span).to_string();
                self.undeclared(&name.text, &place, Severity::Note);
            }
        }
    }

    /// A syntax error quotes the word that it met, which may be a secret that lacks its quotes.
    fn without_values(&self, fault: Finding) -> Finding {
        let hide = |text: &String| {
            let is_safe = |it: &str| !it.contains(char::is_alphanumeric) || self.declared.contains_key(it);
            text.split('`')
                .enumerate()
                .map(|(at, it)| if at % 2 == 0 || is_safe(it) { it } else { "…" })
                .join("`")
        };
        Finding { message: hide(&fault.message), help: fault.help.iter().map(hide).collect(), ..fault }
    }

    fn assignment(&mut self, text: &str) -> Result<(), LoadError> {
        let (name, text) = text.split_once('=').ok_or(LoadError::Assignment)?;
        let name = if self.release.has_loose_variables() { name.trim() } else { name };
        let Some(&variable) = self.declared.get(name) else {
            self.undeclared(name, "--var", Severity::Error);
            return Ok(());
        };
        // 0.11 reads the command line before it knows any type.
        let is_expression = if self.release.has_loose_variables() {
            text.trim_start().starts_with(['"', '[', '{'])
        } else {
            takes_expression(variable, self.release)
        };
        self.text(variable, &format!("--var {name}"), text, is_expression);
        Ok(())
    }

    fn text(&mut self, variable: &Variable, origin: &str, text: &str, is_expression: bool) {
        let file = self.files.sources.add(origin, text.to_owned());
        self.files.sources.conceal(file);
        let plain = Expr { kind: ExprKind::String(text.into()), span: Span::new(file, 0..text.len()) };
        let is_bare_word = |span| self.files.sources.text(span).starts_with(char::is_alphabetic);
        let value = if !is_expression {
            Ok(plain)
        } else if self.release.is_legacy() {
            // 0.11 falls back on the text where it meets a word without quotes, as in `[a]`.
            legacy::parse_value(text, file)
                .or_else(|fault| if fault.span.is_some_and(is_bare_word) { Ok(plain) } else { Err(fault) })
        } else {
            modern::parse_expression(text, &|range| Span::new(file, range))
        };
        self.add(variable, value);
    }

    fn add(&mut self, variable: &Variable, value: Parsed<Expr>) {
        let value = value.and_then(|value| match config::first_non_constant(&value) {
            Some(span) => {
                let message =
                    format!("the value of var.{} cannot refer to anything or call a function", variable.name);
                Err(Box::new(Finding::error(Rule::InvalidValue, span, message)))
            }
            None => Ok(value),
        });
        match value {
            Ok(value) => self.layer.entry(variable.name.clone()).or_default().push(value),
            Err(fault) => self.findings.push(self.without_values(*fault)),
        }
    }

    /// The finding has no span, since nothing says whether the value is a secret.
    fn undeclared(&mut self, name: &str, place: &str, severity: Severity) {
        if self.release.has_loose_variables() || !self.knows_all_names {
            return;
        }
        let message = format!("{place} sets `{name}`, but the root module has no such variable");
        let mut finding = Finding::new(Rule::UndeclaredReference, severity, message);
        let near = nearest(name, self.declared.keys().copied());
        finding.help.extend(near.map(|near| format!("did you mean `{near}`?")));
        self.findings.push(finding);
    }
}

/// Whether text for this variable is parsed, rather than taken as a string.
fn takes_expression(variable: &Variable, release: Release) -> bool {
    match variable.ty.as_ref().map(|ty| &ty.kind) {
        Some(ExprKind::String(name)) => name == "list" || name == "map",
        Some(ExprKind::Reference(name)) => !matches!(name.root.as_str(), "string" | "number" | "bool"),
        Some(_) => true,
        None => {
            let is_collection =
                |value: &Expr| config::is_map(value) || matches!(value.kind, ExprKind::List(_));
            release.has_loose_variables() && variable.default.as_ref().is_some_and(is_collection)
        }
    }
}
