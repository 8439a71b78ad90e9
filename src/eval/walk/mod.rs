//! One pass over the graph in dependency order, which works out what each object is at that point.
//!
//! Unlike Terraform, a walk goes on past a blocked object, as if its count were some known number.
//! So one walk finds the obstacles that an earlier one would hide.

mod body;
mod change;
mod console;
mod data;
mod import;
mod instance;
mod legacy_reference;
mod loose_type;
mod manifest;
mod module;
mod notes;
mod outcome;
mod place;
mod planned;
mod provider;
mod provider_facts;
mod provisioner;
mod reference;
mod repetition;
mod resource;
mod secret;
mod shape;
mod stale_entry;
mod template_file;
mod variable;
mod worked_out;

use std::{cell::RefCell, ops::Range, sync::atomic::AtomicUsize};

pub(crate) use console::Console;
pub(crate) use legacy_reference::Access;
pub(super) use manifest::is_involved as involves_manifests;
use module::ModuleCopy;
use notes::Notes;
pub(crate) use notes::RenderedTemplate;
use outcome::{Outcome, collapsed};
pub(crate) use place::Place;
pub(crate) use planned::{Action, Change};
pub(crate) use provisioner::EmptyInline;
use rayon::prelude::*;
use resource::Expanded;

use super::{Progress, World};
use crate::{
    address::{Key, ModuleInstance, ObjectId},
    graph::Objects,
    value::{Opaque, Trace, Value},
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
    pub(crate) world: &'w World<'w>,
    phase: Phase,
    progress: Progress,
    /// What a refresh of an empty state visits.
    selected: Option<Objects>,
    /// For each module, its instances.
    copies: Vec<Vec<ModuleCopy>>,
    /// For each object that was visited, where its outcomes start: one for each copy of its module.
    starts: Vec<Option<u32>>,
    outcomes: Vec<Outcome>,
    /// How many instances it has met, for the limit on them.
    instances: AtomicUsize,
    pub(crate) notes: Notes,
}

/// How many objects a thread takes at a time. A level with no more is not worth sharing.
const BATCH: usize = 16;

impl<'w> Walk<'w> {
    pub(super) fn new(
        world: &'w World<'w>,
        phase: Phase,
        progress: Progress,
        selected: Option<Objects>,
    ) -> Self {
        let mut copies = vec![Vec::new(); world.project.modules.len()];
        if let Some(root) = copies.first_mut() {
            root.push(ModuleCopy::root());
        }
        Self {
            world,
            phase,
            progress,
            selected,
            copies,
            starts: vec![None; world.graph.len()],
            outcomes: Vec::new(),
            instances: AtomicUsize::new(0),
            notes: Notes::default(),
        }
    }

    /// `earlier` is the walk before this one in the same run.
    pub(super) fn visit(mut self, objects: &Objects, earlier: Option<&Self>) -> Self {
        let graph = self.world.graph;
        // No object of a level reads another, so threads can share it and give the same result.
        for level in graph.in_order(objects).chunk_by(|&a, &b| graph.depth(a) == graph.depth(b)) {
            let batches: Vec<_> =
                level.par_chunks(BATCH).with_max_len(1).map(|batch| self.evaluate(batch, earlier)).collect();
            for (batch, (outcomes, notes)) in level.chunks(BATCH).zip(batches) {
                self.record(batch, outcomes);
                self.notes.append(notes);
            }
        }
        let unserved = manifest::unserved_kinds(&self, &self.notes.manifests);
        self.notes.obstacles.extend(unserved);
        self
    }

    /// An outcome for each object in each copy of its module.
    fn evaluate(&self, objects: &[ObjectId], earlier: Option<&Self>) -> (Vec<Outcome>, Notes) {
        let notes = RefCell::default();
        let outcomes = objects.iter().flat_map(|&object| self.places(object)).map(|place| {
            let notes = (!self.world.graph.is_pruned(place.object)).then_some(&notes);
            let place = Place { earlier, notes, ..place };
            place.outcome().unwrap_or_else(|fault| {
                place.fail(fault);
                Outcome::Failed
            })
        });
        (outcomes.collect(), notes.take())
    }

