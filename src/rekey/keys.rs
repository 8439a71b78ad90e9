//! The code of a collection, with a constant key for each element.

use itertools::Itertools;

use super::family::Family;
use crate::{
    address::{ObjectId, Quoted},
    diagnostic::Edit,
    eval::{EvalContext, FirstRun, Walk},
    graph::{Kind, Referent},
    source::Span,
    syntax::{Expr, ExprKind, For, Loop, Reference, Step, StepKind, text::is_identifier},
    value::{ListKind, Value},
};

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Style {
    /// The names and keys that the code has for the elements, wherever it has any.
    Names,
    /// Their places in the list, for which less has to be rewritten.
    Positions,
}

/// A new `for_each`.
pub(super) struct Keyed {
    /// From each new key to what `each.value` was.
    pub(super) code: String,
    /// From each new key to the old one.
    pub(super) old_keys: String,
    /// The steps that lead from `each.value` to the old key, where there are any.
    pub(super) steps: Option<String>,
    /// To the locals and variables on the way.
    pub(super) edits: Vec<Edit>,
}

pub(super) fn constant(family: &Family, style: Style) -> Option<Keyed> {
    let context = EvalContext::new(family.graph);
    let first = FirstRun::new(&context);
    let mut writer = Writer {
        family,
        plan: &first.run.plan,
        style,
        edits: Vec::new(),
        readers: family.members.iter().map(|it| it.each.span).collect(),
    };
    let keyed = writer.mapping(family.each)?;
    Some(Keyed { edits: writer.edits, ..keyed })
}

struct Writer<'a> {
    family: &'a Family<'a>,
    /// From nothing.
    plan: &'a Walk<'a>,
    style: Style,
    edits: Vec<Edit>,
    /// The code that is being replaced. What only this reads can change in place.
    readers: Vec<Span>,
}

impl Keyed {
    fn of_set(code: String) -> Self {
        Self { old_keys: code.clone(), code, steps: Some(String::new()), edits: Vec::new() }
    }

    fn of_map(code: String, old_keys: String) -> Self {
        Self { code, old_keys, steps: None, edits: Vec::new() }
    }
}

