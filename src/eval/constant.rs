//! What is known before anything is planned: the source of a module, the type of a variable.

use smol_str::SmolStr;

use super::{EvalContext, InstanceScope, Phase, SimulatedState, Walk};
use crate::{
    address::ObjectId,
    config::Variable,
    graph::{Graph, Kind},
    load::Project,
    syntax::Expr,
    value::Type,
};

impl EvalContext<'_> {
    /// The type of a root variable, and `Any` where it is written wrongly.
    pub(crate) fn declared_type(&self, object: ObjectId, variable: &Variable) -> Type {
        let walk = Walk::new(self, Phase::Plan, SimulatedState::default(), None);
        InstanceScope::in_module(&walk, object, 0, 0).declared_type(variable).unwrap_or_default()
    }
}

/// The value of each expression in its module, of a project that is still being loaded.
pub(crate) fn constant_texts(project: &Project, exprs: &[(usize, &Expr)]) -> Vec<Option<SmolStr>> {
    let graph = Graph::new(project);
    let context = EvalContext::new(&graph);
    let is_static =
        |&object: &_| matches!(graph[object].kind, Kind::Variable(..) | Kind::Local(_) | Kind::Call(..));
    let walk = Walk::new(&context, Phase::Plan, SimulatedState::default(), None);
    let walk = walk.visit(&graph.ids().filter(is_static).collect(), None);
    let text = |&(module, expr): &(usize, &Expr)| {
        walk.module_instances(module).next()?;
        let place = InstanceScope::in_module(&walk, graph.objects_of(module).next()?, module, 0);
        place.evaluate(expr).ok()?.as_str().cloned()
    };
    exprs.iter().map(text).collect()
}
