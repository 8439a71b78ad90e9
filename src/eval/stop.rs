use crate::value::{Contents, Trace, Value};

/// Why an operation on known operands gives no concrete value.
#[derive(Debug)]
pub(super) enum Stop {
    /// Terraform has a result, and we cannot work it out.
    Opaque,
    Invalid(&'static str),
    ShortenedList(Trace),
    Limit,
}

pub(super) type OpResult<T = Value> = Result<T, Stop>;

pub(super) fn require(condition: bool, otherwise: &'static str) -> OpResult<()> {
    if condition { Ok(()) } else { Err(Stop::Invalid(otherwise)) }
}

/// To be asked before a value of this size is built.
pub(super) fn allow_size(size: usize) -> OpResult<()> {
    if size > Contents::MAX_SIZE { Err(Stop::Limit) } else { Ok(()) }
}

/// An element takes far more memory than a byte of text, though both count one towards a size.
pub(super) const MAX_ELEMENTS: usize = 1 << 20;

pub(super) fn is_too_large(value: &Value) -> bool {
    value.contents().exceeds_limits()
        || matches!(value.unmarked().0, Value::List(list) if list.len() > MAX_ELEMENTS)
}
