//! The arguments of `terraform_data`, which take any type but have to keep the one that was planned.

use rustc_hash::FxHashSet;

use super::{InstanceScope, Phase};
use crate::{
    config::Resource,
    eval::Sink,
    graph::{Kind, Referent},
    syntax::{Expr, ExprKind},
    value::{Certainty, MissingInput, Trace, Type, Value},
};

impl InstanceScope<'_> {
    /// Looks at each `? :` whose result goes into such an argument as it is.
    pub(super) fn check_loose_types(&self, resource: &Resource) {
        if self.walk.phase != Phase::Plan || resource.name.kind != "terraform_data" {
            return;
        }
        let (graph, mut seen) = (self.graph(), FxHashSet::default());
        for argument in ["input", "triggers_replace"].into_iter().filter_map(|it| resource.body.attribute(it))
        {
            let mut pending = vec![argument];
            while let Some(expr) = pending.pop() {
                match &expr.kind {
                    ExprKind::Parentheses(inner) => pending.push(inner),
                    ExprKind::List(elements) => pending.extend(elements),
                    ExprKind::Object(entries) => pending.extend(entries.iter().map(|(_, value)| value)),
                    ExprKind::Conditional(operands) => {
                        for (picked, other) in self.picks(operands) {
                            if let Some(trace) = self.untyped_beside(picked, other) {
                                self.obstruct(
                                    Sink::AssumedType,
                                    argument.span,
                                    trace,
                                    &Certainty::HingesOn(MissingInput::Applied),
                                );
                            }
                            pending.push(picked);
                        }
                    }
                    ExprKind::Reference(reference)
                        if let Ok((Referent::Value(object), [])) = graph.resolve(self.module, reference)
                            && let Kind::Local(local) = graph[object].kind
                            && seen.insert(object) =>
                    {
                        pending.push(&local.value);
                    }
                    _ => {}
                }
            }
        }
    }

    /// Each branch that the plan may pick, with the other one.
    fn picks<'e>(&self, [test, first, second]: &'e [Expr; 3]) -> Vec<(&'e Expr, &'e Expr)> {
        match self.evaluate(test).as_ref().map(|test| test.unmarked().0) {
            Ok(Value::Bool(true)) => vec![(first, second)],
            Ok(Value::Bool(false)) => vec![(second, first)],
            Ok(Value::Opaque(_)) => vec![(first, second), (second, first)],
            _ => Vec::new(),
        }
    }

    /// Beside an unknown of no type `picked` stays as it is, and the apply converts it to a type that both share.
    fn untyped_beside(&self, picked: &Expr, other: &Expr) -> Option<Trace> {
        let Value::Unknown(unknown) = self.evaluate(other).ok()? else { return None };
        let is_untyped = unknown.ty == Type::Any && unknown.refinements.typed_by.is_none();
        let ty = self.evaluate(picked).ok()?.ty();
        let may_be_converted = matches!(ty, Type::Object(_) | Type::Tuple(_) | Type::Bool | Type::Number);
        (is_untyped && may_be_converted && unknown.trace.is_certain()).then(|| unknown.trace.clone())
    }
}
