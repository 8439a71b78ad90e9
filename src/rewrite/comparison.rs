//! The check of a rewrite: the original and the result are evaluated, each as its release would, and each
//! count, argument and root output has to be the same.

use std::{mem, sync::Arc};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{
    address::{ObjectId, Quoted},
    diagnostic::{Finding, Rule},
    eval::{EvalContext, EvalErrorKind, Run, Symbols, Walk, legacy},
    graph::{EdgeKind, Graph, Kind, Objects},
    provider::Schema,
    source::Span,
    syntax::{Expr, ExprKind},
    value::{ListKind, MapKind, Value},
};

/// What variables with no value are tried as. Odd, so that a division leaves a rest, and small, since
/// it may be a count.
const NUMERALS: [&str; 2] = ["3", "-3"];

/// A root before and after a rewrite.
pub(crate) struct Pair<'a> {
    pub(crate) original: &'a Graph<'a>,
    pub(crate) result: &'a Graph<'a>,
    /// The objects of the original whose own arguments may differ.
    pub(crate) exempt: Objects,
    /// The instances of a resource have other keys, and so come in another order.
    pub(crate) is_rekeyed: bool,
    /// What each message says before the address.
    pub(crate) lead: String,
    successors: FxHashMap<ObjectId, ObjectId>,
    predecessors: FxHashMap<ObjectId, ObjectId>,
}

/// Where two values part, and how.
struct Difference {
    path: String,
    /// `None` where they may be secrets.
    values: Option<[String; 2]>,
}

impl<'a> Pair<'a> {
    /// `new_address` says what an object of the original is called in the result.
    pub(crate) fn new(
        original: &'a Graph<'a>,
        result: &'a Graph<'a>,
        new_address: impl Fn(ObjectId) -> String,
    ) -> Self {
        let kind = |graph: &Graph<'a>, object: ObjectId| mem::discriminant(&graph[object].kind);
        let named: FxHashMap<_, _> =
            result.ids().map(|it| ((result.address(it), kind(result, it)), it)).collect();
        let successors: FxHashMap<_, _> = original
            .ids()
            .filter_map(|it| Some((it, *named.get(&(new_address(it), kind(original, it)))?)))
            .collect();
        let predecessors = successors.iter().map(|(&old, &new)| (new, old)).collect();
        let lead = "nothing of this root is written, since the rewrite would change".into();
        Self {
            original,
            result,
            exempt: Objects::default(),
            is_rekeyed: false,
            lead,
            successors,
            predecessors,
        }
    }

    /// What an object of the result was in the original.
    pub(crate) fn predecessor(&self, object: ObjectId) -> Option<ObjectId> {
        self.predecessors.get(&object).copied()
    }

    /// The resources of local modules that the result lacks, and that so cannot be compared.
    pub(crate) fn missing(&self) -> impl Iterator<Item = ObjectId> {
        self.original.ids().filter(|&it| {
            let object = &self.original[it];
            let is_local = !self.original.project.modules[object.module].downloaded;
            object.resource().is_some() && is_local && !self.successors.contains_key(&it)
        })
    }

    /// The findings are placed in the original. `is_explained` says whether the user has already heard
    /// that a span of it may give another value.
    pub(crate) fn differences(&self, is_explained: impl Fn(Span) -> bool) -> Vec<Finding> {
        let (original, result) = (self.original, self.result);
        let old_address =
            |it| self.predecessor(it).map_or_else(|| result.address(it), |it| original.address(it));
        let symbols = |numeral| {
            let addresses = [
                original.ids().map(|it| original.address(it)).collect(),
                result.ids().map(old_address).collect(),
            ];
            addresses.map(|it| Some(Arc::new(Symbols::new(it, numeral))))
        };
        let lacks_value = |it: &crate::config::Variable| {
            it.default.is_none() && !original.project.variables.contains_key(&it.name)
        };
        // A symbol names the key of its instance.
        let has_symbols = !self.is_rekeyed;
        let has_open_variable = original.project.modules[0].config.variables.iter().any(lacks_value);
        let numerals = NUMERALS.into_iter().filter(|_| has_open_variable).map(Some);
        // An object that fails on a symbol is still compared where its inputs are left open.
        let mut tries = [[None, None]]
            .into_iter()
            .chain([None].into_iter().chain(numerals).filter(|_| has_symbols).map(symbols));
        let found = tries.find_map(|symbols| {
            let [mut before, mut after] = [original, result].map(EvalContext::new);
            [before.symbols, after.symbols] = symbols;
            // One side might take an id from the state, and the other a symbol for it.
            if before.symbols.is_some() {
                (before.state, after.state) = Default::default();
            }
            Some(self.in_contexts(&before, &after, &is_explained)).filter(|found| !found.is_empty())
        });
        found.unwrap_or_default()
    }

