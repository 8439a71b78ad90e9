//! Where the expressions of a root name a file, such as a template.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use itertools::Itertools;
use regex::Regex;

use crate::{
    eval::{self, EvalContext, InstanceScope, Run},
    graph::{Graph, Kind},
    load::{self, Project},
    source::Span,
    syntax::{Expr, ExprKind, Part},
};

/// Stands in a path for a piece that we were not shown.
const HOLE: &str = "\0";

/// How far below its module a template is looked for, where a piece of its path is missing.
const MOST_LEVELS: usize = 4;

/// Each path with the place that gives it, and the places that are the first argument of `templatefile`.
#[derive(Default)]
pub(crate) struct NamedFiles(Vec<(Span, String)>, Vec<Span>);

impl NamedFiles {
    pub(crate) fn of(project: &Project) -> Self {
        let graph = Graph::new(project);
        let context = EvalContext::new(&graph);
        let walk = Run::settled(&context).plan;
        let (mut found, mut rendered) = (Vec::new(), Vec::new());
        for object in graph.ids() {
            let is_argument = matches!(graph[object].kind, Kind::Variable(..));
            let place = walk.scopes(object).next().map(|it| if is_argument { it.in_caller() } else { it });
            let mut visit = |expr: &Expr| {
                let Some(path) = path_in(expr) else { return };
                rendered.extend(expr.call_of("templatefile").map(|_| path.span));
                let module = &project.modules[graph.scope_of(object)].path;
                found.push((path.span, text_of(path, place.as_ref(), module)));
            };
            graph[object].visit(&mut visit);
            if let Kind::Call(call, None) = graph[object].kind {
                call.arguments.iter().for_each(|argument| argument.value.visit(&mut visit));
            }
        }
        Self(found.into_iter().unique().collect(), rendered)
    }

    /// The real paths of the files that a place in `module` names, or may name.
    pub(crate) fn files_at(
        &self,
        project: &Project,
        module: usize,
        is_it: impl Fn(Span) -> bool,
    ) -> Vec<PathBuf> {
        let (files, folder) = (&project.files, &project.modules[module].path);
        let files_for = |(span, text): &(Span, String)| {
            if !text.contains(HOLE) {
                return Vec::from_iter(load::real_path(&files.resolve(text)).ok());
            }
            let below = files
                .below(folder, MOST_LEVELS)
                .unwrap_or_default()
                .into_iter()
                .filter(|it| !it.starts_with('.'));
            let below = below.filter_map(|it| load::real_path(&files.resolve(folder).join(it)).ok());
            let is_code =
                |path: &Path| path.extension().is_some_and(|it| it == "tf" || it == "tfvars" || it == "md");
            below.filter(|it| !is_code(it) && self.places(project, it).contains(span)).collect()
        };
        self.0.iter().filter(|(span, _)| is_it(*span)).flat_map(files_for).collect()
    }

    /// Whether nothing but `templatefile` names the file with this real path.
    pub(crate) fn only_renders(&self, project: &Project, file: &Path) -> bool {
        self.places(project, file).iter().all(|place| self.1.iter().any(|it| it.contains(*place)))
    }

    /// The places that name the file with this real path, or that may.
    pub(super) fn places(&self, project: &Project, file: &Path) -> Vec<Span> {
        let leads_there = |text: &str| {
            if !text.contains(HOLE) {
                // A folder is read whole, as into an archive. One around the root is more likely a place to work in.
                let holds = |path: PathBuf| file.starts_with(&path) && !project.files.root.starts_with(&path);
                return load::real_path(&project.files.resolve(text)).is_ok_and(holds);
            }
            let path = if text.starts_with(HOLE) { text.into() } else { project.files.resolve(text) };
            let path = path_clean::clean(path).to_string_lossy().into_owned();
            // A path of which we know nothing would be taken for every file.
            let is_telling = path.chars().any(|it| it != MAIN_SEPARATOR && !HOLE.contains(it));
            let pattern = format!("^{}$", path.split(HOLE).map(regex::escape).join(".*"));
            is_telling && Regex::new(&pattern).is_ok_and(|it| it.is_match(&file.to_string_lossy()))
        };
        self.0.iter().filter(|(_, text)| leads_there(text)).map(|(span, _)| *span).unique().collect()
    }
}

/// The argument of a function that reads a file, or text that ends like a path, which a provider may read.
fn path_in(expr: &Expr) -> Option<&Expr> {
    let is_path = |text: &str| text.contains('/') && !text.contains(char::is_whitespace);
    match &expr.kind {
        ExprKind::Call(call) if call.name.text.starts_with("file") || call.name.text == "templatefile" => {
            call.arguments.first()
        }
        ExprKind::String(text) => is_path(text).then_some(expr),
        ExprKind::Template(parts) => match parts.as_slice() {
            [
                Part::Interpolation(Expr { kind: ExprKind::Reference(start), .. }, _),
                ..,
                Part::Text(text, _),
            ] => (start.root == "path" && is_path(text)).then_some(expr),
            _ => None,
        },
        _ => None,
    }
}

/// A module with no instances has no `place`, and may get some later.
fn text_of(path: &Expr, place: Option<&InstanceScope>, module: &str) -> String {
    let known = |expr: &Expr| eval::evaluate_bare(expr, place?).ok()?.as_str().map(ToString::to_string);
    let piece = |part: &Part| match part {
        Part::Text(text, _) => text.to_string(),
        Part::Interpolation(inner, _) => known(inner).unwrap_or_else(|| match &inner.kind {
            ExprKind::Reference(it) if it.root == "path" => module.into(),
            _ => HOLE.into(),
        }),
        Part::If { .. } | Part::For { .. } => HOLE.into(),
    };
    match &path.kind {
        ExprKind::String(text) => text.to_string(),
        ExprKind::Template(parts) => parts.iter().map(piece).collect(),
        _ => known(path).unwrap_or_else(|| HOLE.into()),
    }
}
