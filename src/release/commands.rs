//! How releases differ in what their command line takes.

use super::ALWAYS;

questions! {
    /// Whether `apply` takes `-destroy` and `-replace`. The last 0.15 has them.
    has_planning_flags: since([0, 15], ALWAYS),
    /// Whether `import` works out the `count` and `for_each` of every resource, and not only those of modules.
    import_expands_resources: since([1, 3], ALWAYS),
    has_chdir: since([0, 14], ALWAYS),
    /// Whether the apply of a saved plan takes `-var` and `-var-file`.
    saved_plans_take_variables: since([1, 10], [1, 11]),
    /// Whether a saved plan names its own state, so that its apply takes only `-state-out`.
    saved_plans_hold_the_state: before([0, 12]),
    /// Whether variables can set up the backend, the modules or encryption, so that every command takes them.
    has_early_variables: since([1, 15], [1, 8]),
    /// Whether a `cloud` block takes `plan -out`. The `remote` backend never does.
    cloud_saves_plans: since([1, 6], ALWAYS),
    /// Whether a remote run takes `-target`.
    remote_runs_take_targets: since([0, 12], ALWAYS),
    /// Whether `TF_WARN_OUTPUT_ERRORS` lets an apply pass although an output fails.
    can_pass_over_output_errors: before([0, 12]),
}
