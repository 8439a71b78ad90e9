//! The outputs that fail in a stage, from 0.12 on.
//!
//! A stage skips each root output that depends on a resource outside it. But the apply of OpenTofu, and
//! of Terraform 1.3 to 1.9, first drops from its graph the resources that only root outputs read, and a
//! repeated one then has no instances.

use std::cell::Cell;

use super::{PartialOutput, Selection, anything};
use crate::{
    address::ObjectId,
    config::Repetition,
    eval::{Fault, Phase, Scope, modern},
    graph::{Graph, Kind, Objects, Referent},
    load::Files,
    release::Release,
    source::Span,
    syntax::{Reference, Step},
    value::{ListKind, MapKind, Value},
};

impl Selection<'_> {
    pub(super) fn failing_root_outputs(&self) -> Vec<PartialOutput> {
        let graph = self.world.graph;
        let is_resource = |object: ObjectId| graph[object].resource().is_some();
        let outputs = || graph.objects_of(0).filter(|&object| graph[object].is_output());
        let read = |output| graph.dependencies(output).map(|(read, _)| read);
        let held_by_values = graph.pulled_in(outputs().flat_map(read).filter(|&it| !is_resource(it)));
        let is_present = |object: ObjectId| self.kept.contains(object) || held_by_values.contains(object);
        let is_evaluated = |&output: &ObjectId| {
            let above = graph.pulled_in(read(output).filter(|&it| is_present(it)));
            let mut resources = above.iter().filter(|&it| is_resource(it)).peekable();
            resources.peek().is_some() && resources.all(|resource| self.kept.contains(resource))
        };
        let failure = |output: ObjectId| {
            let Kind::Output(config) = graph[output].kind else { return None };
            let reader = Reader { stage: self, lacking: Cell::new(None) };
            modern::evaluate(&config.value, &reader).err()?;
            let (lacks, span) = reader.lacking.get()?;
            Some(PartialOutput { output, phase: Phase::Apply, lacks, span })
        };
        outputs().filter_map(failure).filter(|failure| is_evaluated(&failure.output)).collect()
    }
}

struct Reader<'a> {
    stage: &'a Selection<'a>,
    /// What was last read and is outside the stage.
    lacking: Cell<Option<(ObjectId, Span)>>,
}

impl Scope for Reader<'_> {
    fn release(&self) -> Release {
        self.stage.world.release
    }

    fn files(&self) -> &Files {
        &self.stage.world.project.files
    }

    fn resolve<'a>(&self, reference: &'a Reference, span: Span) -> Result<(Value, &'a [Step]), Fault> {
        let (stage, graph) = (self.stage, self.stage.world.graph);
        let (resource, steps) = match graph.resolve(0, reference) {
            Ok((Referent::Resource(it), steps)) if !stage.kept.contains(it) && !stage.is_in_state(it) => {
                (it, steps)
            }
            _ => return Ok((anything(), &[])),
        };
        let no_instances = match graph[resource].repetition() {
            Some(Repetition::Count(_)) => Value::list(ListKind::Tuple, []),
            Some(Repetition::ForEach(_)) => Value::map(MapKind::Object, []),
            _ => return Ok((anything(), &[])),
        };
        self.lacking.set(Some((resource, span)));
        Ok((no_instances, steps))
    }
}

/// Each root output that lies below kept resources only, with what leads to it. Of all that,
/// only the `count` or `for_each` of a module can be blocked.
pub(super) fn evaluated(graph: &Graph, kept: &Objects) -> Objects {
    let mut calls = (0..graph.project.modules.len()).filter_map(|module| graph.call_of(module));
    if !calls.any(|call| graph[call].repetition().and_then(Repetition::expr).is_some()) {
        return Objects::default();
    }
    let resources = graph.ids().filter(|&it| graph[it].resource().is_some() || graph.is_uninstalled(it));
    let (inside, outside): (Vec<_>, Vec<_>) = resources.partition(|&it| kept.contains(it));
    let (below_kept, below_others) = (graph.descendants(inside), graph.descendants(outside));
    let outputs = graph.objects_of(0).filter(|&it| graph[it].is_output());
    let evaluated = outputs.filter(|&it| below_kept.contains(it) && !below_others.contains(it));
    graph.pulled_in(evaluated).iter().filter(|&it| !kept.contains(it)).collect()
}
