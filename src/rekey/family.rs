//! The blocks of one module that have the same keys, and so get the same new ones.

use std::path::PathBuf;

use itertools::Itertools;

use super::Attempt;
use crate::{
    address::ObjectId,
    config::Repetition,
    graph::{Graph, Kind, Referent},
    source::Span,
    syntax::{Expr, ExprKind, File, Item, Name},
};

pub(super) struct Family<'a> {
    pub(super) graph: &'a Graph<'a>,
    pub(super) module: usize,
    /// The `for_each` that makes the keys.
    pub(super) each: &'a Expr,
    /// The first is the blocked one.
    pub(super) members: Vec<Member<'a>>,
    /// The files of the module, as they are written.
    pub(super) trees: Vec<File>,
}

pub(super) struct Member<'a> {
    pub(super) object: ObjectId,
    pub(super) each: &'a Expr,
    pub(super) tie: Tie<'a>,
}

pub(super) enum Tie<'a> {
    /// Its `for_each` is the same code.
    Twin,
    /// It repeats over another member, perhaps in a `for` that has this name for the key.
    Follower(Option<&'a Name>),
}

/// The same in every root that calls the module.
pub(super) struct Place {
    pub(super) file: PathBuf,
    /// Those of the members, within their module.
    pub(super) names: Vec<String>,
}

impl<'a> Family<'a> {
    pub(super) fn of(graph: &'a Graph<'a>, object: ObjectId) -> Attempt<Self> {
        let (module, files) = (graph[object].module, &graph.project.files);
        let loaded = &graph.project.modules[module];
        if loaded.downloaded {
            return Err("its module is downloaded, so the edit belongs in its source".into());
        }
        if loaded.files.iter().any(|&it| files.is_json(it, graph.project.release) || files.is_linked(it)) {
            return Err("its module has a JSON file or a link".into());
        }
        let each_of = |it: ObjectId| {
            if let Repetition::ForEach(each) = graph[it].repetition()? { Some(each) } else { None }
        };
        let each = each_of(object).ok_or("it has no for_each")?;
        let trees = loaded
            .files
            .iter()
            .filter_map(|&it| files.parse_configuration(it, graph.project.release).ok())
            .collect();
        let mut family =
            Self { graph, module, each, members: vec![Member { object, each, tie: Tie::Twin }], trees };
        for other in graph.in_order(&graph.objects_of(module).filter(|&it| it != object).collect()) {
            let Some(own) = each_of(other) else { continue };
            let is_twin =
                family.text(own.span).split_whitespace().eq(family.text(each.span).split_whitespace());
            let tie = match &own.kind {
                _ if is_twin => Tie::Twin,
                _ if family.member_at(own).is_some() => Tie::Follower(None),
                ExprKind::For(over) if family.member_at(&over.head.collection).is_some() && !over.groups => {
                    match (&over.head.key, &over.key) {
                        (Some(name), Some(key)) if family.text(key.span) == name.text => {
                            Tie::Follower(Some(name))
                        }
                        _ => continue,
                    }
                }
                _ => continue,
            };
            family.members.push(Member { object: other, each: own, tie });
        }
        Ok(family)
    }

    pub(super) fn text(&self, span: Span) -> &'a str {
        self.graph.project.files.sources.text(span)
    }

    /// The member that `expr` names as a whole.
    pub(super) fn member_at(&self, expr: &Expr) -> Option<ObjectId> {
        let ExprKind::Reference(reference) = &expr.kind else { return None };
        match self.graph.resolve(self.module, reference).ok()? {
            (Referent::Resource(object) | Referent::Module(object), []) => {
                Some(object).filter(|it| self.has(*it))
            }
            _ => None,
        }
    }

    pub(super) fn has(&self, object: ObjectId) -> bool {
        self.members.iter().any(|it| it.object == object)
    }

    /// The top-level blocks of the module.
    pub(super) fn blocks(&self) -> impl Iterator<Item = &crate::syntax::Block> {
        self.trees
            .iter()
            .flat_map(|it| &it.body.items)
            .filter_map(|it| if let Item::Block(block) = it { Some(block) } else { None })
    }

    /// The last word of a member's address.
    pub(super) fn label(&self, object: ObjectId) -> &'a str {
        match self.graph[object].kind {
            Kind::Resource(it) => &it.name.name,
            Kind::Call(it, _) => &it.name,
            _ => "",
        }
    }

    /// A file of `terraform test`, in the module's folder or in `tests` there.
    pub(super) fn test_that_reads_a_key(&self) -> Option<String> {
        let (files, Place { file, names }) = (&self.graph.project.files, self.place());
        let folders = [file.with_file_name(""), file.with_file_name("tests")];
        let all = folders.iter().flat_map(std::fs::read_dir).flatten().flatten().map(|it| it.path()).sorted();
        let mut tests = all.filter(|it| {
            [".tftest.hcl", ".tofutest.hcl"].iter().any(|end| it.to_string_lossy().ends_with(end))
        });
        let reads = |text: &str| {
            names
                .iter()
                .any(|name| text.contains(&format!("{name}[")) || text.contains(&format!("keys({name})")))
        };
        let test = tests.find(|it| files.add(it).is_ok_and(|it| reads(&files.sources.file(it).text)))?;
        Some(files.shown_path(&test).display().to_string())
    }

    pub(super) fn place(&self) -> Place {
        let names = self.members.iter().map(|it| self.graph[it.object].name()).collect_vec();
        Place { file: self.graph.project.files.key(self.each.span.file), names }
    }
}
