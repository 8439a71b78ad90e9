//! The terms in which the tables describe a function.

use super::call::Call;
use crate::{eval::stop::OpResult, value::Type};

pub(super) struct Function {
    pub(super) name: &'static str,
    pub(super) parameters: &'static [Parameter],
    /// What any further arguments are.
    pub(super) rest: Option<Parameter>,
    pub(super) returns: Returns,
    /// Whether Terraform leaves it open that an unknown result is null.
    pub(super) nullable: bool,
    pub(super) run: fn(&Call) -> OpResult,
}

pub(super) const fn function(
    name: &'static str,
    parameters: &'static [Parameter],
    returns: Returns,
    run: fn(&Call) -> OpResult,
) -> Function {
    Function { name, parameters, rest: None, returns, nullable: false, run }
}

impl Function {
    pub(super) const fn then_any(self, rest: Parameter) -> Self {
        Self { rest: Some(rest), ..self }
    }

    pub(super) const fn nullable(self) -> Self {
        Self { nullable: true, ..self }
    }
}

/// The type of a result that is unknown or opaque.
#[derive(Clone, Copy)]
pub(super) enum Returns {
    Any,
    Bool,
    Number,
    String,
    /// A string that is never empty. Terraform does not say so of an unknown one.
    FilledString,
    Strings,
    /// The type of the first argument.
    Same,
    Of(fn(&Call) -> Type),
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub(super) shape: Shape,
    pub(super) needs: Needs,
    pub(super) marks: Unmarking,
    pub(super) takes_null: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Any,
    /// The argument is converted to this type.
    Converted(fn() -> Type),
    /// A list, a tuple or a set, as it is.
    Sequence,
    /// A list or a tuple, as it is.
    Ordered,
    /// A map or an object, as it is.
    Mapping,
}

/// How much of an argument has to be known. With less, the result is unknown and the function is not run.
#[derive(Clone, Copy)]
pub(super) enum Needs {
    WhollyKnown,
    Known,
    Nothing,
}

/// Which marks of an argument move to the result as a whole.
#[derive(Clone, Copy)]
pub(super) enum Unmarking {
    All,
    Outermost,
    None,
}

pub(super) const ANY: Parameter = Parameter::of(Shape::Any);
pub(super) const STRING: Parameter = Parameter::converted(|| Type::String);
pub(super) const NUMBER: Parameter = Parameter::converted(|| Type::Number);
pub(super) const STRINGS: Parameter = Parameter::converted(|| Type::list(Type::String));
pub(super) const LIST: Parameter = Parameter::converted(|| Type::list(Type::Any));
pub(super) const SEQUENCE: Parameter = Parameter::of(Shape::Sequence);
pub(super) const ORDERED: Parameter = Parameter::of(Shape::Ordered);
pub(super) const MAPPING: Parameter = Parameter::of(Shape::Mapping);

impl Parameter {
    const fn of(shape: Shape) -> Self {
        Self { shape, needs: Needs::WhollyKnown, marks: Unmarking::All, takes_null: false }
    }

    pub(super) const fn converted(ty: fn() -> Type) -> Self {
        Self::of(Shape::Converted(ty))
    }

    /// It may hold unknowns.
    pub(super) const fn or_partial(self) -> Self {
        Self { needs: Needs::Known, ..self }
    }

    /// It may be unknown, or hold unknowns.
    pub(super) const fn or_unknown(self) -> Self {
        Self { needs: Needs::Nothing, ..self }
    }

    pub(super) const fn or_null(self) -> Self {
        Self { takes_null: true, ..self }
    }

    /// Its elements keep their marks.
    pub(super) const fn with_inner_marks(self) -> Self {
        Self { marks: Unmarking::Outermost, ..self }
    }

    pub(super) const fn with_marks(self) -> Self {
        Self { marks: Unmarking::None, ..self }
    }
}
