//! The check of a rewrite: the original is evaluated as 0.11 and the result as 0.12, and each count,
//! argument and root output has to be the same.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{
    address::{ObjectId, Quoted},
    diagnostic::{Finding, Rule},
    eval::{FaultKind, Run, Symbols, Walk, World, legacy},
    graph::{EdgeKind, Graph, Kind},
    schema::{Catalog, Schema},
    source::Span,
    value::{ListKind, MapKind, Value},
};

/// Where two values part, and how.
struct Difference {
    path: String,
    /// `None` where they may be secrets.
    values: Option<[String; 2]>,
}

/// An object has the same id in both graphs. `is_explained` says whether a finding already points
/// into a span of the original.
pub(crate) fn differences(
    original: &Graph,
    result: &Graph,
    catalog: &Catalog,
    is_explained: impl Fn(Span) -> bool,
) -> Vec<Finding> {
    // An object that fails on a symbol is still compared where its inputs are left open.
    let symbols = [false, true].map(|as_numerals| Some(Arc::new(Symbols::new(original, as_numerals))));
    let mut tries = [None].into_iter().chain(symbols).map(|symbols| {
        let [mut before, mut after] = [original, result].map(|graph| World::new(graph, catalog));
        (before.symbols, after.symbols) = (symbols.clone(), symbols);
        in_worlds(&before, &after, &is_explained)
    });
    tries.find(|found| !found.is_empty()).unwrap_or_default()
}

fn in_worlds<'w>(
    original: &'w World<'w>,
    result: &'w World<'w>,
    is_explained: impl Fn(Span) -> bool,
) -> Vec<Finding> {
    let graph = original.graph;
    let (before, after) = (Run::settled(original).plan, Run::settled(result).plan);
    // A symbol may be text that a function of only one release refuses.
    let new_failures =
        if original.symbols.is_none() { new_failures(&before, &after) } else { FxHashMap::default() };
    let has_finding = |object: ObjectId| {
        let mut found = is_explained(graph[object].span());
        graph[object].visit(&mut |expr| found = found || is_explained(expr.span));
        found
    };
    let finding = |object: ObjectId| {
        let failure = new_failures.get(&object);
        let Difference { path, values } = match failure {
            Some(_) => Difference { path: String::new(), values: None },
            None => in_object(&before, &after, object)?,
        };
        if graph.ancestors([object], |_, kind| kind == EdgeKind::Reference).iter().any(has_finding) {
            return None;
        }
        let address = graph.address(object);
        let message =
            format!("nothing of this root is written, since the rewrite would change {address}{path}");
        let mut finding = Finding::error(Rule::ChangedValue, graph[object].span(), message).about(address);
        finding
            .notes
            .extend(values.map(|[old, new]| format!("it is {old} on 0.11, and would be {new} on 0.12")));
        finding.notes.extend(failure.map(|cause| format!("it would fail on 0.12: {cause}")));
        let supposition = "a stand-in was taken for each value that tfstage was not shown";
        finding.notes.extend(original.symbols.is_some().then(|| supposition.to_owned()));
        Some(finding.help("write this value in a way that both releases read alike, such as a quoted string"))
    };
    graph.ids().filter_map(finding).collect()
}

/// Why each object fails that did not before, where that is certain.
fn new_failures<'a>(before: &Walk, after: &'a Walk) -> FxHashMap<ObjectId, &'a str> {
    let wrong_before = before.world.graph.descendants(before.notes.failures.iter().map(|it| it.object));
    let new = after
        .notes
        .failures
        .iter()
        .filter(|it| it.certainty.is_certain() && !wrong_before.contains(it.object));
    new.filter_map(|failure| match &*failure.fault.kind {
        FaultKind::Invalid(cause) => Some((failure.object, cause.as_str())),
        _ => None,
    })
    .collect()
}

fn in_object(before: &Walk, after: &Walk, object: ObjectId) -> Option<Difference> {
    let graph = before.world.graph;
    match (graph[object].kind, after.world.graph[object].kind) {
        (Kind::Output(old), Kind::Output(new)) if graph[object].module == 0 => {
            let value = |walk: &Walk, expr| walk.places(object).next()?.evaluate(expr).ok();
            let found = between(&value(before, &old.value)?, &value(after, &new.value)?, None, false)?;
            Some(Difference { values: found.values.filter(|_| !old.sensitive), ..found })
        }
        (Kind::Resource(_), Kind::Resource(_)) => {
            let (old, new) = (before.arguments_of(object)?, after.arguments_of(object)?);
            if old.len() != new.len() {
                let values = [old.len(), new.len()].map(|count| count.to_string());
                return Some(Difference { path: ".count".into(), values: Some(values) });
            }
            let schema = before.world.schema(object).map(|schema| &**schema);
            old.iter().zip(&new).find_map(|(old, new)| between(old, new, schema, true))
        }
        _ => None,
    }
}

