//! Writes the moves of one root, and holds the result against the code before, in memory.

use std::sync::Arc;

use itertools::Itertools;

use super::{Attempt, Root, family::Place, moves, variables};
use crate::{
    address::ObjectId,
    diagnostic::Finding,
    eval::{Action, EvalContext, FirstRun, Run, Sink, Symbols},
    graph::Graph,
    load::{Project, Request},
    release::Construct,
    rewrite::{Pair, Texts},
    source::FileId,
    state::State,
    syntax::modern::{self, TokenKind},
};

pub(super) struct Change<'a> {
    pub(super) before: &'a Texts,
    pub(super) place: Place,
    pub(super) old_keys: String,
}

impl Change<'_> {
    /// Adds the root's `moved` blocks to `texts`. Gives the addresses that have new keys, and how many blocks it took.
    pub(super) fn carry_out(&self, root: &Root, texts: &mut Texts) -> Attempt<(Vec<String>, usize)> {
        let read = |texts: &Texts, request: &Request, state: &State| {
            root.read(texts, request, state.clone()).map_err(|it| it.to_string())
        };
        let (own, none) = (root.request, &State::default());
        let (old, new) = (read(self.before, own, none)?, read(texts, own, none)?);
        let cured = self.is_cured(&old, &new)?;
        // A state of our own tries the rewrite where nothing is live yet.
        let applied = {
            let graph = Graph::new(&old);
            let context = with_symbols(&graph);
            Run::settled(&context).plan.as_state()
        };
        let moves_in = |request: &Request, state: &State, has_symbols: bool| {
            let project = read(texts, request, state)?;
            let graph = Graph::new(&project);
            let context = if has_symbols { with_symbols(&graph) } else { EvalContext::new(&graph) };
            moves::in_state(&context, &self.members(&graph), &self.old_keys)
        };
        match moves_in(own, &applied, true).and_then(|it| moves::blocks(it.all)) {
            Ok(blocks) => keeps_all(
                &read(self.before, own, &applied)?,
                &read(&self.with_moves(&new, texts, &blocks), own, &applied)?,
                true,
            )?,
            Err(reason) if reason.starts_with("two") => {
                return Err("two of its elements may be equal, and now give one instance".into());
            }
            Err(_) => {}
        }
        let (mut moves, mut requests) = (Vec::new(), Vec::new());
        for (workspace, state) in &root.states {
            let (request, found) = variables::agreed(root, workspace, |it| moves_in(it, state, false))?;
            let project = read(texts, &request, none)?;
            if let Some(home) = self.home(&project) {
                variables::keep_secrets(&project, home, &found)?;
            }
            moves.extend(found);
            requests.push((request, state));
        }
        let blocks = moves::blocks(moves)?;
        if !blocks.is_empty() && !root.project.release.takes(Construct::Moved) {
            return Err(format!(
                "{} has no `moved` blocks to keep its instances",
                root.project.release.series()
            ));
        }
        *texts = self.with_moves(&new, texts, &blocks);
        for (request, state) in &requests {
            keeps_all(&read(self.before, request, state)?, &read(texts, request, state)?, false)?;
        }
        Ok((cured, blocks.len()))
    }

    /// Under every call of their module.
    fn members(&self, graph: &Graph) -> Vec<ObjectId> {
        let project = graph.project;
        let is_home = |module: &usize| {
            project.modules[*module].files.iter().any(|&it| project.files.key(it) == self.place.file)
        };
        let objects = (0..project.modules.len()).filter(is_home).flat_map(|it| graph.objects_of(it));
        objects
            .filter(|&it| graph[it].repetition().is_some() && self.place.names.contains(&graph[it].name()))
            .collect()
    }

    /// From nothing, no member is blocked, and nothing else is newly blocked or wrong.
    fn is_cured(&self, old: &Project, new: &Project) -> Attempt<Vec<String>> {
        let (original, result) = (Graph::new(old), Graph::new(new));
        let is_broken = |project: &Project, graph: &Graph| {
            project.findings.iter().any(Finding::is_error)
                || graph.has_cycle()
                || !graph.undeclared.is_empty()
        };
        if is_broken(new, &result) || comments(new) < comments(old) {
            return Err("the rewrite would break the code around it, or lose a comment".into());
        }
        let (before, after) = (EvalContext::new(&original), EvalContext::new(&result));
        let (before, after) = (FirstRun::new(&before), FirstRun::new(&after));
        let members = self.members(&result);
        let is_repetition = |sink: &Sink| matches!(sink, Sink::ForEach | Sink::UntypedSet);
        if after
            .run
            .blockers()
            .chain(after.refused())
            .any(|it| members.contains(&it.object) && is_repetition(&it.sink))
        {
            return Err("how many elements it has is unknown too".into());
        }
        let failed = before.run.failures().map(|it| original.address(it.object)).collect_vec();
        match after.run.failures().find(|it| !failed.contains(&result.address(it.object))) {
            Some(failure) => Err(format!("{} would fail with the new keys", result.address(failure.object))),
            None => Ok(members.into_iter().map(|it| result.address(it)).collect()),
        }
    }

    /// The root's file that holds the block, or the call that leads to it.
    fn home(&self, project: &Project) -> Option<FileId> {
        let graph = Graph::new(project);
        let member = *self.members(&graph).first()?;
        Some(graph[graph.calls_around(graph[member].module).last().unwrap_or(member)].span().file)
    }

    fn with_moves(&self, project: &Project, texts: &Texts, blocks: &[String]) -> Texts {
        let mut texts = texts.clone();
        if let Some(file) = self.home(project).filter(|_| !blocks.is_empty()) {
            let path = project.files.key(file);
            let text = texts.get(&path).unwrap_or(&project.files.sources.file(file).text);
            let added = format!("\n\n{}\n", blocks.join("\n\n"));
            let added = if text.contains("\r\n") { added.replace('\n', "\r\n") } else { added };
            let text = text.trim_end().to_owned() + &added;
            texts.insert(path, text);
        }
        texts
    }
}

