//! The typed values that enter and leave a module: its variables, from whichever source, and its outputs.

use super::{InstanceScope, Phase};
use crate::{
    config::{Output, Variable},
    eval::{EvalError, EvalResult, Scope, Sink, legacy, modern},
    syntax::{Attribute, Expr, ExprKind},
    value::{Certainty, Hop, ListKind, MapKind, MissingInput, Opaque, Reason, Type, Value, convert::convert},
};

/// A value beyond this size is converted once for all the instances of a module that are given it.
const LARGE: usize = 256;

impl InstanceScope<'_> {
    pub(super) fn variable(&self, variable: &Variable, argument: Option<&Attribute>) -> EvalResult {
        let context = self.walk.context;
        let declared = &context.types[self.object.index()];
        let ty = match declared.get() {
            Some(ty) => ty.clone(),
            None => self.declared_type(variable).inspect(|ty| _ = declared.set(ty.clone()))?,
        };
        let mut passed = None;
        let given = match context.project.variables.get(&variable.name) {
            Some(given) if self.module == 0 => given.as_slice(),
            _ => &[],
        };
        let may_be_given = self.module == 0 && context.project.has_unseen_values;
        let (value, written) = if let Some(supposed) = context.supposed.get(&self.object) {
            (supposed.clone(), None)
        } else if self.walk.phase == Phase::Validate && !context.release.has_loose_variables() {
            // Validate knows only its type, whatever it is given.
            return Ok(Value::unknown(ty, self.cause(self.object, "", Reason::Validating)));
        } else if let Some(argument) = argument {
            let value = self.in_caller().evaluate(&argument.value)?;
            let is_shared = self.walk.copies[self.module].len() > 1
                && value.contents().size > LARGE
                && context.texts.is_none();
            if is_shared && let Some(converted) = self.walk.memo.conversion(self.object, &value) {
                return Ok(self.validated(variable, converted).marked(variable.marks));
            }
            passed = is_shared.then(|| value.clone());
            let hop = Hop { object: self.object, span: argument.value.span };
            (self.carried(&value, value.through(hop)), Some(&argument.value))
        } else if let Some(input) =
            context.project.inputs.get(&variable.name).filter(|_| self.module == 0 && given.is_empty())
        {
            (input.clone(), None)
        } else if let Some(strongest) = given.last().or(variable.default.as_ref().filter(|_| !may_be_given)) {
            (self.merged(variable.default.iter().chain(given), strongest)?, Some(strongest))
        } else if let Some(symbols) = &context.symbols {
            (symbols.variable(self.object, &ty), None)
        } else {
            let mut missing = Opaque::new(ty.clone(), MissingInput::Variable(variable.name.clone()));
            // Whoever must pass a value is taken to pass a real one.
            missing.refinements.not_null = variable.default.is_none();
            (missing.into(), None)
        };
        if context.release.has_loose_variables() {
            let value = legacy::as_variable(&value);
            return written
                .map_or(Ok(value.clone()), |written| self.checked_as_legacy(variable, &ty, value, written));
        }
        let value = match (&value, &variable.default) {
            (Value::Null(_), Some(default)) if !variable.nullable => self.evaluate(default)?,
            _ => value,
        };
        let converted = convert(&value, &ty).map_err(|cause| {
            let span = written.map_or(variable.span, |written| written.span);
            EvalError::invalid(span, format!("this does not fit the type of var.{}: {cause}", variable.name))
        })?;
        passed.inspect(|passed| self.walk.memo.keep_conversion(self.object, passed, &converted));
        let is_supposed = context.supposed.contains_key(&self.object) || context.symbols.is_some();
        Ok(if is_supposed { converted } else { self.validated(variable, converted) }.marked(variable.marks))
    }

    pub(super) fn typed_output(&self, output: &Output) -> EvalResult {
        let value = self.named_value(&output.value)?;
        let Some(ty) = &output.ty else { return Ok(value) };
        convert(&value, &modern::type_constraint(ty, self)?).map_err(|cause| {
            EvalError::invalid(
                output.value.span,
                format!("this does not fit the type of the output: {cause}"),
            )
        })
    }

    pub(crate) fn declared_type(&self, variable: &Variable) -> EvalResult<Type> {
        if !self.release().has_loose_variables() {
            return variable.ty.as_ref().map_or(Ok(Type::Any), |ty| modern::type_constraint(ty, self));
        }
        let declared = variable.ty.as_ref().and_then(Expr::as_str).map(smol_str::SmolStr::as_str);
        Ok(match (declared, variable.default.as_ref().map(|default| &default.kind)) {
            (Some("list"), _) | (None, Some(ExprKind::List(_))) => Type::list(Type::Any),
            (Some("map"), _) | (None, Some(ExprKind::Record(_))) => Type::map(Type::Any),
            _ => Type::String,
        })
    }

    /// The strongest value, which in 0.11 keeps the keys of weaker maps.
    fn merged<'e>(&self, layers: impl Iterator<Item = &'e Expr>, strongest: &Expr) -> EvalResult {
        if !self.release().has_loose_variables() {
            return self.evaluate(strongest);
        }
        let value = legacy::evaluate_constant(strongest, self)?;
        if !matches!(value, Value::Map(_)) {
            return Ok(value);
        }
        let mut entries = Vec::new();
        for layer in layers {
            if let Value::Map(map) = legacy::evaluate_constant(layer, self)? {
                entries.extend(map.iter().map(|(key, value)| (key.clone(), value.clone())));
            }
        }
        Ok(Value::map(MapKind::Object, entries))
    }

    /// 0.11 checks only whether it is a string, a list or a map, and lets any unknown pass.
    fn checked_as_legacy(&self, variable: &Variable, ty: &Type, value: Value, written: &Expr) -> EvalResult {
        let found = match (&value, ty) {
            (Value::List(list), Type::Map(_)) if matches!(**list, [Value::Map(_)]) => {
                return Ok(list[0].clone());
            }
            (Value::List(list), Type::Map(_)) if let [only @ Value::Unknown(unknown)] = &**list => {
                let element = match &written.kind {
                    ExprKind::List(elements) => elements.first().map(|element| element.span),
                    _ => None,
                };
                let sink = Sink::BracketedMap(variable.name.clone(), element);
                self.obstruct(sink, written.span, unknown.trace.clone(), &Certainty::Certain);
                return Ok(only.clone());
            }
            // HCL1 holds braces as a list of one map.
            (Value::Map(_), Type::List(_)) if matches!(written.kind, ExprKind::Record(_)) => {
                return Ok(Value::list(ListKind::Tuple, [value]));
            }
            (Value::List(_), Type::String | Type::Map(_)) => "a list",
            (Value::Map(_), Type::String | Type::List(_)) => "a map",
            (Value::String(_), Type::List(_) | Type::Map(_)) => "a string",
            (Value::Opaque(opaque), _) if opaque.ty == Type::Any => {
                return Ok(Opaque { ty: ty.clone(), ..Opaque::clone(opaque) }.into());
            }
            _ => return Ok(value),
        };
        let wanted = match ty {
            Type::List(_) => "a list",
            Type::Map(_) => "a map",
            _ => "a string",
        };
        Err(EvalError::invalid(
            written.span,
            format!("var.{} should be {wanted}, but this is {found}", variable.name),
        ))
    }
}
