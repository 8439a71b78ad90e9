//! Works out the shape of each named value, round after round until none changes.

use super::{
    code::Want,
    estate::Estate,
    flow::{Flow, Holder, NamedValue},
    rewriter::Rewriter,
    shape::Shape,
};
use crate::{address::ObjectId, config, graph::Kind, syntax::Attribute};

/// Modules that feed one another's calls can keep a shape changing. Each round knows more than it must.
const MAX_ROUNDS: usize = 12;

impl Flow {
    /// `orders` holds, for each root, the objects to look at with their dependencies first.
    pub(super) fn settle(&mut self, estate: &Estate, orders: &[Vec<ObjectId>]) {
        self.shapes.clear();
        for _ in 0..MAX_ROUNDS {
            self.earlier = std::mem::take(&mut self.shapes);
            for (root, order) in orders.iter().enumerate() {
                for &object in order {
                    if let Some((named, shape)) = self.stored_in(estate, root, object) {
                        self.shapes.entry(self.pooled_name(named)).or_default().absorb(&shape.trimmed());
                    }
                }
                for (named, shape) in self.in_variable_files(estate, root) {
                    self.shapes.entry(self.pooled_name(named)).or_default().absorb(&shape.trimmed());
                }
            }
            if self.shapes == self.earlier {
                break;
            }
        }
        self.earlier.clear();
    }

    fn stored_in(&self, estate: &Estate, root: usize, object: ObjectId) -> Option<(NamedValue, Shape)> {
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
        Some(((estate.folder(root, module), holder, name.clone()), shape))
    }

    /// Also in the files that this run does not read, such as one for each environment.
    fn in_variable_files(&self, estate: &Estate, root: usize) -> Vec<(NamedValue, Shape)> {
        let (project, variables) = (estate.roots[root].graph.project, &estate.config(root, 0).variables);
        let files = estate.roots[root].variable_files.iter();
        let parsed = files.filter_map(|&file| project.files.parse_values(file, project.release).ok());
        let shaped = |Attribute { name, value }| {
            let variable = variables.iter().find(|variable| variable.name == name.text)?;
            let shape =
                Rewriter::new(estate, self, root, 0, value.span.file).constant_shape(variable, &value);
            Some(((estate.folder(root, 0), Holder::Variable, name.text), shape))
        };
        parsed.flat_map(|file| config::values(file.body)).filter_map(shaped).collect()
    }
}
