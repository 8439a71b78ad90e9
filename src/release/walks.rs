//! How releases differ in their walks, and in what a `-target` stage needs.

use super::{ALWAYS, NEVER};

questions! {
    /// Whether a refresh walk, which knows only what the state holds, comes before the plan.
    has_refresh_walk: before([0, 14]),
    /// Whether the refresh walk is the only one to read data sources.
    reads_data_only_at_refresh: before([0, 13]),
    /// Whether an apply lists a resource with no instances in the state, so that refresh knows it.
    lists_empty_resources: before([0, 13]),
    /// Whether refresh takes a resource for a list as long as the state has it under an index.
    refresh_keeps_stale_index: between([0, 12], [0, 13]),
    /// Whether any apply leaves a state that is not empty, even one that makes no instance.
    every_apply_fills_state: since([0, 12], ALWAYS),
    /// Whether the validate walk can refuse an unknown value.
    validate_refuses_unknowns: before([0, 13]),
    /// Whether it checks each argument as it is written, before any count is known.
    validates_raw_arguments: before([0, 12]),
    /// Whether refresh stops at an unknown `count` of a data source, or else leaves it to the plan.
    refresh_needs_data_counts: before([0, 12]),
    /// Whether attributes are flat text, and a reference names one of one instance.
    has_flat_attributes: before([0, 12]),
    /// Whether one unknown element makes a whole collection unknown.
    collapses_collections: before([0, 12]),
    /// Whether the graph has a module's variables and providers, and a `connection`, only for what uses them.
    has_sparse_graph: before([0, 12]),
    /// Whether the apply graph lacks a resource with no change, and evaluates each output that reads what it has.
    applies_only_diffs: before([0, 12]),
    /// Whether a missing output of a module is refused before anything is evaluated, and a missing local is not.
    checks_outputs_early: before([0, 12]),
    /// Whether a condition evaluates the result that it does not pick.
    evaluates_both_results: before([0, 12]),
    /// Whether the argument for a module's variable goes unevaluated where nothing reads the variable.
    prunes_unread_variables: before([0, 12]),
    /// Whether `depends_on` defers a data source even when nothing is about to change.
    depends_on_always_defers: before([0, 13]),
    /// Whether naming a resource that is about to change defers a data source, as `depends_on` does.
    references_defer_data: since([0, 14], ALWAYS),
    /// Whether naming one instance does so, of a resource or of a deferred data source.
    named_instances_defer_data: between([0, 12], [0, 13]),
    /// Whether a data source also waits for changes upstream of the resources that it waits for.
    upstream_changes_defer_data: before([1, 1]),
    /// Whether a data source passes over changes in the other instances of its own module.
    data_ignores_sibling_modules: since_patch([0, 15, 1]),
    /// Whether a bare `module.m` waits for all of the module, and not only for its outputs.
    module_reference_waits_for_all: since([0, 13], ALWAYS),
    /// Whether an attribute that its provider calls sensitive marks the values that come from it.
    marks_sensitive_attributes: since([0, 15], ALWAYS),
    /// Whether the `for_each` of an `import` block needs its values known, and not only its keys.
    imports_need_known_values: since([1, 7], NEVER),
    /// Whether a data source or a module call takes on the `depends_on` of a module that it names as a whole.
    inherits_depends_on_by_reference: since([1, 8], NEVER),
    has_terraform_data: since([1, 4], ALWAYS),
    /// Whether a target on a resource with no block pulls in what the state says it depends on.
    orphans_pull_in_dependencies: before([0, 13]),
    /// Whether a stage is refused unless it covers both ends of each pending move.
    stages_must_cover_moves: since([1, 1], ALWAYS),
    /// Whether a stage applies what it reaches only through the body of a resource with no change.
    stages_pass_through_unchanged: since([1, 6], ALWAYS),
}

impl super::Release {
    /// Whether a `sensitive` output marks the values that come from it.
    pub(crate) fn marks_sensitive_outputs(self) -> bool {
        self.since([0, 14], ALWAYS) && !self.between([1, 8], [1, 13])
    }

    /// Whether a stage validates a module's variable that nothing in the stage reads, and so expands that module.
    pub(crate) fn stages_validate_variables(self) -> bool {
        self.is_opentofu() && self.since([1, 9], [1, 9])
    }

    /// Whether a stage evaluates an output that also reads a resource outside it.
    pub(crate) fn stages_evaluate_partial_outputs(self) -> bool {
        self.between([1, 3], [1, 10]) || self.is_opentofu()
    }
}
