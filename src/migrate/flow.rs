//! Follows shapes through variables, locals and outputs, and demands back to where values are stored.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{
    code::Want,
    estate::Estate,
    rewriter::Rewriter,
    shape::{Shape, Site},
};
use crate::{address::ObjectId, config, graph::Kind, syntax::Attribute};

/// Modules that feed one another's calls can keep a shape changing. Each round knows more than it must.
const MAX_ROUNDS: usize = 12;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(super) enum Holder {
    Variable,
    Local,
    Output,
}

/// A named value of a folder.
pub(super) type AttributeSchema = (usize, Holder, SmolStr);

#[derive(Default)]
pub(super) struct Flow {
    shapes: FxHashMap<AttributeSchema, Shape>,
    /// Those of the round before, which hold what later callers pass.
    earlier: FxHashMap<AttributeSchema, Shape>,
    pub(super) demands: Demands,
    /// For a folder that shares its shapes with an earlier one, that one.
    pooled: FxHashMap<usize, usize>,
}

/// What the users of values need of the places that they come from.
#[derive(Default)]
pub(super) struct Demands {
    /// Flags that have to be "1" or "0".
    pub(super) digits: FxHashSet<Site>,
    /// Scalars that have to be strings.
    pub(super) strings: FxHashSet<Site>,
    /// List and map variables whose members are used as scalars.
    pub(super) flat: FxHashSet<Site>,
}

impl Demands {
    /// Whether any is new.
    pub(super) fn absorb(&mut self, more: Self) -> bool {
        let count = |it: &Self| it.digits.len() + it.strings.len() + it.flat.len();
        let before = count(self);
        self.digits.extend(more.digits);
        self.strings.extend(more.strings);
        self.flat.extend(more.flat);
        count(self) > before
    }
}

impl Flow {
    /// For a variable, all that it is given, before its type has a say.
    pub(super) fn shape(&self, spec: &AttributeSchema) -> Shape {
        let spec = &self.pooled_slot(spec.clone());
        match (self.shapes.get(spec), self.earlier.get(spec)) {
            (Some(now), Some(earlier)) if spec.1 == Holder::Variable => now.clone().or(earlier),
            (now, earlier) => now.or(earlier).cloned().unwrap_or_default(),
        }
    }

    /// Lets each pair of folders share the shapes of their names, so that code which both link to suits both.
    /// Whether any pair is new.
    pub(super) fn pool(&mut self, pairs: Vec<[usize; 2]>) -> bool {
        let before = self.pooled.len();
        for pair in pairs {
            let [first, second] = pair.map(|module_folder| self.pool_of(module_folder));
            if first != second {
                self.pooled.insert(first.max(second), first.min(second));
            }
        }
        self.pooled.len() > before
    }

    fn pool_of(&self, module_folder: usize) -> usize {
        std::iter::successors(Some(module_folder), |it| self.pooled.get(it).copied())
            .last()
            .unwrap_or(module_folder)
    }

    fn pooled_slot(&self, (module_folder, holder, name): AttributeSchema) -> AttributeSchema {
        (self.pool_of(module_folder), holder, name)
    }

    /// `orders` holds, for each root, the objects to look at with their dependencies first.
    pub(super) fn settle(&mut self, estate: &Estate, orders: &[Vec<ObjectId>]) {
        self.shapes.clear();
        for _ in 0..MAX_ROUNDS {
            self.earlier = std::mem::take(&mut self.shapes);
            for (root, order) in orders.iter().enumerate() {
                for &object in order {
                    if let Some((spec, shape)) = self.stored_in(estate, root, object) {
                        self.shapes.entry(self.pooled_slot(spec)).or_default().absorb(&shape.trimmed());
                    }
                }
                for (spec, shape) in self.in_variable_files(estate, root) {
                    self.shapes.entry(self.pooled_slot(spec)).or_default().absorb(&shape.trimmed());
                }
            }
            if self.shapes == self.earlier {
                break;
            }
        }
        self.earlier.clear();
    }

    fn stored_in(&self, estate: &Estate, root: usize, object: ObjectId) -> Option<(AttributeSchema, Shape)> {
        let graph = estate.roots[root].graph;
        let module = graph[object].module;
        let within = |module, span| Rewriter::new(estate, self, root, module, span);
        let (holder, name, shape) = match graph[object].kind {
            Kind::Local(Attribute { name, value }) => {
                (Holder::Local, &name.text, within(module, value.span.file).stored(value, &Want::Keep).shape)
            }
            Kind::Output(output) => {
                let code = within(module, output.value.span.file).output_value(&[&output.value]);
                (Holder::Output, &output.name, code.shape)
            }
            Kind::Variable(variable, argument) => {
                let given = estate.roots[root].graph.project.variables.get(&variable.name);
                let constants =
                    variable.default.iter().chain(given.filter(|_| module == 0).into_iter().flatten());
                let constants =
                    constants.map(|value| within(module, value.span.file).constant_shape(variable, value));
                let passed = argument.map(|Attribute { value, .. }| {
                    within(graph.scope_of(object), value.span.file).variable_value(variable, &[value]).shape
                });
                let shape = constants.fold(passed.unwrap_or_default(), |all, one| all.or(&one));
                (Holder::Variable, &variable.name, shape)
            }
            _ => return None,
        };
        Some(((estate.module_folder(root, module), holder, name.clone()), shape))
    }

    /// Also in the files that this run does not read, such as one for each environment.
    fn in_variable_files(&self, estate: &Estate, root: usize) -> Vec<(AttributeSchema, Shape)> {
        let (project, variables) = (estate.roots[root].graph.project, &estate.config(root, 0).variables);
        let files = estate.roots[root].variable_files.iter();
        let parsed = files.filter_map(|&file| project.files.parse_values(file, project.release).ok());
        let shaped = |Attribute { name, value }| {
            let variable = variables.iter().find(|variable| variable.name == name.text)?;
            let shape =
                Rewriter::new(estate, self, root, 0, value.span.file).constant_shape(variable, &value);
            Some(((estate.module_folder(root, 0), Holder::Variable, name.text), shape))
        };
        parsed.flat_map(|file| config::values(file.body)).filter_map(shaped).collect()
    }
}