impl<'a> Writer<'a> {
    fn text(&self, expr: &Expr) -> &'a str {
        self.family.text(expr.span)
    }

    /// Of a set or a map.
    fn mapping(&mut self, expr: &'a Expr) -> Option<Keyed> {
        match &expr.kind {
            ExprKind::Parentheses(inner) => self.mapping(inner),
            ExprKind::Call(call) if !call.expands_last => {
                match (call.name.text.as_str(), call.arguments.as_slice()) {
                    ("toset", [list]) => Some(Keyed::of_set(self.list(list))),
                    ("tomap", [map]) => self.mapping(map),
                    ("setunion", lists) => {
                        let lists = lists.iter().map(|it| self.text(unwrapped(it))).join(", ");
                        Some(Keyed::of_set(positions(&format!("concat({lists})"))))
                    }
                    ("zipmap", [keys, values]) => {
                        Some(Keyed::of_map(positions(self.text(values)), positions(self.text(keys))))
                    }
                    _ => None,
                }
            }
            ExprKind::List(elements) if elements.is_empty() => Some(Keyed::of_set("{}".into())),
            ExprKind::Object(entries) => {
                let names = self.names(entries.iter().map(|(key, _)| key));
                let code = |pick: fn(&(Expr, Expr)) -> &Expr| {
                    object(&names, entries.iter().map(|it| self.value(pick(it))))
                };
                Some(Keyed {
                    steps: entries.is_empty().then(String::new),
                    ..Keyed::of_map(code(|it| &it.1), code(|it| &it.0))
                })
            }
            ExprKind::For(each) if !each.groups => self.loop_by_key(each, each.key.as_ref()?),
            ExprKind::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                let (then, otherwise, condition) =
                    (self.mapping(then)?, self.mapping(otherwise)?, self.text(condition));
                let either = |a: &str, b: &str| format!("{condition} ? {a} : {b}");
                let steps = if otherwise.code == "{}" {
                    then.steps
                } else {
                    otherwise.steps.filter(|it| then.code == "{}" || Some(it) == then.steps.as_ref())
                };
                Some(Keyed {
                    steps,
                    ..Keyed::of_map(
                        either(&then.code, &otherwise.code),
                        either(&then.old_keys, &otherwise.old_keys),
                    )
                })
            }
            ExprKind::Reference(_) => {
                let Some((local, value)) = self.local(expr) else {
                    return self.set_variable(expr).map(Keyed::of_set);
                };
                let is_own = self.takes_over(local, value);
                let keyed = self.mapping(value)?;
                if !is_own {
                    return Some(keyed);
                }
                self.edits.push(Edit::replace(value.span, &keyed.code));
                let old_keys =
                    if keyed.old_keys == keyed.code { self.text(expr).into() } else { keyed.old_keys };
                Some(Keyed { code: self.text(expr).into(), old_keys, ..keyed })
            }
            _ => None,
        }
    }

    fn loop_by_key(&mut self, each: &'a For, key: &'a Expr) -> Option<Keyed> {
        let (head, new) = self.head(&each.head, each);
        let code = |value: &str| braces(&head, &new, value, each, self);
        let is_text = matches!(&key.kind, ExprKind::Template(parts) if parts.len() > 1) || is_id(key);
        let old = if is_text { self.text(key).to_owned() } else { format!("tostring({})", self.text(key)) };
        let symbol = each.head.value.text.as_str();
        let steps = match &key.kind {
            _ if self.text(key) == self.text(&each.value) && is_text => Some(String::new()),
            ExprKind::Reference(it)
                if it.root == symbol
                    && self.text(&each.value) == symbol
                    && it.steps.iter().all(|it| it.attribute().is_some()) =>
            {
                Some(self.text(key)[symbol.len()..].to_owned()).filter(|it| is_text || it.is_empty())
            }
            _ => None,
        };
        Some(Keyed { steps, ..Keyed::of_map(code(self.text(&each.value)), code(&old)) })
    }

    /// A map with the elements of a list.
    fn list(&mut self, expr: &'a Expr) -> String {
        let expr = unwrapped(expr);
        self.named(expr).or_else(|| self.set_variable(expr)).unwrap_or_else(|| positions(self.text(expr)))
    }

    /// The same, where its code has better keys than the places.
    fn named(&mut self, expr: &'a Expr) -> Option<String> {
        if self.style == Style::Positions {
            return None;
        }
        match &expr.kind {
            ExprKind::List(elements) => {
                Some(object(&self.names(elements.iter()), elements.iter().map(|it| self.value(it))))
            }
            ExprKind::For(each) if each.key.is_none() => {
                let (head, new) = self.head(&each.head, each);
                Some(braces(&head, &new, self.text(&each.value), each, self))
            }
            ExprKind::Conditional(parts) => Some(format!(
                "{} ? {} : {}",
                self.text(&parts[0]),
                self.list(&parts[1]),
                self.list(&parts[2])
            )),
            ExprKind::Call(call) => match (call.name.text.as_str(), call.arguments.as_slice()) {
                ("values", [map]) => Some(self.text(map).into()),
                ("flatten", [Expr { kind: ExprKind::For(outer), .. }]) => self.nested_loops(outer),
                _ => None,
            },
            ExprKind::Traversal(base, steps) => {
                self.splat(expr, steps, base.call_of("values").and_then(|it| it.arguments.first()))
            }
            ExprKind::Reference(Reference { steps, .. }) => self.splat(expr, steps, None).or_else(|| {
                let (local, value) = self.local(expr)?;
                let is_own = self.takes_over(local, value);
                let code = self.named(unwrapped(value))?;
                self.edits.extend(is_own.then(|| Edit::replace(value.span, &code)));
                Some(if is_own { self.text(expr).into() } else { code })
            }),
            _ => None,
        }
    }

    /// `map` is that of which `expr` splats the values.
    fn splat(&self, expr: &Expr, steps: &[Step], map: Option<&Expr>) -> Option<String> {
        let at =
            steps.iter().position(|it| matches!(it.kind, StepKind::FullSplat | StepKind::AttributeSplat))?;
        let is_plain = steps[at + 1..].iter().all(|it| it.attribute().is_some());
        let rest = self.family.text(Span { start: steps[at].span.end, ..expr.span });
        let list = self.family.text(Span { end: steps[at].span.start, ..expr.span });
        is_plain.then(|| match map.filter(|_| at == 0) {
            Some(map) => format!("{{ for key, item in {} : key => item{rest} }}", self.text(map)),
            None => format!("{{ for index, item in {list} : index => item{rest} }}"),
        })
    }

    /// `flatten([for a in as : [for b in bs : …]])`, with a key from each loop.
    fn nested_loops(&mut self, outer: &'a For) -> Option<String> {
        let ExprKind::For(inner) = &outer.value.kind else { return None };
        if outer.key.is_some() || inner.key.is_some() {
            return None;
        }
        let ((outer_head, outer_key), (inner_head, inner_key)) =
            (self.head(&outer.head, outer), self.head(&inner.head, inner));
        let maps = braces(
            &inner_head,
            &format!("\"${{{outer_key}}}:${{{inner_key}}}\""),
            self.text(&inner.value),
            inner,
            self,
        );
        let maps =
            maps.replacen("{ ", "{\n", 1).strip_suffix(" }").map_or(maps.clone(), |it| format!("{it}\n}}"));
        Some(format!("merge([\n{outer_head} : {maps}{}\n]...)", self.filter(outer)))
    }

    /// `for key, value in collection`, and the code of the new key.
    fn head(&mut self, head: &'a Loop, each: &For) -> (String, String) {
        let (value, written) = (head.value.text.as_str(), self.text(&head.collection));
        if let Some(key) = &head.key {
            return (format!("for {}, {value} in {written}", key.text), key.text.to_string());
        }
        let is_own_key = |it: &Value| match it {
            Value::List(list) if list.kind == ListKind::Set || self.style == Style::Names => {
                list.iter().all(|it| matches!(it, Value::String(_) | Value::Number(_)))
                    && list.iter().array_combinations().all(|[a, b]| a != b)
            }
            _ => false,
        };
        let is_constant =
            !self.text(&head.collection).contains("var.") && self.holds(&head.collection, is_own_key);
        if is_constant {
            return (format!("for {value} in {written}"), value.into());
        }
        let collection = unwrapped(&head.collection);
        let is_map = self.holds(&head.collection, |it| matches!(it, Value::Map(_)));
        let is_list = self.holds(collection, |it| matches!(it, Value::List(it) if it.kind != ListKind::Set));
        let is_splat = matches!(&collection.kind, ExprKind::Reference(it) if it.root != "local");
        let named = (is_list && !is_splat).then(|| self.named(collection)).flatten();
        let wanted = if is_map || named.is_some() { "key" } else { "index" };
        let code = self.family.text(head.value.span.to(each.condition.as_ref().unwrap_or(&each.value).span));
        let is_free = |name: &String| {
            code.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '.')
                .all(|it| it.split('.').next() != Some(name))
        };
        let key = [wanted.into(), format!("{value}_{wanted}")]
            .into_iter()
            .find(is_free)
            .unwrap_or_else(|| format!("{value}_new_{wanted}"));
        // An outer loop may take the plain word.
        let key = if self.holds(&head.collection, |_| true) { key } else { format!("{value}_{wanted}") };
        let collection =
            named.unwrap_or_else(|| if is_list { self.text(collection) } else { written }.into());
        (format!("for {key}, {value} in {collection}"), key)
    }

    fn filter(&self, each: &For) -> String {
        each.condition.as_ref().map(|it| format!(" if {}", self.text(it))).unwrap_or_default()
    }

    /// Whether `test` holds for its value in each instance of the module.
    fn holds(&self, expr: &Expr, test: impl Fn(&Value) -> bool) -> bool {
        let mut scopes = self.plan.scopes(self.family.members[0].object);
        scopes.all(|scope| scope.evaluate(expr).is_ok_and(|it| test(it.unmarked().0)))
    }

    /// As the value of an entry, which a line break would end.
    fn value(&self, expr: &Expr) -> String {
        let text = self.text(expr);
        let is_broken =
            text.contains('\n') && matches!(expr.kind, ExprKind::Conditional(_) | ExprKind::Binary(..));
        let is_bare_word = matches!(expr.kind, ExprKind::String(_)) && !text.starts_with(['"', '<']);
        if is_broken {
            format!("({text})")
        } else if is_bare_word {
            format!("\"{text}\"")
        } else {
            text.into()
        }
    }

    /// For each, what it is called in the code, or else its place.
    fn names(&self, elements: impl Iterator<Item = &'a Expr> + Clone) -> Vec<String> {
        let name = |expr: &Expr, words: usize| {
            let mut first = expr.as_str().map(|it| vec![it.to_string()]);
            expr.visit_references(&mut |it, _| {
                let word = |step: &Step| {
                    step.attribute()
                        .map(ToString::to_string)
                        .or(step.literal_key().map(|it| it.to_string().replace(['[', ']', '"'], "")))
                };
                first = first.take().or(Some(
                    it.steps
                        .iter()
                        .skip(usize::from(it.root == "data"))
                        .filter_map(word)
                        .take(words)
                        .collect(),
                ));
            });
            first.filter(|_| self.style == Style::Names).map(|it| it.join("_"))
        };
        let named = (1..=3).find_map(|words| {
            elements
                .clone()
                .map(|it| name(it, words))
                .collect::<Option<Vec<_>>>()
                .filter(|it| it.iter().all_unique())
        });
        named.unwrap_or_else(|| (0..elements.count()).map(|at| at.to_string()).collect())
    }

    fn local(&self, expr: &Expr) -> Option<(ObjectId, &'a Expr)> {
        let ExprKind::Reference(reference) = &expr.kind else { return None };
        let (Referent::Value(object), []) = self.family.graph.resolve(self.family.module, reference).ok()?
        else {
            return None;
        };
        if let Kind::Local(local) = self.family.graph[object].kind {
            Some((object, &local.value))
        } else {
            None
        }
    }

    /// Whether only the code that is being replaced reads it, in which case its own is replaced too.
    fn takes_over(&mut self, local: ObjectId, value: &Expr) -> bool {
        let is_own = self
            .family
            .graph
            .dependents(local)
            .all(|(_, edge)| self.readers.iter().any(|it| it.contains(edge.span)))
            && self
                .family
                .graph
                .dependents(local)
                .map(|(_, edge)| self.readers.iter().position(|it| it.contains(edge.span)))
                .all_unique();
        self.readers.extend(is_own.then_some(value.span));
        is_own
    }

    /// A module's `set(string)` has no places, so it becomes a list. Its other readers get the set back.
    fn set_variable(&mut self, expr: &Expr) -> Option<String> {
        let (graph, ExprKind::Reference(reference)) = (self.family.graph, &expr.kind) else { return None };
        let (Referent::Value(object), []) = graph.resolve(self.family.module, reference).ok()? else {
            return None;
        };
        let Kind::Variable(variable, _) = graph[object].kind else { return None };
        let set = variable.ty.as_ref()?.call_of("set").filter(|_| self.family.module != 0)?;
        self.edits.push(Edit::replace(set.name.span, "list"));
        let others = graph
            .dependents(object)
            .map(|(_, edge)| edge.span)
            .filter(|span| !self.readers.iter().any(|it| it.contains(*span)));
        let name = self.text(expr);
        // Not each edge is a reference.
        let others = others.filter(|it| self.family.text(*it).starts_with(name));
        self.edits.extend(others.map(|it| {
            Edit::replace(
                Span::new(it.file, it.start as usize..it.start as usize + name.len()),
                format!("toset({name})"),
            )
        }));
        let copies = graph.ids().filter_map(|it| match graph[it].kind {
            Kind::Variable(other, argument) if std::ptr::eq(other, variable) => Some(&argument?.value),
            _ => None,
        });
        let wrapped = copies.filter(|it| unwrapped(it).span != it.span);
        self.edits.extend(wrapped.map(|it| Edit::replace(it.span, self.family.text(unwrapped(it).span))));
        Some(positions(name))
    }
}

