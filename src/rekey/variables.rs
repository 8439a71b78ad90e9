//! A state does not say which variables it was applied with, and the new key of an instance may hinge on them.

use itertools::Itertools;

use super::{
    Attempt, Root,
    moves::{Moves, no_element},
};
use crate::{
    address::Address,
    load::{Project, Request},
    secret::{Secrecy, Secrets},
    source::FileId,
};

/// The moves of one workspace, and a request under which they hold. Every set of variables that fits has to agree.
pub(super) fn agreed(
    root: &Root,
    workspace: &str,
    moves_under: impl Fn(&Request) -> Attempt<Moves>,
) -> Attempt<(Request, Vec<(Address, Address)>)> {
    let given = Request { workspace: Some(workspace.into()), ..root.request.clone() };
    let (own, is_current) = (moves_under(&given), root.project.workspace == workspace);
    let is_told = !given.variables.is_empty() || given.inherited.iter().any(|it| !it.variables.is_empty());
    if (is_current && is_told) || own.as_ref().is_ok_and(|it| it.all.is_empty()) {
        return Ok((given, own?.all));
    }
    let exact =
        |moves: &Attempt<Moves>| moves.as_ref().ok().filter(|it| it.is_exact).map(|it| it.all.clone());
    let others = other_requests(root.project, &given).filter_map(|it| Some((exact(&moves_under(&it))?, it)));
    let mut fitting = exact(&own).map(|it| (it, given.clone())).into_iter().chain(others);
    let Some((first, request)) = fitting.next() else {
        let own = own?.all;
        return match own.first() {
            Some((from, _)) if !is_current => Err(no_element(from)),
            _ => Ok((given.clone(), own)),
        };
    };
    match fitting.find_map(|(other, _)| other.into_iter().find(|it| !first.contains(it))) {
        Some((from, _)) => {
            Err(format!("the new key of {from} hinges on which variable file it was applied with"))
        }
        None => Ok((request, first)),
    }
}

/// With none of the files that were named, and with each other file in their place or on top of them.
fn other_requests(project: &Project, given: &Request) -> impl Iterator<Item = Request> {
    let files = project.other_variable_sources().map(Some);
    let bases = [&[][..], &given.variables].into_iter().take(if given.variables.is_empty() { 1 } else { 2 });
    let all = bases.cartesian_product(files.chain([None]).collect_vec());
    all.map(|(base, file)| Request { variables: base.iter().cloned().chain(file).collect(), ..given.clone() })
}

/// A `moved` block spells out each key, in the file `home`.
pub(super) fn keep_secrets(project: &Project, home: FileId, moves: &[(Address, Address)]) -> Attempt<()> {
    let (secrets, files) = (Secrets::new(project), &project.files);
    let addresses = moves.iter().map(|(from, to)| format!("{from} {to}")).join(" ");
    for (name, value) in project.variables.iter().flat_map(|(name, all)| all.iter().map(move |it| (name, it)))
    {
        let is_private = files.real_path(value.span.file).is_some() && !files.may_copy(value.span.file, home);
        let least = if is_private { [Secrecy::Secret, Secrecy::Unknown] } else { [Secrecy::Secret; 2] };
        let mut is_shown = false;
        value.visit(&mut |it| {
            let text =
                it.as_str().filter(|it| it.len() >= SHORTEST_SECRET && addresses.contains(it.as_str()));
            is_shown |= text.is_some_and(|it| least.contains(&secrets.of(name, it)));
        });
        if is_shown {
            return Err(format!("its `moved` blocks would spell out var.{name}, which may be a secret"));
        }
    }
    Ok(())
}

/// A shorter text may stand in an id by chance.
const SHORTEST_SECRET: usize = 6;
