//! The `template_file` data source, which its provider renders as 0.12 does, on every release.

use std::sync::Arc;

use super::InstanceScope;
use crate::{
    config::Resource,
    eval::{EvalError, EvalErrorKind, EvalResult, Scope, legacy, modern, scope::Resolving},
    release::Release,
    syntax::Expr,
    value::{Map, MapKind, Type, Value, convert::convert},
};

impl InstanceScope<'_> {
    /// The text with its unknowns, or `None` where we cannot work it out.
    pub(super) fn template_file(&self, resource: &Resource, arguments: &Map) -> EvalResult<Option<Value>> {
        let (Some(text), Some(written)) =
            (arguments.get("template").and_then(Value::as_str), resource.body.attribute("template"))
        else {
            return Ok(None);
        };
        if !text.contains(['$', '%']) {
            return Ok(Some(text.clone().into()));
        }
        let Some(variables) = self.template_variables(arguments.get("vars")) else { return Ok(None) };
        let rendered = self.template(written, text).and_then(|template| {
            self.rendered(&template);
            let scope = Resolving::new(self.graph().project, |_, span| {
                Err(EvalError::invalid(span, "a template sees only its own variables"))
            });
            modern::render(
                &template,
                &variables,
                &Resolving { release: Release::V0_12, texts: self.texts(), ..scope },
            )
        });
        match rendered {
            Ok(value) => Ok(convert(&value, &Type::String).ok()),
            Err(fault)
                if self.release().needs_migration() && !fails_on_every_provider(&fault, &variables) =>
            {
                Ok(None)
            }
            Err(fault) => Err(fault),
        }
    }

    /// From its file where there is one, so that findings can point into it.
    fn template(&self, written: &Expr, text: &str) -> EvalResult<Arc<Expr>> {
        if let Some([path]) = written.call_of("file").map(|call| call.arguments.as_slice())
            && let Ok(Value::String(path)) = crate::eval::evaluate_bare(path, self)
            && let Some(template) = self.walk.context.templates.get(self.files(), &path, written.span)?
        {
            return Ok(template);
        }
        modern::parse_string_template(text, written.span)
    }

    /// `None` where we do not know the names.
    fn template_variables(&self, given: Option<&Value>) -> Option<Map> {
        let given = given.cloned().unwrap_or_else(|| Value::map(MapKind::Object, []));
        let given = if self.release().has_loose_variables() { legacy::as_variable(&given) } else { given };
        match convert(&given, &Type::map(Type::String)) {
            Ok(Value::Map(variables)) => Some(variables),
            _ => None,
        }
    }
}

/// Before version 2 the provider read templates as 0.11 does, where a name may hold dots and `%{` is text.
fn fails_on_every_provider(fault: &EvalError, variables: &Map) -> bool {
    matches!(&*fault.kind, EvalErrorKind::UnboundTemplateName { name, .. }
        if !variables.keys().any(|key| key.split('.').next() == Some(name)))
}
