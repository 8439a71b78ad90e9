//! The nodes of the graph.

use rustc_hash::FxHashMap;

use super::{Graph, ModuleObjects, id};
use crate::{
    address::{Address, Key, Mode, ModuleInstance, ObjectId},
    config::{Import, ModuleCall, Output, Provider, Repetition, Resource, Variable},
    source::Span,
    syntax::{Attribute, Expr},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Object<'p> {
    /// Its place in `Project::modules`.
    pub(crate) module: usize,
    pub(crate) kind: Kind<'p>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind<'p> {
    /// With the caller's argument, which is evaluated in the caller.
    Variable(&'p Variable, Option<&'p Attribute>),
    Local(&'p Attribute),
    Output(&'p Output),
    Resource(&'p Resource),
    Provider(&'p Provider),
    /// What decides a module's instances, with the module unless it is not installed.
    Call(&'p ModuleCall, Option<usize>),
    /// Stands for all of a module. It always follows its `Call`.
    WholeModule(&'p ModuleCall),
    Import(&'p Import),
}

impl<'p> Object<'p> {
    pub(crate) fn resource(&self) -> Option<&'p Resource> {
        match self.kind {
            Kind::Resource(resource) => Some(resource),
            _ => None,
        }
    }

    pub(crate) fn is(&self, mode: Mode) -> bool {
        self.resource().is_some_and(|resource| resource.name.mode == mode)
    }

    pub(crate) fn creates_before_destroy(&self) -> bool {
        self.resource().is_some_and(|resource| resource.lifecycle.create_before_destroy)
    }

    pub(crate) fn is_output(&self) -> bool {
        matches!(self.kind, Kind::Output(_))
    }

    /// Whether its instances have keys, which `enabled` does not give them.
    pub(crate) fn is_repeated(&self) -> bool {
        matches!(self.repetition(), Some(Repetition::Count(_) | Repetition::ForEach(_)))
    }

    pub(crate) fn repetition(&self) -> Option<&'p Repetition> {
        match self.kind {
            Kind::Resource(resource) => Some(&resource.repetition),
            Kind::Call(call, _) => Some(&call.repetition),
            _ => None,
        }
    }

    pub(crate) fn span(&self) -> Span {
        match self.kind {
            Kind::Variable(variable, _) => variable.span,
            Kind::Local(local) => local.name.span,
            Kind::Output(output) => output.span,
            Kind::Resource(resource) => resource.span,
            Kind::Provider(provider) => provider.span,
            Kind::Call(call, _) | Kind::WholeModule(call) => call.span,
            Kind::Import(import) => import.span,
        }
    }

    /// Calls `visit` on its repetition and its values, and on each expression inside them. Conditions and
    /// `connection` blocks are left out.
    pub(crate) fn visit(&self, visit: &mut impl FnMut(&'p Expr)) {
        let whole = &mut |expr: &'p Expr| expr.visit(visit);
        self.repetition().and_then(Repetition::expr).into_iter().for_each(&mut *whole);
        match self.kind {
            Kind::Variable(_, argument) => argument.into_iter().for_each(|argument| whole(&argument.value)),
            Kind::Local(local) => whole(&local.value),
            Kind::Output(output) => whole(&output.value),
            Kind::Resource(resource) => {
                resource.body.visit_values(whole);
                resource.provisioners.iter().for_each(|provisioner| provisioner.body.visit_values(whole));
            }
            Kind::Provider(provider) => provider.body.visit_values(whole),
            Kind::Import(import) => [&import.id].into_iter().chain(&import.for_each).for_each(whole),
            Kind::Call(..) | Kind::WholeModule(_) => {}
        }
    }

    /// The outermost of its expressions that has exactly this span.
    pub(crate) fn expr_at(&self, span: Span) -> Option<&'p Expr> {
        let mut found = None;
        self.visit(&mut |expr| found = found.or((expr.span == span).then_some(expr)));
        found
    }

    /// Its address within its module.
    pub(crate) fn name(&self) -> String {
        match self.kind {
            Kind::Variable(variable, _) => format!("var.{}", variable.name),
            Kind::Local(local) => format!("local.{}", local.name.text),
            Kind::Output(output) => format!("output.{}", output.name),
            Kind::Resource(resource) => resource.name.to_string(),
            Kind::Provider(provider) => format!("provider.{}", provider.name),
            Kind::Call(call, _) | Kind::WholeModule(call) => format!("module.{}", call.name),
            Kind::Import(_) => "import".into(),
        }
    }
}

impl<'p> Graph<'p> {
    /// The full address, with no instance keys. An import goes by the address of its resource.
    pub(crate) fn address(&self, object: ObjectId) -> String {
        let named = match self[object].kind {
            Kind::Import(_) => self.imported_by(object).unwrap_or(object),
            _ => object,
        };
        format!("{}{}", self.module_path(self[named].module), self[named].name())
    }

    /// The same for a resource or a module call, as a type.
    pub(crate) fn block_address(&self, object: ObjectId) -> Option<Address> {
        let module = self.module_path(self[object].module);
        match self[object].kind {
            Kind::Resource(it) => Some(Address::instance(&module, &it.name, &Key::None)),
            Kind::Call(it, _) => {
                Some(Address { module: module.child(it.name.clone(), Key::None), resource: None })
            }
            _ => None,
        }
    }

    /// The calls that lead to a module, from the innermost.
    pub(crate) fn calls_around(&self, module: usize) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(self.call_of(module), |&call| self.call_of(self[call].module))
    }

    /// The address of a module, with no keys.
    pub(crate) fn module_path(&self, module: usize) -> ModuleInstance {
        let mut steps: Vec<_> = self
            .calls_around(module)
            .filter_map(|call| match self[call].kind {
                Kind::Call(call, _) => Some((call.name.clone(), Key::None)),
                _ => None,
            })
            .collect();
        steps.reverse();
        steps.into_iter().collect()
    }

    /// The module that a call leads to, unless it is not installed.
    pub(crate) fn child_of(&self, call: ObjectId) -> Option<usize> {
        match self[call].kind {
            Kind::Call(_, child) => child,
            _ => None,
        }
    }

    pub(crate) fn is_uninstalled(&self, object: ObjectId) -> bool {
        matches!(self[object].kind, Kind::Call(_, None))
    }

    /// The module in which an object's expressions are written: the caller, for a variable's argument.
    pub(crate) fn scope_of(&self, object: ObjectId) -> usize {
        let module = self[object].module;
        match (self[object].kind, self.call_of(module)) {
            (Kind::Variable(_, Some(_)), Some(call)) => self[call].module,
            _ => module,
        }
    }

    pub(crate) fn whole_of(call: ObjectId) -> ObjectId {
        ObjectId(call.0 + 1)
    }

    pub(crate) fn call_behind(whole: ObjectId) -> ObjectId {
        ObjectId(whole.0 - 1)
    }

    pub(super) fn add_objects(&mut self) {
        let project = self.project;
        let children: FxHashMap<(usize, usize), usize> = (project.modules.iter().enumerate())
            .filter_map(|(index, module)| Some((module.caller?, index)))
            .collect();
        let mut calls = FxHashMap::default();
        for (module, loaded) in project.modules.iter().enumerate() {
            let config = &*loaded.config;
            let start = self.len() as u32;
            let arguments: FxHashMap<&str, &'p Attribute> = (loaded.caller.iter())
                .flat_map(|&(caller, call)| &project.modules[caller].config.calls[call].arguments)
                .map(|argument| (argument.name.text.as_str(), argument))
                .collect();
            let variables = config.variables.iter();
            let kinds = (variables.map(|it| Kind::Variable(it, arguments.get(it.name.as_str()).copied())))
                .chain(config.locals.iter().map(Kind::Local))
                .chain(config.providers.iter().map(Kind::Provider))
                .chain(config.resources.iter().map(Kind::Resource))
                .chain(config.outputs.iter().map(Kind::Output))
                .chain(config.imports.iter().map(Kind::Import));
            for kind in kinds {
                self.add(Object { module, kind });
            }
            for (index, call) in config.calls.iter().enumerate() {
                let child = children.get(&(module, index)).copied();
                calls.insert((module, index), self.add(Object { module, kind: Kind::Call(call, child) }));
                self.add(Object { module, kind: Kind::WholeModule(call) });
            }
            let call = loaded.caller.and_then(|caller| calls.get(&caller).copied());
            self.modules.push(ModuleObjects { objects: start..self.len() as u32, call });
        }
    }

    fn add(&mut self, object: Object<'p>) -> ObjectId {
        let added = id(self.dependencies.add_node(object));
        self.names.declare(object, added);
        added
    }
}
