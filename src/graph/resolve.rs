//! What the start of a reference names.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{EdgeKind, Graph, Kind, Object};
use crate::{
    address::{Mode, ObjectId, ProviderName, ResourceName},
    diagnostic::nearest,
    syntax::{Reference, Step},
};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Referent<'r> {
    /// A variable or a local.
    Value(ObjectId),
    Resource(ObjectId),
    /// All the outputs of a module call.
    Module(ObjectId),
    /// One output, of the instance that a literal key picks.
    Output {
        call: ObjectId,
        key: Option<&'r Step>,
        output: ObjectId,
    },
    /// `path.module`, `count.index`, `each.key`, `terraform.workspace` and the like.
    Builtin(&'r str, &'r str),
    OwnInstance,
}

/// A reference to something that is not there.
#[derive(Clone, Debug)]
pub(crate) struct Undeclared {
    /// The reference as far as it is wrong: `var.nmae`.
    pub(crate) name: String,
    pub(crate) noun: &'static str,
    pub(crate) near: Option<String>,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
enum Namespace {
    Variable,
    Local,
    Output,
    Provider,
    Module,
    Resource(Mode),
}

pub(super) struct Names<'p>(FxHashMap<(usize, Namespace, &'p str, &'p str), ObjectId>);

impl<'p> Names<'p> {
    pub(super) fn with_capacity(objects: usize) -> Self {
        Self(FxHashMap::with_capacity_and_hasher(objects, FxBuildHasher))
    }

