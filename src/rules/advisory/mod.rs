//! What passes the plan, and is not what its author meant. Each rule finds that by itself, in the first plan.

mod empty_inline;
mod escaped_interpolation;
mod positional_identity;

use crate::{
    diagnostic::{Finding, Rule},
    eval::Walk,
};

type Find = fn(&Walk) -> Vec<Finding>;

pub(super) const RULES: &[(Rule, Find)] = &[
    (empty_inline::RULE, empty_inline::find),
    (escaped_interpolation::RULE, escaped_interpolation::find),
    (positional_identity::RULE, positional_identity::find),
];
