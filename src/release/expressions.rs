//! How releases differ in evaluating expressions.

use super::{ALWAYS, NEVER, Release};

impl Release {
    /// Whether an unknown from an operator, a conditional, a splat or a template says what is certain of it.
    pub(crate) fn refines_expressions(self) -> bool {
        self.since([1, 6], ALWAYS)
    }

    /// Whether one known side settles `&&` and `||`, and hides an error on the other.
    pub(crate) fn short_circuits(self) -> bool {
        self.since([1, 12], [1, 10])
    }

    /// Whether `try` and `can` are unknown as soon as anything that their argument names holds an unknown.
    pub(crate) fn try_looks_at_references(self) -> bool {
        !self.since([1, 6], ALWAYS)
    }

    /// Whether `["name"]` on an unknown object goes by its type as `.name` does, or else gives an unknown of no type.
    pub(crate) fn index_looks_at_object_type(self) -> bool {
        self.since([1, 13], NEVER)
    }

    /// Whether `[*]` on an unknown single value is unknown, since that may be null, or else has one element.
    pub(crate) fn splat_expects_null(self) -> bool {
        self.since([1, 1], ALWAYS)
    }

    /// Whether an unknown `for_each` makes a `dynamic` block unknown, or else gives one unknown block.
    pub(crate) fn doubts_dynamic_length(self) -> bool {
        self.since_patch([0, 15, 2])
    }

    /// Whether a conditional is sensitive where its condition, or the result that it does not pick, is.
    pub(crate) fn conditional_keeps_every_mark(self) -> bool {
        self.since([1, 10], [1, 10])
    }

    /// Whether each key in the variables of `templatefile` must be a valid name.
    pub(crate) fn checks_template_names(self) -> bool {
        self.since([0, 13], ALWAYS)
    }

    /// Whether a template may call `templatefile` and `templatestring`.
    pub(crate) fn nests_templates(self) -> bool {
        self.since(NEVER, [1, 7])
    }
}
