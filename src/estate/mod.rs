//! Roots that read each other: their order, and what each hands on.

mod exchange;
mod order;

pub(crate) use exchange::{Exchange, stored_outputs, without_nulls};
pub(crate) use order::Order;
