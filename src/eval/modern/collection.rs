//! Objects and `for` expressions.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::{
    Elements, EvalResult, Evaluator, caught,
    refine::{add_reason, followed_by, not_null},
};
use crate::{
    eval::EvalError,
    source::Span,
    syntax::{Body, Expr, ExprKind, For, Item, Step, StepKind},
    value::{Collapser, Contents, List, ListKind, Map, MapKind, Marks, Opaque, Trace, Type, Value},
};

/// The entries of a collection whose shape may be unknown or opaque.
#[derive(Default)]
struct Builder {
    /// The key, unless this is a tuple or the key is opaque, and the value.
    entries: Vec<(Option<SmolStr>, Value)>,
    /// How many of the entries an opaque filter may drop.
    optional: usize,
    opaque: Option<Opaque>,
    /// The unknown keys and filters.
    unknown: Vec<Trace>,
    /// The unknowns in what an unknown filter hides.
    later: Vec<Trace>,
    marks: Marks,
    size: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Tuple,
    /// The last entry with a key counts.
    Object,
    /// A repeated key is an error, which is placed here.
    Distinct(Span),
    Groups,
}

impl Evaluator<'_> {
    pub(super) fn object(&mut self, entries: &[(Expr, Expr)]) -> EvalResult {
        let mut builder = Builder { entries: Vec::with_capacity(entries.len()), ..Builder::default() };
        for (key, value) in entries {
            if let ExprKind::Reference(reference) = &key.kind
                && !reference.steps.is_empty()
                && reference.steps.iter().all(is_literal)
            {
                let message = "put this key in parentheses to use its value, or in quotes to use its text";
                return Err(EvalError::invalid(key.span, message));
            }
            self.entry(Some(key), value, None, &mut builder)?;
        }
        builder.finish(Shape::Object)
    }

    /// An object in JSON.
    pub(super) fn record(&mut self, body: &Body) -> EvalResult {
        let entry = |item: &Item| match item {
            Item::Attribute(attribute) => Ok((attribute.name.text.clone(), self.value(&attribute.value)?)),
            Item::Block(block) => Err(EvalError::invalid(block.kind.span, "a value cannot hold a block")),
        };
        Ok(Value::map(MapKind::Object, body.items.iter().map(entry).collect::<EvalResult<Vec<_>>>()?))
    }

    pub(super) fn comprehension(&mut self, each: &For) -> EvalResult {
        let shape = match &each.key {
            None => Shape::Tuple,
            Some(_) if each.groups => Shape::Groups,
            Some(key) => Shape::Distinct(key.span),
        };
        let (elements, marks) = self.elements(&each.head)?;
        let mut builder = Builder { marks, ..Builder::default() };
        let mut round =
            |this: &mut Self, pair| this.round(&each.head, pair, |this| this.filter(each, &mut builder));
        match elements {
            Elements::Known(pairs) => pairs.into_iter().try_for_each(|pair| round(self, pair))?,
            Elements::Opaque(collection, pair) => {
                // There may be no element to fail on.
                if caught(round(self, pair))?.is_err() {
                    self.may_fail_by(&collection);
                    return Ok(Value::from(collection.like(shape.ty(Type::Any))).marked(marks));
                }
                return builder.repeat(shape, &collection);
            }
            Elements::Unknown(trace, pair) => {
                self.look_ahead(|this| round(this, pair));
                if !trace.is_certain() {
                    builder.later.append(&mut builder.unknown);
                }
                builder.unknown.insert(0, trace);
            }
        }
        builder.finish(shape)
    }

    fn filter(&mut self, each: &For, builder: &mut Builder) -> EvalResult<()> {
        let mut test = Value::Bool(true);
        if let Some(condition) = &each.condition {
            let given = self.value(condition)?;
            builder.marks |= given.marks();
            test = self.required(&given, &Type::Bool, "this condition", condition.span)?;
        }
        match test {
            Value::Bool(true) => self.entry(each.key.as_ref(), &each.value, None, builder)?,
            Value::Unknown(unknown) => {
                let span = each.condition.as_ref().map_or(each.value.span, |it| it.span);
                builder.unknown.push(unknown.trace.collapsed(span, Collapser::Filter));
                for expr in each.key.iter().chain([&each.value]) {
                    builder
                        .later
                        .extend(self.look_ahead(|this| this.value(expr)).and_then(|value| value.trace()));
                }
            }
            Value::Opaque(filter) => {
                add_reason(&mut builder.opaque, &filter, true);
                if caught(self.entry(each.key.as_ref(), &each.value, Some(&filter), builder))?.is_err() {
                    self.may_fail_by(&filter);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn entry(
        &mut self,
        key: Option<&Expr>,
        expr: &Expr,
        filter: Option<&Opaque>,
        builder: &mut Builder,
    ) -> EvalResult<()> {
        let mut name = None;
        if let Some(key) = key {
            let given = self.value(key)?;
            builder.marks |= given.marks();
            match self.required(&given, &Type::String, "this key", key.span)? {
                Value::String(text) => name = Some(text),
                // Among several entries, a key no longer tells which value it leads to.
                Value::Opaque(opaque) => {
                    add_reason(&mut builder.opaque, &opaque, !builder.entries.is_empty());
                }
                unknown => {
                    let certainty = filter.map(Opaque::certainty).unwrap_or_default();
                    builder.unknown.extend(
                        unknown.trace().map(|it| it.collapsed(key.span, Collapser::Key).and(&certainty)),
                    );
                    builder
                        .later
                        .extend(self.look_ahead(|this| this.value(expr)).and_then(|value| value.trace()));
                    return Ok(());
                }
            }
        }
        let value = self.value(expr)?;
        builder.size += value.contents().size + name.as_ref().map_or(0, SmolStr::len);
        if builder.size > Contents::MAX_SIZE {
            return Err(EvalError::too_large(expr.span));
        }
        builder.optional += usize::from(filter.is_some());
        builder.entries.push((name, if let Some(filter) = filter { value.only_if(filter) } else { value }));
        Ok(())
    }
}

/// Whether a step is the same whatever is in scope.
pub(super) fn is_literal(step: &Step) -> bool {
    match &step.kind {
        StepKind::Attribute(_) | StepKind::Position(_) => true,
        StepKind::Index(key) => matches!(key.kind, ExprKind::String(_) | ExprKind::Integer(_)),
        StepKind::AttributeSplat | StepKind::FullSplat => false,
    }
}

impl Shape {
    fn ty(self, element: Type) -> Type {
        if self == Self::Tuple { Type::list(element) } else { Type::map(element) }
    }
}

impl Builder {
    fn finish(mut self, shape: Shape) -> EvalResult {
        let marks = self.marks;
        let value = if let Some(trace) = Trace::join(self.unknown.drain(..)) {
            let values = self.entries.iter().filter_map(|(_, value)| value.trace());
            Value::unknown(Type::Any, followed_by(&trace, self.later.into_iter().chain(values)))
        } else if let Some(mut reason) = self.opaque.take() {
            reason.chosen |= self.entries.len() > 1;
            let lengths = ((self.entries.len() - self.optional) as f64, self.entries.len() as f64);
            self.blurred(shape, &reason, lengths)
        } else {
            self.exact(shape)?
        };
        Ok(value.marked(marks))
    }

    /// The result where the one round that was run stands for each element of `collection`.
    fn repeat(mut self, shape: Shape, collection: &Opaque) -> EvalResult {
        let certainty = collection.has_some();
        self.unknown = self.unknown.into_iter().map(|trace| trace.and(&certainty)).collect();
        if !self.unknown.is_empty() || (self.entries.is_empty() && self.opaque.is_none()) {
            return self.finish(shape);
        }
        let mut reason = self.opaque.take();
        add_reason(&mut reason, collection, false);
        let (least, most) = collection.refinements.range.unwrap_or((0.0, f64::INFINITY));
        let least = if self.entries.len() > self.optional { least } else { 0.0 };
        // An opaque key has no say in whether there are entries.
        let reason = reason.filter(|_| self.optional > 0).unwrap_or_else(|| collection.like(Type::Any));
        Ok(self.blurred(shape, &reason, (least, most)).marked(self.marks))
    }

    fn blurred(&self, shape: Shape, reason: &Opaque, (least, most): (f64, f64)) -> Value {
        let collection = |ty: &dyn Fn(Type) -> Type, element: Option<Value>, range| {
            let ty = ty(element.as_ref().map(Value::ty).unwrap_or_default());
            Value::from(Opaque { element, refinements: not_null(Some(range)), ..reason.like(ty) })
        };
        let mut element = Value::any_of(reason, self.entries.iter().map(|(_, value)| value));
        if shape == Shape::Groups {
            element = Some(collection(&Type::list, element, (1.0, most.max(1.0))));
        }
        let least = if matches!(shape, Shape::Object | Shape::Groups) { least.min(1.0) } else { least };
        collection(&|element| shape.ty(element), element, (least, most))
    }

    fn exact(self, shape: Shape) -> EvalResult {
        let count = self.entries.len();
        let entries = self.entries.into_iter().map(|(key, value)| (key.unwrap_or_default(), value));
        Ok(match shape {
            Shape::Tuple => Value::list(ListKind::Tuple, entries.map(|(_, value)| value)),
            Shape::Object => Value::map(MapKind::Object, entries),
            Shape::Distinct(span) => {
                let map = Map::new(MapKind::Object, entries);
                if map.len() < count {
                    let message = "two elements give the same key: put `...` after the value to group them";
                    return Err(EvalError::invalid(span, message));
                }
                Value::Map(map)
            }
            Shape::Groups => {
                let mut groups = BTreeMap::<_, Vec<_>>::new();
                entries.for_each(|(key, value)| groups.entry(key).or_default().push(value));
                let group = |(key, values)| (key, Value::List(List::new(ListKind::Tuple, values)));
                Value::map(MapKind::Object, groups.into_iter().map(group))
            }
        })
    }
}
