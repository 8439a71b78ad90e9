//! Names that 0.12 does not take, and what they become.

use std::borrow::Cow;

use crate::{
    address::{Mode, ResourceName},
    config::{Module, is_reserved},
    syntax::text::{continues_name, is_identifier},
};

/// In a module that is migrated already, this finds the new name from the old one.
pub(super) fn variable<'a>(module: &Module, name: &'a str) -> Cow<'a, str> {
    let is_declared = |name: &str| module.variables.iter().any(|it| it.name == name);
    let is_taken = |other: &str| is_declared(other) && is_declared(name);
    if is_reserved(name) { free(format!("{name}_value"), is_taken) } else { valid(name, is_taken) }
}

pub(super) fn local<'a>(module: &Module, name: &'a str) -> Cow<'a, str> {
    valid(name, |other| module.locals.iter().any(|it| it.name.text == other))
}

pub(super) fn output<'a>(module: &Module, name: &'a str) -> Cow<'a, str> {
    let is_declared = |name: &str| module.outputs.iter().any(|it| it.name == name);
    valid(name, |other| is_declared(other) && is_declared(name))
}

pub(super) fn call<'a>(module: &Module, name: &'a str) -> Cow<'a, str> {
    valid(name, |other| module.calls.iter().any(|it| it.name == other))
}

pub(super) fn resource(module: &Module, mode: Mode, kind: &str, name: &str) -> ResourceName {
    let named = |name: &str| ResourceName { mode, kind: kind.into(), name: name.into() };
    named(&valid(name, |other| module.resources.iter().any(|it| it.name == named(other))))
}

/// For a name that nothing else can have taken, such as an alias.
pub(super) fn plain(name: &str) -> Cow<'_, str> {
    valid(name, |_| false)
}

fn valid(name: &str, is_taken: impl Fn(&str) -> bool) -> Cow<'_, str> {
    if is_identifier(name) {
        return name.into();
    }
    let mended: String = name.chars().map(|it| if continues_name(it) { it } else { '_' }).collect();
    free(if is_identifier(&mended) { mended } else { format!("_{mended}") }, is_taken)
}

fn free(mut name: String, is_taken: impl Fn(&str) -> bool) -> Cow<'static, str> {
    while is_taken(&name) {
        name.push('_');
    }
    name.into()
}
