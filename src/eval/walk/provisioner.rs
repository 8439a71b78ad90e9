//! What the provisioners of a new instance will meet. A plan does not look at them, and the apply does.

use std::{cell::RefCell, sync::Arc};

use super::{InstanceScope, Walk, instance::Instance};
use crate::{address::ObjectId, config::Resource, eval::EvalErrorKind, syntax::Expr, value::Value};

impl Walk<'_> {
    /// What an argument of a provisioner comes to, for each instance that the apply creates.
    pub(crate) fn provisioned(&self, resource: ObjectId, expr: &Expr) -> Vec<Value> {
        let mut values = Vec::new();
        for scope in self.scopes(resource) {
            let Some(expanded) = self.expanded_resource(resource, scope.copy) else { continue };
            let all = expanded.expansion.list.iter().zip(&expanded.instances);
            for (member, instance) in all.filter(|(_, instance)| instance.awaited("id").is_some()) {
                let own = Value::Resource(instance.clone());
                values.extend(InstanceScope { own: Some(&own), ..scope.of_member(member) }.evaluate(expr));
            }
        }
        values
    }
}

impl InstanceScope<'_> {
    pub(super) fn provision(&self, resource: &Resource, instance: &Instance) {
        if resource.provisioners.is_empty() || instance.awaited("id").is_none() {
            return;
        }
        let own = Value::Resource(Arc::new(instance.clone()));
        let scope = InstanceScope { own: Some(&own), ..*self };
        for provisioner in resource.provisioners.iter().filter(|provisioner| !provisioner.on_destroy) {
            let connections = [&resource.connection, &provisioner.connection].into_iter().flatten();
            for body in connections.chain([&provisioner.body]) {
                body.visit_values(&mut |expr| scope.at_apply(expr));
            }
        }
    }

    /// Reports only the faults that do not hinge on what is unknown now.
    fn at_apply(&self, expr: &Expr) {
        let notes = RefCell::default();
        let result = InstanceScope { notes: Some(&notes), ..*self }.evaluate(expr);
        self.note(|kept| kept.templates.append(&mut notes.borrow_mut().templates));
        let is_final = |kind: &EvalErrorKind| {
            matches!(
                kind,
                EvalErrorKind::AbsentInstance { .. }
                    | EvalErrorKind::UnboundTemplateName { .. }
                    | EvalErrorKind::UnknownFunction(_)
            )
        };
        if let Err(fault) = result
            && is_final(&fault.kind)
        {
            self.fail(fault);
        }
    }
}
