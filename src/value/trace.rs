//! Why a value is unknown: its causes, and the hops that it came by.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{Certainty, MissingInput};
use crate::{
    address::{Key, ModuleInstance, ObjectId},
    source::Span,
};

/// A shared, acyclic history. Adding to it takes constant time, however long it is.
#[derive(Clone, Debug)]
pub(crate) struct Trace(Arc<Link>);

#[derive(Debug)]
struct Link {
    event: Event,
    earlier: Vec<Trace>,
    /// Some way to a cause passes no doubt.
    certain: bool,
}

#[derive(Debug)]
enum Event {
    Cause(Cause),
    Hop(Hop),
    Collapse(Collapse),
    Doubt(MissingInput),
    Join,
}

/// Where an unknown starts.
#[derive(Clone, Debug)]
pub(crate) enum Cause {
    /// An attribute of a resource, or an output of a module that is not installed.
    Attribute { object: ObjectId, module: ModuleInstance, key: Key, name: SmolStr, reason: Reason },
    /// A call that is unknown in every plan, such as `timestamp()` from 0.12 on.
    Function { name: SmolStr, span: Span },
}

impl Cause {
    pub(crate) fn object(&self) -> Option<ObjectId> {
        match self {
            Self::Attribute { object, .. } => Some(*object),
            Self::Function { .. } => None,
        }
    }

    pub(crate) fn reason(&self) -> Option<&Reason> {
        match self {
            Self::Attribute { reason, .. } => Some(reason),
            Self::Function { .. } => None,
        }
    }

    /// Whether it is unknown in every plan, whatever was applied before.
    pub(crate) fn is_always_unknown(&self) -> bool {
        matches!(self.reason(), None | Some(Reason::Unsettled(_) | Reason::DependsOn | Reason::NeverListed))
    }
}

/// Why an attribute is unknown.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Reason {
    Created,
    Tainted,
    /// Because this argument changes.
    Replaced(SmolStr),
    /// Replaced again in every plan, because this argument is never the same, or never known.
    Unsettled(SmolStr),
    Updated,
    /// The validate walk knows no attribute.
    Validating,
    /// The refresh walk knows nothing of a resource that the state lacks.
    AbsentAtRefresh,
    /// The same in every run, for a resource with no instances, which 0.13 keeps out of the state.
    NeverListed,
    /// The same in the first run after 0.11, which keeps such a resource out of the state too.
    Unlisted,
    /// The refresh of 0.12 knows nothing of a counted resource whose instance has no index in the state.
    Unindexed,
    /// A data source that refresh did not read, because it took the count for another.
    StaleCount,
    /// A data source whose `depends_on` defers it in every run.
    DependsOn,
    /// A data source that a stage does not read, because no target selects it.
    Untargeted,
    NotInstalled,
}

/// A variable, local, output or argument that passed an unknown on.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Hop {
    pub(crate) object: ObjectId,
    /// The expression that gave it the value.
    pub(crate) span: Span,
}

/// Where an unknown part has made a whole collection unknown.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct Collapse {
    pub(crate) span: Span,
    pub(crate) by: Collapser,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Collapser {
    /// The `if` of a `for` expression.
    Filter,
    Key,
    Function(SmolStr),
    /// The test of a `? :`.
    Condition,
}

/// One way from a value back to a cause.
#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub(crate) cause: Cause,
    /// From the value towards the cause.
    pub(crate) hops: Vec<Hop>,
    /// The one nearest to the cause.
    pub(crate) collapse: Option<Collapse>,
    pub(crate) certainty: Certainty,
}

impl Trace {
    pub(crate) fn new(cause: Cause) -> Self {
        Self(Arc::new(Link { event: Event::Cause(cause), earlier: Vec::new(), certain: true }))
    }

