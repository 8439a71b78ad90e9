//! How releases differ in their built-in functions.

use super::{ALWAYS, Release};

impl Release {
    /// Whether the unknown result of a function or of `==` says what is certain of it.
    pub(crate) fn refines_results(self) -> bool {
        self.since([1, 6], ALWAYS)
    }
}
