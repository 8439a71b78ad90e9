//! Keeps secrets out of the values that `eval` shows.
//!
//! Terraform's own marks fall short: releases before 0.14 have none, and the state has lost them.

use crate::{
    provider::AttributeSchema,
    value::{MissingInput, Opaque, Type, Value},
};

/// What stands for a secret, of which only the unknowns are left.
pub(super) fn concealed(value: &Value) -> Value {
    match value {
        Value::Null(_) => Value::NULL,
        Value::Unknown(unknown) => unknown.with_trace(unknown.trace.clone()),
        _ => {
            let element = value.trace().map(|trace| Value::unknown(Type::Any, trace));
            // The type of an object or a tuple would give its keys or its length away.
            let ty = match value.ty() {
                ty if ty.is_sequence() => Type::list(Type::Any),
                ty if ty.is_mapping() => Type::map(Type::Any),
                ty => ty,
            };
            Opaque { element, ..Opaque::new(ty, MissingInput::Secret) }.into()
        }
    }
}

/// An attribute, with all concealed that its schema calls sensitive.
pub(super) fn by_schema(value: &Value, spec: Option<&AttributeSchema>) -> Value {
    let Some(spec) = spec else { return value.clone() };
    match (value, &spec.nested) {
        _ if spec.sensitive => concealed(value),
        (Value::List(blocks), Some(_)) => {
            Value::list(blocks.kind, blocks.iter().map(|block| by_schema(block, Some(spec))))
        }
        (Value::Map(fields), Some(nested)) => {
            let field = |(name, value): (&smol_str::SmolStr, &Value)| {
                // In a map of blocks the keys are no fields, and lead to a block each.
                let is_block = matches!(value, Value::Map(_));
                (name.clone(), by_schema(value, nested.schema.field(name).or(is_block.then_some(spec))))
            };
            Value::map(fields.kind, fields.iter().map(field))
        }
        _ => value.clone(),
    }
}

/// Whether an attribute in the state may be a secret that its schema does not tell of.
pub(super) fn may_be_stored_secret(
    name: &str,
    spec: Option<&AttributeSchema>,
    argument: Option<&Value>,
) -> bool {
    argument.map_or(spec.is_none() && name != "id", |argument| {
        argument.contents().marks.any()
            || Opaque::derived(Type::Any, [argument]).is_some_and(|it| it.missing == MissingInput::Secret)
    })
}
