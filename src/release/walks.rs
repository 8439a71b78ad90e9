//! How releases differ in their walks, and in what a `-target` stage needs.

use super::{ALWAYS, NEVER, Release};

impl Release {
    /// Whether a refresh walk, which knows only what the state holds, comes before the plan.
    pub(crate) fn has_refresh_walk(self) -> bool {
        !self.since([0, 14], ALWAYS)
    }

    /// Whether the refresh walk is the only one to read data sources.
    pub(crate) fn reads_data_only_at_refresh(self) -> bool {
        !self.since([0, 13], ALWAYS)
    }

    /// Whether an apply lists a resource with no instances in the state, so that refresh knows it.
    pub(crate) fn lists_empty_resources(self) -> bool {
        !self.since([0, 13], ALWAYS)
    }

    /// Whether any apply leaves a state that is not empty, even one that makes no instance.
    pub(crate) fn every_apply_fills_state(self) -> bool {
        self.since([0, 12], ALWAYS)
    }

    /// Whether the validate walk can refuse an unknown value.
    pub(crate) fn validate_refuses_unknowns(self) -> bool {
        !self.since([0, 13], ALWAYS)
    }

    /// Whether the argument for a module's variable goes unevaluated where nothing reads the variable.
    pub(crate) fn prunes_unread_variables(self) -> bool {
        self.is_legacy()
    }

    /// Whether `depends_on` defers a data source even when nothing is about to change.
    pub(crate) fn depends_on_always_defers(self) -> bool {
        !self.since([0, 13], ALWAYS)
    }

    /// Whether naming a resource that is about to change defers a data source, as `depends_on` does.
    pub(crate) fn references_defer_data(self) -> bool {
        self.since([0, 14], ALWAYS)
    }

    /// Whether naming one instance does so, of a resource or of a deferred data source.
    pub(crate) fn named_instances_defer_data(self) -> bool {
        self.reads_data_only_at_refresh() && !self.is_legacy()
    }

    /// Whether a data source also waits for changes upstream of the resources that it waits for.
    pub(crate) fn upstream_changes_defer_data(self) -> bool {
        !self.since([1, 1], ALWAYS)
    }

    /// Whether a data source passes over changes in the other instances of its own module.
    pub(crate) fn data_ignores_sibling_modules(self) -> bool {
        self.since_patch([0, 15, 1])
    }

    /// Whether a bare `module.m` waits for all of the module, and not only for its outputs.
    pub(crate) fn module_reference_waits_for_all(self) -> bool {
        self.since([0, 13], ALWAYS)
    }

    /// Whether a `sensitive` output marks the values that come from it.
    pub(crate) fn marks_sensitive_outputs(self) -> bool {
        let is_in_lapse = self.since([1, 8], NEVER) && !self.since([1, 13], NEVER);
        self.since([0, 14], ALWAYS) && !is_in_lapse
    }

    /// Whether an attribute that its provider calls sensitive marks the values that come from it.
    pub(crate) fn marks_sensitive_attributes(self) -> bool {
        self.since([0, 15], ALWAYS)
    }

    pub(crate) fn has_terraform_data(self) -> bool {
        self.since([1, 4], ALWAYS)
    }

    /// Whether a target on a resource with no block pulls in what the state says it depends on.
    pub(crate) fn orphans_pull_in_dependencies(self) -> bool {
        !self.since([0, 13], ALWAYS)
    }

    /// Whether a stage is refused unless it covers both ends of each pending move.
    pub(crate) fn stages_must_cover_moves(self) -> bool {
        self.since([1, 1], ALWAYS)
    }

    /// Whether a stage applies what it reaches only through the body of a resource with no change.
    pub(crate) fn stages_pass_through_unchanged(self) -> bool {
        self.since([1, 6], ALWAYS)
    }

    /// Whether a stage evaluates an output that also reads a resource outside it.
    pub(crate) fn stages_evaluate_partial_outputs(self) -> bool {
        self.since([1, 3], ALWAYS) && !self.since([1, 10], NEVER)
    }
}
