//! Rewrites 0.11 as 0.12 without changing a value, or says where it may not have. [`modern`] goes on from there.
//!
//! A rewrite is decided by the [`shape::Shape`] of each value, which `flow` follows through the
//! variables, locals and outputs of all roots. A use that cannot convert a value makes a demand on
//! the place that stores it, and the files are drafted again until no demand is new.

mod block;
mod code;
mod dialect;
mod estate;
mod expression;
mod first_plan;
mod flow;
mod folder;
mod given;
mod layout;
mod modern;
mod names;
mod renames;
mod rewriter;
mod settle;
mod shape;
mod sharing;
mod template;
mod tidy;
mod units;
mod verify;

use std::{collections::BTreeSet, path::PathBuf};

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
pub(crate) use self::{
    modern::{Arrival, Change, Marking, Route, backend_config, backup_folder, tally},
    tidy::tidy_for,
};
use crate::{
    address::ObjectId,
    diagnostic::{Finding, Rule},
    graph::{Graph, Referent},
    load::{Files, LoadError, Request, WorkingFolder},
    release::Release,
    rewrite::{
        self, Repository,
        dialect::{Later, LegacyFile},
    },
    source::{FileId, Sources, Span},
    syntax::{self, Expr},
};

/// A folder that Terraform is run in, read as 0.11.
pub(crate) struct Root<'a> {
    pub(crate) graph: &'a Graph<'a>,
    pub(crate) destination: Release,
    /// Those that were read, and those that it may be given.
    pub(crate) variable_files: Vec<FileId>,
    /// Present where it already runs on 0.12 or later.
    pub(crate) later: Option<&'a Later>,
    /// The user asked for this very folder.
    pub(crate) is_named: bool,
    /// The Terragrunt units that take it as their source.
    pub(crate) units: Vec<&'a WorkingFolder>,
}

impl<'a> Root<'a> {
    fn bare(graph: &'a Graph<'a>, destination: Release) -> Self {
        Self {
            graph,
            destination,
            variable_files: Vec::new(),
            later: None,
            is_named: false,
            units: Vec::new(),
        }
    }

    pub(crate) fn files(&self) -> &Files {
        &self.graph.project.files
    }

    fn source(&self) -> Release {
        self.graph.project.release
    }

    pub(crate) fn name(&self) -> String {
        rewrite::name(self.files())
    }
}

pub(crate) struct Migration {
    /// One for each file that changes.
    pub(crate) files: Vec<Rewritten>,
    /// One for each root.
    pub(crate) upgrades: Vec<Upgrade>,
    /// The same, on the way to a 1.x or OpenTofu, for each root that gets there.
    pub(crate) arrivals: Vec<Option<Arrival>>,
}

#[derive(Clone)]
pub(crate) struct Rewritten {
    /// The root whose sources hold `file`.
    pub(crate) root: usize,
    pub(crate) file: FileId,
    /// With every link followed.
    pub(crate) path: PathBuf,
    /// For a template, the path in the resource that renders it.
    pub(crate) named_at: Option<Span>,
    holds_values: bool,
    pub(crate) text: String,
    pub(crate) changes: BTreeSet<Change>,
}

impl Rewritten {
    fn new(root: usize, files: &Files, file: FileId, text: String) -> Self {
        let changes = [Change::Syntax].into();
        Self { root, file, path: files.key(file), named_at: None, holds_values: false, text, changes }
    }
}

#[derive(Default)]
pub(crate) struct Upgrade {
    /// Those of a shared module are with the first root that calls it.
    pub(crate) findings: Vec<Finding>,
    /// Some of its code is still for 0.11.
    pub(crate) is_due: bool,
    /// All of it is, so that 0.11 can run it.
    pub(crate) is_whole: bool,
    /// Its files that stay as they are, since a root on 0.12 or later reads them too.
    pub(crate) shared_files: Vec<FileId>,
    /// Its files that are not for 0.11.
    pub(crate) later_files: Vec<FileId>,
    /// We have seen all of the result, and its first refresh misreads nothing that matters.
    pub(crate) refreshes_safely: bool,
    /// Old and new addresses, in the order to move them.
    pub(crate) moves: Vec<[String; 2]>,
    /// The old and the new name of each root variable that gets one.
    pub(crate) renamed_variables: Vec<[SmolStr; 2]>,
}

