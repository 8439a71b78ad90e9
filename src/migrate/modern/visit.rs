//! What a rule gets to see of one folder, and what it has to say of it.

use std::sync::OnceLock;

use super::{Change, Origin, document::Document, draft::Draft, reached::Reached, warning};
use crate::{
    config::{Module, ModuleCall},
    diagnostic::{Edit, Finding, Rule},
    graph::{Graph, Kind},
    load::Project,
    migrate::estate::{Estate, ModuleFolder},
    release::Release,
    rewrite::{NamedFiles, Texts},
    source::Span,
};

/// All roots, as they read with the edits so far.
pub(super) struct Round<'a> {
    pub(super) estate: &'a Estate<'a>,
    pub(super) drafts: &'a [Draft<'a>],
    texts: &'a Texts,
    target: Release,
    /// For each root, once a rule asks.
    named_files: Vec<OnceLock<NamedFiles>>,
    reached: Vec<OnceLock<Reached>>,
}

pub(super) struct Visit<'a> {
    pub(super) round: &'a Round<'a>,
    pub(super) home: &'a ModuleFolder,
    /// That of the first root which reads the folder.
    pub(super) graph: &'a Graph<'a>,
    pub(super) project: &'a Project,
    pub(super) config: &'a Module,
    pub(super) origin: Origin,
    pub(super) target: Release,
    pub(super) documents: Vec<Document<'a>>,
    proposals: Vec<Proposal>,
    findings: Vec<Finding>,
    /// The first reason why the target cannot run the folder as it is.
    obstacle: Option<String>,
}

/// Edits that are made together or not at all.
pub(super) struct Proposal {
    pub(super) kinds: Vec<Change>,
    pub(super) edits: Vec<Edit>,
    /// What to say if they are.
    pub(super) note: Option<Finding>,
}

impl<'a> Round<'a> {
    pub(super) fn new(estate: &'a Estate, drafts: &'a [Draft], texts: &'a Texts, target: Release) -> Self {
        let named_files = drafts.iter().map(|_| OnceLock::new()).collect();
        Self {
            estate,
            drafts,
            texts,
            target,
            named_files,
            reached: drafts.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub(super) fn visit(&'a self, home: &'a ModuleFolder) -> Visit<'a> {
        let graph = self.estate.roots[home.root].graph;
        let (project, module) = (graph.project, &graph.project.modules[home.module]);
        Visit {
            round: self,
            home,
            graph,
            project,
            config: &module.config,
            origin: self.drafts[home.root].origin,
            target: self.target,
            documents: module
                .files
                .iter()
                .filter_map(|&file| Document::parse(&project.files, file))
                .collect(),
            proposals: Vec::new(),
            findings: Vec::new(),
            obstacle: None,
        }
    }

    pub(super) fn project(&self, root: usize) -> &'a Project {
        self.estate.roots[root].graph.project
    }

    pub(super) fn named_files(&self, root: usize) -> &NamedFiles {
        once(&self.named_files[root], || NamedFiles::of(self.project(root)))
    }

    pub(super) fn reached(&self, root: usize) -> &Reached {
        once(&self.reached[root], || {
            Reached::of(self.estate.roots[root].graph, &self.drafts[root], self.texts)
        })
    }
}

/// `get_or_init` would hang where a walk lends its thread to another folder of the same root.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}

impl<'a> Visit<'a> {
    /// Each root that reads the folder, with the folder's place among its modules.
    pub(super) fn uses(&self) -> impl Iterator<Item = (usize, usize)> + use<'a> {
        self.round.estate.uses(self.home)
    }

    /// The call of each use, or `None` where Terraform is run in the folder.
    pub(super) fn calls(&self) -> impl Iterator<Item = Option<&'a ModuleCall>> + use<'a> {
        let round = self.round;
        self.uses().map(move |(root, module)| {
            let graph = round.estate.roots[root].graph;
            if let Kind::Call(call, _) = graph[graph.call_of(module)?].kind { Some(call) } else { None }
        })
    }

    pub(super) fn document(&self, span: Span) -> Option<&Document<'a>> {
        self.documents.iter().find(|it| it.file == span.file)
    }

    pub(super) fn text(&self, span: Span) -> &'a str {
        self.project.files.sources.text(span)
    }

    pub(super) fn is_downloaded(&self) -> bool {
        self.project.modules[self.home.module].downloaded
    }

    /// For what the target takes as it is, or only warns of.
    pub(super) fn offer(&mut self, kinds: &[Change], edits: Vec<Edit>, note: Option<Finding>) {
        if !edits.is_empty() {
            self.proposals.push(Proposal { kinds: kinds.into(), edits, note });
        }
    }

    /// For what the target refuses, or computes in another way.
    pub(super) fn need(&mut self, kind: Change, edits: Vec<Edit>) {
        if !edits.is_empty() {
            self.obstruct(format!("in your own code, {}", kind.title()));
        }
        self.offer(&[kind], edits, None);
    }

    pub(super) fn obstruct(&mut self, reason: String) {
        self.obstacle.get_or_insert(reason);
    }

    pub(super) fn report(&mut self, finding: Finding) {
        if finding.is_problem() {
            self.obstruct(finding.message.clone());
        }
        self.findings.push(finding);
    }

    pub(super) fn has_edits(&self) -> bool {
        !self.proposals.is_empty()
    }

    /// Downloaded code is never edited, so all that it needs becomes one warning at the user's own call.
    pub(super) fn finish(self) -> (Vec<Proposal>, Vec<Finding>) {
        if !self.is_downloaded() {
            return (self.proposals, self.findings);
        }
        let graph = self.graph;
        let own = graph
            .calls_around(self.home.module)
            .find(|&it| !graph.project.modules[graph[it].module].downloaded);
        let finding = self.obstacle.zip(own).map(|(reason, call)| {
            let address = graph.address(call);
            warning(
                Rule::RemoteModule,
                format!("{address} is downloaded, and needs a change for {}", self.target.series()),
            )
            .at(graph[call].span())
            .about(address)
            .note(reason)
            .help("use a version of the module that is written for that release")
        });
        (Vec::new(), finding.into_iter().collect())
    }
}
