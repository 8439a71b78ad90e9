//! Walks over what one input reaches, with a value standing in for it.

use itertools::Itertools;

use super::Blockage;
use crate::{
    address::{Key, ModuleInstance, ObjectId},
    config::Variable,
    eval::{Base, EvalContext, Run, SimulatedState, Walk},
    graph::Objects,
    syntax::ExprKind,
    value::{Cause, Certainty, MissingInput, Reason, Refinements, Trace, Type, Unknown, Value},
};

/// Values for other inputs, in place of their defaults.
pub(super) type Others = [(ObjectId, Value)];

pub(super) struct Trial<'p> {
    pub(super) context: EvalContext<'p>,
    pub(super) input: ObjectId,
    variable: &'p Variable,
    /// What the input reaches that may refuse it.
    pub(super) watched: Vec<ObjectId>,
    /// Plans with no input unknown. A trial starts from the one that it differs least from.
    pub(super) bases: &'p [Run<'p>],
}

impl<'p> Trial<'p> {
    pub(super) fn new(bases: &'p [Run<'p>], input: ObjectId, variable: &'p Variable) -> Self {
        let context = bases[0].plan.context.clone();
        let graph = context.graph;
        // 0.11 refuses unknowns in plain arguments and references too.
        let is_at_risk =
            |&object: &ObjectId| context.release.validates_raw_arguments() || context.may_be_blocked(object);
        let watched = graph.descendants([input]).iter().filter(is_at_risk).collect();
        Self { context, input, variable, watched, bases }
    }

    /// The declared type. Where that is `any`, a default shows whether callers pass a list or a map.
    pub(super) fn input_type(&self) -> Type {
        let declared = self.context.declared_type(self.input, self.variable);
        match (declared, self.variable.default.as_ref().map(|default| &default.kind)) {
            (Type::Any, Some(ExprKind::List(_))) => Type::list(Type::Any),
            (Type::Any, Some(ExprKind::Object(_) | ExprKind::Record(_))) => Type::map(Type::Any),
            (Type::Any, Some(ExprKind::String(_))) => Type::String,
            (declared, _) => declared,
        }
    }

    /// Stands for the parts of the input that are supposed known.
    pub(super) fn missing(&self) -> MissingInput {
        MissingInput::Variable(self.variable.name.clone())
    }

    /// An unknown that is traced to the input, as if the caller's new resource stood there.
    pub(super) fn unknown(&self, ty: &Type, refinements: Refinements) -> Value {
        let (module, name) = (ModuleInstance::default(), "".into());
        let cause =
            Cause::Attribute { object: self.input, module, key: Key::None, name, reason: Reason::Created };
        Unknown { ty: ty.clone(), trace: Trace::new(cause), refinements }.into()
    }

    pub(super) fn blocks(&mut self, value: &Value, others: &Others) -> Vec<Blockage> {
        self.blocks_among(&self.watched.clone(), value, others)
    }

    /// How many expressions are wrong with `value`.
    pub(super) fn failures(&mut self, value: &Value, others: &Others) -> usize {
        self.suppose(value, others);
        self.run(None, &self.watched).failures().count()
    }

    fn run<'r>(&'r self, validate: Option<&Walk<'r>>, watched: &[ObjectId]) -> Run<'r> {
        let differences = |base: &'r Run| {
            let (own, other) = (&self.context.supposed, &base.plan.context.supposed);
            let changed = own.keys().chain(other.keys()).filter(|it| own.get(it) != other.get(it));
            (&base.plan, changed.copied().collect::<Objects>())
        };
        let nearest = self.bases.iter().map(differences).min_by_key(|(_, changed)| changed.iter().count());
        let base = nearest.as_ref().map(|(walk, changed)| Base { walk, changed });
        Run::after(&self.context, validate, &SimulatedState::default(), watched.iter().copied(), base)
    }

    fn suppose(&mut self, value: &Value, others: &Others) {
        self.context.supposed = others.iter().cloned().chain([(self.input, value.clone())]).collect();
    }

    /// What `value` blocks. Whatever is blocked without it is left out, unless it waits for it too.
    pub(super) fn blocks_among(
        &mut self,
        watched: &[ObjectId],
        value: &Value,
        others: &Others,
    ) -> Vec<Blockage> {
        self.suppose(value, others);
        let (context, own) = (&self.context, self.missing());
        let validate = Run::validate_among(context, watched.iter().copied());
        let run = self.run(validate.as_ref(), watched);
        let blockers = validate.iter().flat_map(|walk| &walk.notes.blockers).chain(run.blockers());
        let blocks = blockers.filter_map(|blocker| {
            let mut routes = blocker.trace.routes().into_iter();
            let route = routes.find(|route| route.cause.object() == Some(self.input))?;
            // What the caller passes in the rest of this input is the caller's to know.
            let others =
                [&blocker.certainty, &route.certainty].into_iter().filter(|it| it.hinge() != Some(&own));
            Some(Blockage::new(blocker, others.fold(Certainty::Certain, |all, it| all.and(it))))
        });
        let certain_first = blocks.sorted_by_key(|block| (!block.certainty.is_certain(), block.object));
        certain_first.unique_by(|block| (block.object, block.span)).collect()
    }
}
