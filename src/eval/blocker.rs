//! What a walk runs into.

use smol_str::SmolStr;

use super::{EvalError, Phase};
use crate::{
    address::ObjectId,
    source::Span,
    value::{Certainty, Trace},
};

/// An unknown value in a place that refuses one.
#[derive(Clone, Debug)]
pub(crate) struct Blocker {
    pub(crate) object: ObjectId,
    pub(crate) phase: Phase,
    pub(crate) sink: Sink,
    /// The expression that is refused.
    pub(crate) span: Span,
    pub(crate) trace: Trace,
    /// That Terraform gets here, and minds.
    pub(crate) certainty: Certainty,
}

impl Blocker {
    pub(crate) fn is_certain(&self) -> bool {
        self.certainty.is_certain() && self.trace.is_certain()
    }
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Sink {
    Count,
    ForEach,
    Enabled,
    ImportId,
    /// 0.12 takes a set of nothing but attributes for one of no type.
    UntypedSet,
    /// A `contains` of 0.12, which takes an unknown element for a match.
    AssumedMatch,
    /// A `length` before 0.14, which takes the unknown elements of a set for distinct.
    AssumedLength,
    /// An argument of any type, given a `? :` whose other branch has no type yet.
    AssumedType,
    /// A list argument that is given a bare unknown.
    List(SmolStr),
    /// Blocks with required fields that are given as an unknown value.
    Blocks(SmolStr),
    /// A map that is given an unknown in brackets. With one element, its span.
    BracketedMap(SmolStr, Option<Span>),
    /// An index past the end of a list in which an unknown list stands as one element.
    ShortenedList,
    /// A dotted key of an unknown map. Where brackets could stand for the dot, the key's span.
    DottedKey(Option<Span>),
    /// An output of a remote state that is not read before the plan.
    UnreadOutput,
    /// A setting without which the provider does not start.
    ProviderSetting(SmolStr),
    /// A request to a server, by a provider that does not know where it is or how to log in.
    Connection(ServerCall),
    /// The same, where the provider carries on with another server or account.
    Misdirected(ServerCall),
    /// A Kubernetes manifest whose kind is unknown.
    Manifest,
    /// A Kubernetes manifest of a kind that the cluster does not serve yet.
    CustomResource,
    /// The plan passes, and the apply finds that it was wrong.
    FinalPlan(Inconsistency),
}

/// What a provider leaves out of its plan where it is unknown.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Inconsistency {
    Tags,
    DefaultTags,
    CertificateName,
    DynamicBlock(SmolStr),
}

/// A request by a provider, one of whose settings is unknown.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) struct ServerCall {
    pub(crate) provider: ObjectId,
    pub(crate) setting: SmolStr,
    pub(crate) request: Request,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Request {
    Read,
    Refresh,
    Import,
    Plan,
}

/// An expression that is wrong, whatever is applied.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub(crate) object: ObjectId,
    pub(crate) fault: EvalError,
    /// That Terraform gets here.
    pub(crate) certainty: Certainty,
}
