//! The built-in functions, from 0.12 on.
//!
//! Each file starts with the table of its functions. A row says what each parameter takes, and
//! [`call`] deals with nulls, marks and unknowns accordingly, so a function sees only what it asked for.

mod arguments;
mod assumptions;
mod call;
mod choice;
mod conversion;
mod csv;
mod encoding;
mod files;
mod format;
mod json;
mod lists;
mod maps;
mod members;
mod network;
mod numbers;
mod patterns;
mod reshape;
mod search;
mod sets;
mod signature;
mod strings;
#[cfg(test)]
mod tests;
mod time;
pub(crate) mod yaml;

use std::sync::{LazyLock, PoisonError};

use rustc_hash::FxHashMap;

use self::{
    call::Call,
    signature::{ANY, Function, Returns, function},
};
use crate::{
    eval::{EvalError, EvalErrorKind, EvalResult, Scope, stop::Stop},
    release::Release,
    source::Span,
    syntax::{Name, text::normalized},
    value::Value,
};

static OF_A_PROVIDER: Function = not_modelled("provider");

pub(crate) fn call(name: &Name, given: Vec<Value>, span: Span, scope: &dyn Scope) -> EvalResult {
    let release = scope.release();
    let function = find(&name.text, release)
        .or_else(|| release.is_newer_than_known().then_some(&OF_A_PROVIDER))
        .ok_or_else(|| EvalError::new(name.span, EvalErrorKind::UnknownFunction(name.text.clone())))?;
    let invalid = |why: &str| EvalError::invalid(span, format!("{}(): {why}", name.text));
    let prepared = arguments::prepare(function, given, release).map_err(|why| invalid(&why))?;
    let call = Call { name: &name.text, function, arguments: prepared.values, release, scope, span };
    let result = match prepared.awaited {
        Some(trace) => Ok(call.unknown(&trace)),
        None => run(function, &call),
    };
    match result {
        Ok(Value::String(text)) if !text.is_ascii() => Ok(normalized(&text).into()),
        Ok(Value::List(list)) if list.is_empty() => Ok(Value::List(list).typed(&call.result_type())),
        Ok(value) => Ok(value),
        Err(Stop::Opaque | Stop::ShortenedList(_)) => Ok(call.not_worked_out()),
        Err(Stop::Invalid(why)) => Err(invalid(why)),
        Err(Stop::Limit) => Err(EvalError::too_large(span)),
    }
    .map(|value| value.marked(prepared.marks))
}

/// Every walk of a root reads the same files, and a few functions take long over them.
fn run(function: &Function, call: &Call) -> Result<Value, Stop> {
    let texts = || call.arguments.iter().map(|it| it.as_str().cloned()).collect::<Option<Vec<_>>>();
    let is_slow = matches!(function.name, "fileset" | "jsondecode" | "yamldecode");
    let Some(key) = is_slow.then(texts).flatten().map(|it| (function.name, it)) else {
        return (function.run)(call);
    };
    let results = || call.scope.files().results.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = results().get(&key) {
        return Ok(known.clone());
    }
    (function.run)(call).inspect(|it| drop(results().insert(key, it.clone())))
}

/// Whether `release` can call `name`. Any function of a provider may exist.
pub(crate) fn exists(name: &str, release: Release) -> bool {
    find(name, release).is_some()
}

pub(crate) fn names(release: Release) -> impl Iterator<Item = &'static str> {
    all().map(|function| function.name).filter(move |name| release.has_function(name))
}

/// The first Terraform from 0.12 on that has `name`.
pub(crate) fn introduced(name: &str) -> Option<Release> {
    Release::first_with_function(name).filter(|release| exists(name, *release))
}

fn find(name: &str, release: Release) -> Option<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> =
        LazyLock::new(|| all().map(|function| (function.name, function)).collect());
    let within = |namespace| name.strip_prefix(namespace).filter(|_| release.has_function_namespaces());
    if within("provider::").is_some() {
        return Some(&OF_A_PROVIDER);
    }
    let plain = within("core::").unwrap_or(name);
    BY_NAME.get(plain).copied().filter(|_| release.has_function(plain))
}

fn all() -> impl Iterator<Item = &'static Function> {
    const OTHERS: &[Function] = &[
        // The evaluator takes these itself, since they need expressions.
        not_modelled("can"),
        not_modelled("convert"),
        not_modelled("templatefile"),
        not_modelled("templatestring"),
        not_modelled("try"),
        // An experiment that `optional()` replaced.
        not_modelled("defaults"),
    ];
    [
        assumptions::FUNCTIONS,
        choice::FUNCTIONS,
        conversion::FUNCTIONS,
        csv::FUNCTIONS,
        encoding::FUNCTIONS,
        files::FUNCTIONS,
        format::FUNCTIONS,
        json::FUNCTIONS,
        lists::FUNCTIONS,
        maps::FUNCTIONS,
        network::FUNCTIONS,
        numbers::FUNCTIONS,
        patterns::FUNCTIONS,
        reshape::FUNCTIONS,
        search::FUNCTIONS,
        sets::FUNCTIONS,
        strings::FUNCTIONS,
        time::FUNCTIONS,
        yaml::FUNCTIONS,
        OTHERS,
    ]
    .into_iter()
    .flatten()
}

const fn not_modelled(name: &'static str) -> Function {
    function(name, &[], Returns::Any, |_| Err(Stop::Opaque)).then_any(ANY.or_null()).nullable()
}
