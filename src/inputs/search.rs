//! Supposes less and less of an input unknown, to find what exactly must be known.

use super::{
    Blockage, Need, Part, Turn, fields,
    part::{members, structure},
    trial::{Others, Trial},
};
use crate::value::{Refinements, Type, Value};

/// A need, with the value of the input that shows it.
pub(super) struct Found {
    pub(super) part: Part,
    pub(super) need: Need,
    pub(super) value: Value,
    pub(super) blocks: Vec<Blockage>,
}

impl Found {
    /// Whether a caller who meets this need meets `other` too.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let is_within =
            |(own, other): (&Turn, &Turn)| own == other || matches!((own, other), (Turn::Each, Turn::Picked));
        let (own, others) = (self.part.turns().count(), other.part.turns().count());
        self.part.turns().zip(other.part.turns()).all(is_within)
            && if own > others {
                other.need != Need::Value
            } else {
                self.need == Need::Value || (own == others && self.need >= other.need)
            }
    }
}

pub(super) fn run(trial: &mut Trial, others: &Others) -> Vec<Found> {
    if trial.watched.is_empty() {
        return Vec::new();
    }
    let ty = trial.input_type();
    Search { trial, others }.part(&Part::default(), &ty)
}

struct Search<'a, 'p> {
    trial: &'a mut Trial<'p>,
    others: &'a Others,
}

impl Search<'_, '_> {
    /// The needs of a part, and then those of the parts inside it.
    fn part(&mut self, part: &Part, ty: &Type) -> Vec<Found> {
        let whole = self.suppose(part, ty, &Refinements::default());
        let is_iterated = || whole.blocks.iter().all(|block| block.argument == "for_each");
        match ty {
            _ if whole.blocks.is_empty() => Vec::new(),
            Type::List(_) | Type::Set(_) | Type::Map(_) => self.collection(whole, ty),
            Type::Any if part.is_whole() && is_iterated() => self.collection(whole, &Type::map(Type::Any)),
            Type::Any if let Some(object) = self.as_object(&whole) => {
                let inner = self.members(part, &object, &members(&object));
                [Found { need: Need::Keys, ..whole }].into_iter().chain(inner).collect()
            }
            Type::Object(_) | Type::Tuple(_) => {
                let inner = self.members(part, ty, &members(ty));
                let rest = inner.iter().fold(Found { need: Need::Null, ..whole }, without);
                [rest].into_iter().chain(inner).filter(|found| !found.blocks.is_empty()).collect()
            }
            _ => self.scalar(whole, ty),
        }
    }

    fn suppose(&mut self, part: &Part, ty: &Type, refinements: &Refinements) -> Found {
        let value = part.around(&|| self.trial.unknown(ty, refinements.clone()), &self.trial.missing());
        let blocks = self.trial.blocks(&value, self.others);
        Found { part: part.clone(), need: Need::Value, value, blocks }
    }

    /// The type of an element of no declared type, where the module takes an object for it.
    fn as_object(&mut self, whole: &Found) -> Option<Type> {
        matches!(whole.part.turns().last()?, Turn::Each | Turn::Picked).then_some(())?;
        let (ty, missing) = (fields::expected(self.trial, &whole.blocks)?, self.trial.missing());
        let object = whole.part.around(&|| structure(&ty, &|_, _| None, &missing), &missing);
        let failures = [&object, &whole.value].map(|value| self.trial.failures(value, self.others));
        (failures[0] <= failures[1]).then_some(ty)
    }

    /// Later releases may know of an unknown that it is not null, or how it starts.
    fn scalar(&mut self, whole: Found, ty: &Type) -> Vec<Found> {
        if !self.trial.context.release.refines_expressions() {
            return vec![whole];
        }
        let not_null = Refinements { not_null: true, ..Refinements::default() };
        // An unknown of no type has no refinements, so a caller would pass a string.
        let ty = if *ty == Type::Any { &Type::String } else { ty };
        let present = self.suppose(&whole.part, ty, &not_null);
        let mut found = vec![without(Found { need: Need::Null, ..whole }, &present)];
        if *ty == Type::String && !present.blocks.is_empty() {
            let filled = Refinements { range: Some((1.0, f64::INFINITY)), ..not_null };
            let filled = self.suppose(&present.part, ty, &filled);
            found.extend([without(Found { need: Need::Empty, ..present }, &filled), filled]);
        } else {
            found.push(present);
        }
        found.into_iter().rev().filter(|found| !found.blocks.is_empty()).collect()
    }

    fn collection(&mut self, whole: Found, ty: &Type) -> Vec<Found> {
        let element = match ty.element() {
            Type::Any if self.trial.context.release.has_loose_variables() => Type::String,
            element => element,
        };
        let mut inner = self.part(&whole.part.then(Turn::Each, ty), &element);
        if inner.is_empty() {
            inner = self.part(&whole.part.then(Turn::Picked, ty), &element);
        }
        let need = if ty.is_mapping() { Need::Keys } else { Need::Length };
        [Found { need, ..whole }].into_iter().chain(inner).collect()
    }

    /// Most fields of a large object block nothing, so they are tried by halves.
    fn members(&mut self, part: &Part, ty: &Type, among: &[(Turn, Type)]) -> Vec<Found> {
        match among {
            [] => return Vec::new(),
            [(turn, member)] => return self.part(&part.then(turn.clone(), ty), member),
            _ => {}
        }
        let missing = self.trial.missing();
        let turns: rustc_hash::FxHashSet<_> = among.iter().map(|(turn, _)| turn).collect();
        let given = |turn: &Turn, member: &Type| {
            turns.contains(turn).then(|| self.trial.unknown(member, Refinements::default()))
        };
        let value = part.around(&|| structure(ty, &given, &missing), &missing);
        let blocks = self.trial.blocks(&value, self.others);
        if blocks.is_empty() {
            return Vec::new();
        }
        // Fewer unknown fields block only those places, or what they hide.
        let below = self.trial.context.graph.descendants(blocks.iter().map(|it| it.object));
        let narrower = self.trial.watched.iter().copied().filter(|it| below.contains(*it)).collect();
        let wider = std::mem::replace(&mut self.trial.watched, narrower);
        let (first, second) = among.split_at(among.len() / 2);
        let found = [first, second].into_iter().flat_map(|half| self.members(part, ty, half)).collect();
        self.trial.watched = wider;
        found
    }
}

/// `found`, less what `stronger` accounts for.
fn without(mut found: Found, stronger: &Found) -> Found {
    found.blocks.retain(|block| !block.is_among(&stronger.blocks));
    found
}