    /// `None` where there is nothing to join.
    pub(crate) fn join(traces: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut traces = traces.into_iter();
        let first = traces.next()?;
        let mut earlier: Vec<Self> = traces.filter(|trace| !Arc::ptr_eq(&trace.0, &first.0)).collect();
        if earlier.is_empty() {
            return Some(first);
        }
        earlier.insert(0, first);
        let certain = earlier.iter().any(Self::is_certain);
        Some(Self(Arc::new(Link { event: Event::Join, earlier, certain })))
    }

    pub(crate) fn through(&self, hop: Hop) -> Self {
        let (earlier, certain) = (vec![self.clone()], self.is_certain());
        Self(Arc::new(Link { event: Event::Hop(hop), earlier, certain }))
    }

    pub(crate) fn collapsed(&self, span: Span, by: Collapser) -> Self {
        let (earlier, certain) = (vec![self.clone()], self.is_certain());
        Self(Arc::new(Link { event: Event::Collapse(Collapse { span, by }), earlier, certain }))
    }

    pub(crate) fn doubted(&self, missing: &MissingInput) -> Self {
        let earlier = vec![self.clone()];
        Self(Arc::new(Link { event: Event::Doubt(missing.clone()), earlier, certain: false }))
    }

    /// Unknown only where `certainty` holds too.
    pub(crate) fn and(self, certainty: &Certainty) -> Self {
        certainty.hinge().map(|missing| self.doubted(missing)).unwrap_or(self)
    }

    /// The same for its clones, and for no other trace while it lives.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// That of the likeliest route.
    pub(crate) fn certainty(&self) -> Certainty {
        let routes = if self.is_certain() { Vec::new() } else { self.routes() };
        routes.into_iter().next().map(|route| route.certainty).unwrap_or_default()
    }

    /// Whether the value is unknown whatever we were not shown.
    pub(crate) fn is_certain(&self) -> bool {
        self.0.certain
    }

    /// A route to each cause: those that are certain first, and each kind in the order written.
    pub(crate) fn routes(&self) -> Vec<Route> {
        let mut routes = Vec::new();
        let mut seen = FxHashSet::default();
        // Each hop with the one before it, so that branches share their common start.
        let mut trail: Vec<(Hop, Option<usize>)> = Vec::new();
        let mut pending = vec![(self, None, None, None)];
        let mut doubtful = std::collections::VecDeque::new();
        while let Some((trace, mut last, hinge, mut collapse)) =
            pending.pop().or_else(|| doubtful.pop_front())
        {
            if !seen.insert(Arc::as_ptr(&trace.0)) {
                continue;
            }
            let earlier = trace.0.earlier.iter().rev();
            match &trace.0.event {
                Event::Cause(cause) => {
                    let back = std::iter::successors(last, |&at: &usize| trail[at].1);
                    let mut hops: Vec<Hop> = back.map(|at| trail[at].0).collect();
                    hops.reverse();
                    let collapse = Option::<&Collapse>::cloned(collapse);
                    routes.push(Route {
                        cause: cause.clone(),
                        hops,
                        collapse,
                        certainty: Certainty::from(hinge),
                    });
                }
                Event::Doubt(missing) if hinge.is_none() => {
                    doubtful.extend(earlier.map(|trace| (trace, last, Some(missing), collapse)));
                    continue;
                }
                Event::Hop(hop) => {
                    trail.push((*hop, last));
                    last = Some(trail.len() - 1);
                }
                Event::Collapse(here) => collapse = Some(here),
                Event::Doubt(_) | Event::Join => {}
            }
            pending.extend(earlier.map(|trace| (trace, last, hinge, collapse)));
        }
        routes
    }
}

/// A long chain of locals would overflow the stack if it were dropped by recursion.
impl Drop for Link {
    fn drop(&mut self) {
        while let Some(Trace(link)) = self.earlier.pop() {
            if let Some(mut link) = Arc::into_inner(link) {
                self.earlier.append(&mut link.earlier);
            }
        }
    }
}
