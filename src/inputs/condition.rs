//! Which other inputs have to differ from their defaults, for an unknown to block something.

use itertools::Itertools;
use smol_str::SmolStr;

use super::{
    Blockage, Requirement,
    search::Found,
    trial::{Others, Trial},
    variables,
};
use crate::{
    address::ObjectId,
    eval::EvalContext,
    graph::Kind,
    syntax::{Expr, ExprKind},
    value::{Certainty, MissingInput, Type, Value},
};

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct Condition {
    pub(crate) input: SmolStr,
    /// The value of a switch, as a literal. Without it, the input has some value other than its default.
    pub(crate) value: Option<&'static str>,
}

/// The inputs that are left at their defaults, each as any value.
pub(super) fn any_values(context: &EvalContext) -> Vec<(ObjectId, Value)> {
    let given = &context.project.variables;
    let left =
        variables(context.graph).filter(|(_, it)| it.default.is_some() && !given.contains_key(&it.name));
    left.map(|(object, it)| {
        (object, Value::opaque(context.declared_type(object, it), MissingInput::Variable(it.name.clone())))
    })
    .collect()
}

/// Those of `any` that bear on what is watched.
pub(super) fn free_inputs(trial: &Trial, any: &Others) -> Vec<(ObjectId, Value)> {
    let above = trial.context.graph.ancestors(trial.watched.iter().copied(), |_, _| true);
    any.iter().filter(|(object, _)| *object != trial.input && above.contains(*object)).cloned().collect()
}

/// One requirement for each set of conditions under which `found` holds.
pub(super) fn explain(trial: &mut Trial, mut found: Found, free: &Others) -> Vec<Requirement> {
    let mut requirements = Vec::new();
    while let Some(first) = found.blocks.first().cloned() {
        let above = trial.context.graph.ancestors([first.object], |_, _| true);
        let bearing = free.iter().filter(|(input, _)| above.contains(*input)).cloned().collect_vec();
        let mut inquiry = Inquiry { trial, value: &found.value, block: &first };
        let mut others = inquiry.fewest(&[], &bearing);
        let conditions = (0..others.len()).filter_map(|at| inquiry.condition(&mut others, at)).collect_vec();
        let mut blocks = trial.blocks(&found.value, &others);
        blocks.retain(|block| block.is_among(&found.blocks));
        found
            .blocks
            .retain(|block| !block.is_among(&blocks) && !block.is_among(std::slice::from_ref(&first)));
        for block in &mut blocks {
            let is_told = |name: &SmolStr| conditions.iter().any(|condition| condition.input == *name);
            if matches!(block.certainty.hinge(), Some(MissingInput::Variable(name)) if is_told(name)) {
                block.certainty = Certainty::Certain;
            }
        }
        if !blocks.is_empty() {
            requirements.push(Requirement { part: found.part.clone(), need: found.need, conditions, blocks });
        }
    }
    requirements
}

/// Asks under which other inputs one value blocks one place.
struct Inquiry<'a, 'p> {
    trial: &'a mut Trial<'p>,
    value: &'a Value,
    block: &'a Blockage,
}

impl Inquiry<'_, '_> {
    fn holds(&mut self, others: &Others) -> bool {
        self.block.is_among(&self.trial.blocks_among(&[self.block.object], self.value, others))
    }

    /// As few of `candidates` as it takes beside `kept`, found by halves. It holds with all of them.
    fn fewest(&mut self, kept: &Others, candidates: &Others) -> Vec<(ObjectId, Value)> {
        if candidates.is_empty() || self.holds(kept) {
            return Vec::new();
        }
        if candidates.len() == 1 {
            return candidates.to_vec();
        }
        let (first, second) = candidates.split_at(candidates.len() / 2);
        let from_second = self.fewest(&[kept, first].concat(), second);
        let from_first = self.fewest(&[kept, &from_second].concat(), first);
        [from_first, from_second].concat()
    }

    /// Where `others[at]` is a switch, and it is enough to throw that, it stays thrown.
    fn condition(&mut self, others: &mut Others, at: usize) -> Option<Condition> {
        let Kind::Variable(variable, _) = self.trial.context.graph[others[at].0].kind else { return None };
        let is_scalar = others[at].1.ty().is_primitive() || others[at].1.ty() == Type::Any;
        let thrown =
            variable.default.as_ref().filter(|_| is_scalar && !variable.marks.any()).and_then(opposite);
        let value = thrown.and_then(|(literal, value)| {
            let any = std::mem::replace(&mut others[at].1, value);
            let is_enough = self.holds(others);
            if !is_enough {
                others[at].1 = any;
            }
            is_enough.then_some(literal)
        });
        Some(Condition { input: variable.name.clone(), value })
    }
}

/// The other position of a switch, as it is written and as a value.
fn opposite(default: &Expr) -> Option<(&'static str, Value)> {
    Some(match (&default.kind, default.as_str().map(SmolStr::as_str)) {
        (ExprKind::Bool(false), _) => ("true", true.into()),
        (ExprKind::Bool(true), _) => ("false", false.into()),
        (_, Some("false")) => ("\"true\"", "true".into()),
        (_, Some("true")) => ("\"false\"", "false".into()),
        _ => return None,
    })
}
