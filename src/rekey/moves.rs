//! From the instances of each state to `moved` blocks.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Attempt;
use crate::{
    address::{Address, Key, ObjectId},
    eval::{EvalContext, Run},
    source::Span,
    syntax::modern,
    value::{Type, Value, convert::convert},
};

/// Where each stored instance of `members` goes. `old_keys` is the code of a map from each new key to the old one.
pub(super) fn in_state<'w>(
    context: &'w EvalContext<'w>,
    members: &[ObjectId],
    old_keys: &str,
) -> Attempt<Vec<(Address, Address)>> {
    let graph = context.graph;
    let code = modern::parse_expression(old_keys, &|_| Span::default()).map_err(|it| it.message)?;
    let (walk, mut moves) = (Run::all_as_stored(context), Vec::new());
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
            for from in stored {
                match new_keys.get(from.key()).map(Vec::as_slice) {
                    Some(&[new]) => moves.push((from.clone(), from.with_key(Key::Name(new.clone())))),
                    Some(_) => return Err(format!("two elements give the one instance {from}")),
                    None => {
                        return Err(format!(
                            "nothing shows which element gives {from}: apply what is pending, and pass the variables of that workspace"
                        ));
                    }
                }
            }
        }
    }
    Ok(moves)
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
