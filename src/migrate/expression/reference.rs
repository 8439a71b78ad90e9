//! References, which gain an index, lose one, or follow a new name.

use itertools::Itertools;

use crate::{
    address::{ObjectId, Quoted},
    config::Repetition,
    eval::{Access, legacy::Kind},
    graph::{self, Referent},
    migrate::{
        code::{Binding, Code, Want},
        flow::Holder,
        names,
        rewriter::Rewriter,
        shape::{Shape, Traits},
    },
    source::Span,
    syntax::{Expr, ExprKind, Reference, Step, StepKind, text::is_identifier},
};

/// All else that 0.11 reads of a remote state is one of its outputs.
const REMOTE_STATE_SETTINGS: [&str; 4] = ["backend", "config", "defaults", "workspace"];

impl Rewriter<'_> {
    pub(super) fn reference(&self, reference: &Reference, span: Span, want: &Want) -> Code {
        let as_written = |steps: &[Step]| {
            let (dotted, rest) = steps.split_at(steps.iter().position(Step::is_index).unwrap_or(steps.len()));
            // A bare name is a variable of a template, which is always a string.
            let shape = if dotted.is_empty() { Shape::unseen_string() } else { Shape::unknown() };
            let base = Code::new(reference.root.as_str(), shape, span);
            self.follow(self.keys(base, dotted), rest)
        };
        let Ok((referent, steps)) = self.graph.resolve(self.module, reference) else {
            return as_written(&reference.steps);
        };
        let base = match referent {
            Referent::Value(object) => self.named_value(object, span),
            Referent::Output { call, output, .. } => {
                let (module, graph::Kind::Output(output)) =
                    (self.graph[output].module, self.graph[output].kind)
                else {
                    return as_written(&reference.steps);
                };
                let name = names::output(self.estate.config(self.root, module), &output.name);
                let spec = (self.estate.folder(self.root, module), Holder::Output, output.name.clone());
                Code::new(format!("{}.{name}", self.address(call)), self.flow.shape(&spec), span)
            }
            Referent::Module(call) => Code::new(self.address(call), Shape::unknown(), span),
            Referent::Builtin(root, name) => self.builtin(root, name, span, want),
            Referent::Resource(_) | Referent::OwnInstance => {
                let resource =
                    if let Referent::Resource(it) = referent { Some(it) } else { self.owner.get() };
                let is_own = matches!(referent, Referent::OwnInstance);
                let rewritten = Access::parse(steps).zip(resource);
                let rewritten = rewritten.map(|(access, it)| self.attribute(it, is_own, &access, span));
                return rewritten.unwrap_or_else(|| as_written(&reference.steps));
            }
        };
        self.follow(base, steps)
    }

    /// The new address of a resource or module call of this module.
    pub(in crate::migrate) fn address(&self, object: ObjectId) -> String {
        match self.graph[object].kind {
            graph::Kind::Resource(it) => {
                names::resource(self.config(), it.name.mode, &it.name.kind, &it.name.name).to_string()
            }
            graph::Kind::Call(call, _) => format!("module.{}", names::call(self.config(), &call.name)),
            graph::Kind::Variable(variable, _) => {
                format!("var.{}", names::variable(self.config(), &variable.name))
            }
            graph::Kind::Local(local) => format!("local.{}", names::local(self.config(), &local.name.text)),
            _ => self.graph[object].name(),
        }
    }

    fn named_value(&self, object: ObjectId, span: Span) -> Code {
        let shape = match self.graph[object].kind {
            graph::Kind::Variable(variable, _) if let Some(default) = self.default_to_merge(variable) => {
                let text = format!("merge({default}, {})", self.address(object));
                return Code::new(text, self.variable_shape(variable), span);
            }
            graph::Kind::Variable(variable, _) => self.variable_shape(variable),
            graph::Kind::Local(local) => self.flow.shape(&(
                self.estate.folder(self.root, self.module),
                Holder::Local,
                local.name.text.clone(),
            )),
            _ => Shape::unknown(),
        };
        Code::new(self.address(object), shape, span)
    }

    fn builtin(&self, root: &str, name: &str, span: Span, want: &Want) -> Code {
        let text = format!("{root}.{name}");
        match (root, name) {
            ("count", _) if self.owner.get().is_some_and(|owner| !self.is_counted(owner)) => {
                Code::integer(0, span)
            }
            ("count", _) => Code::new(text, Traits::NUMBER, span).of_kind(Kind::Integer),
            ("terraform", "env") => Code::new("terraform.workspace", Traits::STRING, span),
            ("path", "module" | "root") if *want != Want::Path => {
                let is_called = !self.is_root();
                let moved = if is_called && name == "module" { Traits::MOVED_PATH } else { Traits::empty() };
                Code::new(format!("abspath({text})"), Traits::STRING | moved, span)
            }
            _ => Code::new(text, Traits::STRING, span),
        }
    }

    fn is_lone_owner(&self, resource: ObjectId) -> bool {
        let count = self.graph[resource].repetition().and_then(Repetition::expr);
        self.owner.get() == Some(resource) && count.is_none_or(is_at_most_one)
    }

    fn is_own_index(&self, resource: ObjectId, index: &Expr) -> bool {
        self.owner.get() == Some(resource) && self.source(index.span) == "count.index"
    }

    /// `element(a.b.*.id, count.index)` inside `a.b`.
    pub(super) fn own_element(&self, list: &Expr, index: &Expr) -> Option<Code> {
        let ExprKind::Reference(reference) = &list.kind else { return None };
        let (Referent::Resource(resource), steps) = self.graph.resolve(self.module, reference).ok()? else {
            return None;
        };
        let access = Access::parse(steps).filter(|it| it.index.is_none() && it.rest.is_empty())?;
        self.is_own_index(resource, index).then(|| self.field("self".into(), resource, &access, list.span))
    }

    fn is_counted(&self, resource: ObjectId) -> bool {
        matches!(self.graph[resource].repetition(), Some(Repetition::Count(_)))
    }

    fn attribute(&self, resource: ObjectId, is_own: bool, access: &Access, span: Span) -> Code {
        let (address, is_counted) = (self.address(resource), self.is_counted(resource));
        if access.is_count() {
            return match self.graph[resource].repetition().and_then(Repetition::expr) {
                None => Code::integer(1, span),
                // A resource cannot read its own instances.
                Some(count) if self.owner.get() == Some(resource) && !count.span.contains(span) => {
                    let count = self.wanted(count, &Want::Number);
                    Code { span, ..count.of_kind(Kind::Integer) }
                }
                // The first refresh takes a lone instance for an object, whose attributes `length` would count.
                Some(_) => {
                    Code::new(format!("length({address}[*])"), Traits::NUMBER, span).of_kind(Kind::Integer)
                }
            };
        }
        let field = |instance: String| self.field(instance, resource, access, span);
        match (access.index, access.rest) {
            _ if is_own => self.follow(field("self".into()), access.rest),
            // A resource that names itself is a cycle on 0.12.
            (Some(0), rest) if self.is_lone_owner(resource) => self.follow(field("self".into()), rest),
            (None, [Step { kind: StepKind::Index(index), .. }]) if self.is_own_index(resource, index) => {
                field("self".into())
            }
            (Some(index), rest) if is_counted => self.follow(field(format!("{address}[{index}]")), rest),
            (Some(_), rest) => self.follow(field(address), rest),
            (None, [Step { kind: StepKind::Index(index), .. }]) => {
                let index = self.whole_number(self.wanted(index, &Want::Number));
                match index.literal.as_deref() {
                    _ if is_counted => field(format!("{address}[{}]", index.text)),
                    Some("0") => field(address),
                    _ => field(format!("[{address}][{}]", index.text)),
                }
            }
            (None, _) => {
                let each = field(format!("{address}[*]"));
                let shape =
                    Shape::list(each.shape).with(if is_counted { Traits::EMPTY } else { Traits::empty() });
                if each.text.starts_with(&address) {
                    return Code::new(each.text, shape, span).bound(Binding::Splat);
                }
                // A set is indexed on the way, which a splat cannot do.
                let all = if is_counted { address } else { format!("[{address}]") };
                Code::new(format!("[for item in {all} : {}]", field("item".into()).text), shape, span)
            }
        }
    }

    fn field(&self, instance: String, resource: ObjectId, access: &Access, span: Span) -> Code {
        let name = self.graph[resource].resource().map(|it| &it.name);
        let is_remote_state = name.is_some_and(|name| name.kind == "terraform_remote_state");
        let schema = self.schema_of(resource);
        let spec = schema.as_ref().and_then(|schema| schema.field(access.attribute));
        let (instance, shape) = match (access.attribute, spec) {
            (output, _) if is_remote_state && !REMOTE_STATE_SETTINGS.contains(&output) => {
                (instance + ".outputs", Shape::unknown().with(Traits::REMOTE))
            }
            ("id", _) => (instance, Traits::STRING.into()),
            (_, Some(spec)) => (instance, Shape::of_type(&spec.ty)),
            (_, None) => (instance, Shape::unknown()),
        };
        self.keys(Code::new(instance + &selector(access.attribute), shape, span), access.keys)
    }

    /// The dotted keys and positions after an attribute.
    fn keys(&self, mut code: Code, mut keys: &[Step]) -> Code {
        let text = |step: &Step| match &step.kind {
            StepKind::Attribute(name) => name.to_string(),
            StepKind::Position(at) => at.to_string(),
            _ => "*".into(),
        };
        while let [step, rest @ ..] = keys {
            let is_flat_map = code.shape.entries.as_ref().is_some_and(|it| it.others.has(Traits::SCALAR));
            if is_flat_map {
                // The state is flat, so a key may have dots of its own.
                let key = keys.iter().map(text).join(".");
                return Code::new(code.text + &selector(&key), code.shape.entry(Some(&key)), code.span);
            }
            code = match &step.kind {
                StepKind::Position(at) => {
                    let index = Code::integer(*at as i64, step.span);
                    self.indexed(code, index)
                }
                StepKind::Attribute(name) => {
                    Code::new(code.text + &selector(name), code.shape.entry(Some(name)), code.span)
                }
                _ => Code::new(code.text + ".*", Shape::unknown(), code.span),
            };
            keys = rest;
        }
        code
    }

    fn follow(&self, base: Code, steps: &[Step]) -> Code {
        steps.iter().fold(base, |code, step| match &step.kind {
            StepKind::Index(key) => {
                let want = if code.kind == Kind::List { Want::Number } else { Want::Text };
                let key = self.wanted(key, &want);
                self.indexed(code, key)
            }
            _ => self.keys(code, std::slice::from_ref(step)),
        })
    }

    pub(super) fn indexed(&self, collection: Code, key: Code) -> Code {
        self.check_order(&collection);
        let key = if collection.kind == Kind::List { self.whole_number(key) } else { key };
        let shape = collection.shape.entry(key.literal.as_deref());
        let (span, collection) = (collection.span, self.listed(collection));
        let text = format!("{}[{}]", collection.operand(Binding::Term), key.text);
        Code::new(text, if shape.is_nothing() { Shape::unknown() } else { shape }, span)
    }

    /// 0.11 cuts off the fraction where it needs a whole number.
    pub(super) fn whole_number(&self, code: Code) -> Code {
        if code.kind != Kind::Float || !code.shape.has(Traits::FRACTION) {
            return code;
        }
        let shape = code.shape.clone().without(Traits::FRACTION);
        code.inside("floor", shape, self.line_break).of_kind(Kind::Integer)
    }
}

fn is_at_most_one(count: &Expr) -> bool {
    match &count.lone_interpolation().unwrap_or(count).kind {
        ExprKind::Integer(count) => *count <= 1,
        ExprKind::String(count) => count == "1",
        ExprKind::Conditional(operands) => operands[1..].iter().all(is_at_most_one),
        _ => false,
    }
}

pub(in crate::migrate) fn selector(key: &str) -> String {
    if is_identifier(key) { format!(".{key}") } else { format!("[{}]", Quoted(key)) }
}
