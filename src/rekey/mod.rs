//! Gives constant keys to a `for_each` whose keys are unknown, with `moved` blocks for the instances that exist.
//!
//! One round takes the first such block, with those that have the same keys. Its readers go on seeing the old keys. The
//! round stands only if the block is no longer blocked, and each state keeps every instance and every value.

mod family;
mod keys;
mod moves;
mod readers;
mod variables;
mod verify;

use std::{collections::BTreeSet, path::PathBuf};

use itertools::Itertools;
use smol_str::SmolStr;

use self::{family::Family, keys::Style};
use crate::{
    address::ObjectId,
    diagnostic::{Edit, apply_edits},
    eval::{EvalContext, FirstRun, Sink},
    graph::Graph,
    load::{LoadError, Project, Request},
    migrate::tidy_for,
    rewrite::{self, Texts},
    state::State,
};

pub(crate) struct Root<'a> {
    pub(crate) request: &'a Request,
    pub(crate) project: &'a Project,
    /// That of each workspace in which something may be live.
    pub(crate) states: Vec<(SmolStr, State)>,
}

#[derive(Default)]
pub(crate) struct Rekeyed {
    pub(crate) texts: Texts,
    /// By root, the addresses of the blocks that have new keys.
    pub(crate) cured: BTreeSet<(usize, String)>,
    /// The same for those that keep theirs, with the reason.
    pub(crate) left: Vec<(usize, String, String)>,
    pub(crate) moves: usize,
}

/// Why a block keeps its keys.
type Attempt<T> = Result<T, String>;

/// `other_reader` names a root outside the run that reads the file with this real path. It tries `most` blocks.
pub(crate) fn rekey(
    roots: &[Root],
    other_reader: &dyn Fn(&PathBuf) -> Option<String>,
    most: usize,
) -> Result<Rekeyed, LoadError> {
    let (mut result, mut tried) = (Rekeyed::default(), BTreeSet::new());
    for (at, root) in roots.iter().enumerate() {
        while tried.len() < most {
            let project = root.read(&result.texts, root.request, State::default())?;
            let graph = Graph::new(&project);
            let is_new = |it: &ObjectId| !tried.contains(&(at, graph.address(*it)));
            let Some(object) = blocked(&graph).into_iter().find(is_new) else { break };
            tried.insert((at, graph.address(object)));
            let attempt = |style| round(roots, &graph, object, style, &result.texts, other_reader);
            match attempt(Style::Names).or_else(|_| attempt(Style::Positions)) {
                Ok(round) => {
                    result.texts = round.texts;
                    result.cured.extend(round.cured);
                    result.moves += round.moves;
                }
                Err(reason) => result.left.push((at, graph.address(object), reason)),
            }
        }
    }
    result.left.retain(|(root, address, _)| !result.cured.contains(&(*root, address.clone())));
    Ok(result)
}

impl Root<'_> {
    pub(crate) fn read(&self, texts: &Texts, request: &Request, state: State) -> Result<Project, LoadError> {
        let request = Request { release: Some(self.project.release), ..request.clone() };
        Ok(Project { state, ..rewrite::reread(request, self.project, texts)? })
    }
}

/// The blocks whose keys are sure to be unknown, each after those that it depends on.
fn blocked(graph: &Graph) -> Vec<ObjectId> {
    let context = EvalContext::new(graph);
    let first = FirstRun::new(&context);
    let blockers = first
        .run
        .blockers()
        .chain(first.refused())
        .filter(|it| matches!(it.sink, Sink::ForEach | Sink::UntypedSet) && it.is_certain());
    graph.in_order(&blockers.map(|it| it.object).collect())
}

fn round(
    roots: &[Root],
    graph: &Graph,
    object: ObjectId,
    style: Style,
    before: &Texts,
    other_reader: &dyn Fn(&PathBuf) -> Option<String>,
) -> Attempt<Rekeyed> {
    let family = Family::of(graph, object)?;
    if let Some(test) = family.test_that_reads_a_key() {
        return Err(format!("{test} reads an instance by its key"));
    }
    let keyed =
        keys::constant(&family, style).ok_or("tfstage finds no constant key for each of its elements")?;
    let (edits, old_keys) = readers::edits(&family, keyed)?;
    let mut round = Rekeyed { texts: with_edits(graph.project, before, &edits)?, ..Rekeyed::default() };
    let changed = edits.iter().map(|it| graph.project.files.key(it.span.file)).unique().collect_vec();
    if let Some(other) = changed.iter().find_map(other_reader) {
        return Err(format!(
            "{other} reads the same code, and needs its own `moved` blocks: use --recursive"
        ));
    }
    let change = verify::Change { before, place: family.place(), old_keys };
    for (at, root) in roots.iter().enumerate() {
        let code = root.project.modules.iter().flat_map(|it| it.files.iter()).unique();
        if code.into_iter().any(|&it| changed.contains(&root.project.files.key(it))) {
            let (cured, moves) = change.carry_out(root, &mut round.texts)?;
            round.cured.extend(cured.into_iter().map(|it| (at, it)));
            round.moves += moves;
        }
    }
    Ok(round)
}

fn with_edits(project: &Project, before: &Texts, edits: &[Edit]) -> Attempt<Texts> {
    let (files, mut texts) = (&project.files, before.clone());
    for (path, edits) in edits.iter().unique().into_group_map_by(|it| files.key(it.span.file)) {
        let old = &files.sources.file(edits[0].span.file).text;
        let new = apply_edits(old, edits).map_err(|_| "it is read in a place that needs two edits")?;
        // A line that we add ends as the others do.
        let new = if old.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new };
        texts.insert(path, tidy_for(&new, project.release));
    }
    Ok(texts)
}