    fn in_contexts<'w>(
        &self,
        original: &'w EvalContext<'w>,
        result: &'w EvalContext<'w>,
        is_explained: impl Fn(Span) -> bool,
    ) -> Vec<Finding> {
        let graph = original.graph;
        let (before, after) = (Run::settled(original).plan, Run::settled(result).plan);
        // A symbol may be text that a function of only one release refuses.
        let new_failures = if original.symbols.is_none() {
            self.new_failures(&before, &after)
        } else {
            FxHashMap::default()
        };
        let has_finding = |object: ObjectId| {
            let mut found = is_explained(graph[object].span());
            graph[object].visit(&mut |expr| found = found || is_explained(expr.span));
            if let Kind::Call(call, _) = graph[object].kind {
                found |= call.arguments.iter().any(|it| is_explained(it.value.span));
            }
            found
        };
        let [on_old, on_new] = [original.release, result.release].map(|it| format!(" on {}", it.series()));
        let [on_old, on_new] = if on_old == on_new { ["", ""] } else { [&*on_old, &*on_new] };
        let finding = |object: ObjectId| {
            let failure = new_failures.get(&object);
            let Difference { mut path, values } = match failure {
                Some(_) => Difference { path: String::new(), values: None },
                None => {
                    in_object((&before, object), (&after, *self.successors.get(&object)?), self.is_rekeyed)?
                }
            };
            let sources =
                graph.ancestors([object], |_, kind| matches!(kind, EdgeKind::Reference | EdgeKind::Presumed));
            if sources.iter().any(has_finding) {
                return None;
            }
            let is_public = !sources.iter().any(|it| may_hold_secret(graph, it, it == object));
            if !is_public {
                // The keys of a map are part of its value.
                path.truncate(path.match_indices(['.', '[']).nth(1).map_or(path.len(), |(at, _)| at));
            }
            let address = graph.address(object);
            let message = format!("{} {address}{path}", self.lead);
            let mut finding =
                Finding::error(Rule::ChangedValue, graph[object].span(), message).about(address);
            finding.notes.push(match (failure, values.filter(|_| is_public)) {
                (Some(cause), _) if is_public => format!("it would fail{on_new}: {cause}"),
                (Some(_), _) => format!("it would fail{on_new}"),
                (None, Some([old, new])) => format!("it is {old}{on_old}, and would be {new}{on_new}"),
                (None, None) => "the values are not shown, since they may be secrets".into(),
            });
            let supposition = "a stand-in was taken for each value that tfstage was not shown";
            finding.notes.extend(original.symbols.is_some().then(|| supposition.to_owned()));
            Some(finding)
        };
        graph.ids().filter(|&it| !self.exempt.contains(it)).filter_map(finding).collect()
    }

    /// Why each object of the original fails that did not before, where that is certain.
    fn new_failures<'w>(&self, before: &Walk, after: &'w Walk) -> FxHashMap<ObjectId, &'w str> {
        let wrong_before = before.context.graph.descendants(before.notes.failures.iter().map(|it| it.object));
        let certain = after.notes.failures.iter().filter(|it| it.certainty.is_certain());
        let new = certain.filter_map(|failure| match &*failure.fault.kind {
            EvalErrorKind::Invalid(cause) | EvalErrorKind::Syntax(cause) => {
                Some((self.predecessor(failure.object)?, cause.as_str()))
            }
            _ => None,
        });
        new.filter(|(object, _)| !wrong_before.contains(*object)).collect()
    }
}

/// Whether its value may come from anywhere but code that Git takes: a given value, the state, or a file.
fn may_hold_secret(graph: &Graph, object: ObjectId, is_compared: bool) -> bool {
    let project = graph.project;
    let mut found = project.files.is_private(graph[object].span().file);
    graph[object].visit(&mut |expr| {
        found |= matches!(&expr.kind, ExprKind::Call(call) if call.name.text.contains("file"));
    });
    found
        || match graph[object].kind {
            Kind::Variable(it, argument) => {
                let written = argument.map(|it| &it.value).or(it.default.as_ref());
                it.marks.any()
                    || (graph[object].module == 0 && project.variables.contains_key(&it.name))
                    || written.is_some_and(|it| project.files.is_private(it.span.file))
            }
            Kind::Output(output) => output.marks.any(),
            Kind::Resource(_) => !is_compared && project.state.has_resources(),
            _ => false,
        }
}

