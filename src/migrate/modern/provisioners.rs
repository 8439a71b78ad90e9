//! The provisioners that went, and those that run on destroy and so may read only their own resource.

use itertools::Itertools;

use super::{
    Change, Visit,
    document::{Document, Field, is_term},
    warning,
};
use crate::{
    address::ObjectId,
    config::Resource,
    diagnostic::{Edit, Rule},
    graph::{Kind, Referent},
    migrate::expression::selector,
    source::Span,
    syntax::{Expr, ExprKind, Part, Reference, StepKind},
    value::Type,
};

const REMOVED: [&str; 4] = ["chef", "habitat", "puppet", "salt-masterless"];

pub(super) fn rewrite(visit: &mut Visit) {
    let (graph, target) = (visit.graph, visit.target.series());
    for object in graph.objects_of(visit.home.module) {
        let Some(resource) = graph[object].resource() else { continue };
        for name in resource.provisioners.iter().map(|it| &it.kind).filter(|it| REMOVED.contains(&&*it.text))
        {
            let finding =
                warning(Rule::RemovedFeature, format!("{target} has no `{}` provisioner", name.text));
            visit.report(
                finding
                    .at(name.span)
                    .help("run its program from a `remote-exec` provisioner, or from the machine's image"),
            );
        }
        let on_destroy = || resource.provisioners.iter().filter(|it| it.on_destroy);
        let shared = resource.connection.iter().filter(|_| on_destroy().next().is_some());
        let (mut edits, mut left) = (Vec::new(), Vec::new());
        for body in on_destroy().flat_map(|it| it.connection.iter().chain([&it.body])).chain(shared) {
            let Some(document) = visit.document(body.span) else { continue };
            let reader = Reader { visit, document, object, resource };
            body.visit_values(&mut |value| reader.rewrite(value, &mut edits, &mut left));
        }
        if left.is_empty() {
            visit.need(Change::Provisioner, edits);
        }
        for span in left {
            let message = format!(
                "on {target} a destroy-time provisioner and its connection read only their own resource"
            );
            let finding = warning(Rule::RemovedFeature, message).at(span).about(graph.address(object));
            let help = "have the resource hold this value, and read it through `self`; a new trigger replaces the resource, and so runs the provisioner";
            visit.report(finding.help(help));
        }
    }
}

struct Reader<'a> {
    visit: &'a Visit<'a>,
    document: &'a Document<'a>,
    object: ObjectId,
    resource: &'a Resource,
}

