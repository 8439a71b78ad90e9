//! A call as its function sees it: the arguments, and the results that are not concrete.

use smol_str::SmolStr;

use super::signature::{Function, Returns};
use crate::{
    eval::{
        Scope,
        modern::refine::{followed_by, not_null, refined},
        stop::{OpResult, Stop},
    },
    release::Release,
    source::Span,
    value::{Cause, List, MissingInput, Number, Opaque, Refinements, Trace, Type, Value},
};

pub(super) struct Call<'a> {
    pub(super) name: &'a SmolStr,
    pub(super) function: &'static Function,
    pub(super) arguments: Vec<Value>,
    pub(super) release: Release,
    pub(super) scope: &'a dyn Scope,
    pub(super) span: Span,
}

/// The range of a length that is certainly not zero.
pub(super) const FILLED: (f64, f64) = (1.0, f64::INFINITY);

/// Each reader stops with [`Stop::Opaque`] where the argument is not at hand.
impl Call<'_> {
    pub(super) fn value(&self, at: usize) -> &Value {
        self.arguments.get(at).unwrap_or(&Value::NULL)
    }

    pub(super) fn text(&self, at: usize) -> OpResult<&str> {
        text(self.value(at))
    }

    pub(super) fn number(&self, at: usize) -> OpResult<Number> {
        number(self.value(at))
    }

    pub(super) fn integer(&self, at: usize) -> OpResult<i64> {
        self.number(at)?.as_integer().ok_or(Stop::Invalid("a whole number that fits 64 bits is needed"))
    }

    pub(super) fn list(&self, at: usize) -> OpResult<&List> {
        match self.value(at) {
            Value::List(list) => Ok(list),
            _ => Err(Stop::Opaque),
        }
    }
}

impl Call<'_> {
    pub(super) fn result_type(&self) -> Type {
        match self.function.returns {
            Returns::Any => Type::Any,
            Returns::Bool => Type::Bool,
            Returns::Number => Type::Number,
            Returns::String | Returns::FilledString => Type::String,
            Returns::Strings => Type::list(Type::String),
            Returns::Same => self.value(0).ty(),
            Returns::Of(ty) => ty(self),
        }
    }

    /// A result that is unknown because of `trace`.
    pub(super) fn unknown(&self, trace: &Trace) -> Value {
        let refinements = Refinements { not_null: !self.function.nullable, ..Refinements::default() };
        self.unknown_with(self.followed(trace), refinements)
    }

    /// `trace`, and the other unknowns in the arguments, which may end up in the result once that is known.
    pub(super) fn followed(&self, trace: &Trace) -> Trace {
        followed_by(trace, self.arguments.iter().filter_map(Value::trace))
    }

    pub(super) fn unknown_with(&self, trace: Trace, refinements: Refinements) -> Value {
        refined(self.release, self.result_type(), trace, refinements)
    }

    /// A result that is unknown in every plan.
    pub(super) fn unpredictable(&self) -> Value {
        self.unknown(&Trace::new(Cause::Function { name: self.function.name.into(), span: self.span }))
    }

    /// Why we do not have the shape of the result: an opaque argument, or else an opaque part of one,
    /// or else the function itself.
    pub(super) fn reason(&self) -> Opaque {
        let outermost = self.arguments.iter().filter(|value| matches!(value, Value::Opaque(_)));
        Opaque::derived(Type::Any, outermost)
            .or_else(|| Opaque::derived(Type::Any, &self.arguments))
            .unwrap_or_else(|| Opaque::new(Type::Any, MissingInput::Function(self.name.clone())))
    }

    /// An opaque result that is not null, with the range of its value or length.
    /// The caller answers for the unknowns in the arguments.
    pub(super) fn opaque(&self, range: Option<(f64, f64)>) -> Opaque {
        let reason = Opaque::derived(Type::Any, &self.arguments).unwrap_or_else(|| self.reason());
        Opaque { ty: self.result_type(), refinements: not_null(range), ..reason }
    }

    /// The result of a function that stopped at something opaque. It hides no unknown.
    pub(super) fn not_worked_out(&self) -> Value {
        if let Some(trace) = Trace::join(self.arguments.iter().filter_map(Value::trace)) {
            return self.unknown(&trace).only_if(&self.reason());
        }
        let mut result =
            self.opaque(matches!(self.function.returns, Returns::FilledString).then_some(FILLED));
        result.refinements.not_null = !self.function.nullable || result.ty != Type::Any;
        result.into()
    }
}

pub(super) fn text(value: &Value) -> OpResult<&str> {
    match value {
        Value::String(text) => Ok(text),
        Value::Null(_) => Err(Stop::Invalid("a string is needed, and one here is null")),
        _ => Err(Stop::Opaque),
    }
}

pub(super) fn number(value: &Value) -> OpResult<Number> {
    match value {
        Value::Number(number) => Ok(*number),
        Value::Null(_) => Err(Stop::Invalid("a number is needed, and one here is null")),
        _ => Err(Stop::Opaque),
    }
}
