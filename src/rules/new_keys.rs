//! The moves that keep the instances which exist, when `for_each` gets other keys.

use itertools::Itertools;
use smol_str::{SmolStr, ToSmolStr};

use super::blocked::Blocked;
use crate::{
    address::{Address, Key},
    eval::{InstanceScope, Run},
    release::{Construct, Release},
    syntax::{Expr, ExprKind, For, Name},
    value::{Type, Value, convert::convert},
};

/// Which new key each old one gets.
pub(super) enum NewKeys<'a> {
    /// The elements of this list are the old keys, and get these.
    Named(&'a Expr, Vec<String>),
    /// They get their positions.
    Positions(&'a Expr),
    /// Each key of this loop gives way to the position or key of its element.
    OfLoop(&'a For),
}

/// For advice that changes keys, where we were shown no instance: another workspace may have some.
pub(super) fn caution(release: Release) -> String {
    let means = if release.takes(Construct::Moved) { "a `moved` block" } else { "`terraform state mv`" };
    format!("a new key destroys an instance that exists, unless {means} takes it there")
}

pub(super) fn moves(blocked: &Blocked, keys: Option<&NewKeys>) -> String {
    let (context, object) = (blocked.context, blocked.blocker.object);
    if !context.has_stored(object) {
        return caution(context.release);
    }
    let walk = Run::as_stored(context, object);
    let scopes = walk.scopes(object).zip(walk.module_instances(context.graph[object].module));
    let moves = scopes.flat_map(|(scope, module)| {
        let stored = context.stored_instances(module, object);
        let pairs =
            keys.filter(|_| !stored.is_empty()).and_then(|keys| pairs(keys, &scope)).unwrap_or_default();
        let pairs = pairs.into_iter().rev().map(|(old, new)| (Key::Name(old), new));
        let pairs: rustc_hash::FxHashMap<_, _> = pairs.collect();
        stored.into_iter().map(move |from| (pairs.get(from.key()).cloned(), from))
    });
    let moves = moves.collect_vec();
    if moves.is_empty() {
        return caution(context.release);
    }
    let has_blocks = context.release.takes(Construct::Moved);
    let spelled = |(key, from): &(Option<SmolStr>, Address)| {
        let to = from.with_key(Key::Name(key.clone().unwrap_or("NEW KEY".into())));
        if has_blocks {
            format!("moved {{\n  from = {from}\n  to   = {to}\n}}")
        } else {
            let ends = [from.to_string(), to.to_string()];
            format!(
                "terraform state mv {}",
                shlex::try_join(ends.iter().map(String::as_str)).unwrap_or_default()
            )
        }
    };
    let means = if has_blocks { "the root module has these blocks" } else { "you run these commands" };
    let open = if moves.iter().all(|(key, _)| key.is_some()) { "" } else { ", with each NEW KEY filled in" };
    format!(
        "new keys destroy the instances that exist, unless {means}{open}:\n{}",
        moves.iter().map(spelled).join("\n")
    )
}

/// Each old key that is known, with its new one.
fn pairs(keys: &NewKeys, scope: &InstanceScope) -> Option<Vec<(SmolStr, SmolStr)>> {
    let text = |value: &Value| convert(value.unmarked().0, &Type::String).ok()?.as_str().cloned();
    let elements = |list: &Expr| match scope.evaluate(list) {
        Ok(Value::List(list)) => Some(list.iter().map(text).collect_vec()),
        _ => None,
    };
    let (old, new): (_, Vec<Option<SmolStr>>) = match keys {
        NewKeys::Named(list, names) => (elements(list)?, names.iter().map(|it| Some(it.into())).collect()),
        NewKeys::Positions(list) => {
            let old = elements(list)?;
            let positions = (0..old.len()).map(|at| Some(at.to_smolstr())).collect();
            (old, positions)
        }
        NewKeys::OfLoop(each) => {
            let old = each.key.clone()?;
            // No name in a configuration has a space.
            let (symbol, span) = (SmolStr::from("new key"), old.span);
            let mut head = each.head.clone();
            head.key = Some(Name { text: symbol.clone(), span });
            let new = crate::syntax::Reference { root: symbol, steps: Vec::new() };
            let list = |value| {
                let each = For { head: head.clone(), key: None, value, groups: false, condition: None };
                elements(&Expr { kind: ExprKind::For(each.into()), span })
            };
            (list(old)?, list(Expr { kind: ExprKind::Reference(new), span })?)
        }
    };
    Some(old.into_iter().zip(new).filter_map(|(old, new)| old.zip(new)).collect())
}