    fn record(&mut self, objects: &[ObjectId], outcomes: Vec<Outcome>) {
        let (graph, mut outcomes) = (self.world.graph, outcomes.into_iter());
        for &object in objects {
            let module = graph[object].module;
            self.starts[object.index()] = Some(self.outcomes.len() as u32);
            for (copy, mut outcome) in outcomes.by_ref().take(self.copies[module].len()).enumerate() {
                if let (Outcome::Call(called), Some(child)) = (&mut outcome, graph.child_of(object)) {
                    let parent = self.copies[module][copy].clone();
                    called.add_copies(&graph[object], &parent, copy, &mut self.copies[child]);
                }
                self.outcomes.push(outcome);
            }
        }
    }

    /// `None` where the object has not been visited, or its module has no such instance.
    fn outcome(&self, object: ObjectId, copy: usize) -> Option<&Outcome> {
        let start = self.starts[object.index()].filter(|_| self.copies_of(object).contains(&copy))?;
        self.outcomes.get(start as usize + copy)
    }

    fn selects(&self, object: ObjectId) -> bool {
        self.selected.as_ref().is_none_or(|selected| selected.contains(object))
    }

    /// The copies of the module that `object` is in.
    fn copies_of(&self, object: ObjectId) -> Range<usize> {
        0..self.copies[self.world.graph[object].module].len()
    }

    fn expansion(&self, object: ObjectId, copy: usize) -> Option<&Expanded> {
        match self.outcome(object, copy)? {
            Outcome::Resource(expanded) => Some(expanded),
            _ => None,
        }
    }

    fn expansions(&self, object: ObjectId) -> impl Iterator<Item = &Expanded> {
        self.copies_of(object).filter_map(move |copy| self.expansion(object, copy))
    }

    /// The instances of a module.
    pub(crate) fn module_instances(&self, module: usize) -> impl Iterator<Item = &ModuleInstance> {
        self.copies[module].iter().map(|copy| &copy.address)
    }

    /// Whether applying would change a managed resource, or read a data source.
    pub(crate) fn has_change(&self, resource: ObjectId) -> bool {
        self.expansions(resource).any(|expanded| expanded.change.is_some())
    }

    /// The unknown arguments for which a data source is not read, where its instances are known.
    pub(crate) fn deferral_of(&self, source: ObjectId) -> Option<Trace> {
        let expanded = self.expansions(source).find(|it| it.members.blocked_by.is_none())?;
        Some(
            expanded
                .change
                .clone()?
                .and(&expanded.members.vague.as_deref().map(Opaque::certainty).unwrap_or_default()),
        )
    }

    /// The arguments of each instance, where we know which instances there are.
    pub(crate) fn arguments_of(&self, resource: ObjectId) -> Option<Vec<Value>> {
        let expanded = self.expansions(resource).next().filter(|it| it.members.vague.is_none())?;
        Some(expanded.instances.iter().map(|instance| Value::Map(instance.arguments.clone())).collect())
    }

    /// The key of each instance, in any instance of its module.
    pub(crate) fn keys_of(&self, resource: ObjectId) -> impl Iterator<Item = &Key> {
        self.expansions(resource).flat_map(|expanded| &expanded.members.list).map(|member| &member.key)
    }

    pub(crate) fn has_instances(&self, resource: ObjectId) -> bool {
        self.expansions(resource).any(|expanded| !expanded.instances.is_empty())
    }

    /// Whether it has a change whatever we were not shown, which may leave it with no instances.
    pub(crate) fn surely_changes(&self, resource: ObjectId) -> bool {
        self.expansions(resource)
            .any(|it| it.members.vague.is_none() && it.change.as_ref().is_some_and(Trace::is_certain))
    }

    /// Where the expressions of an object are evaluated, for each instance of its module.
    pub(crate) fn places(&self, object: ObjectId) -> impl Iterator<Item = Place<'_>> {
        self.copies_of(object).map(move |copy| Place::new(self, object, copy))
    }
}
