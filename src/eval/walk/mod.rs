//! One pass over the graph in dependency order, which works out what each object is at that point.
//!
//! Unlike Terraform, a walk goes on past a blocked object, as if its count were some known number.
//! So one walk finds the blockers that an earlier one would hide.

mod body;
mod certificate;
mod change;
mod comparison;
mod console;
mod data;
mod evaluated;
mod expansion;
mod final_plan;
mod import;
mod instance;
mod instance_scope;
mod legacy_reference;
mod loose_type;
mod manifest;
mod memo;
mod module;
mod notes;
mod planned;
mod provider;
mod provisioner;
mod reference;
mod repetition;
mod resource;
mod reuse;
mod secret;
mod shape;
mod spelling;
mod stale_entry;
mod tags;
mod template_file;
mod unset;
mod validation;
mod variable;
mod worked_out;

use std::{
    cell::RefCell,
    ops::Range,
    sync::{Arc, OnceLock, atomic::AtomicUsize},
};

pub(crate) use console::Console;
use evaluated::collapsed;
use expansion::ExpandedModule;
pub(crate) use instance_scope::InstanceScope;
pub(crate) use legacy_reference::Access;
use notes::Notes;
pub(crate) use notes::RenderedTemplate;
pub(crate) use planned::{Action, Change};
use rayon::prelude::*;
use resource::ExpandedResource;
pub(crate) use reuse::Base;

use super::{EvalContext, SimulatedState};
use crate::{
    address::{Key, ModuleInstance, ObjectId},
    graph::Objects,
    value::{Map, Opaque, Trace, Value},
};

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Phase {
    Validate,
    Refresh,
    Plan,
    /// Matters only for the outputs of a stage.
    Apply,
}

pub(crate) struct Walk<'w> {
    pub(crate) context: &'w EvalContext<'w>,
    phase: Phase,
    simulated: SimulatedState,
    /// What a refresh of an empty state visits.
    selected: Option<Objects>,
    /// For each module, its instances.
    copies: Vec<Vec<ExpandedModule>>,
    /// For each object that was visited, where its results start: one for each copy of its module.
    starts: Vec<Option<u32>>,
    results: Vec<Evaluated>,
    /// How many instances it has met, for the limit on them.
    instances: AtomicUsize,
    memo: memo::Memo,
    pub(crate) notes: Notes,
}

/// What an object comes to, in one instance of its module.
#[derive(Clone)]
enum Evaluated {
    Failed,
    /// Of a variable, local or output, and the settings of a provider.
    Value(Value),
    Resource(Arc<ExpandedResource>),
    Call(Arc<module::Called>),
    /// All its outputs as one value, once something reads that.
    WholeModule(Arc<OnceLock<Value>>),
    Import(Arc<import::Imported>),
}

/// How many objects a thread takes at a time. A level with no more is not worth sharing.
const BATCH: usize = 16;

impl<'w> Walk<'w> {
    pub(super) fn new(
        context: &'w EvalContext<'w>,
        phase: Phase,
        simulated: SimulatedState,
        selected: Option<Objects>,
    ) -> Self {
        let mut copies = vec![Vec::new(); context.project.modules.len()];
        if let Some(root) = copies.first_mut() {
            root.push(ExpandedModule::root());
        }
        Self {
            context,
            phase,
            simulated,
            selected,
            copies,
            starts: vec![None; context.graph.len()],
            results: Vec::new(),
            instances: AtomicUsize::new(0),
            memo: memo::Memo::default(),
            notes: Notes::default(),
        }
    }

    /// `earlier` is the walk before this one in the same run.
    pub(super) fn visit(self, objects: &Objects, earlier: Option<&Self>) -> Self {
        self.visit_after(objects, earlier, None)
    }

