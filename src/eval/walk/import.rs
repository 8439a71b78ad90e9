//! An `import` block: which instances it brings into the state.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::{SmolStr, ToSmolStr};

use super::{Evaluated, InstanceScope, expansion::Member};
use crate::{
    address::Key,
    config::Import,
    eval::{EvalResult, Scope, Sink},
    syntax::{Step, StepKind},
    value::{Certainty, Type, Value, convert::convert},
};

#[derive(Default)]
pub(super) struct Imported {
    /// The keys in the address of each instance, unless we do not know them all.
    instances: Option<FxHashSet<Vec<SmolStr>>>,
    /// The plan has to ask the provider for them.
    is_pending: bool,
}

impl InstanceScope<'_> {
    pub(super) fn import(&self, import: &Import) -> EvalResult<Imported> {
        let Some(target) = self.graph().imported_by(self.object) else { return Ok(Imported::default()) };
        let is_done = self.walk.simulated.applied.contains(target) || self.walk.context.is_stored(target);
        let each = import.for_each.as_ref().map(|each| self.evaluate(each)).transpose()?;
        let is_refused =
            |it: &&Value| matches!(it, Value::Unknown(_)) || self.release().imports_need_known_values();
        if let (Some(trace), Some(expr)) =
            (each.iter().find(is_refused).and_then(Value::trace), &import.for_each)
        {
            self.obstruct(Sink::ForEach, expr.span, trace, &Certainty::Certain);
            return Ok(Imported::default());
        }
        let expansion = each.as_ref().map_or(vec![Member::ONLY], Member::of_collection);
        for member in &expansion {
            let scope = self.of_member(member);
            if let Some(trace) = scope.evaluate(&import.id)?.trace() {
                scope.obstruct(Sink::ImportId, import.id.span, trace, &Certainty::Certain);
            }
        }
        let keys = |member| {
            let indexes = import.to.reference.steps.iter().filter(|step| step.attribute().is_none());
            indexes.map(|step| self.of_member(member).written_key(step)).collect()
        };
        Ok(Imported {
            instances: expansion.iter().map(keys).collect(),
            is_pending: !is_done && !expansion.is_empty(),
        })
    }

    fn written_key(&self, step: &Step) -> Option<SmolStr> {
        let StepKind::Index(key) = &step.kind else { return text_of(&step.literal_key()?) };
        convert(&self.evaluate(key).ok()?, &Type::String).ok()?.as_str().cloned()
    }

    /// Whether an import may name this instance of the resource.
    pub(super) fn is_imported(&self, key: &Key) -> bool {
        self.imports().is_some_and(|imported| {
            let keys = self.expanded_module().address.steps().iter().map(|(_, key)| key).chain([key]);
            let keys: Option<Vec<_>> = keys.filter(|key| **key != Key::None).map(text_of).collect();
            imported
                .instances
                .as_ref()
                .is_none_or(|all| keys.map_or(!all.is_empty(), |keys| all.contains(&keys)))
        })
    }

    pub(super) fn awaits_import(&self) -> bool {
        self.imports().is_some_and(|imported| imported.is_pending)
    }

    /// Those of all its `import` blocks together.
    fn imports(&self) -> Option<Arc<Imported>> {
        let graph = self.graph();
        let around = graph.calls_around(graph[self.object].module).map(|call| graph[call].module);
        around.chain([self.module]).find(|&it| !graph.project.modules[it].config.imports.is_empty())?;
        Some(self.walk.memo.imports(self.object, || {
            let mut all = Imported { instances: Some(FxHashSet::default()), is_pending: false };
            for (other, _) in graph.dependencies(self.object) {
                let Some(Evaluated::Import(one)) = self.walk.evaluated(other, 0) else { continue };
                all.is_pending |= one.is_pending;
                all.instances = all.instances.zip(one.instances.as_ref()).map(|(mut all, more)| {
                    all.extend(more.iter().cloned());
                    all
                });
            }
            all
        }))
    }
}

fn text_of(key: &Key) -> Option<SmolStr> {
    match key {
        Key::Index(at) => Some(at.to_smolstr()),
        Key::Name(name) => Some(name.clone()),
        Key::None | Key::Any => None,
    }
}