fn with_symbols<'g>(graph: &'g Graph<'g>) -> EvalContext<'g> {
    let mut context = EvalContext::new(graph);
    context.symbols = Some(Arc::new(Symbols::new(graph.ids().map(|it| graph.address(it)).collect(), None)));
    context
}

fn comments(project: &Project) -> usize {
    let files = project.modules.iter().flat_map(|it| it.files.iter()).unique();
    let tokens = files.filter_map(|&it| modern::tokens(&project.files.sources.file(it).text)).flatten();
    tokens.filter(|it| it.kind == TokenKind::Comment).count()
}

/// Whether the plan against their state only moves, and every argument and output has its value.
fn keeps_all(old: &Project, new: &Project, has_symbols: bool) -> Attempt<()> {
    if let Some(fault) = new.findings.iter().find(|it| it.is_error()) {
        return Err(format!("its `moved` blocks would be refused: {}", fault.message));
    }
    let (original, result) = (Graph::new(old), Graph::new(new));
    let destroyed = |graph: &Graph| {
        let context = if has_symbols { with_symbols(graph) } else { EvalContext::new(graph) };
        let changes = FirstRun::new(&context).state().changes;
        changes
            .iter()
            .filter(|it| it.is_certain || it.action == Action::Delete)
            .map(|it| it.address.without_keys().to_string())
            .counts()
    };
    let before = destroyed(&original);
    if let Some((address, _)) =
        destroyed(&result).into_iter().sorted().find(|(it, count)| before.get(it) < Some(count))
    {
        return Err(format!("the plan would then change {address}"));
    }
    let mut pair = Pair::new(&original, &result, |it| original.address(it));
    (pair.is_rekeyed, pair.lead) = (true, "the new keys would change".into());
    pair.differences(|_| false).into_iter().next().map_or(Ok(()), |it| Err(it.message))
}
