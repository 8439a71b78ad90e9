//! From what the walks and the planner met to findings. A rule has one file, with its message, help and fix.

mod absent_instance;
mod advisory;
mod analysis;
mod assumed_length;
mod assumed_match;
mod assumed_type;
mod blocked;
mod blockers;
mod bracketed_map;
mod collapsed_blocks;
mod collapsed_list;
mod cycle;
mod destroy;
mod failure;
mod import;
mod inconsistent_final_plan;
mod marked_instances;
mod new_keys;
pub(crate) mod origin;
mod outcome;
mod prevent_destroy;
mod shortened_list;
mod stale_index;
mod suggestion;
mod unbound_template_name;
mod underline;
mod unknown_count;
mod unknown_for_each;
mod unknown_function;
mod unknown_import_id;
mod unknown_manifest;
mod unknown_map_key;
mod unknown_provider_setting;
mod unserved_kind;
mod unstageable;

pub(crate) use analysis::*;
pub(crate) use failure::of_expression;
pub(crate) use outcome::{Analysis, Outcome};

use crate::diagnostic::Rule;

pub(crate) fn all() -> impl Iterator<Item = Rule> + Clone {
    <Rule as strum::IntoEnumIterator>::iter().chain(advisory::RULES.iter().map(|(rule, _)| *rule))
}
