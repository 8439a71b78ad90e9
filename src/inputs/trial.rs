//! Walks over what one input reaches, with a value standing in for it.

use itertools::Itertools;

use super::Blockage;
use crate::{
    address::{Key, ModuleInstance, ObjectId},
    config::Variable,
    eval::{Progress, Run, World},
    graph::Graph,
    schema::Catalog,
    syntax::ExprKind,
    value::{Cause, Certainty, Reason, Refinements, Trace, Type, Unknown, Unseen, Value},
};

/// Values for other inputs, in place of their defaults.
pub(super) type Others = [(ObjectId, Value)];

pub(super) struct Trial<'p> {
    pub(super) world: World<'p>,
    pub(super) input: ObjectId,
    variable: &'p Variable,
    /// What the input reaches that may refuse it.
    pub(super) watched: Vec<ObjectId>,
}

impl<'p> Trial<'p> {
    pub(super) fn new(
        graph: &'p Graph<'p>,
        catalog: &'p Catalog,
        input: ObjectId,
        variable: &'p Variable,
    ) -> Self {
        let world = World::new(graph, catalog);
        // 0.11 refuses unknowns in plain arguments and references too.
        let is_at_risk = |&object: &ObjectId| world.release.is_legacy() || world.may_be_blocked(object);
        let watched = graph.descendants([input]).iter().filter(is_at_risk).collect();
        Self { world, input, variable, watched }
    }

    /// The declared type. Where that is `any`, a default shows whether callers pass a list or a map.
    pub(super) fn input_type(&self) -> Type {
        let declared = self.world.declared_type(self.input, self.variable);
        match (declared, self.variable.default.as_ref().map(|default| &default.kind)) {
            (Type::Any, Some(ExprKind::List(_))) => Type::list(Type::Any),
            (Type::Any, Some(ExprKind::Object(_) | ExprKind::Record(_))) => Type::map(Type::Any),
            (Type::Any, Some(ExprKind::String(_))) => Type::String,
            (declared, _) => declared,
        }
    }

    /// Stands for the parts of the input that are supposed known.
    pub(super) fn unseen(&self) -> Unseen {
        Unseen::Variable(self.variable.name.clone())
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
        Run::new(&self.world, None, &Progress::default(), self.watched.iter().copied()).failures().count()
    }

    fn suppose(&mut self, value: &Value, others: &Others) {
        self.world.supposed = others.iter().cloned().chain([(self.input, value.clone())]).collect();
    }

    /// What `value` blocks. Whatever is blocked without it is left out, unless it waits for it too.
    pub(super) fn blocks_among(
        &mut self,
        watched: &[ObjectId],
        value: &Value,
        others: &Others,
    ) -> Vec<Blockage> {
        self.suppose(value, others);
        let (world, own) = (&self.world, self.unseen());
        let validate = Run::validate_among(world, watched.iter().copied());
        let run = Run::new(world, validate.as_ref(), &Progress::default(), watched.iter().copied());
        let obstacles = validate.iter().flat_map(|walk| &walk.notes.obstacles).chain(run.obstacles());
        let blocks = obstacles.filter_map(|obstacle| {
            let mut routes = obstacle.trace.routes().into_iter();
            let route = routes.find(|route| route.cause.object() == Some(self.input))?;
            // What the caller passes in the rest of this input is the caller's to know.
            let others =
                [&obstacle.certainty, &route.certainty].into_iter().filter(|it| it.hinge() != Some(&own));
            Some(Blockage::new(obstacle, others.fold(Certainty::Certain, |all, it| all.and(it))))
        });
        let certain_first = blocks.sorted_by_key(|block| (!block.certainty.is_certain(), block.object));
        certain_first.unique_by(|block| (block.object, block.span)).collect()
    }
}