fn in_object(
    (before, old): (&Walk, ObjectId),
    (after, new): (&Walk, ObjectId),
    is_rekeyed: bool,
) -> Option<Difference> {
    let graph = before.context.graph;
    let likeness = |is_typed| match () {
        () if !before.context.release.has_loose_variables() => Likeness::Exact,
        () if is_typed => Likeness::Converted,
        () => Likeness::AsText,
    };
    let values = |[was, is]: [&Expr; 2], is_typed| {
        let value = |walk: &Walk, object, expr| walk.scopes(object).next()?.evaluate(expr).ok();
        between(&value(before, old, was)?, &value(after, new, is)?, None, likeness(is_typed))
    };
    match (graph[old].kind, after.context.graph[new].kind) {
        (Kind::Output(was), Kind::Output(is)) if graph[old].module == 0 => {
            values([&was.value, &is.value], false)
        }
        // What the module makes of its arguments cannot be read.
        (Kind::Call(was, _), Kind::Call(is, None)) => was.arguments.iter().find_map(|was| {
            let is = is.arguments.iter().find(|it| it.name.text == was.name.text)?;
            let found = values([&was.value, &is.value], true)?;
            Some(Difference { path: format!(".{}{}", was.name.text, found.path), ..found })
        }),
        (Kind::Resource(_), Kind::Resource(_)) => {
            let (was, is) = (before.arguments_of(old)?, after.arguments_of(new)?);
            if was.len() != is.len() {
                let values = [was.len(), is.len()].map(|count| count.to_string());
                return Some(Difference { path: ".count".into(), values: Some(values) });
            }
            let schema = before.context.schema(old).map(|schema| &**schema);
            let difference = |was, is| between(was, is, schema, likeness(true));
            if !is_rekeyed {
                return was.iter().zip(&is).find_map(|(was, is)| difference(was, is));
            }
            let mut unmatched = is.iter().collect_vec();
            was.iter().find_map(|was| match unmatched.iter().position(|is| difference(was, is).is_none()) {
                Some(at) => {
                    unmatched.remove(at);
                    None
                }
                None => difference(was, unmatched.first()?),
            })
        }
        _ => None,
    }
}

/// When two scalars are the same.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Likeness {
    /// 0.11 has only text.
    AsText,
    /// A provider converts the text of 0.11, so that "1" is `true`.
    Converted,
    Exact,
}

fn between(old: &Value, new: &Value, schema: Option<&Schema>, likeness: Likeness) -> Option<Difference> {
    let differs = |values| Some(Difference { path: String::new(), values: Some(values) });
    if old.marks().any() || new.marks().any() {
        let found = between(old.unmarked().0, new.unmarked().0, schema, likeness);
        return found.map(|_| Difference { path: String::new(), values: None });
    }
    match (old, new) {
        (Value::Map(was), Value::Map(is)) if likeness == Likeness::Exact && was.len() != is.len() => {
            differs([was.len(), is.len()].map(|length| format!("a map of {length}")))
        }
        (Value::Map(old), Value::Map(new)) => old.iter().find_map(|(key, old)| {
            let spec = schema.and_then(|schema| schema.field(key));
            let inner = spec.and_then(|spec| spec.nested.as_ref()).map(|nested| &nested.schema);
            let found = match new.get(key) {
                Some(new) => between(old, new, inner, likeness),
                None if new.kind == MapKind::Map => differs(["set".into(), "missing".into()]),
                None => None,
            }?;
            let values = found.values.filter(|_| spec.is_none_or(|spec| !spec.sensitive));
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
                let found = between(old, new, schema, likeness)?;
                Some(Difference { path: format!("[{at}]{}", found.path), ..found })
            })
        }
        _ if likeness == Likeness::Exact => {
            let values = [literal(old)?, literal(new)?];
            if values[0] == values[1] { None } else { differs(values) }
        }
        _ => {
            let (before, after) =
                (text(old)?, if let Value::Bool(it) = new { it.to_string() } else { text(new)? });
            let is_same = match (old, new) {
                (Value::Bool(old), Value::Bool(new)) => old == new,
                (_, Value::Bool(truth)) if likeness == Likeness::Converted => {
                    *truth == before.starts_with(['1', 't', 'T'])
                }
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

/// Of a scalar that we know, or else only the kind of a collection.
fn literal(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null(_) => "null".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Number(_) => text(value)?,
        Value::String(text) => Quoted(text).to_string(),
        Value::List(_) => "a list".into(),
        Value::Map(_) => "a map".into(),
        _ => return None,
    })
}

/// Of a scalar that we know.
fn text(value: &Value) -> Option<String> {
    (*value != Value::NULL).then(|| legacy::as_variable(value))?.as_str().map(ToString::to_string)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{load, release::Release};

    /// What the check says of a rewrite of `old` as `new`.
    fn check(old: &str, new: &str, is_explained: bool) -> Vec<String> {
        let projects = [(old, Release::V0_11), (new, Release::V0_12)].map(|(value, release)| {
            let text = format!(
                r#"
                variable "nodes" {{ default = 5 }}
                variable "given" {{}}
                resource "null_resource" "a" {{}}
                resource "null_resource" "b" {{ triggers = {{ value = {value} }} }}
                "#
            );
            load::in_memory(release, &[("main.tf", &text)]).1
        });
        let [original, result] = projects.each_ref().map(Graph::new);
        let pair = Pair::new(&original, &result, |it| original.address(it));
        let findings = pair.differences(|_| is_explained);
        findings.into_iter().flat_map(|it| [vec![it.message], it.notes].concat()).collect()
    }

    #[test]
    fn a_right_rewrite_passes() {
        assert!(check(r#""${var.nodes / 2 + 1}""#, "floor(var.nodes / 2) + 1", false).is_empty());
        assert!(check(r#""${var.given / 2}""#, "(var.given - var.given % 2) / 2", false).is_empty());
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
        assert_eq!(
            check(r#""${var.given / 2}""#, "floor(var.given / 2)", false)[1],
            r#"it is "-1" on 0.11, and would be "-2" on 0.12"#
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