/// `is_typed` where a provider converts the value, so that "1" and `true` are the same.
fn between(old: &Value, new: &Value, schema: Option<&Schema>, is_typed: bool) -> Option<Difference> {
    let differs = |values| Some(Difference { path: String::new(), values: Some(values) });
    match (old, new) {
        (Value::Map(old), Value::Map(new)) => old.iter().find_map(|(key, old)| {
            let slot = schema.and_then(|schema| schema.field(key));
            let inner = slot.and_then(|slot| slot.nested.as_ref()).map(|nested| &nested.schema);
            let found = match new.get(key) {
                Some(new) => between(old, new, inner, is_typed),
                None if new.kind == MapKind::Map => differs(["set".into(), "missing".into()]),
                None => None,
            }?;
            let values = found.values.filter(|_| slot.is_none_or(|slot| !slot.sensitive));
            Some(Difference { path: format!(".{key}{}", found.path), values })
        }),
        (Value::List(old), Value::List(new)) if new.kind == ListKind::Set => {
            let members =
                |list: &[Value]| list.iter().map(text).collect::<Option<std::collections::BTreeSet<_>>>();
            let values = [members(old)?, members(new)?];
            let is_same = values[0] == values[1] || new.iter().any(|member| member.as_str().is_none());
            if is_same {
                None
            } else {
                differs(values.map(|it| format!("[{}]", it.iter().map(|it| Quoted(it)).join(", "))))
            }
        }
        (Value::List(old), Value::List(new)) if old.len() != new.len() => {
            differs([old.len(), new.len()].map(|length| format!("a list of {length}")))
        }
        (Value::List(old), Value::List(new)) => {
            old.iter().zip(new.iter()).enumerate().find_map(|(at, (old, new))| {
                let found = between(old, new, schema, is_typed)?;
                Some(Difference { path: format!("[{at}]{}", found.path), ..found })
            })
        }
        _ => {
            let (before, after) =
                (text(old)?, if let Value::Bool(it) = new { it.to_string() } else { text(new)? });
            let is_same = match (old, new) {
                (Value::Bool(old), Value::Bool(new)) => old == new,
                (_, Value::Bool(truth)) if is_typed => *truth == before.starts_with(['1', 't', 'T']),
                // Only 0.11 reads a leading zero as octal.
                (_, Value::Number(_)) => {
                    before.starts_with('0') && before.len() > 1 && !before.contains('.')
                        || before.parse::<f64>().ok() == after.parse().ok()
                }
                _ => before == after,
            };
            if is_same { None } else { differs([before, after].map(|it| Quoted(&it).to_string())) }
        }
    }
}

/// Of a scalar that we know.
fn text(value: &Value) -> Option<String> {
    (*value != Value::Null).then(|| legacy::as_variable(value))?.as_str().map(ToString::to_string)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        eval,
        load::{self, Request},
        release::Release,
    };

    /// What the check says of a rewrite of `old` as `new`.
    fn check(old: &str, new: &str, is_explained: bool) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let projects = [(old, Release::V0_11), (new, Release::V0_12)].map(|(value, release)| {
            let text = format!(
                r#"
                variable "nodes" {{ default = 5 }}
                variable "given" {{}}
                resource "null_resource" "a" {{}}
                resource "null_resource" "b" {{ triggers = {{ value = {value} }} }}
                "#
            );
            std::fs::write(folder.path().join("main.tf"), text).unwrap();
            let request =
                Request { folder: folder.path().into(), release: Some(release), ..Request::default() };
            load::project(&request, &eval::constant_text).unwrap()
        });
        let [original, result] = projects.each_ref().map(Graph::new);
        let findings = differences(&original, &result, &Catalog::new(Release::V0_11), |_| is_explained);
        findings.into_iter().flat_map(|it| [vec![it.message], it.notes].concat()).collect()
    }

    #[test]
    fn a_right_rewrite_passes() {
        assert!(check(r#""${var.nodes / 2 + 1}""#, "floor(var.nodes / 2) + 1", false).is_empty());
        assert!(check(r#""${var.given / 2}""#, "floor(var.given / 2)", false).is_empty());
        assert!(check(r#""${null_resource.a.id}""#, "null_resource.a.id", false).is_empty());
    }

    #[test]
    fn a_broken_rewrite_shows_both_values() {
        assert_eq!(
            check(r#""${var.nodes / 2 + 1}""#, "var.nodes / 2 + 1", false),
            [
                "nothing of this root is written, since the rewrite would change null_resource.b.triggers.value",
                r#"it is "3" on 0.11, and would be "3.5" on 0.12"#
            ]
        );
    }

    #[test]
    fn what_we_were_not_shown_is_compared_as_a_symbol() {
        assert_eq!(
            check(
                r#""$$-${null_resource.a.id}-${var.given}""#,
                r#""$$-${null_resource.a.id}-${var.given}""#,
                false
            )[1],
            r#"it is "$-(null_resource.a.id)-(var.given)" on 0.11, and would be "$$-(null_resource.a.id)-(var.given)" on 0.12"#
        );
        assert_eq!(
            check(r#""${var.given / 2}""#, "var.given / 2", false)[1],
            r#"it is "1" on 0.11, and would be "1.5" on 0.12"#
        );
    }

    #[test]
    fn a_rewrite_that_fails_is_a_difference() {
        let said = check(r#""${format("%d", 7)}""#, r#"format("%d", "seven")"#, false);
        assert!(said[1].starts_with("it would fail on 0.12: format()"), "{said:?}");
    }

    #[test]
    fn a_finding_explains_a_difference() {
        assert!(check(r#""${var.nodes / 2 + 1}""#, "var.nodes / 2 + 1", true).is_empty());
    }
}