impl Reader<'_> {
    /// `left` gets each reference that nothing can stand for.
    fn rewrite(&self, value: &Expr, edits: &mut Vec<Edit>, left: &mut Vec<Span>) {
        let mut refused = Vec::new();
        value.visit_references(&mut |it, span| refused.extend((!is_allowed(it)).then_some(span)));
        // These become text whatever they are, so a string may stand for a number.
        let mut as_text = vec![value.span];
        value.visit(&mut |expr| {
            match &expr.kind {
                ExprKind::Template(parts) if parts.len() > 1 || as_text.contains(&expr.span) => {
                    as_text.extend(parts.iter().filter_map(|it| {
                        if let Part::Interpolation(it, _) = it { Some(it.span) } else { None }
                    }));
                }
                ExprKind::List(elements) if as_text.contains(&expr.span) => {
                    as_text.extend(elements.iter().map(|it| it.span));
                }
                ExprKind::Object(entries) if as_text.contains(&expr.span) => {
                    as_text.extend(entries.iter().map(|it| it.1.span));
                }
                _ => {}
            }
            let is_string_in_json = self.document.is_json && matches!(expr.kind, ExprKind::Template(_));
            if is_string_in_json || !refused.iter().any(|it| expr.span.contains(*it)) {
                return;
            }
            let held = self.held(expr, as_text.contains(&expr.span)).map(|it| self.document.code(&it));
            let whole = held.or_else(|| self.constant(expr)).map(|it| self.in_place_of(expr, &it, value));
            if let Some(edit) = whole.or_else(|| self.own(expr)) {
                refused.retain(|it| !edit.span.contains(*it) && *it != expr.span);
                edits.push(edit);
            }
        });
        left.append(&mut refused);
    }

    /// A plain word needs no `${…}` around it, in a text that has more parts.
    fn in_place_of(&self, expr: &Expr, code: &str, value: &Expr) -> Edit {
        let word = code.trim_matches('"');
        let is_word = (word != code || word.parse::<u32>().is_ok_and(|it| it.to_string() == word))
            && word.chars().all(|it| it.is_ascii_alphanumeric() || "-_.:/".contains(it));
        let around = match &value.kind {
            ExprKind::Template(parts) if is_word && parts.len() > 1 => parts.iter().find_map(|it| match it {
                Part::Interpolation(inner, span) if inner.span == expr.span => Some(*span),
                _ => None,
            }),
            _ => None,
        };
        around
            .filter(|it| !self.visit.text(*it).contains('~'))
            .map_or_else(|| Edit::replace(expr.span, code), |it| Edit::replace(it, word))
    }

    /// The attribute of `self` that is given this very expression, and that the provider stores as it is.
    fn held(&self, expr: &Expr, as_text: bool) -> Option<String> {
        let code = |it: &Expr| self.visit.text(it.lone_interpolation().unwrap_or(it).span);
        let schema = self.visit.project.schema(self.visit.home.module, self.resource);
        let is_kept = |name: &str| {
            !self.resource.lifecycle.ignore_changes.iter().any(|it| it.first().is_none_or(|it| it == name))
        };
        let arguments = Field::all_in(&self.resource.body).into_iter().filter(|it| is_kept(it.name));
        let mut places = arguments.flat_map(|argument| {
            let entry = move |it: Field<'_>| {
                (format!("self.{}{}", argument.name, selector(it.name)), it.value.clone())
            };
            let is_verbatim = schema.as_ref().is_some_and(|it| it.verbatim);
            let whole = is_verbatim.then(|| (format!("self.{}", argument.name), argument.value.clone()));
            Field::all_of(argument.value).into_iter().map(entry).chain(whole)
        });
        let is_the_same = |value: &Expr| code(value) == code(expr) && !calls_impure(value);
        places
            .find(|(_, value)| is_the_same(value))
            .map(|(place, _)| place)
            .filter(|_| as_text || self.is_string(expr))
    }

    fn is_string(&self, expr: &Expr) -> bool {
        let graph = self.visit.graph;
        let ExprKind::Reference(reference) = &expr.kind else {
            return matches!(&expr.kind, ExprKind::Template(parts) if parts.len() > 1);
        };
        match graph.resolve(self.visit.home.module, reference) {
            Ok((Referent::Value(object), [])) => {
                matches!(graph[object].kind, Kind::Variable(it, _) if it.ty.as_ref().is_some_and(|it| self.visit.text(it.span).trim_matches('"') == "string"))
            }
            Ok((Referent::Resource(object), [.., last])) => graph[object].resource().is_some_and(|it| {
                let schema = graph.project.schema(self.visit.home.module, it);
                schema
                    .zip(last.attribute())
                    .is_some_and(|(schema, name)| schema.field(name).is_some_and(|it| it.ty == Type::String))
            }),
            _ => false,
        }
    }

    /// The code of a local that reads nothing but other such locals. A later round replaces those.
    fn constant(&self, expr: &Expr) -> Option<String> {
        let ExprKind::Reference(reference) = &expr.kind else { return None };
        let (value, steps) = self.constant_local(reference)?;
        let written = self.visit.text(value.span);
        let is_native = self
            .visit
            .document(value.span)
            .is_some_and(|it| !it.is_json && it.comments_in(value.span).is_empty());
        let (from, to) = (value.span.file, expr.span.file);
        if !is_native
            || written.starts_with("<<")
            || (from != to && !self.visit.project.files.may_copy(from, to))
        {
            return None;
        }
        let written = if is_term(value) { written.into() } else { format!("({written})") };
        let steps = reference.steps[reference.steps.len() - steps..]
            .iter()
            .map(|it| self.visit.text(it.span))
            .join("");
        Some(self.document.code(&written) + &steps)
    }

    /// With the number of steps that follow its name.
    fn constant_local(&self, reference: &Reference) -> Option<(&Expr, usize)> {
        let graph = self.visit.graph;
        let (Referent::Value(object), steps) = graph.resolve(self.visit.home.module, reference).ok()? else {
            return None;
        };
        let Kind::Local(local) = graph[object].kind else { return None };
        let is_constant = |it: ObjectId| match graph[it].kind {
            Kind::Local(local) => !calls_impure(&local.value),
            _ => false,
        };
        let read = graph.ancestors([object], |_, kind| kind == crate::graph::EdgeKind::Reference);
        (!graph.has_cycle() && read.iter().all(is_constant)).then_some((&local.value, steps.len()))
    }

    /// Where it names its own instance by its address.
    fn own(&self, expr: &Expr) -> Option<Edit> {
        let ExprKind::Reference(reference) = &expr.kind else { return None };
        let (Referent::Resource(object), steps) =
            self.visit.graph.resolve(self.visit.home.module, reference).ok()?
        else {
            return None;
        };
        let is_own_key = |it: &Expr| matches!(self.visit.text(it.span), "count.index" | "each.key");
        let last = match steps.first().map(|it| &it.kind) {
            _ if object != self.object => return None,
            _ if !self.visit.graph[object].is_repeated() => &reference.steps[0],
            Some(StepKind::Index(key)) if is_own_key(key) => &steps[0],
            _ => return None,
        };
        Some(Edit::replace(expr.span.to(last.span), "self"))
    }
}

fn is_allowed(reference: &Reference) -> bool {
    let name = reference.steps.first().and_then(|it| it.attribute()).map_or("", |it| it.as_str());
    matches!(
        (&*reference.root, name),
        ("self" | "path" | "terraform", _) | ("count", "index") | ("each", "key")
    )
}

fn calls_impure(value: &Expr) -> bool {
    let mut found = false;
    value.visit(&mut |it| {
        found |= matches!(&it.kind, ExprKind::Call(it) if crate::eval::is_impure(&it.name.text));
    });
    found
}
