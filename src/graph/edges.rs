//! The edges of the graph. They are syntactic: a reference counts in a dead branch too.

use rayon::prelude::*;

use super::{Edge, EdgeKind, Graph, Kind, Referent, Undeclared, node};
use crate::{
    address::{Key, ObjectId},
    config::{Dependency, ModuleCall, Resource, Validation},
    source::Span,
    syntax::{Block, Body, Expr, ExprKind, Item, Name, Reference, Step, StepKind},
};

/// How many objects a thread takes at a time.
const BATCH: usize = 512;

impl Graph<'_> {
    pub(super) fn add_edges(&mut self) {
        let objects: Vec<ObjectId> = self.ids().collect();
        let batches = objects.par_chunks(BATCH).with_max_len(1);
        let found: Vec<Found> = batches.map(|batch| self.edges_from(batch)).collect();
        self.dependencies.reserve_edges(found.iter().map(|found| found.edges.len()).sum());
        // petgraph lists a node's edges from the last added, and we want them as written.
        for &(from, to, edge) in found.iter().flat_map(|found| &found.edges).rev() {
            self.dependencies.add_edge(node(from), node(to), edge);
        }
        for Found { keys, self_references, workspace_readers, undeclared, .. } in found {
            self.workspace_readers.extend(workspace_readers);
            self.self_references.extend(self_references);
            self.keys.extend(keys);
            self.undeclared.extend(undeclared);
        }
        self.order_providers();
    }

    fn edges_from(&self, objects: &[ObjectId]) -> Found {
        let mut found = Found::default();
        for &object in objects {
            let module = self[object].module;
            Collector {
                graph: self,
                object,
                module,
                iterators: Vec::new(),
                own_reference: None,
                found: &mut found,
            }
            .collect();
        }
        found
    }
}

#[derive(Default)]
struct Found {
    edges: Vec<(ObjectId, ObjectId, Edge)>,
    keys: Vec<(Span, Key)>,
    self_references: Vec<(ObjectId, Span)>,
    workspace_readers: Vec<ObjectId>,
    undeclared: Vec<(ObjectId, Span, Undeclared)>,
}

struct Collector<'a, 'p> {
    graph: &'a Graph<'p>,
    object: ObjectId,
    /// Where its references are resolved.
    module: usize,
    /// Those of the enclosing `dynamic` blocks.
    iterators: Vec<&'p str>,
    /// Where it first names itself.
    own_reference: Option<Span>,
    found: &'a mut Found,
}

