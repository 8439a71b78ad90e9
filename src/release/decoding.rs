//! How releases differ in the blocks, variables and modules that they take, nearly all of it at 0.12.

use super::ALWAYS;

questions! {
    /// Whether `name { … }` and `name = { … }` are the same, and a name may be written twice.
    blocks_are_maps: before([0, 12]),
    /// Whether `depends_on`, `provider` and `ignore_changes` hold text, which is split at its dots.
    quotes_references: before([0, 12]),
    /// Whether the kinds of block and their meta-arguments are only those of 0.11.
    has_first_block_schemas: before([0, 12]),
    /// Whether an override merges argument by argument, and may add what no other file declares.
    overrides_may_add: before([0, 12]),
    /// Whether a variable is a string, a list or a map, whose maps merge across its sources.
    has_loose_variables: before([0, 12]),
    /// Whether `init` links each module into a folder of its own, by a key made from its source.
    links_modules: before([0, 12]),
    /// Whether a provider has only a name, and no source address.
    predates_provider_sources: before([0, 13]),
    /// Whether a module's own provider block counts even if it is empty, and waits for the root's.
    chains_provider_blocks: before([0, 12]),
    has_for_each: since([0, 12], ALWAYS),
    has_dynamic_blocks: since([0, 12], ALWAYS),
    has_conditions: since([0, 12], ALWAYS),
    /// Whether an expression can be written without `"${…}"` around it.
    has_bare_expressions: since([0, 12], ALWAYS),
    /// Whether `migrate` has a later language to rewrite it in.
    needs_migration: before([0, 12]),
}
