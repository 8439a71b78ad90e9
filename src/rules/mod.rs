//! From what the walks and the planner met to findings: each rule's message, help and fix.

mod analysis;
mod assumed;
mod blocked;
mod collapsed_list;
mod cycle;
mod empty_inline;
mod escaped_interpolation;
mod failure;
mod new_keys;
pub(crate) mod origin;
mod positional_identity;
mod prevent_destroy;
mod provider_setting;
mod suggestion;
mod underline;
mod unknown_count;
mod unknown_map_key;
mod unstageable;

pub(crate) use analysis::*;
pub(crate) use failure::of_expression;