impl<'p> Collector<'_, 'p> {
    fn collect(&mut self) {
        let object = self.graph[self.object];
        let call = self.graph.call_of(object.module);
        if let Some(call) = call {
            self.edge(call, EdgeKind::Structure, object.span());
        }
        match object.kind {
            Kind::Variable(variable, argument) => {
                self.validation(&variable.validations);
                if let (Some(argument), Some(call)) = (argument, call) {
                    self.module = self.graph[call].module;
                    self.expr(&argument.value, EdgeKind::Reference);
                }
            }
            Kind::Local(local) => self.expr(&local.value, EdgeKind::Reference),
            Kind::Output(output) => {
                self.exprs([&output.value].into_iter().chain(&output.conditions));
                self.depends_on(&output.depends_on);
            }
            Kind::Resource(resource) => self.resource(resource),
            Kind::Provider(provider) => {
                self.exprs(&provider.for_each);
                self.body(&provider.body, EdgeKind::Reference);
            }
            Kind::Call(call, child) => self.call(call, child),
            Kind::WholeModule(_) => self.whole_module(Graph::call_behind(self.object)),
            Kind::Import(import) => {
                self.exprs([&import.id].into_iter().chain(&import.for_each));
                for step in &import.to.reference.steps {
                    if let StepKind::Index(key) = &step.kind {
                        self.expr(key, EdgeKind::Reference);
                    }
                }
                if let Some(resource) = self.graph.import_target(self.module, &import.to.reference) {
                    let edge = Edge { kind: EdgeKind::Structure, span: import.span };
                    self.found.edges.push((resource, self.object, edge));
                }
            }
        }
    }

    /// Whatever reads a variable waits for its validation, which has to name the variable itself.
    fn validation(&mut self, validations: &'p [Validation]) {
        let earlier = self.found.edges.len();
        self.exprs(validations.iter().flat_map(|it| [&it.condition].into_iter().chain(&it.message)));
        let added = self.found.edges.split_off(earlier);
        self.found.edges.extend(added.into_iter().filter(|(from, to, _)| from != to));
    }

    fn resource(&mut self, resource: &'p Resource) {
        self.exprs(resource.repetition.expr());
        self.own_reference = None;
        self.body(&resource.body, EdgeKind::Reference);
        self.found.self_references.extend(self.own_reference.map(|span| (self.object, span)));
        self.exprs(resource.lifecycle.conditions.iter().chain(&resource.lifecycle.replace_triggered_by));
        self.depends_on(&resource.depends_on);
        for action in &resource.lifecycle.actions {
            self.expr(action, EdgeKind::Presumed);
        }
        let release = self.graph.project.release;
        let kind = |on_destroy| if on_destroy { EdgeKind::Destroy } else { EdgeKind::Reference };
        for provisioner in &resource.provisioners {
            for body in [&provisioner.body].into_iter().chain(&provisioner.connection) {
                self.body(body, kind(provisioner.on_destroy));
            }
        }
        if let Some(connection) = &resource.connection {
            let only_on_destroy = resource.provisioners.iter().all(|provisioner| provisioner.on_destroy);
            if !(release.has_sparse_graph() && resource.provisioners.is_empty()) {
                self.body(connection, kind(only_on_destroy));
            }
        }
        if let Some(provider) = self.graph.provider_for(self.module, &resource.provider) {
            self.edge(provider, EdgeKind::Provider, resource.span);
        }
    }

    fn call(&mut self, call: &'p ModuleCall, child: Option<usize>) {
        self.exprs(call.repetition.expr());
        self.depends_on(&call.depends_on);
        if child.is_none() {
            for argument in &call.arguments {
                self.expr(&argument.value, EdgeKind::Presumed);
            }
        }
    }

    fn whole_module(&mut self, call: ObjectId) {
        let span = self.graph[call].span();
        self.edge(call, EdgeKind::Structure, span);
        let is_sparse = self.graph.project.release.has_sparse_graph();
        for inner in self.graph.child_of(call).into_iter().flat_map(|child| self.graph.objects_of(child)) {
            let is_passive = matches!(self.graph[inner].kind, Kind::Variable(..) | Kind::Provider(_));
            if !(is_sparse && is_passive) {
                self.edge(inner, EdgeKind::Structure, span);
            }
        }
    }

    fn depends_on(&mut self, dependencies: &'p [Dependency]) {
        for dependency in dependencies {
            self.reference(&dependency.reference, dependency.span, EdgeKind::DependsOn);
        }
    }

    fn body(&mut self, body: &'p Body, kind: EdgeKind) {
        for item in &body.items {
            self.key(item.name(), kind);
            match item {
                Item::Attribute(attribute) => self.expr(&attribute.value, kind),
                Item::Block(block)
                    if block.kind.text == "dynamic" && self.graph.project.release.has_dynamic_blocks() =>
                {
                    self.dynamic(block, kind);
                }
                Item::Block(block) => self.body(&block.body, kind),
            }
        }
    }

    fn dynamic(&mut self, block: &'p Block, kind: EdgeKind) {
        let outer = self.iterators.len();
        if let Some(collection) = block.body.attribute("for_each") {
            self.expr(collection, kind);
        }
        self.iterators.extend(block.iterator());
        if let Some(labels) = block.body.attribute("labels") {
            self.expr(labels, kind);
        }
        for content in block.body.blocks("content") {
            self.body(&content.body, kind);
        }
        self.iterators.truncate(outer);
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'p Expr>) {
        for expr in exprs {
            self.expr(expr, EdgeKind::Reference);
        }
    }

    fn expr(&mut self, expr: &'p Expr, kind: EdgeKind) {
        match &expr.kind {
            ExprKind::Record(body) => self.body(body, kind),
            ExprKind::List(elements) => elements.iter().for_each(|element| self.expr(element, kind)),
            _ => expr.visit_references(&mut |reference, span| self.reference(reference, span, kind)),
        }
    }

    fn key(&mut self, name: &Name, kind: EdgeKind) {
        if self.graph.project.release.is_legacy()
            && let Some(template) = name.legacy_template()
        {
            template.visit_references(&mut |reference, span| self.reference(reference, span, kind));
        }
    }

    fn reference(&mut self, reference: &Reference, span: Span, kind: EdgeKind) {
        if self.iterators.contains(&reference.root.as_str()) {
            return;
        }
        let release = self.graph.project.release;
        match self.graph.resolve(self.module, reference) {
            Ok((Referent::Resource(resource), [Step { kind: StepKind::Position(1..), .. }, _, ..]))
                if release.has_flat_attributes() && kind == EdgeKind::Reference =>
            {
                self.edge(resource, EdgeKind::Racing, span);
            }
            Ok((Referent::Resource(resource), steps)) => {
                self.found.keys.extend(self.key_named(resource, steps).map(|key| (span, key)));
                self.edge(resource, kind, span);
            }
            Ok((Referent::Value(object) | Referent::Output { output: object, .. }, _)) => {
                self.edge(object, kind, span);
            }
            Ok((Referent::Module(call), _)) => match self.graph.child_of(call) {
                Some(child) if kind != EdgeKind::DependsOn && !release.module_reference_waits_for_all() => {
                    self.edge(call, kind, span);
                    for output in self.graph.objects_of(child).filter(|&it| self.graph[it].is_output()) {
                        self.edge(output, kind, span);
                    }
                }
                _ => self.edge(Graph::whole_of(call), kind, span),
            },
            Ok((Referent::Builtin(_, "workspace" | "env"), _)) => {
                self.found.workspace_readers.push(self.object);
            }
            Ok((Referent::Builtin(..) | Referent::OwnInstance, _)) => {}
            // The content of a `dynamic` block is looked at only where it has an element.
            Err(_) if !self.iterators.is_empty() => {}
            // 0.11 notices these only where it evaluates them.
            Err(undeclared)
                if release.checks_outputs_early() && matches!(undeclared.noun, "local value" | "name") => {}
            Err(undeclared) => self.found.undeclared.push((self.object, span, undeclared)),
        }
    }

    /// In 0.11, `X.id` names the first instance.
    fn key_named(&self, resource: ObjectId, steps: &[Step]) -> Option<Key> {
        let step = steps.first().filter(|_| self.graph[resource].is_repeated())?;
        let is_first = self.graph.project.release.has_flat_attributes() && step.attribute().is_some();
        step.literal_key().or(is_first.then_some(Key::Index(0)))
    }

    fn edge(&mut self, to: ObjectId, kind: EdgeKind, span: Span) {
        // A resource may name its own instances outside its arguments, as in a provisioner.
        if to != self.object || self.graph[to].resource().is_none() {
            self.found.edges.push((self.object, to, Edge { kind, span }));
        } else if kind == EdgeKind::Reference {
            self.own_reference.get_or_insert(span);
        }
    }
}
