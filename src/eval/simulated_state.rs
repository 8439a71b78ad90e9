//! The state as earlier stages leave it.

use std::{collections::BTreeSet, sync::Arc};

use super::{Change, EvalContext};
use crate::{address::Address, graph::Objects};

/// What earlier stages have done, on top of the state that we were given.
#[derive(Clone, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct SimulatedState {
    pub(crate) applied: Objects,
    /// The instances among them that got a new object, even if their arguments ended up the same.
    pub(crate) replaced: Arc<BTreeSet<Address>>,
    /// What a plan would still do to the objects that existed before.
    pub(crate) changes: Arc<[Change]>,
    /// Each new id is a text of its own, so that a walk can tell which keys and arguments it changes.
    pub(crate) has_symbolic_ids: bool,
    /// A refresh takes each data source from the state.
    pub(crate) has_stored_answers: bool,
    /// The state holds a resource by now.
    pub(crate) has_state: bool,
    /// 0.11 did all the applying, and a later release has yet to write the state.
    pub(crate) is_from_legacy: bool,
}

impl SimulatedState {
    pub(crate) fn new(context: &EvalContext) -> Self {
        Self { has_state: context.state.has_resources(), ..Self::default() }
    }

    pub(super) fn complete(context: &EvalContext) -> Self {
        Self { applied: context.graph.ids().collect(), has_state: true, ..Self::default() }
    }
}
