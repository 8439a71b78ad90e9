//! What a root reads of other states, and the outputs that it will have once it is applied.

use std::collections::BTreeSet;

use crate::{
    eval::{Console, Walk},
    graph::Kind,
    load::Project,
    state::{Location, State},
    value::{ListKind, Map, MapKind, MissingInput, Opaque, Type, Value},
};

#[derive(Default)]
pub(crate) struct Exchange {
    /// By `terraform_remote_state`.
    pub(crate) reads: BTreeSet<Location>,
    /// `None` where we cannot tell which there are.
    pub(crate) outputs: Option<Map>,
}

impl Exchange {
    /// `plan` is that of a plain apply.
    pub(crate) fn of(plan: &Walk) -> Self {
        let (graph, project) = (plan.context.graph, plan.context.project);
        let readers = graph
            .ids()
            .filter(|&it| graph[it].resource().is_some_and(|it| it.name.kind == "terraform_remote_state"));
        let reads =
            readers.flat_map(|it| plan.instance_arguments(it)).filter_map(|it| project.state_read_by(it));
        let is_whole = !project.has_unseen_code() && !project.release.is_legacy();
        let console = Console::all(plan).next().filter(|_| is_whole);
        let outputs = console.map(|console| {
            let values = graph.objects_of(0).filter_map(|object| {
                let Kind::Output(output) = graph[object].kind else { return None };
                let missing = missing(project, &output.name);
                let value = console.output(&output.name, output.span);
                let value = value.unwrap_or_else(|_| Value::opaque(Type::Any, missing.clone()));
                Some((output.name.clone(), detached(&value, &missing, output.marks.any())))
            });
            Map::new(MapKind::Object, values)
        });
        Self { reads: reads.collect(), outputs }
    }
}

/// Those that `state` holds now, and a null for each other that the root declares. `None` where it holds none.
pub(crate) fn stored_outputs(project: &Project, state: &State) -> Option<Map> {
    let missing = MissingInput::Unseen("a sensitive output".into());
    let is_sensitive = |name| !state.format.plain_outputs.contains(name);
    let stored = state
        .root_outputs
        .iter()
        .map(|(name, it)| (name.clone(), detached(it, &missing, is_sensitive(name))));
    let declared = project.modules.iter().take(1).flat_map(|it| &it.config.outputs);
    let absent = declared
        .filter(|it| !state.root_outputs.contains_key(&it.name))
        .map(|it| (it.name.clone(), Value::NULL));
    (!state.root_outputs.is_empty()).then(|| Map::new(MapKind::Object, stored.chain(absent)))
}

fn missing(project: &Project, output: &str) -> MissingInput {
    MissingInput::Unseen(format!("the output {output} of {}", project.files.shown_folder().display()).into())
}

/// A state holds no output that is null.
pub(crate) fn without_nulls(outputs: &Map) -> Map {
    let kept = outputs.iter().filter(|(_, it)| !matches!(it, Value::Null(_)));
    Map::new(MapKind::Object, kept.map(|(name, it)| (name.clone(), it.clone())))
}

/// With nothing in it that leads to its own root. What is unknown now will be known by then.
///
/// A secret arrives with no mark, so we keep its text from ourselves.
fn detached(value: &Value, missing: &MissingInput, is_secret: bool) -> Value {
    let inner = |it: &Value| detached(it, missing, is_secret);
    let unseen = |ty| Opaque::new(ty, missing.clone());
    match value {
        Value::Marked(_, value) => detached(value, missing, true),
        Value::Resource(resource) => inner(&resource.expand()),
        Value::String(_) if is_secret => unseen(value.ty()).into(),
        Value::Unknown(unknown) => {
            Opaque { refinements: unknown.refinements.clone(), ..unseen(unknown.ty.clone()) }.into()
        }
        Value::Opaque(opaque) => {
            Opaque { missing: missing.clone(), volatile: false, ..opaque.map_members(inner) }.into()
        }
        // Elements that are still to be made may turn out equal.
        Value::List(list) if list.kind == ListKind::Set && (is_secret || !value.is_concrete()) => {
            unseen(value.ty()).into()
        }
        Value::List(list) if !list.is_empty() => Value::list(list.kind, list.iter().map(inner)),
        Value::Map(map) if !map.is_empty() => {
            Value::map(map.kind, map.iter().map(|(key, it)| (key.clone(), inner(it))))
        }
        _ => value.clone(),
    }
}
