//! What the provisioners of a new instance will meet. A plan does not look at them, and the apply does.

use std::{cell::RefCell, sync::Arc};

use super::{InstanceScope, instance::Instance};
use crate::{address::ObjectId, config::Resource, eval::EvalErrorKind, source::Span, value::Value};

/// An `inline` of `remote-exec` that is meant to run nothing.
#[derive(Clone, Debug)]
pub(crate) struct EmptyInline {
    pub(crate) object: ObjectId,
    pub(crate) span: Span,
    /// It has commands, and one of them is empty.
    pub(crate) has_blank: bool,
}

impl InstanceScope<'_> {
    pub(super) fn provision(&self, resource: &Resource, instance: &Instance) {
        if resource.provisioners.is_empty() || instance.awaited("id").is_none() {
            return;
        }
        let own = Value::Resource(Arc::new(instance.clone()));
        let scope = InstanceScope { own: Some(&own), ..*self };
        for provisioner in resource.provisioners.iter().filter(|provisioner| !provisioner.on_destroy) {
            for connection in [&resource.connection, &provisioner.connection].into_iter().flatten() {
                connection.visit_values(&mut |expr| drop(scope.at_apply(expr)));
            }
            let inline =
                provisioner.body.attribute("inline").filter(|_| provisioner.kind.text == "remote-exec");
            provisioner.body.visit_values(&mut |expr| {
                let value = scope.at_apply(expr);
                if let Some(Value::List(commands)) = value.as_ref().map(|value| value.unmarked().0)
                    && inline.is_some_and(|inline| inline.span == expr.span)
                {
                    scope.check_inline(commands, expr.span);
                }
            });
        }
    }

    /// Reports only the faults that do not hinge on what is unknown now.
    fn at_apply(&self, expr: &crate::syntax::Expr) -> Option<Value> {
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
        result.map_err(|fault| is_final(&fault.kind).then(|| self.fail(fault))).ok()
    }

    fn check_inline(&self, commands: &[Value], span: Span) {
        let has_blank = commands
            .iter()
            .any(|it| *it == Value::Null || it.as_str().is_some_and(smol_str::SmolStr::is_empty));
        if has_blank || commands.is_empty() {
            let found = EmptyInline { object: self.object, span, has_blank };
            self.note(|notes| notes.empty_inlines.push(found));
        }
    }
}
