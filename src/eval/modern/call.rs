//! Calls: the functions that take expressions, and `...`.

use super::{
    Elements, EvalResult, Evaluator, caught, elements, functions, refine::not_null, type_constraint,
};
use crate::{
    eval::{EvalError, EvalErrorKind},
    source::Span,
    syntax::{Call, Expr},
    value::{
        Collapser, Opaque, Refinements, Trace, Type, Value,
        convert::{convert, describe, without_marks},
    },
};

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, span: Span) -> EvalResult {
        let name = self.plain_name(call);
        if matches!(name, "try" | "can" | "templatestring") && !self.release.has_function(name) {
            return Err(EvalError::new(
                call.name.span,
                EvalErrorKind::UnknownFunction(call.name.text.clone()),
            ));
        }
        match name {
            "try" if !call.expands_last => return self.first_success(&call.arguments, span),
            "can" if !call.expands_last => return self.succeeds(&call.arguments, span),
            "convert" if functions::exists(name, self.release) => {
                return self.converted(&call.arguments, span);
            }
            _ => {}
        }
        let mut arguments = self.values(&call.arguments)?;
        let Some(expanded) = arguments.pop_if(|_| call.expands_last) else {
            return self.apply(call, arguments, span);
        };
        let (list, marks) = expanded.unmarked();
        match (list, elements(list)) {
            (Value::List(list), _) => {
                arguments.extend(list.iter().map(|element| element.clone().marked(marks)));
                self.apply(call, arguments, span)
            }
            (Value::Unknown(unknown), _) => {
                let trace = Trace::join(arguments.iter().chain([list]).filter_map(Value::trace));
                Ok(Value::unknown(Type::Any, trace.unwrap_or_else(|| unknown.trace.clone())))
            }
            (Value::Opaque(_), Ok(Elements::Opaque(list, (_, element)))) => {
                self.may_lack(&list);
                arguments.push(element.marked(marks));
                let once = caught(self.apply(call, arguments, span))?;
                Ok(once.map_or_else(|_| list.like(Type::Any).into(), |once| repeated(&once, &list)))
            }
            _ => {
                let found = if *list == Value::NULL { "null" } else { describe(&list.ty()) };
                let span = call.arguments.last().map_or(span, |last| last.span);
                Err(EvalError::invalid(
                    span,
                    format!("`...` expands a list, a set or a tuple, and this is {found}"),
                ))
            }
        }
    }

    /// The second argument of `convert` is a type.
    fn converted(&mut self, arguments: &[Expr], span: Span) -> EvalResult {
        let [value, ty] = arguments else {
            return Err(EvalError::invalid(span, "`convert` takes a value and a type"));
        };
        let (value, ty) = (self.value(value)?, type_constraint(ty, self.scope)?);
        if let Some(reason) = Opaque::derived(Type::Any, [&value]) {
            self.may_fail_by(&reason);
        }
        let result = convert(&without_marks(&value), &ty)
            .map_err(|why| EvalError::invalid(span, format!("convert(): {why}")))?;
        Ok(result.marked(value.contents().marks))
    }

    pub(super) fn plain_name<'c>(&self, call: &'c Call) -> &'c str {
        let name = call.name.text.as_str();
        name.strip_prefix("core::").filter(|_| self.release.has_function_namespaces()).unwrap_or(name)
    }

    fn apply(&mut self, call: &Call, arguments: Vec<Value>, span: Span) -> EvalResult {
        let as_opaque = |value: &Value| match value.unmarked().0 {
            Value::Opaque(opaque) => Some(opaque.clone()),
            _ => None,
        };
        let opaque_argument = arguments.iter().filter(|_| self.attempts > 0).find_map(as_opaque);
        let is_partial =
            |it: &Value| matches!(it.unmarked().0, Value::List(_) | Value::Map(_)) && !it.is_wholly_known();
        let is_whole = |it: &Value| matches!(it.unmarked().0, Value::Unknown(_));
        let may_collapse = arguments.iter().any(is_partial) && !arguments.iter().any(is_whole);
        let result = match self.plain_name(call) {
            name if let Some(result) = self.scope.call(name, &arguments, span) => result?,
            "templatefile" | "templatestring" => self.template_call(call, &arguments, span)?,
            // Expanded arguments have all been evaluated, so the first of them succeeds.
            "try" => arguments
                .into_iter()
                .next()
                .ok_or_else(|| EvalError::invalid(span, "`try` has nothing to try"))?,
            "can" => true.into(),
            name if let Some(texts) = self.scope.texts() => {
                let result = functions::call(&call.name, arguments.clone(), span, self.scope)?;
                texts.note_call(name, &arguments, &result);
                result
            }
            _ => functions::call(&call.name, arguments, span, self.scope)?,
        };
        if let Some(reason) = as_opaque(&result).or(opaque_argument)
            && !matches!(result.unmarked().0, Value::Unknown(_))
        {
            self.may_lack(&reason);
        }
        Ok(match &result {
            Value::Unknown(unknown) if may_collapse && !unknown.ty.is_primitive() => unknown.with_trace(
                unknown.trace.collapsed(call.name.span, Collapser::Function(call.name.text.clone())),
            ),
            _ => result,
        })
    }
}

/// The result of a function for all of an opaque `list`, from its result for one element.
fn repeated(once: &Value, list: &Opaque) -> Value {
    let (once, marks) = once.unmarked();
    let (ty, element) = match once {
        Value::Unknown(_) => return once.clone().marked(marks),
        Value::List(elements) => {
            let ty = if let Type::Set(_) = once.ty() { Type::set } else { Type::list };
            (ty(Type::Any), Value::any_of(list, elements.iter()))
        }
        Value::Map(entries) => (Type::map(Type::Any), Value::any_of(list, entries.values())),
        Value::Opaque(opaque) if !opaque.ty.is_primitive() => {
            let ty = match &opaque.ty {
                Type::Object(_) => Type::map(Type::Any),
                Type::Tuple(_) => Type::list(Type::Any),
                ty => ty.clone(),
            };
            (ty, opaque.element())
        }
        _ => (once.ty(), None),
    };
    let refinements =
        if ty.is_sequence() || ty.is_mapping() { not_null(None) } else { Refinements::default() };
    // Which element a key or a position leads to now depends on how many arguments there were.
    let element =
        element.map(|element| if element.is_concrete() { list.like(element.ty()).into() } else { element });
    Value::from(Opaque { element, refinements, ..list.like(ty) }).marked(marks)
}
