//! What the callers of a module must know at plan time.
//!
//! Nothing is analysed here: each answer comes from a walk in which one input is supposed unknown.

mod condition;
mod fields;
mod part;
mod search;
mod trial;

pub(crate) use condition::Condition;
pub(crate) use part::{Part, Turn};
use rayon::prelude::*;
use search::Found;
use smol_str::SmolStr;
use trial::Trial;

use crate::{
    address::ObjectId,
    config::Variable,
    eval::{Blocker, EvalContext, Run, SimulatedState, Sink},
    graph::{Graph, Kind},
    source::Span,
    value::Certainty,
};

pub(crate) struct Input<'p> {
    pub(crate) variable: &'p Variable,
    /// Those with no condition come first.
    pub(crate) requirements: Vec<Requirement>,
}

/// To know a part, a caller has to know the length or the keys of all that leads to it.
pub(crate) struct Requirement {
    pub(crate) part: Part,
    pub(crate) need: Need,
    /// The other inputs that all have to differ from their defaults for it to hold.
    pub(crate) conditions: Vec<Condition>,
    pub(crate) blocks: Vec<Blockage>,
}

/// From the least to the most that can be asked of one part.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Need {
    /// Whether it is null.
    Null,
    /// Whether it is null or the empty string.
    Empty,
    Length,
    Keys,
    Value,
}

/// A place that refuses the unknown input.
#[derive(Clone, Debug)]
pub(crate) struct Blockage {
    pub(crate) object: ObjectId,
    pub(crate) argument: SmolStr,
    pub(crate) span: Span,
    pub(crate) certainty: Certainty,
}

/// The variables of the root module, in the order written.
pub(crate) fn find<'p>(graph: &'p Graph<'p>) -> Vec<Input<'p>> {
    let plain = EvalContext::new(graph);
    let any = condition::any_values(&plain);
    let mut open = plain.clone();
    open.supposed = any.iter().cloned().collect();
    let at_risk = graph.ids().filter(|&object| plain.may_be_blocked(object));
    let base = |context| Run::new(context, None, &SimulatedState::default(), at_risk.clone());
    let bases: [_; 2] = rayon::join(|| base(&plain), || base(&open)).into();
    let input = |(object, variable)| Input {
        variable,
        requirements: requirements(&mut Trial::new(&bases, object, variable), &any),
    };
    variables(graph).collect::<Vec<_>>().into_par_iter().with_max_len(1).map(input).collect()
}

fn variables<'p>(graph: &'p Graph<'p>) -> impl Iterator<Item = (ObjectId, &'p Variable)> {
    graph.objects_of(0).filter_map(|object| match graph[object].kind {
        Kind::Variable(variable, _) => Some((object, variable)),
        _ => None,
    })
}

fn requirements(trial: &mut Trial, any: &trial::Others) -> Vec<Requirement> {
    let by_default = search::run(trial, &[]);
    let free = condition::free_inputs(trial, any);
    let mut otherwise = if free.is_empty() { Vec::new() } else { search::run(trial, &free) };
    otherwise.retain(|found| !by_default.iter().any(|plain| plain.covers(found)));
    let conditional = otherwise.into_iter().flat_map(|found| condition::explain(trial, found, &free));
    let plain = |Found { part, need, blocks, .. }| Requirement { part, need, conditions: Vec::new(), blocks };
    by_default.into_iter().map(plain).chain(conditional).collect()
}

impl Input<'_> {
    /// What is needed of the input as a whole, whatever the other inputs are left at.
    pub(crate) fn need(&self) -> Option<Need> {
        let is_whole =
            |it: &&Requirement| it.part.is_whole() || (it.part.is_each_element() && it.need == Need::Value);
        self.requirements
            .iter()
            .filter(|it| it.conditions.is_empty())
            .filter(is_whole)
            .map(|it| it.need)
            .max()
    }
}

impl Blockage {
    fn new(blocker: &Blocker, certainty: Certainty) -> Self {
        let argument = match &blocker.sink {
            Sink::Count => "count".into(),
            Sink::ForEach | Sink::UntypedSet => "for_each".into(),
            Sink::AssumedMatch => "contains()".into(),
            Sink::AssumedLength => "length()".into(),
            Sink::AssumedType => "the type of a condition".into(),
            Sink::FinalPlan(_) => "the apply".into(),
            Sink::Enabled => "enabled".into(),
            Sink::ImportId => "the import id".into(),
            Sink::Manifest | Sink::CustomResource => "manifest".into(),
            Sink::List(name)
            | Sink::Blocks(name)
            | Sink::BracketedMap(name, _)
            | Sink::ProviderSetting(name) => name.clone(),
            Sink::Connection { .. } | Sink::Misdirected { .. } => "the provider".into(),
            Sink::ShortenedList | Sink::DottedKey(_) | Sink::UnreadOutput => "a reference".into(),
        };
        Self { object: blocker.object, argument, span: blocker.span, certainty }
    }

    fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| (other.object, other.span) == (self.object, self.span))
    }
}
