//! How releases differ in what their command line takes.

use super::{ALWAYS, Release};

impl Release {
    pub(crate) fn has_chdir(self) -> bool {
        self.since([0, 14], ALWAYS)
    }

    /// Whether the apply of a saved plan takes `-var` and `-var-file`.
    pub(crate) fn saved_plans_take_variables(self) -> bool {
        self.since([1, 10], [1, 11])
    }

    /// Whether a saved plan names its own state, so that its apply takes only `-state-out`.
    pub(crate) fn saved_plans_hold_the_state(self) -> bool {
        !self.since([0, 12], ALWAYS)
    }

    /// Whether variables can set up the backend, the modules or encryption, so that every command takes them.
    pub(crate) fn has_early_variables(self) -> bool {
        self.since([1, 15], [1, 8])
    }

    /// Whether a `cloud` block takes `plan -out`. The `remote` backend never does.
    pub(crate) fn cloud_saves_plans(self) -> bool {
        self.since([1, 6], ALWAYS)
    }

    /// Whether a remote run takes `-target`.
    pub(crate) fn remote_runs_take_targets(self) -> bool {
        self.since([0, 12], ALWAYS)
    }

    /// Whether `TF_WARN_OUTPUT_ERRORS` lets an apply pass although an output fails.
    pub(crate) fn can_pass_over_output_errors(self) -> bool {
        !self.since([0, 12], ALWAYS)
    }
}
