use crate::value::{Contents, Trace};

/// Why an operation on known operands gives no concrete value.
#[derive(Debug)]
pub(super) enum Stop {
    /// Terraform has a result, and we cannot work it out.
    Opaque,
    Invalid(&'static str),
    ShortenedList(Trace),
    Limit,
}

pub(super) type Outcome<T = crate::value::Value> = Result<T, Stop>;

pub(super) fn require(condition: bool, otherwise: &'static str) -> Outcome<()> {
    if condition { Ok(()) } else { Err(Stop::Invalid(otherwise)) }
}

/// To be asked before a value of this size is built.
pub(super) fn allow_size(size: usize) -> Outcome<()> {
    if size > Contents::MAX_SIZE { Err(Stop::Limit) } else { Ok(()) }
}