    /// The same, with what has not changed taken from `base`.
    pub(super) fn visit_after(
        mut self,
        objects: &Objects,
        earlier: Option<&Self>,
        base: Option<Base>,
    ) -> Self {
        let graph = self.context.graph;
        let mut reuse = base.map(reuse::Reuse::new);
        // No object of a level reads another, so threads can share it and give the same result.
        for level in graph.in_order(objects).chunk_by(|&a, &b| graph.depth(a) == graph.depth(b)) {
            let rest = reuse.as_mut().map(|it| it.take_unchanged(&mut self, level));
            let level = rest.as_deref().unwrap_or(level);
            let batches: Vec<_> = match level.len() {
                0 => continue,
                1..=BATCH => vec![self.evaluate(level, earlier)],
                _ => level
                    .par_chunks(BATCH)
                    .with_max_len(1)
                    .map(|batch| self.evaluate(batch, earlier))
                    .collect(),
            };
            for (batch, (results, notes)) in level.chunks(BATCH).zip(batches) {
                self.record(batch, results);
                self.notes.append(notes);
            }
            if let Some(it) = &mut reuse {
                it.compare(&self, level);
            }
        }
        reuse.inspect(|it| it.add_notes(&mut self));
        let unserved = manifest::unserved_kinds(&self, &self.notes.manifests);
        self.notes.blockers.extend(unserved);
        self
    }

    /// A result for each object in each copy of its module.
    fn evaluate(&self, objects: &[ObjectId], earlier: Option<&Self>) -> (Vec<Evaluated>, Notes) {
        let notes = RefCell::default();
        let results = objects.iter().flat_map(|&object| self.scopes(object)).map(|scope| {
            let notes = (!self.context.graph.is_pruned(scope.object)).then_some(&notes);
            let scope = InstanceScope { earlier, notes, ..scope };
            scope.evaluated().unwrap_or_else(|fault| {
                scope.fail(fault);
                Evaluated::Failed
            })
        });
        (results.collect(), notes.take())
    }

    fn record(&mut self, objects: &[ObjectId], results: Vec<Evaluated>) {
        let (graph, mut results) = (self.context.graph, results.into_iter());
        for &object in objects {
            let module = graph[object].module;
            self.starts[object.index()] = Some(self.results.len() as u32);
            for (copy, mut evaluated) in results.by_ref().take(self.copies[module].len()).enumerate() {
                if let (Evaluated::Call(called), Some(child)) = (&mut evaluated, graph.child_of(object))
                    && let Some(called) = Arc::get_mut(called)
                {
                    let parent = self.copies[module][copy].clone();
                    called.add_copies(&graph[object], &parent, copy, &mut self.copies[child]);
                }
                self.results.push(evaluated);
            }
        }
    }

    /// `None` where the object has not been visited, or its module has no such instance.
    fn evaluated(&self, object: ObjectId, copy: usize) -> Option<&Evaluated> {
        let start = self.starts[object.index()].filter(|_| self.copies_of(object).contains(&copy))?;
        self.results.get(start as usize + copy)
    }

    fn selects(&self, object: ObjectId) -> bool {
        self.selected.as_ref().is_none_or(|selected| selected.contains(object))
    }

    /// The copies of the module that `object` is in.
    fn copies_of(&self, object: ObjectId) -> Range<usize> {
        0..self.copies[self.context.graph[object].module].len()
    }

    fn expanded_resource(&self, object: ObjectId, copy: usize) -> Option<&ExpandedResource> {
        match self.evaluated(object, copy)? {
            Evaluated::Resource(expanded) => Some(expanded),
            _ => None,
        }
    }

    fn expanded_resources(&self, object: ObjectId) -> impl Iterator<Item = &ExpandedResource> {
        self.copies_of(object).filter_map(move |copy| self.expanded_resource(object, copy))
    }

    /// Each template of the user's own code that it has rendered.
    pub(crate) fn templates(&self) -> impl Iterator<Item = &RenderedTemplate> {
        let own = self.notes.templates.iter().filter(|it| self.context.is_editable(it.object));
        itertools::Itertools::unique_by(own, |it| it.template.span)
    }

