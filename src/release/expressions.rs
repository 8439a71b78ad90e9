//! How releases differ in evaluating expressions.

use super::{ALWAYS, NEVER};

questions! {
    /// Whether an unknown from an operator, a conditional, a splat or a template says what is certain of it.
    refines_expressions: since([1, 6], ALWAYS),
    /// Whether one known side settles `&&` and `||`, and hides an error on the other.
    short_circuits: since([1, 12], [1, 10]),
    /// Whether `try` and `can` are unknown as soon as anything that their argument names holds an unknown.
    try_looks_at_references: before([1, 6]),
    /// Whether `["name"]` on an unknown object goes by its type as `.name` does, or else gives an unknown of no type.
    index_looks_at_object_type: since([1, 13], NEVER),
    /// Whether `[*]` on an unknown single value is unknown, since that may be null, or else has one element.
    splat_expects_null: since([1, 1], ALWAYS),
    /// Whether an unknown `for_each` makes a `dynamic` block unknown, or else gives one unknown block.
    doubts_dynamic_length: since_patch([0, 15, 2]),
    /// Whether a conditional is sensitive where its condition, or the result that it does not pick, is.
    conditional_keeps_every_mark: since([1, 10], [1, 10]),
    /// Whether each key in the variables of `templatefile` must be a valid name.
    checks_template_names: since([0, 13], ALWAYS),
    /// Whether a template may call `templatefile` and `templatestring`.
    nests_templates: since(NEVER, [1, 7]),
}
