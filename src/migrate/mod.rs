//! Rewrites 0.11 as 0.12 without changing a value, or says where it may not have.
//!
//! A rewrite is decided by the [`shape::Shape`] of each value, which `flow` follows through the
//! variables, locals and outputs of all roots. A use that cannot convert a value makes a demand on
//! the place that stores it, and the files are drafted again until no demand is new.

mod block;
mod code;
mod comparison;
mod dialect;
mod estate;
mod expression;
mod first_plan;
mod flow;
mod folder;
mod layout;
mod names;
mod renames;
mod rewriter;
mod shape;
mod template;
mod tidy;

use itertools::Itertools;
use rayon::prelude::*;
use smol_str::SmolStr;

use self::{
    code::Want,
    dialect::Verdict,
    estate::Estate,
    flow::{Demands, Flow},
    folder::Folder,
    rewriter::Rewriter,
};
pub(crate) use self::{comparison::differences, first_plan::surprises, renames::moved_state};
use crate::{
    address::ObjectId,
    diagnostic::{Finding, Rule},
    graph::{Graph, Referent},
    schema::Catalog,
    source::{FileId, Sources},
    syntax::{Expr, modern},
};

/// A folder that Terraform is run in, read as 0.11.
pub(crate) struct Root<'a> {
    pub(crate) graph: &'a Graph<'a>,
    pub(crate) catalog: &'a Catalog,
    /// Those that were read, and those that lie beside them.
    pub(crate) variable_files: Vec<FileId>,
}

pub(crate) struct Migration {
    /// The new text of each file, which may be the old one.
    pub(crate) files: Vec<Rewritten>,
    /// One for each root.
    pub(crate) upgrades: Vec<Upgrade>,
}

pub(crate) struct Rewritten {
    /// The root whose sources hold `file`.
    pub(crate) root: usize,
    pub(crate) file: FileId,
    /// The file that it is written with or not at all: for a template, the one that renders it.
    pub(crate) follows: FileId,
    pub(crate) text: String,
}

#[derive(Default)]
pub(crate) struct Upgrade {
    /// By severity, then by place. Those of a shared module are with the first root that calls it.
    pub(crate) findings: Vec<Finding>,
    /// Some of its code is still for 0.11.
    pub(crate) is_due: bool,
    /// All of it is, so that 0.11 can run it.
    pub(crate) is_whole: bool,
    /// We have seen all of the result, and its first refresh misreads nothing that matters.
    pub(crate) refreshes_safely: bool,
    /// Old and new addresses, in the order to move them.
    pub(crate) moves: Vec<[String; 2]>,
    /// The old and the new name of each root variable that gets one.
    pub(crate) renamed_variables: Vec<[SmolStr; 2]>,
}

impl Upgrade {
    pub(crate) fn sort_findings(&mut self, sources: &Sources) {
        let all = std::mem::take(&mut self.findings).into_iter();
        let in_order = all.sorted_by_cached_key(|it| (it.severity, it.span.map(|span| sources.locate(span))));
        self.findings = in_order.unique_by(|it| (it.span, it.message.clone())).collect();
    }
}

pub(crate) fn migrate(roots: &[Root]) -> Migration {
    let estate = Estate::new(roots);
    let verdicts = estate.units.par_iter().map(|unit| {
        let root = &roots[unit.root];
        if root.graph.project.modules[unit.module].downloaded {
            return Verdict::Whole(Vec::new());
        }
        dialect::judge(root, unit.module, if unit.module == 0 { &root.variable_files } else { &[] })
    });
    let verdicts: Vec<_> = verdicts.collect();
    let mut upgrades = (0..roots.len()).map(|root| upgrade(&estate, root, &verdicts)).collect_vec();
    let folders = estate.units.iter().zip(verdicts).filter_map(|(unit, verdict)| match verdict {
        Verdict::Whole(pending) => Some(Folder { unit, pending, is_whole: true }),
        Verdict::Rest(pending) => Some(Folder { unit, pending, is_whole: false }),
        Verdict::Migrated | Verdict::Unreadable(_) => None,
    });
    let folders = folders.collect_vec();

    let orders = roots.iter().map(|root| in_order(root.graph)).collect_vec();
    let mut flow = Flow::default();
    let drafts = loop {
        flow.settle(&estate, &orders);
        let mut drafts: Vec<_> = folders.par_iter().map(|folder| folder.draft(&estate, &flow)).collect();
        let mut demands = Demands::default();
        for draft in &mut drafts {
            demands.absorb(std::mem::take(&mut draft.demands));
        }
        if !flow.demands.absorb(demands) {
            break drafts;
        }
    };
    let finished = folders.par_iter().zip(drafts).map(|(folder, draft)| folder.finish(&estate, &flow, draft));
    let mut files = Vec::new();
    for (folder, (rewritten, findings)) in folders.iter().zip(finished.collect::<Vec<_>>()) {
        files.extend(rewritten);
        upgrades[folder.unit.root].findings.extend(findings);
    }
    for (root, upgrade) in roots.iter().zip(&mut upgrades) {
        upgrade.sort_findings(&root.graph.project.files.sources);
    }
    Migration { files, upgrades }
}