    /// The instances of a module.
    pub(crate) fn module_instances(&self, module: usize) -> impl Iterator<Item = &ModuleInstance> {
        self.copies[module].iter().map(|copy| &copy.address)
    }

    /// Whether applying would change a managed resource, or read a data source.
    pub(crate) fn has_change(&self, resource: ObjectId) -> bool {
        self.expanded_resources(resource).any(|expanded| expanded.change.is_some())
    }

    /// The same, but for a resource that only loses instances, whose arguments no apply reads.
    pub(crate) fn applies_body(&self, resource: ObjectId) -> bool {
        self.expanded_resources(resource).any(|it| it.change.is_some() && !it.only_deletes)
    }

    /// The unknown arguments for which a data source is not read, where its instances are known.
    pub(crate) fn deferral_of(&self, source: ObjectId) -> Option<Trace> {
        let expanded = self.expanded_resources(source).find(|it| it.expansion.blocked_by.is_none())?;
        Some(
            expanded
                .change
                .clone()?
                .and(&expanded.expansion.vague.as_deref().map(Opaque::certainty).unwrap_or_default()),
        )
    }

    /// The arguments of each instance, where we know which instances there are.
    pub(crate) fn arguments_of(&self, resource: ObjectId) -> Option<Vec<Value>> {
        let mut all = self.expanded_resources(resource).peekable();
        let is_known = all.peek().is_some() && all.all(|it| it.expansion.vague.is_none());
        is_known.then(|| self.instance_arguments(resource).cloned().map(Value::Map).collect())
    }

    /// The managed instances whose keys we know, with all that we know of each.
    pub(crate) fn as_state(&self) -> crate::state::State {
        let (graph, mut state) = (self.context.graph, crate::state::State::default());
        for scope in graph
            .ids()
            .filter(|&it| graph[it].is(crate::address::Mode::Managed))
            .flat_map(|it| self.scopes(it))
        {
            let module = &scope.expanded_module().address;
            let expanded = self
                .expanded_resource(scope.object, scope.copy)
                .filter(|it| it.expansion.vague.is_none() && module.is_exact());
            let Some((expanded, resource)) = expanded.zip(graph[scope.object].resource()) else { continue };
            let instances = expanded
                .expansion
                .list
                .iter()
                .zip(&expanded.instances)
                .map(|(member, it)| (member.key.clone(), it.as_stored()));
            state.resources.insert((module.clone(), resource.name.clone()), instances.collect());
        }
        state
    }

    /// The arguments of each instance, in any instance of its module.
    pub(crate) fn instance_arguments(&self, resource: ObjectId) -> impl Iterator<Item = &Map> {
        self.expanded_resources(resource).flat_map(|it| &it.instances).map(|it| &it.arguments)
    }

    /// The key of each instance, in any instance of its module.
    pub(crate) fn keys_of(&self, resource: ObjectId) -> impl Iterator<Item = &Key> {
        self.expanded_resources(resource)
            .flat_map(|expanded| &expanded.expansion.list)
            .map(|member| &member.key)
    }

    pub(crate) fn has_instances(&self, resource: ObjectId) -> bool {
        self.expanded_resources(resource).any(|expanded| !expanded.instances.is_empty())
    }

    /// Whether its body is applied whatever we were not shown, which may leave it with no instances.
    pub(crate) fn surely_changes(&self, resource: ObjectId) -> bool {
        self.expanded_resources(resource).any(|it| {
            it.expansion.vague.is_none()
                && !it.only_deletes
                && it.change.as_ref().is_some_and(Trace::is_certain)
        })
    }

    /// Where the expressions of an object are evaluated, for each instance of its module.
    pub(crate) fn scopes(&self, object: ObjectId) -> impl Iterator<Item = InstanceScope<'_>> {
        self.copies_of(object).map(move |copy| InstanceScope::new(self, object, copy))
    }
}
