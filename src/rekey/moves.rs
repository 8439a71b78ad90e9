//! From the instances of each state to `moved` blocks.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Attempt;
use crate::{
    address::{Address, Key, ModuleInstance, ObjectId},
    eval::{EvalContext, Run},
    source::Span,
    syntax::modern,
    value::{Type, Value, convert::convert},
};

pub(super) struct Moves {
    pub(super) all: Vec<(Address, Address)>,
    /// Each element has its instance, as it does under the variables that were applied.
    pub(super) is_exact: bool,
}

/// Where each stored instance of `members` goes. `old_keys` is the code of a map from each new key to the old one.
pub(super) fn in_state<'w>(
    context: &'w EvalContext<'w>,
    members: &[ObjectId],
    old_keys: &str,
) -> Attempt<Moves> {
    let graph = context.graph;
    let code = modern::parse_expression(old_keys, &|_| Span::default()).map_err(|it| it.message)?;
    let (walk, mut moves) = (Run::all_as_stored(context), Vec::new());
    let mut is_exact = true;
    for &object in members {
        for (scope, module) in walk.scopes(object).zip(walk.module_instances(graph[object].module)) {
            let stored = context.stored_instances(module, object);
            if stored.is_empty() {
                continue;
            }
            let keys = scope.evaluate(&code).unwrap_or(Value::NULL);
            let entries = if let Value::Map(map) = &keys { map.iter().collect_vec() } else { Vec::new() };
            let text = |it: &Value| convert(it, &Type::String).ok()?.as_str().cloned();
            let new_keys =
                entries.iter().filter_map(|(new, old)| Some((Key::Name(text(old)?), *new))).into_group_map();
            is_exact &= entries.len() == stored.len();
            for from in stored {
                match new_keys.get(from.key()).map(Vec::as_slice) {
                    Some(&[new]) => moves.push((from.clone(), from.with_key(Key::Name(new.clone())))),
                    Some(_) => return Err(format!("two elements give the one instance {from}")),
                    None => return Err(no_element(&from)),
                }
            }
        }
    }
    // Other variables may give a module other instances.
    let found: FxHashSet<_> = moves.iter().map(|(from, _)| from).collect();
    let mut stored = members.iter().flat_map(|&it| in_any_module_instance(context, it));
    match stored.find(|it| !found.contains(it)) {
        Some(left) => Err(no_element(&left)),
        None => Ok(Moves { all: moves, is_exact }),
    }
}

fn in_any_module_instance(context: &EvalContext, object: ObjectId) -> Vec<Address> {
    let graph = context.graph;
    let calls = graph.calls_around(graph[object].module).map(|it| graph[it].name()).collect_vec();
    let own = |(module, _): &(ModuleInstance, _)| {
        let steps = module.steps().get(..calls.len())?;
        let is_own = steps.iter().map(|(name, _)| format!("module.{name}")).eq(calls.iter().rev().cloned());
        is_own.then(|| {
            steps
                .iter()
                .fold(ModuleInstance::default(), |it, (name, key)| it.child(name.clone(), key.clone()))
        })
    };
    context
        .state
        .resources
        .keys()
        .filter_map(own)
        .unique()
        .flat_map(|it| context.stored_instances(&it, object))
        .collect()
}

pub(super) fn no_element(instance: &Address) -> String {
    format!(
        "nothing shows which element gives {instance}: apply what is pending, and pass the variables or keep them in a file in the root"
    )
}

/// Terraform refuses two blocks with one destination, so the old addresses of an instance follow each other.
pub(super) fn blocks(moves: Vec<(Address, Address)>) -> Attempt<Vec<String>> {
    let moves = moves.into_iter().unique().collect_vec();
    if let Some(from) = moves.iter().map(|(from, _)| from).duplicates().next() {
        return Err(format!("{from} needs another new key in each workspace"));
    }
    let mut chains: BTreeMap<&Address, Vec<&Address>> = BTreeMap::new();
    for (from, to) in moves.iter().filter(|(from, to)| from != to) {
        chains.entry(to).or_default().push(from);
    }
    if let Some(from) = chains.values().flatten().find(|from| moves.iter().any(|(_, to)| to == **from)) {
        return Err(format!("{from} is both an old address and a new one"));
    }
    let links = chains.into_iter().flat_map(|(to, froms)| froms.into_iter().chain([to]).tuple_windows());
    Ok(links.map(|(from, to)| format!("moved {{\n  from = {from}\n  to   = {to}\n}}")).collect())
}
