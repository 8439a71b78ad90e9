//! The `type` of a variable.

use std::{collections::BTreeMap, sync::Arc};

use super::{EvalResult, evaluate};
use crate::{
    eval::{EvalError, EvalErrorKind, Scope},
    syntax::{Call, Expr, ExprKind, modern::parse_expression},
    value::{Field, Type, Value, convert::convert},
};

/// A string holds the type as text, as it does in JSON and in the `"list"` of 0.11.
pub(crate) fn type_constraint(expr: &Expr, scope: &dyn Scope) -> EvalResult<Type> {
    match &expr.kind {
        ExprKind::String(text) => {
            let parsed = parse_expression(text, &|_| expr.span);
            outermost(
                &parsed
                    .map_err(|finding| EvalError::new(expr.span, EvalErrorKind::Syntax(finding.message)))?,
                scope,
            )
        }
        _ => outermost(expr, scope),
    }
}

/// Only here may `list` and `map` go without the type of their elements.
fn outermost(expr: &Expr, scope: &dyn Scope) -> EvalResult<Type> {
    match keyword(expr) {
        Some("list") => Ok(Type::list(Type::Any)),
        Some("map") => Ok(Type::map(Type::Any)),
        _ => read(expr, scope),
    }
}

fn read(expr: &Expr, scope: &dyn Scope) -> EvalResult<Type> {
    let fail = |message: String| Err(EvalError::invalid(expr.span, message));
    match (keyword(expr), &expr.kind) {
        (Some("any"), _) => Ok(Type::Any),
        (Some("string"), _) => Ok(Type::String),
        (Some("number"), _) => Ok(Type::Number),
        (Some("bool"), _) => Ok(Type::Bool),
        (Some(name @ ("list" | "set" | "map")), _) => {
            fail(format!("`{name}` needs the type of its elements, as in {name}(string)"))
        }
        (_, ExprKind::Parentheses(inner)) => read(inner, scope),
        (_, ExprKind::Call(call)) => constructed(call, scope),
        _ => fail(NO_TYPE.into()),
    }
}

const NO_TYPE: &str =
    "this is no type: write string, number, bool, any, list(…), set(…), map(…), tuple([…]) or object({…})";

fn constructed(call: &Call, scope: &dyn Scope) -> EvalResult<Type> {
    let fail = |message: &str| Err(EvalError::invalid(call.name.span, message));
    match (call.name.text.as_str(), call.arguments.as_slice()) {
        ("list", [element]) => read(element, scope).map(Type::list),
        ("set", [element]) => read(element, scope).map(Type::set),
        ("map", [element]) => read(element, scope).map(Type::map),
        ("tuple", [Expr { kind: ExprKind::List(types), .. }]) => {
            types.iter().map(|ty| read(ty, scope)).collect::<EvalResult<_>>().map(Type::Tuple)
        }
        ("object", [Expr { kind: ExprKind::Object(entries), .. }]) => {
            let mut fields = BTreeMap::new();
            for (key, ty) in entries {
                let name = key
                    .as_str()
                    .ok_or_else(|| EvalError::invalid(key.span, "expected an attribute's name"))?;
                fields.insert(name.clone(), field(ty, scope)?);
            }
            Ok(Type::Object(Arc::new(fields)))
        }
        ("list" | "set" | "map", _) => fail("this takes one argument: the type of its elements"),
        ("tuple", _) => fail("this takes one list of types, as in tuple([string, number])"),
        ("object", _) => fail("this takes one object of types, as in object({ name = string })"),
        ("optional", _) => {
            fail("`optional` is for an attribute of an object, and takes a type and a default")
        }
        _ => fail(NO_TYPE),
    }
}

fn field(expr: &Expr, scope: &dyn Scope) -> EvalResult<Field> {
    let optional = match &expr.kind {
        ExprKind::Call(call) if call.name.text == "optional" => call.arguments.as_slice(),
        _ => &[],
    };
    match optional {
        [ty] => Ok(Field { ty: read(ty, scope)?, default: Some(Value::NULL) }),
        [ty, default] => {
            let ty = read(ty, scope)?;
            let unfit =
                |why| EvalError::invalid(default.span, format!("this default does not fit its type: {why}"));
            Ok(Field { default: Some(convert(&evaluate(default, scope)?, &ty).map_err(unfit)?), ty })
        }
        _ => Ok(Field { ty: read(expr, scope)?, default: None }),
    }
}

fn keyword(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Reference(reference) if reference.steps.is_empty() => Some(&reference.root),
        _ => None,
    }
}