impl Upgrade {
    /// Whether nothing of its root may be written.
    pub(crate) fn is_stopped(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    /// By severity, then by place.
    pub(crate) fn sort_findings(&mut self, sources: &Sources) {
        let all = std::mem::take(&mut self.findings).into_iter();
        let in_order = all.sorted_by_cached_key(|it| (it.severity, it.span.map(|span| sources.locate(span))));
        self.findings = in_order.unique_by(|it| (it.span, it.message.clone())).collect();
    }
}

/// `requests` say how each root was read.
pub(crate) fn migrate(
    roots: &[Root],
    requests: &[&Request],
    repository: &Repository,
    route: Route,
) -> Result<Migration, LoadError> {
    if !route.target.is_stable() {
        return Ok(from_legacy(roots, requests, repository));
    }
    let mut migration = if route.declared.is_some_and(|it| !it.needs_migration()) {
        Migration {
            files: Vec::new(),
            upgrades: roots.iter().map(|_| Upgrade::default()).collect(),
            arrivals: Vec::new(),
        }
    } else {
        from_legacy(roots, requests, repository)
    };
    // That code for 0.12 stays as it is, is no longer true.
    for upgrade in migration.upgrades.iter_mut().filter(|it| !it.is_due) {
        upgrade.findings.retain(Finding::is_problem);
    }
    migration.arrivals = modern::migrate(roots, requests, repository, route, &mut migration)?;
    let changed: BTreeSet<_> = migration.files.iter().map(|it| it.root).collect();
    for at in changed {
        migration.upgrades[at].findings.extend(units::findings(&roots[at]));
    }
    migration.hold_back(roots);
    Ok(migration)
}

fn from_legacy(roots: &[Root], requests: &[&Request], repository: &Repository) -> Migration {
    let estate = Estate::new(roots);
    let verdicts = estate.folders.par_iter().map(|home| {
        let root = &roots[home.root];
        if root.graph.project.modules[home.module].downloaded {
            return Verdict::default();
        }
        dialect::judge(root, home.module, |path| repository.readers(path).any(|it| it.later().is_some()))
    });
    let verdicts: Vec<_> = verdicts.collect();
    let mut upgrades = (0..roots.len()).map(|root| upgrade(&estate, root, &verdicts)).collect_vec();
    let folders = estate.folders.iter().zip(&verdicts).map(|(home, verdict)| Folder {
        home,
        pending: &verdict.pending,
        is_whole: !verdict.is_later,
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
        let at_odds = folder::at_odds(&estate, &folders, &drafts);
        if !(flow.demands.absorb(demands) | flow.pool(at_odds)) {
            break drafts;
        }
    };
    let finished = folders.par_iter().zip(drafts).map(|(folder, draft)| folder.finish(&estate, &flow, draft));
    let (mut files, mut is_broken) = (Vec::new(), Vec::new());
    for ((home, verdict), (rewritten, findings)) in
        estate.folders.iter().zip(&verdicts).zip(finished.collect::<Vec<_>>())
    {
        is_broken.push(!verdict.faults.is_empty() || findings.iter().any(Finding::is_error));
        files.extend(rewritten);
        upgrades[home.root].findings.extend(findings.into_iter().chain(verdict.faults.iter().cloned()));
    }
    for (at, (root, upgrade)) in roots.iter().zip(&mut upgrades).enumerate() {
        let broken =
            (0..root.graph.project.modules.len()).find(|&module| is_broken[estate.folder(at, module)]);
        if let Some(call) = broken.filter(|_| !upgrade.is_stopped()).and_then(|it| root.graph.call_of(it)) {
            let message =
                format!("nothing of this root is written, since {} has an error", root.graph.address(call));
            upgrade.findings.push(Finding::error(Rule::SharedFile, root.graph[call].span(), message));
        }
    }
    let mut migration = Migration { files, upgrades, arrivals: Vec::new() };
    migration.agree(roots, repository);
    verify::verify(roots, requests, repository, &mut migration);
    migration.hold_back(roots);
    migration
}

/// The 0.12 code of one argument's value in a module of 0.11, on one line where it was on one.
pub(crate) fn expression(graph: &Graph, destination: Release, module: usize, value: &Expr) -> Option<String> {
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
    let roots = [Root::bare(graph, destination)];
    let (estate, mut flow) = (Estate::new(&roots), Flow::default());
    flow.settle(&estate, &[order]);
    let rewriter = Rewriter::new(&estate, &flow, 0, module, value.span.file);
    let text = tidy::tidy(&rewriter.stored(value, &Want::Set(Box::new(Want::Keep))).enclosed("\n"));
    syntax::modern::parse_expression(&text, &|_| value.span).is_ok().then_some(text)
}

/// With a cycle there is no order, and further rounds make up for that.
fn in_order(graph: &Graph) -> Vec<ObjectId> {
    if graph.has_cycle() { graph.ids().collect() } else { graph.in_order(&graph.ids().collect()) }
}

/// All that does not depend on the new text.
fn upgrade(estate: &Estate, at: usize, verdicts: &[Verdict]) -> Upgrade {
    let root = &estate.roots[at];
    let (graph, project) = (root.graph, root.graph.project);
    let modules = (0..project.modules.len()).unique_by(|&module| estate.folder(at, module)).collect_vec();
    let verdict = |module: usize| &verdicts[estate.folder(at, module)];
    let is_later = |module: usize| root.later.is_some() || verdict(module).is_later;
    let is_whole = modules.iter().all(|&it| !is_later(it) && verdict(it).faults.is_empty());
    let is_due = is_whole || modules.iter().any(|&it| !verdict(it).pending.is_empty());
    // Read as 0.11, a file for 0.12 is wrong in ways that it is not.
    let is_real =
        |it: &&Finding| it.is_error() && it.rule != Rule::Syntax && (is_whole || it.rule == Rule::Limit);
    let mut upgrade = Upgrade {
        findings: project.findings.iter().filter(is_real).cloned().collect(),
        is_due,
        is_whole,
        moves: renames::moves(graph),
        renamed_variables: renames::variables(graph),
        ..Upgrade::default()
    };
    let mut has_habits = false;
    for &module in &modules {
        // The first root to read the folder has named its files.
        let judge = estate.folders[estate.folder(at, module)].root;
        let is_among = |list: &[LegacyFile], file| {
            list.iter().any(|it| estate.file_number(judge, it.file) == estate.file_number(at, file))
        };
        let (code, Verdict { pending, kept, .. }) = (project.modules[module].files.iter(), verdict(module));
        if is_later(module) {
            upgrade.later_files.extend(code.filter(|&&file| !is_among(pending, file)));
            has_habits |= kept.iter().any(|it| dialect::has_habits(&estate.roots[judge], it));
        } else {
            let own = code.chain(root.variable_files.iter().filter(|_| module == 0));
            upgrade.shared_files.extend(own.filter(|&&file| is_among(kept, file)));
        }
    }
    upgrade.findings.extend(dialect::left_alone(root, has_habits));
    upgrade.findings.extend(dialect::left_for_others(root, &upgrade.shared_files));
    if is_due && root.later.is_none() {
        upgrade.findings.extend(given::findings(root));
    }
    upgrade
}

#[test]
fn one_expression_follows_the_types_of_its_module() {
    let text = r#"
        variable "more" { default = ["b"] }
        locals { more = "${var.more}" }
        resource "random_pet" "a" { count = 1 }
        output "all" { value = ["${list(random_pet.a.id, "x")}", "${local.more}"] }
    "#;
    let (_, project) = crate::load::in_memory(Release::V0_11, &[("main.tf", text)]);
    let code =
        expression(&Graph::new(&project), Release::V0_12, 0, &project.modules[0].config.outputs[0].value);
    assert_eq!(code.unwrap(), r#"concat([random_pet.a[0].id, "x"], local.more)"#);
}
