//! The place that code is rewritten in. Each family of rewrites adds its methods in a file of its own.

use std::cell::{Cell, RefCell};

use super::{
    estate::Estate,
    flow::{Demands, Flow},
    shape::Site,
};
use crate::{
    address::ObjectId,
    config::Module,
    diagnostic::{Finding, Rule, Severity},
    graph::Graph,
    source::{FileId, Span},
};

pub(super) struct Rewriter<'a> {
    pub(super) estate: &'a Estate<'a>,
    pub(super) flow: &'a Flow,
    pub(super) root: usize,
    pub(super) module: usize,
    pub(super) graph: &'a Graph<'a>,
    pub(super) line_break: &'static str,
    pub(super) was_json: bool,
    /// 0.11 goes by the first character of a file, and 0.12 by its name.
    pub(super) stays_json: bool,
    /// Those of the file, in order.
    pub(super) comments: &'a [Span],
    /// The resource whose block this is.
    pub(super) owner: Cell<Option<ObjectId>>,
    /// No function may be called here, as in a default.
    pub(super) is_constant: Cell<bool>,
    /// `length` may count characters here, since it meets a zero or a `substr` that counts them too.
    pub(super) takes_characters: Cell<bool>,
    pub(super) findings: RefCell<Vec<Finding>>,
    pub(super) demands: RefCell<Demands>,
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(estate: &'a Estate, flow: &'a Flow, root: usize, module: usize, file: FileId) -> Self {
        let graph = estate.roots[root].graph;
        let files = &graph.project.files;
        let first_line = files.sources.file(file).text.split_inclusive('\n').next().unwrap_or_default();
        Self {
            estate,
            flow,
            root,
            module,
            graph,
            line_break: if first_line.ends_with("\r\n") { "\r\n" } else { "\n" },
            was_json: files.is_json(file, estate.roots[root].source()),
            stays_json: files.is_json(file, estate.roots[root].destination),
            comments: &[],
            owner: Cell::default(),
            is_constant: Cell::default(),
            takes_characters: Cell::default(),
            findings: RefCell::default(),
            demands: RefCell::default(),
        }
    }

    pub(super) fn schema_of(&self, resource: ObjectId) -> Option<std::sync::Arc<crate::provider::Schema>> {
        self.graph.project.schema(self.graph[resource].module, self.graph[resource].resource()?)
    }

    pub(super) fn config(&self) -> &'a Module {
        self.estate.config(self.root, self.module)
    }

    /// Whether Terraform is run in this folder.
    pub(super) fn is_root(&self) -> bool {
        self.estate.folders[self.estate.folder(self.root, self.module)].is_root
    }

    pub(super) fn source(&self, span: Span) -> &'a str {
        self.graph.project.files.sources.text(span)
    }

    pub(super) fn origin(&self, span: Span) -> Option<Site> {
        self.estate.origin(self.root, span)
    }

    /// Runs `rewrite` for a place that takes only literals.
    pub(super) fn constantly<T>(&self, rewrite: impl FnOnce() -> T) -> T {
        let before = self.is_constant.replace(true);
        let result = rewrite();
        self.is_constant.set(before);
        result
    }

    /// Runs `rewrite` for a place where `length` may count characters, if it `holds`.
    pub(super) fn taking_characters<T>(&self, holds: bool, rewrite: impl FnOnce() -> T) -> T {
        let before = self.takes_characters.replace(holds || self.takes_characters.get());
        let result = rewrite();
        self.takes_characters.set(before);
        result
    }

    /// For a place where the plan may not be empty.
    pub(super) fn warn(&self, rule: Rule, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.report(Finding::new(rule, Severity::Warning, message).at(span).help(help));
    }

    pub(super) fn note(&self, rule: Rule, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.report(Finding::new(rule, Severity::Note, message).at(span).help(help));
    }

    pub(super) fn report(&self, finding: Finding) {
        let address = self.owner.get().map(|owner| self.graph.address(owner));
        self.findings.borrow_mut().push(Finding { address, ..finding });
    }
}
