//! The arguments of `terraform_data`, which take any type but have to keep the one that was planned.

use rustc_hash::FxHashSet;

use super::{Phase, Place};
use crate::{
    config::Resource,
    eval::Sink,
    graph::{Kind, Referent},
    syntax::{Expr, ExprKind},
    value::{ListKind, MapKind, Type, Unseen, Value},
};

impl Place<'_> {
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
                        pending.extend(self.picked_branch(operands, argument));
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

    /// Beside an unknown of no type it stays as it is, and the apply converts it to a type that both share.
    fn picked_branch<'e>(&self, [test, first, second]: &'e [Expr; 3], argument: &Expr) -> Option<&'e Expr> {
        let (picked, other) = match self.evaluate(test).ok()?.unmarked().0 {
            Value::Bool(true) => (first, second),
            Value::Bool(false) => (second, first),
            _ => return None,
        };
        let may_be_converted = match self.evaluate(picked).ok()?.unmarked().0 {
            Value::Map(map) => map.kind == MapKind::Object,
            Value::List(list) => list.kind == ListKind::Tuple,
            value => matches!(value, Value::Bool(_) | Value::Number(_)),
        };
        if may_be_converted
            && let Ok(Value::Unknown(unknown)) = self.evaluate(other)
            && unknown.ty == Type::Any
            && unknown.refinements.typed_by.is_none()
            && unknown.trace.is_certain()
        {
            self.obstruct(Sink::AssumedType, argument.span, unknown.trace.clone(), Some(Unseen::Applied));
        }
        Some(picked)
    }
}
