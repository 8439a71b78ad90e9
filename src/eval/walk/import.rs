//! An `import` block: which instances it brings into the state.

use rustc_hash::FxHashSet;
use smol_str::{SmolStr, ToSmolStr};

use super::{Evaluated, InstanceScope, expansion::Member};
use crate::{
    address::Key,
    config::Import,
    eval::{EvalResult, Sink},
    graph::Kind,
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
        if let (Some(Value::Unknown(unknown)), Some(expr)) = (&each, &import.for_each) {
            self.obstruct(Sink::ForEach, expr.span, unknown.trace.clone(), &Certainty::Certain);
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
        self.imports().any(|imported| {
            let keys = self.expanded_module().address.steps().iter().map(|(_, key)| key).chain([key]);
            let keys: Option<Vec<_>> = keys.filter(|key| **key != Key::None).map(text_of).collect();
            imported
                .instances
                .as_ref()
                .is_none_or(|all| keys.map_or(!all.is_empty(), |keys| all.contains(&keys)))
        })
    }

    pub(super) fn awaits_import(&self) -> bool {
        self.imports().any(|imported| imported.is_pending)
    }

    fn imports(&self) -> impl Iterator<Item = &Imported> {
        let others = self.graph().dependencies(self.object).map(|(other, _)| other);
        others.filter(|&other| matches!(self.graph()[other].kind, Kind::Import(_))).filter_map(|import| {
            if let Evaluated::Import(imported) = self.walk.evaluated(import, 0)? {
                Some(&**imported)
            } else {
                None
            }
        })
    }
}

fn text_of(key: &Key) -> Option<SmolStr> {
    match key {
        Key::Index(at) => Some(at.to_smolstr()),
        Key::Name(name) => Some(name.clone()),
        Key::None | Key::Any => None,
    }
}
