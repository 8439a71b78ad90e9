//! The arguments of a resource or provider, as one object.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::{InstanceScope, expansion::pairs};
use crate::{
    eval::{EvalError, EvalResult, Scope, modern},
    provider::{AttributeSchema, Schema},
    syntax::{Block, Body, Expr, ExprKind, Item},
    value::{ListKind, Map, MapKind, Opaque, Type, Value, convert::convert},
};

/// The iterators of the enclosing `dynamic` blocks.
type Iterators = [(SmolStr, Value)];

impl InstanceScope<'_> {
    /// Leaves out what is null. Blocks of one kind are a list, unless the schema says otherwise.
    pub(super) fn arguments(&self, body: &Body, schema: Option<&Schema>) -> EvalResult<Map> {
        self.fields(body, schema, &[])
    }

    fn fields(&self, body: &Body, schema: Option<&Schema>, iterators: &Iterators) -> EvalResult<Map> {
        let are_maps = self.release().blocks_are_maps();
        let mut fields = Vec::with_capacity(body.items.len());
        let mut blocks: BTreeMap<&SmolStr, Vec<Value>> = BTreeMap::new();
        for item in &body.items {
            let is_dynamic = self.release().has_dynamic_blocks() && item.name().text == "dynamic";
            let name = match item {
                Item::Block(Block { labels, .. }) if is_dynamic && !labels.is_empty() => &labels[0].text,
                _ => &item.name().text,
            };
            let spec = schema.and_then(|schema| schema.field(name));
            let nested = spec.and_then(|spec| spec.nested.as_ref()).map(|nested| &nested.schema);
            let inner = match item {
                Item::Block(block) if is_dynamic => {
                    blocks.entry(name).or_default().push(self.dynamic(block, nested, iterators)?);
                    continue;
                }
                Item::Block(block) => &block.body,
                Item::Attribute(it) => match &it.value.kind {
                    ExprKind::Record(body) if are_maps || nested.is_some() => body,
                    _ => {
                        fields.push((name.clone(), self.argument(&it.value, spec, iterators)?));
                        continue;
                    }
                },
            };
            let value = match inner {
                _ if are_maps && nested.is_none() => self.legacy_map(inner)?,
                _ => Value::Map(self.fields(inner, nested, iterators)?),
            };
            blocks.entry(name).or_default().push(Value::list(ListKind::List, [value]));
        }
        for (name, groups) in blocks {
            let ty = schema.and_then(|schema| schema.field(name)).map(|spec| &spec.ty);
            // A `dynamic` block that makes nothing leaves the blocks unset.
            if !groups.iter().all(|group| matches!(group, Value::List(blocks) if blocks.is_empty())) {
                fields.push((name.clone(), gather(&groups, ty, are_maps)));
            }
        }
        fields.retain(|(_, value)| !matches!(value, Value::Null(_)));
        Ok(Map::new(MapKind::Object, fields))
    }

    fn legacy_map(&self, body: &Body) -> EvalResult {
        crate::eval::legacy::evaluate_record(body, self).or_else(|fault| self.recover(fault))
    }

    fn argument(&self, expr: &Expr, spec: Option<&AttributeSchema>, iterators: &Iterators) -> EvalResult {
        if self.release().is_legacy() {
            return self.evaluate(expr);
        }
        let value = modern::evaluate_with(expr, self, iterators)?;
        // What does not fit may fit another version of the provider, so it is not ours to refuse.
        let converted =
            spec.filter(|spec| spec.nested.is_none()).and_then(|spec| convert(&value, &spec.ty).ok());
        Ok(converted.unwrap_or(value))
    }

    /// The list of blocks that a `dynamic` block makes.
    fn dynamic(&self, block: &Block, schema: Option<&Schema>, outer: &Iterators) -> EvalResult {
        let (Some(each), Some(name), Some(content)) =
            (block.body.attribute("for_each"), block.iterator(), block.body.blocks("content").next())
        else {
            return Err(EvalError::invalid(
                block.kind.span,
                "a dynamic block needs a label, for_each and content",
            ));
        };
        let collection = modern::evaluate_with(each, self, outer)?;
        let (collection, marks) = collection.unmarked();
        let make = |key: Value, value: Value| {
            let fields = [("key", key), ("value", value)].map(|(name, it)| (name.into(), it.marked(marks)));
            let iterator = Value::map(MapKind::Object, fields);
            let iterators = [outer, &[(name.into(), iterator)]].concat();
            self.fields(&content.body, schema, &iterators).map(Value::Map)
        };
        let elements = match collection {
            Value::Unknown(unknown) if !self.release().doubts_dynamic_length() => {
                return Ok(Value::list(ListKind::Tuple, [Value::unknown(Type::Any, unknown.trace.clone())]));
            }
            Value::Unknown(unknown) => {
                return Ok(Value::unknown(Type::list(Type::Any), unknown.trace.clone()));
            }
            Value::Opaque(all) => {
                let value = all.element.clone().unwrap_or_else(|| all.like(all.ty.element()).into());
                // There may be no element, so a fault in the content proves nothing.
                let element = make(all.like(Type::Any).into(), value).ok();
                let refinements = all.refinements.clone();
                return Ok(Opaque { element, refinements, ..all.like(Type::list(Type::Any)) }.into());
            }
            other => pairs(other),
        };
        let elements = elements.ok_or_else(|| {
            EvalError::invalid(each.span, "for_each of a dynamic block must be a collection")
        })?;
        let blocks: Result<Vec<_>, _> = elements.into_iter().map(|(key, value)| make(key, value)).collect();
        Ok(Value::list(ListKind::List, blocks?))
    }
}

/// One value for all the blocks of a kind. Each group is a list of them.
fn gather(groups: &[Value], ty: Option<&Type>, are_maps: bool) -> Value {
    let list = Type::list(Type::Any);
    let mut blocks = Vec::new();
    for group in groups {
        match group {
            Value::List(group) => blocks.extend(group.iter().cloned()),
            Value::Opaque(group) => blocks.extend(group.element()),
            _ => return Value::undetermined(list, [group]).unwrap_or(Value::NULL),
        }
    }
    if let Some(some) = Opaque::derived(list, groups.iter().filter(|group| matches!(group, Value::Opaque(_))))
    {
        return Opaque { element: Value::any_of(&some, &blocks), ..some }.into();
    }
    match ty {
        Some(Type::Object(_)) => blocks.pop().unwrap_or(Value::NULL),
        Some(Type::Map(_)) if are_maps && let [only @ Value::Map(_)] = blocks.as_slice() => only.clone(),
        // 0.11 writes a map as blocks, which merge.
        Some(Type::Map(_)) if are_maps => {
            let maps =
                blocks.iter().filter_map(|block| if let Value::Map(map) = block { Some(map) } else { None });
            Value::map(MapKind::Object, maps.flat_map(|map| map.iter().map(|(k, v)| (k.clone(), v.clone()))))
        }
        _ => Value::list(ListKind::List, blocks),
    }
}
