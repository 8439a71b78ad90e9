//! What `eval` prints: a value with its holes, and why each is one.

mod json;
mod text;

use std::collections::BTreeMap;

use itertools::Itertools;
use smol_str::SmolStr;

use crate::{
    diagnostic::Origin,
    eval::Texts,
    graph::Graph,
    rules::origin,
    value::{Cause, Certainty, ListKind, MissingInput, Number, Route, Value},
};

pub(crate) struct Answer<'a> {
    graph: &'a Graph<'a>,
    shown: Shown,
}

/// A value with nothing in it that may not be printed.
enum Shown {
    Null,
    Bool(bool),
    Number(Number),
    String(SmolStr),
    /// Strings and holes, one after another.
    Template(Vec<Shown>),
    List(ListKind, Vec<Shown>),
    Map(BTreeMap<SmolStr, Shown>),
    Hole(Hole),
}

#[derive(Default)]
struct Hole {
    is_sensitive: bool,
    /// Why we do not know what Terraform knows: all of it, or all but its elements.
    missing: Option<MissingInput>,
    causes: Vec<Awaited>,
}

/// A cause, in one instance of its resource.
struct Awaited {
    /// With every key: `aws_instance.node[0].public_ip`.
    subject: String,
    origin: Origin,
    certainty: Certainty,
}

impl<'a> Answer<'a> {
    pub(crate) fn new(graph: &'a Graph<'a>, texts: &Texts, value: &Value) -> Self {
        Self { graph, shown: shown(graph, texts, value) }
    }
}

fn shown(graph: &Graph, texts: &Texts, value: &Value) -> Shown {
    let inner = |value: &Value| shown(graph, texts, value);
    match value {
        Value::Null(_) => Shown::Null,
        Value::Bool(flag) => Shown::Bool(*flag),
        Value::Number(number) => Shown::Number(*number),
        Value::String(text) => Shown::String(text.clone()),
        Value::List(list) => Shown::List(list.kind, list.iter().map(inner).collect()),
        Value::Map(map) => Shown::Map(map.iter().map(|(key, value)| (key.clone(), inner(value))).collect()),
        Value::Resource(resource) => inner(&resource.expand()),
        _ if let Some(parts) = texts.spelled_out(value) => Shown::Template(parts.iter().map(inner).collect()),
        Value::Opaque(opaque) if opaque.missing != MissingInput::Secret => {
            Shown::Hole(Hole { missing: Some(opaque.missing.clone()), ..hole(graph, value) })
        }
        Value::Opaque(_) | Value::Marked(..) => {
            Shown::Hole(Hole { is_sensitive: true, ..hole(graph, value) })
        }
        Value::Unknown(_) => Shown::Hole(hole(graph, value)),
    }
}

/// Causes that are in doubt are told only where none is certain.
fn hole(graph: &Graph, value: &Value) -> Hole {
    let Some(trace) = value.trace() else { return Hole::default() };
    let routes =
        trace.routes().into_iter().filter(|route| route.certainty.is_certain() || !trace.is_certain());
    let causes = routes.map(|route| awaited(graph, route)).unique_by(|cause| cause.subject.clone());
    Hole { causes: causes.collect(), ..Hole::default() }
}

fn awaited(graph: &Graph, route: Route) -> Awaited {
    let origin = origin::origin(graph, &route);
    let subject = match &route.cause {
        Cause::Attribute { object, module, key, name, .. } => {
            let dot = if name.is_empty() { "" } else { "." };
            format!("{module}{}{key}{dot}{name}", graph[*object].name())
        }
        Cause::Function { .. } => origin.subject(),
    };
    Awaited { subject, origin, certainty: route.certainty }
}

impl Shown {
    /// In the order in which they are printed.
    fn holes(&self) -> Vec<&Hole> {
        match self {
            Self::Hole(hole) => vec![hole],
            Self::Template(parts) | Self::List(_, parts) => parts.iter().flat_map(Self::holes).collect(),
            Self::Map(entries) => entries.values().flat_map(Self::holes).collect(),
            _ => Vec::new(),
        }
    }
}
