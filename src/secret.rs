//! Whether the value of a root variable may be printed.
//!
//! Marks fall short: releases before 0.14 have none, and later code often lacks them. So this also
//! goes by the variable's name, and by the arguments that get its value unchanged.

use std::cell::OnceCell;

use crate::{
    address::ObjectId,
    graph::{Graph, Kind, Objects},
    load::Project,
    provider::{Provider, Schema},
    source::Span,
    syntax::{Body, Expr, ExprKind, Item},
};

/// The last words of arguments that name, place or size a thing, which every plan and console shows.
const DESCRIPTIVE: [&str; 17] = [
    "arn", "block", "cidr", "class", "engine", "family", "file", "id", "location", "name", "path", "region",
    "size", "sku", "type", "version", "zone",
];
const SECRET: [&str; 10] = [
    "apikey",
    "credential",
    "credentials",
    "pass",
    "passphrase",
    "passwd",
    "password",
    "pwd",
    "secret",
    "token",
];
const SECRET_KEYS: [&str; 8] =
    ["access", "api", "client", "encryption", "license", "master", "private", "shared"];

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Secrecy {
    /// Nothing tells, so it may be a secret.
    Unknown,
    Public,
    Secret,
}

pub(crate) struct Secrets<'a> {
    project: &'a Project,
    graph: OnceCell<Graph<'a>>,
}

impl<'a> Secrets<'a> {
    pub(crate) fn new(project: &'a Project) -> Self {
        Self { project, graph: OnceCell::new() }
    }

    pub(crate) fn of(&self, name: &str, value: &str) -> Secrecy {
        let variable = self.project.variable_set_by(name);
        let is_switch_or_count = matches!(value, "" | "true" | "false") || value.parse::<u8>().is_ok();
        match variable {
            Some(variable) if variable.marks.any() => Secrecy::Secret,
            _ if is_switch_or_count => Secrecy::Public,
            _ if by_name(name) == Secrecy::Secret => Secrecy::Secret,
            _ => self.by_uses(name),
        }
    }

    fn by_uses(&self, name: &str) -> Secrecy {
        let graph = self.graph.get_or_init(|| Graph::new(self.project));
        let is_it = |it: &ObjectId| matches!(graph[*it].kind, Kind::Variable(it, _) if it.name == name);
        let (mut pending, mut seen) = (Vec::from_iter(graph.objects_of(0).find(is_it)), Objects::default());
        let mut secrecy = Secrecy::Unknown;
        while let Some(holder) = pending.pop() {
            for (reader, edge) in graph.dependents(holder) {
                let (value, found) = match graph[reader].kind {
                    Kind::Local(it) => (&it.value, named(&it.name.text, false)),
                    Kind::Variable(it, Some(argument)) => (&argument.value, named(&it.name, it.marks.any())),
                    Kind::Output(it) => (&it.value, named(&it.name, it.marks.any())),
                    Kind::Resource(it) => {
                        let schema = self.project.schema(graph[reader].module, it);
                        let connections =
                            it.provisioners.iter().flat_map(|it| &it.connection).chain(&it.connection);
                        let found = connections.map(|body| in_body(body, None, edge.span));
                        secrecy = found
                            .fold(secrecy.max(in_body(&it.body, schema.as_deref(), edge.span)), Ord::max);
                        continue;
                    }
                    Kind::Provider(it) => {
                        let schema = graph.provider_of(reader).and_then(Provider::settings);
                        secrecy = secrecy.max(in_body(&it.body, schema.as_deref(), edge.span));
                        continue;
                    }
                    _ => continue,
                };
                if passes_on(value, edge.span) {
                    secrecy = secrecy.max(found);
                    pending.extend(seen.insert(reader).then_some(reader));
                }
            }
        }
        secrecy
    }
}

/// The name of a value can show that it is a secret, but only that of an argument shows that it is none.
fn named(name: &str, is_marked: bool) -> Secrecy {
    if is_marked || by_name(name) == Secrecy::Secret { Secrecy::Secret } else { Secrecy::Unknown }
}

fn by_name(name: &str) -> Secrecy {
    let name = name.to_ascii_lowercase();
    let words: Vec<&str> = name.split(['_', '-']).collect();
    let is_key = |pair: &[&str]| SECRET_KEYS.contains(&pair[0]) && pair[1] == "key";
    if words.last().is_some_and(|last| DESCRIPTIVE.contains(last)) {
        Secrecy::Public
    } else if words.iter().any(|word| SECRET.contains(word)) || words.windows(2).any(is_key) {
        Secrecy::Secret
    } else {
        Secrecy::Unknown
    }
}

/// What the argument that is given the reference at `read` tells.
fn in_body(body: &Body, schema: Option<&Schema>, read: Span) -> Secrecy {
    let each = body.items.iter().map(|item| {
        let spec = schema.and_then(|schema| schema.field(&item.name().text));
        match item {
            Item::Block(it) => in_body(&it.body, spec.and_then(|it| Some(&it.nested.as_ref()?.schema)), read),
            Item::Attribute(it) if !passes_on(&it.value, read) => Secrecy::Unknown,
            Item::Attribute(_) if spec.is_some_and(|spec| spec.sensitive) => Secrecy::Secret,
            Item::Attribute(it) => by_name(&it.name.text),
        }
    });
    each.max().unwrap_or(Secrecy::Unknown)
}

/// Whether the value of `expr` can be that of the reference at `read`, unchanged.
fn passes_on(expr: &Expr, read: Span) -> bool {
    match &expr.lone_interpolation().unwrap_or(expr).kind {
        ExprKind::Reference(_) => expr.lone_interpolation().unwrap_or(expr).span == read,
        ExprKind::Parentheses(inner) => passes_on(inner, read),
        ExprKind::Conditional(operands) => operands[1..].iter().any(|it| passes_on(it, read)),
        ExprKind::Call(call) if matches!(call.name.text.as_str(), "coalesce" | "try" | "tostring") => {
            call.arguments.iter().any(|it| passes_on(it, read))
        }
        _ => false,
    }
}
