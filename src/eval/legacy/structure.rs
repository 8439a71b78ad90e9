//! The lists and maps that HCL1 writes around interpolations.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::{
    bounds::Bounds,
    interpreter::interpret,
    kind::Kind,
    stop::{MAX_ELEMENTS, allow_size, is_too_large},
};
use crate::{
    eval::{EvalError, EvalResult, Scope},
    source::Span,
    syntax::{Body, Expr, ExprKind, Item, Name},
    value::{ListKind, Map, MapKind, Opaque, Trace, Type, Value},
};

pub(super) struct Structure<'a> {
    pub(super) scope: &'a dyn Scope,
    pub(super) splices: bool,
}

impl Structure<'_> {
    /// The value under a key. Only a list in that place has lists spliced into it.
    pub(super) fn entry(&self, expr: &Expr) -> EvalResult {
        let (ExprKind::List(written), true) = (&expr.kind, self.splices) else {
            return self.element(expr);
        };
        // 0.11 splices twice: the written lists when it loads the file, and any list after interpolation.
        let loaded = written.iter().flat_map(|element| match &element.kind {
            ExprKind::List(inner) => inner.as_slice(),
            _ => std::slice::from_ref(element),
        });
        let mut elements = Vec::with_capacity(written.len());
        let mut size = 0;
        for element in loaded {
            let value = self.element(element)?;
            size += value.contents().size;
            if allow_size(size).is_err() || elements.len() > MAX_ELEMENTS {
                return Err(EvalError::too_large(expr.span));
            }
            match value {
                Value::List(list) => elements.extend(list.iter().cloned().map(Piece::Element)),
                Value::Opaque(_) if Kind::of(&value).may_be(Kind::List) => {
                    elements.push(Piece::Elements(value));
                }
                _ => elements.push(Piece::Element(value)),
            }
        }
        within_limits(spliced(elements), expr.span)
    }

    fn element(&self, expr: &Expr) -> EvalResult {
        match &expr.kind {
            ExprKind::Null => Ok(Value::NULL),
            ExprKind::String(text) => Ok(text.clone().into()),
            ExprKind::List(written) => {
                let elements: Result<Vec<_>, _> =
                    written.iter().map(|element| self.element(element)).collect();
                within_limits(Value::list(ListKind::Tuple, elements?), expr.span)
            }
            ExprKind::Record(body) => self.record(body),
            _ => interpret(expr, self.scope),
        }
    }

    pub(super) fn record(&self, body: &Body) -> EvalResult {
        let mut entries = BTreeMap::new();
        let mut unplaced = Vec::new();
        for item in &body.items {
            let (value, is_written_out) = match item {
                Item::Attribute(attribute) => {
                    let is_written_out =
                        matches!(attribute.value.kind, ExprKind::List(_) | ExprKind::Record(_));
                    (self.entry(&attribute.value)?, is_written_out)
                }
                Item::Block(block) => {
                    let mut labels = block.labels.iter().rev();
                    let nest = |inner, label| Ok(keyed(BTreeMap::new(), vec![(self.key(label)?, inner)]));
                    (labels.try_fold(self.record(&block.body)?, nest)?, true)
                }
            };
            match self.key(item.name())? {
                Value::String(key) => {
                    let value = match entries.remove(&key) {
                        Some(earlier) if is_written_out => combined(&earlier, value),
                        _ => value,
                    };
                    entries.insert(key, value);
                }
                key => unplaced.push((key, value)),
            }
        }
        within_limits(keyed(entries, unplaced), body.span)
    }

    fn key(&self, name: &Name) -> EvalResult {
        let Some(template) = name.legacy_template().filter(|_| self.splices) else {
            return Ok(name.text.clone().into());
        };
        let key = self.element(&template)?;
        if Kind::of(&key).is_collection() {
            return Err(EvalError::invalid(
                name.span,
                format!("a key must be a string, not {}", Kind::of(&key)),
            ));
        }
        Ok(key)
    }
}

enum Piece {
    Element(Value),
    /// An opaque value that stands for any number of elements.
    Elements(Value),
}

impl Piece {
    fn value(&self) -> &Value {
        let (Self::Element(value) | Self::Elements(value)) = self;
        value
    }

    fn least_length(&self) -> f64 {
        match self {
            Self::Element(_) => 1.0,
            Self::Elements(list) if Kind::of(list) == Kind::List => Bounds::of_length(list).least,
            Self::Elements(list_or_string) => Bounds::of_length(list_or_string).least.min(1.0),
        }
    }
}

fn spliced(pieces: Vec<Piece>) -> Value {
    let lists = pieces.iter().filter(|piece| matches!(piece, Piece::Elements(_))).map(Piece::value);
    match (Opaque::derived(Type::Any, lists), pieces.as_slice()) {
        (Some(_), [Piece::Elements(list)]) if Kind::of(list) == Kind::List => list.clone(),
        (Some(opaque), _) => {
            let element = unknown_among(pieces.iter().map(Piece::value));
            let length = Bounds::at_least(pieces.iter().map(Piece::least_length).sum());
            let volatile =
                Opaque::derived(Type::Any, pieces.iter().map(Piece::value)).is_some_and(|all| all.volatile);
            length.refine(Opaque { ty: Kind::List.ty(), element, volatile, ..opaque })
        }
        (None, _) => Value::list(
            ListKind::Tuple,
            pieces.into_iter().map(|(Piece::Element(value) | Piece::Elements(value))| value),
        ),
    }
}

/// A map of `entries` and of more whose keys may not be concrete.
fn keyed(mut entries: BTreeMap<SmolStr, Value>, more: Vec<(Value, Value)>) -> Value {
    let keys = more.iter().map(|(key, _)| key);
    let values = || entries.values().chain(more.iter().map(|(_, value)| value));
    if keys.clone().any(|key| !key.is_wholly_known())
        && let Some(trace) = Trace::join(keys.clone().chain(values()).filter_map(Value::trace))
    {
        return Value::unknown(Kind::Map.ty(), trace);
    }
    if let Some(opaque) = Opaque::derived(Kind::Map.ty(), keys) {
        return Bounds::at_least(1.0).refine(Opaque { element: unknown_among(values()), ..opaque });
    }
    entries.extend(more.into_iter().filter_map(|(key, value)| Some((key.as_str()?.clone(), value))));
    Value::Map(Map::new(MapKind::Object, entries))
}

/// A value that holds every unknown among `values`, to stand for the elements of an opaque collection.
fn unknown_among<'a>(values: impl Iterator<Item = &'a Value>) -> Option<Value> {
    let unsettled: Vec<_> = values.filter(|value| !value.is_wholly_known()).collect();
    match unsettled.as_slice() {
        [only] => Some((*only).clone()),
        all => Some(Value::unknown(Type::Any, Trace::join(all.iter().copied().filter_map(Value::trace))?)),
    }
}

/// What a key holds when it is written twice: maps merge at their top level, and lists join.
fn combined(earlier: &Value, later: Value) -> Value {
    match (earlier, &later) {
        (Value::Map(earlier), Value::Map(later)) => {
            let entries = earlier.iter().chain(later.iter());
            Value::map(MapKind::Object, entries.map(|(key, value)| (key.clone(), value.clone())))
        }
        (Value::List(earlier), Value::List(later)) => {
            Value::list(ListKind::Tuple, earlier.iter().chain(later.iter()).cloned())
        }
        _ => later,
    }
}

fn within_limits(value: Value, span: Span) -> EvalResult {
    if is_too_large(&value) { Err(EvalError::too_large(span)) } else { Ok(value) }
}