/// The 0.12 code of one argument's value in a module of 0.11, on one line where it was on one.
pub(crate) fn expression(graph: &Graph, catalog: &Catalog, module: usize, value: &Expr) -> Option<String> {
    let mut read = Vec::new();
    value.visit_references(&mut |reference, _| {
        if let Ok((Referent::Value(object) | Referent::Output { output: object, .. }, _)) =
            graph.resolve(module, reference)
        {
            read.push(object);
        }
    });
    let upstream = graph.ancestors(read, |object, _| graph[object].resource().is_none());
    let order = graph.in_order(&upstream);
    let roots = [Root { graph, catalog, variable_files: Vec::new() }];
    let (estate, mut flow) = (Estate::new(&roots), Flow::default());
    flow.settle(&estate, &[order]);
    let rewriter = Rewriter::new(&estate, &flow, 0, module, value.span.file);
    let text = tidy::tidy(&rewriter.stored(value, &Want::Set(Box::new(Want::Keep))).enclosed("\n"));
    modern::parse_expression(&text, &|_| value.span).is_ok().then_some(text)
}

/// With a cycle there is no order, and further rounds make up for that.
fn in_order(graph: &Graph) -> Vec<ObjectId> {
    if graph.has_cycle() { graph.ids().collect() } else { graph.in_order(&graph.ids().collect()) }
}

/// All that does not depend on the new text.
fn upgrade(estate: &Estate, root: usize, verdicts: &[Verdict]) -> Upgrade {
    let Root { graph, .. } = estate.roots[root];
    let project = graph.project;
    let own = || (0..project.modules.len()).map(|module| &verdicts[estate.unit(root, module)]);
    let is_due =
        own().any(|it| matches!(it, Verdict::Whole(files) | Verdict::Rest(files) if !files.is_empty()));
    let is_whole = own().all(|verdict| matches!(verdict, Verdict::Whole(_)));
    // Read as 0.11, a file for 0.12 is wrong in ways that it is not.
    let is_real =
        |it: &&Finding| it.is_error() && it.rule != Rule::Syntax && (is_whole || it.rule == Rule::Limit);
    let mut findings = project.findings.iter().filter(is_real).cloned().collect_vec();
    for (unit, verdict) in estate.units.iter().zip(verdicts) {
        if let (Verdict::Unreadable(faults), true) = (verdict, unit.root == root) {
            findings.extend(faults.iter().cloned());
        }
    }
    let (moves, renamed_variables) = (renames::moves(graph), renames::variables(graph));
    Upgrade { findings, is_due, is_whole, refreshes_safely: false, moves, renamed_variables }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{eval, load, release::Release};

    #[test]
    fn one_expression_follows_the_types_of_its_module() {
        let folder = tempfile::tempdir().unwrap();
        let text = r#"
            variable "more" { default = ["b"] }
            locals { more = "${var.more}" }
            resource "random_pet" "a" { count = 1 }
            output "all" { value = ["${list(random_pet.a.id, "x")}", "${local.more}"] }
        "#;
        std::fs::write(folder.path().join("main.tf"), text).unwrap();
        let release = Release::V0_11;
        let request = load::Request {
            folder: folder.path().into(),
            release: Some(release),
            ..load::Request::default()
        };
        let project = load::project(&request, &eval::constant_text).unwrap();
        let value = &project.modules[0].config.outputs[0].value;
        let code = expression(&Graph::new(&project), &Catalog::new(release), 0, value);
        assert_eq!(code.unwrap(), r#"concat([random_pet.a[0].id, "x"], local.more)"#);
    }
}