    pub(super) fn declare(&mut self, object: Object<'p>, id: ObjectId) {
        let (namespace, first, second) = match object.kind {
            Kind::Variable(variable, _) => (Namespace::Variable, &variable.name, ""),
            Kind::Local(local) => (Namespace::Local, &local.name.text, ""),
            Kind::Output(output) => (Namespace::Output, &output.name, ""),
            Kind::Call(call, _) => (Namespace::Module, &call.name, ""),
            Kind::Resource(it) => (Namespace::Resource(it.name.mode), &it.name.kind, it.name.name.as_str()),
            Kind::Provider(it) => {
                (Namespace::Provider, &it.name.name, it.name.alias.as_deref().unwrap_or(""))
            }
            Kind::WholeModule(_) | Kind::Import(_) => return,
        };
        self.0.insert((object.module, namespace, first, second), id);
    }
}

impl Graph<'_> {
    /// What `reference` names in a module, and the steps that are left to take from there.
    pub(crate) fn resolve<'r>(
        &self,
        module: usize,
        reference: &'r Reference,
    ) -> Result<(Referent<'r>, &'r [Step]), Undeclared> {
        let (root, steps) = (reference.root.as_str(), reference.steps.as_slice());
        if root == "self"
            || (root == "caller" && self.project.release.takes(crate::release::Construct::Action))
        {
            return Ok((Referent::OwnInstance, steps));
        }
        let Some(first) = steps.first().and_then(name_of) else {
            return Err(self.undeclared_in(module, root.into(), "name"));
        };
        let find = |namespace, noun| {
            let missing = || self.undeclared_in(module, format!("{root}.{first}"), noun);
            self.find(module, namespace, first, "").ok_or_else(missing)
        };
        let resource = |mode, kind: &str, name: &str, used: usize| {
            let found = self.find(module, Namespace::Resource(mode), kind, name).ok_or_else(|| {
                let name = ResourceName { mode, kind: kind.into(), name: name.into() };
                let noun = if mode == Mode::Data { "data source" } else { "resource" };
                self.undeclared_in(module, name.to_string(), noun)
            })?;
            Ok((Referent::Resource(found), &steps[used..]))
        };
        let second = || steps.get(1).and_then(name_of);
        match (root, first) {
            ("var", _) => Ok((Referent::Value(find(Namespace::Variable, "variable")?), &steps[1..])),
            ("local", _) => Ok((Referent::Value(find(Namespace::Local, "local value")?), &steps[1..])),
            ("module", _) => self.resolve_output(find(Namespace::Module, "module")?, &steps[1..]),
            ("path", "module" | "root" | "cwd")
            | ("count", "index")
            | ("each", "key" | "value")
            | ("terraform" | "tofu", "workspace" | "env" | "applying") => {
                Ok((Referent::Builtin(root, first), &steps[1..]))
            }
            _ => match (root, second()) {
                ("data", Some(name)) => resource(Mode::Data, first, name, 2),
                ("action", Some(name)) => resource(Mode::Action, first, name, 2),
                ("ephemeral", Some(name)) => resource(Mode::Ephemeral, first, name, 2),
                ("resource", Some(name)) => resource(Mode::Managed, first, name, 2),
                _ => resource(Mode::Managed, root, first, 1),
            },
        }
    }

    fn resolve_output<'r>(
        &self,
        call: ObjectId,
        steps: &'r [Step],
    ) -> Result<(Referent<'r>, &'r [Step]), Undeclared> {
        let is_repeated = self[call].is_repeated();
        let (key, rest) = match steps {
            [key, rest @ ..] if is_repeated && key.literal_key().is_some() => (Some(key), rest),
            _ if is_repeated => return Ok((Referent::Module(call), steps)),
            _ => (None, steps),
        };
        let (Some(child), Some(name)) = (self.child_of(call), rest.first().and_then(name_of)) else {
            return Ok((Referent::Module(call), steps));
        };
        match self.find(child, Namespace::Output, name, "") {
            Some(output) => Ok((Referent::Output { call, key, output }, &rest[1..])),
            // `try` can catch this one, so it is left to evaluation.
            None if !self.project.release.checks_outputs_early() => Ok((Referent::Module(call), steps)),
            None => {
                let outputs = self.project.modules[child].config.outputs.iter();
                let module = self[call].name();
                let near = nearest(name, outputs.map(|output| output.name.as_str()));
                let near = near.map(|near| format!("{module}.{near}"));
                Err(Undeclared { name: format!("{module}.{name}"), noun: "output", near })
            }
        }
    }

    fn find(&self, module: usize, namespace: Namespace, first: &str, second: &str) -> Option<ObjectId> {
        self.names.0.get(&(module, namespace, first, second)).copied()
    }

    pub(crate) fn find_resource(&self, module: usize, name: &ResourceName) -> Option<ObjectId> {
        self.find(module, Namespace::Resource(name.mode), &name.kind, &name.name)
    }

    pub(crate) fn find_call(&self, module: usize, name: &str) -> Option<ObjectId> {
        self.find(module, Namespace::Module, name, "")
    }

    pub(super) fn find_provider(&self, module: usize, name: &ProviderName) -> Option<ObjectId> {
        self.find(module, Namespace::Provider, &name.name, name.alias.as_deref().unwrap_or(""))
    }

    /// The resource that the `to` of an import names, whatever keys it has on the way.
    pub(super) fn import_target(&self, mut module: usize, to: &Reference) -> Option<ObjectId> {
        let attributes = to.steps.iter().filter_map(|step| step.attribute());
        let names: Vec<&str> =
            [&to.root].into_iter().chain(attributes).map(smol_str::SmolStr::as_str).collect();
        let mut names = names.as_slice();
        while let ["module", call, rest @ ..] = names {
            module = self.child_of(self.find_call(module, call)?)?;
            names = rest;
        }
        let [kind, name] = names else { return None };
        self.find(module, Namespace::Resource(Mode::Managed), kind, name)
    }

    pub(crate) fn imported_by(&self, import: ObjectId) -> Option<ObjectId> {
        let mut dependents = self.dependents(import).filter(|(_, edge)| edge.kind == EdgeKind::Structure);
        dependents.find_map(|(object, _)| self[object].resource().map(|_| object))
    }

    fn undeclared_in(&self, module: usize, name: String, noun: &'static str) -> Undeclared {
        let declared: Vec<String> = self.objects_of(module).map(|object| self[object].name()).collect();
        // The prefix would make any two short names look alike.
        let (prefix, last) = name.rsplit_once('.').unwrap_or(("", &name));
        let siblings = declared.iter().filter_map(|other| other.strip_prefix(prefix)?.strip_prefix('.'));
        let same_last = || {
            declared
                .iter()
                .find(|other| other.rsplit('.').next() == Some(last) && !other.starts_with("output."))
        };
        let near =
            nearest(last, siblings).map(|near| format!("{prefix}.{near}")).or_else(|| same_last().cloned());
        Undeclared { name, noun, near }
    }
}

fn name_of(step: &Step) -> Option<&str> {
    step.attribute().map(smol_str::SmolStr::as_str)
}