/// Without what only sorts it, drops repeats, or changes its type.
fn unwrapped(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Parentheses(inner) if !matches!(inner.kind, ExprKind::Binary(..)) => unwrapped(inner),
        ExprKind::Call(call)
            if matches!(&*call.name.text, "distinct" | "sort" | "tolist" | "toset")
                && call.arguments.len() == 1 =>
        {
            unwrapped(&call.arguments[0])
        }
        _ => expr,
    }
}

fn is_id(expr: &Expr) -> bool {
    let ExprKind::Reference(reference) = &expr.kind else { return false };
    reference
        .steps
        .last()
        .and_then(Step::attribute)
        .is_some_and(|it| ["id", "arn", "name"].iter().any(|end| it.ends_with(end)))
}

fn positions(list: &str) -> String {
    format!("{{ for index, item in {list} : index => item }}")
}

fn object(names: &[String], values: impl Iterator<Item = String>) -> String {
    let key = |name: &String| {
        if is_identifier(name) && !matches!(&**name, "for" | "null") {
            name.clone()
        } else {
            Quoted(name).to_string()
        }
    };
    let entries =
        names.iter().zip(values).map(|(name, value)| format!("{} = {value}", key(name))).collect_vec();
    match entries.as_slice() {
        [] => "{}".into(),
        [only] if !only.contains('\n') => format!("{{ {only} }}"),
        _ => format!("{{\n{}\n}}", entries.join("\n")),
    }
}

fn braces(head: &str, key: &str, value: &str, each: &For, writer: &Writer) -> String {
    format!("{{ {head} : {key} => {value}{} }}", writer.filter(each))
}
