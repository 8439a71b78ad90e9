//! The `template_file` data source, which its provider renders as 0.12 does, on every release.

use std::sync::Arc;

use super::InstanceScope;
use crate::{
    config::Resource,
    eval::{EvalError, EvalErrorKind, Scope, Texts, legacy, modern},
    load::Files,
    release::Release,
    source::Span,
    syntax::{Expr, Reference, Step},
    value::{Map, MapKind, Type, Value, convert::convert},
};

impl InstanceScope<'_> {
    /// The text with its unknowns, or `None` where we cannot work it out.
    pub(super) fn template_file(
        &self,
        resource: &Resource,
        arguments: &Map,
    ) -> Result<Option<Value>, EvalError> {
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
            modern::render(&template, &variables, &Provider(self))
        });
        match rendered {
            Ok(value) => Ok(convert(&value, &Type::String).ok()),
            Err(fault) if self.release().is_legacy() && !fails_on_every_provider(&fault, &variables) => {
                Ok(None)
            }
            Err(fault) => Err(fault),
        }
    }

    /// From its file where there is one, so that findings can point into it.
    fn template(&self, written: &Expr, text: &str) -> Result<Arc<Expr>, EvalError> {
        if let Some([path]) = written.call_of("file").map(|call| call.arguments.as_slice())
            && let Ok(Value::String(path)) = if self.release().is_legacy() {
                legacy::evaluate_bare(path, self)
            } else {
                self.evaluate(path)
            }
            && let Some(template) = self.walk.context.templates.get(self.files(), &path, written.span)?
        {
            return Ok(template);
        }
        modern::parse_string_template(text, written.span)
    }

    /// `None` where we do not know the names.
    fn template_variables(&self, given: Option<&Value>) -> Option<Map> {
        let given = given.cloned().unwrap_or_else(|| Value::map(MapKind::Object, []));
        let given = if self.release().is_legacy() { legacy::as_variable(&given) } else { given };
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

/// What a template sees beside its variables: only functions.
struct Provider<'a>(&'a InstanceScope<'a>);

impl Scope for Provider<'_> {
    fn release(&self) -> Release {
        Release::V0_12
    }

    fn files(&self) -> &Files {
        self.0.files()
    }

    fn texts(&self) -> Option<&Texts> {
        self.0.texts()
    }

    fn resolve<'a>(&self, _: &'a Reference, span: Span) -> Result<(Value, &'a [Step]), EvalError> {
        Err(EvalError::invalid(span, "a template sees only its own variables"))
    }
}
