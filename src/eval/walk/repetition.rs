//! `count`, `for_each` and `enabled`: which instances a block has.

use std::sync::atomic::Ordering;

use super::{
    InstanceScope, Phase,
    expansion::{Expansion, Member, Shape},
};
use crate::{
    config::Repetition,
    eval::{EvalError, EvalErrorKind, EvalResult, Scope, Sink},
    source::Span,
    syntax::Expr,
    value::{Certainty, Marks, MissingInput, Opaque, Trace, Type, Value, convert::convert},
};

/// The most instances of one block, and of all blocks in a walk.
const MAX_INSTANCES: usize = 100_000;
const MAX_ALL_INSTANCES: usize = 1_000_000;

impl InstanceScope<'_> {
    pub(super) fn expansion(&self, repetition: &Repetition) -> EvalResult<Expansion> {
        let expansion = match repetition {
            // The limit on blocks covers these, and threads would wait for each other to count them.
            Repetition::Single if self.walk.copies[self.module].len() == 1 => return Ok(Expansion::single()),
            Repetition::Single => Expansion::single(),
            Repetition::Count(expr) => self.count(expr)?,
            Repetition::ForEach(expr) => self.for_each(expr)?,
            Repetition::Enabled(expr) => self.enabled(expr)?,
        };
        let before = self.walk.instances.fetch_add(expansion.list.len(), Ordering::Relaxed);
        if before + expansion.list.len() > MAX_ALL_INSTANCES {
            let message = format!("the configuration has more than {MAX_ALL_INSTANCES} instances");
            let kind = if before > MAX_ALL_INSTANCES {
                EvalErrorKind::Upstream
            } else {
                EvalErrorKind::Limit(message)
            };
            return Err(EvalError::new(self.graph()[self.object].span(), kind));
        }
        Ok(expansion)
    }

    fn count(&self, expr: &Expr) -> EvalResult<Expansion> {
        let value = self.evaluate(expr)?;
        self.refuse_marks(&value, value.marks().when(value.marks().ephemeral), "count", expr.span)?;
        let count = match value.unmarked().0 {
            Value::Unknown(_)
                if self.walk.phase == Phase::Validate && self.release().validates_raw_arguments() =>
            {
                Some(1)
            }
            Value::Unknown(unknown) => {
                return Ok(self.blocked(Sink::Count, expr.span, &unknown.trace, unknown.refinements.range));
            }
            Value::Opaque(opaque) => {
                let mut extent = Opaque::clone(opaque);
                // The range of a string is its length.
                extent.refinements.range = extent.refinements.range.filter(|_| opaque.ty == Type::Number);
                return Ok(Expansion::vague(Shape::Counted, &extent, None));
            }
            Value::String(text) if self.release().is_legacy() => text.parse().ok(),
            other => match convert(other, &Type::Number) {
                Ok(Value::Number(number)) => number.as_integer(),
                _ => None,
            },
        };
        match count.map(usize::try_from) {
            Some(Ok(count)) if count <= MAX_INSTANCES => Ok(Expansion::counted(count)),
            Some(Ok(_)) => Err(EvalError::new(
                expr.span,
                EvalErrorKind::Limit(format!("count is above {MAX_INSTANCES}")),
            )),
            _ => Err(EvalError::invalid(expr.span, "count must be a whole number, 0 or more")),
        }
    }

    pub(super) fn for_each(&self, expr: &Expr) -> EvalResult<Expansion> {
        let value = self.evaluate(expr)?;
        let (collection, marks) = value.unmarked();
        let refuse = |message| Err(EvalError::invalid(expr.span, message));
        let blocked = |sink, trace: &Trace| Ok(self.blocked(sink, expr.span, trace, None));
        let is_set = matches!(collection.ty(), Type::Set(_));
        if matches!(collection.ty(), Type::List(_) | Type::Tuple(_))
            && !matches!(collection, Value::Opaque(_))
        {
            return refuse("for_each must be a map or a set of strings, and this is a list: try toset()");
        }
        if !is_set || collection.is_wholly_known() {
            self.refuse_marks(
                &value,
                marks | collection.contents().marks.when(is_set),
                "for_each",
                expr.span,
            )?;
        }
        let list = match collection {
            Value::Opaque(_) | Value::List(_) if is_set && let Some(trace) = collection.trace() => {
                let is_untyped =
                    self.walk.phase == Phase::Validate && collection.ty() == Type::set(Type::Any);
                let is_exact = matches!(collection, Value::List(_));
                return blocked(
                    if is_untyped && is_exact { Sink::UntypedSet } else { Sink::ForEach },
                    &trace,
                );
            }
            Value::Opaque(opaque) => {
                return Ok(Expansion::vague(Shape::Keyed, opaque, opaque.element.clone()));
            }
            Value::Unknown(unknown) => return blocked(Sink::ForEach, &unknown.trace),
            Value::Map(map) => map.iter().map(|(key, value)| Member::keyed(key, value.clone())).collect(),
            Value::List(set) => {
                if let Some(mut extent) = Opaque::derived(collection.ty(), [collection]) {
                    extent.refinements.range = Some((1.0, set.len() as f64));
                    return Ok(Expansion::vague(Shape::Keyed, &extent, None));
                }
                let expansion = set.iter().map(|name| Some(Member::keyed(name.as_str()?, name.clone())));
                match expansion.collect() {
                    Some(expansion) => expansion,
                    None => return refuse("a set for for_each must hold only strings"),
                }
            }
            Value::Resource(resource) => {
                let extent = Opaque::derived(Type::Any, [&resource.expand()]);
                let extent = extent.unwrap_or_else(|| Opaque::new(Type::Any, MissingInput::Applied));
                return Ok(Expansion::vague(Shape::Keyed, &extent, None));
            }
            _ => return refuse("for_each must be a map or a set of strings"),
        };
        Ok(Expansion { shape: Shape::Keyed, list, vague: None, blocked_by: None })
    }

    /// Goes on where the marks may be those of a result that is not picked.
    fn refuse_marks(
        &self,
        value: &Value,
        marks: Marks,
        argument: &'static str,
        span: Span,
    ) -> EvalResult<()> {
        let fault = EvalError::new(span, EvalErrorKind::Marked { argument, marks });
        match value.unmarked().0 {
            _ if !marks.any() => {}
            Value::Opaque(opaque) if opaque.chosen && !marks.ephemeral => {
                InstanceScope { exists: &self.exists.and(&opaque.certainty()), ..*self }.fail(fault);
            }
            _ => return Err(fault),
        }
        Ok(())
    }

    fn enabled(&self, expr: &Expr) -> EvalResult<Expansion> {
        let value = convert(&self.evaluate(expr)?, &Type::Bool).unwrap_or(Value::NULL);
        Ok(match value.unmarked().0 {
            Value::Bool(true) => Expansion::single(),
            Value::Bool(false) => Expansion { list: Vec::new(), ..Expansion::single() },
            Value::Opaque(opaque) => {
                Expansion::vague(Shape::Single, &Opaque { chosen: true, ..opaque.like(Type::Bool) }, None)
            }
            Value::Unknown(unknown) => self.blocked(Sink::Enabled, expr.span, &unknown.trace, None),
            _ => return Err(EvalError::invalid(expr.span, "enabled must be true or false")),
        })
    }

    /// Notes the blocker, and gives the members as they will be once it is out of the way.
    fn blocked(&self, sink: Sink, span: Span, trace: &Trace, range: Option<(f64, f64)>) -> Expansion {
        let shape = match sink {
            Sink::Count => Shape::Counted,
            Sink::Enabled => Shape::Single,
            _ => Shape::Keyed,
        };
        let is_refused = match self.walk.phase {
            Phase::Validate => sink == Sink::UntypedSet,
            // From 0.12 on, refresh leaves such a data source to the plan, and any `for_each` too.
            Phase::Refresh if !self.release().refresh_needs_data_counts() => {
                sink == Sink::Count
                    && !self.graph()[self.object].is(crate::address::Mode::Data)
                    && self.walk.selects(self.object)
            }
            _ => true,
        };
        if is_refused {
            self.obstruct(sink, span, trace.clone(), &Certainty::Certain);
        }
        let hinge = trace.certainty().hinge().cloned();
        let mut extent = Opaque {
            chosen: hinge.is_some(),
            ..Opaque::new(Type::Any, hinge.unwrap_or(MissingInput::Applied))
        };
        extent.refinements.range = range;
        Expansion { blocked_by: Some(trace.clone()), ..Expansion::vague(shape, &extent, None) }
    }
}
