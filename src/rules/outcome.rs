//! What the analysis of a root gives.

use crate::{address::Address, diagnostic::Finding, stage::Stage};

#[derive(Debug)]
pub(crate) struct Analysis {
    /// By severity, then by place.
    pub(crate) findings: Vec<Finding>,
    pub(crate) outcome: Outcome,
    /// The instances that have to lose their index in the state, before any apply.
    pub(crate) moves: Vec<Address>,
    /// The targeted applies before the plain one. `None` where no commands get through.
    pub(crate) stages: Option<Vec<Stage>>,
    /// The apply that ends them.
    pub(crate) plain: Stage,
    /// A resource that a later stage has to target, in a module whose keys we do not know yet.
    pub(crate) unnamed: Option<String>,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Outcome {
    Single,
    Staged,
    NeedsEdit,
    Invalid,
}

impl Outcome {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}
