use smol_str::SmolStr;

use crate::address::ObjectId;

/// Something that we were not shown, from the least to the most in doubt.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum MissingInput {
    /// What an earlier stage will have made.
    Applied,
    /// The result of a function that we do not work out.
    Function(SmolStr),
    /// The answer of a data source.
    DataSource(ObjectId),
    /// What the provider of this resource does, where we have no record of it.
    Provider(ObjectId),
    /// The outputs of this module call, whose code is not installed.
    Module(ObjectId),
    /// A root variable that has no value.
    Variable(SmolStr),
    /// What comes from outside the root, such as the output of another. It names that.
    Unseen(SmolStr),
    /// What a reference to nothing was meant to give.
    Undeclared,
    /// What `eval` keeps from itself, so that it cannot print it.
    Secret,
}

/// Whether something that we say of a plan holds, whatever we were not shown.
///
/// # Laws
///
/// - The values are in one order, from `Certain` to what leaves the most open.
/// - [`Self::and`] gives the later of two, and [`Self::or`] the earlier. So both are commutative,
///   associative and idempotent, and each absorbs and distributes over the other.
/// - `Certain` changes nothing under `and`, and decides an `or`.
/// - What an earlier stage makes is the least open. [`Self::after_earlier_stages`] takes it as given, and
///   does so alike before or after an `and` or an `or`.
#[derive(Clone, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Certainty {
    #[default]
    Certain,
    HingesOn(MissingInput),
}

impl Certainty {
    /// Of a claim that needs both.
    pub(crate) fn and(&self, other: &Self) -> Self {
        self.and_ref(other).clone()
    }

    pub(crate) fn and_ref<'a>(&'a self, other: &'a Self) -> &'a Self {
        self.max(other)
    }

    /// Of a claim for which either is enough.
    pub(crate) fn or(&self, other: &Self) -> Self {
        self.min(other).clone()
    }

    /// For whether an instance exists: a count that an earlier stage decides is taken to give some.
    pub(crate) fn after_earlier_stages(&self) -> Self {
        if *self == Self::HingesOn(MissingInput::Applied) { Self::Certain } else { self.clone() }
    }

    pub(crate) fn is_certain(&self) -> bool {
        *self == Self::Certain
    }

    pub(crate) fn hinge(&self) -> Option<&MissingInput> {
        match self {
            Self::Certain => None,
            Self::HingesOn(missing) => Some(missing),
        }
    }
}

impl From<Option<&MissingInput>> for Certainty {
    fn from(hinge: Option<&MissingInput>) -> Self {
        hinge.cloned().map_or(Self::Certain, Self::HingesOn)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select};

    use super::{Certainty, MissingInput};
    use crate::address::ObjectId;

    fn any() -> impl Strategy<Value = Certainty> {
        let hinges = [
            MissingInput::Applied,
            MissingInput::Function("f".into()),
            MissingInput::DataSource(ObjectId(1)),
            MissingInput::DataSource(ObjectId(2)),
            MissingInput::Provider(ObjectId(1)),
            MissingInput::Module(ObjectId(1)),
            MissingInput::Variable("v".into()),
            MissingInput::Secret,
        ];
        select(hinges.map(Certainty::HingesOn).into_iter().chain([Certainty::Certain]).collect::<Vec<_>>())
    }

    proptest! {
        #[test]
        fn and_and_or_form_a_lattice(a in any(), b in any(), c in any()) {
            type Operation = fn(&Certainty, &Certainty) -> Certainty;
            let (and, or): (Operation, Operation) = (Certainty::and, Certainty::or);
            for (one, other) in [(and, or), (or, and)] {
                prop_assert_eq!(one(&a, &b), one(&b, &a));
                prop_assert_eq!(one(&one(&a, &b), &c), one(&a, &one(&b, &c)));
                prop_assert_eq!(&one(&a, &a), &a);
                prop_assert_eq!(&one(&a, &other(&a, &b)), &a);
                prop_assert_eq!(one(&a, &other(&b, &c)), other(&one(&a, &b), &one(&a, &c)));
            }
        }

        #[test]
        fn they_agree_with_the_booleans(a in any(), b in any()) {
            prop_assert_eq!(a.and(&b).is_certain(), a.is_certain() && b.is_certain());
            prop_assert_eq!(a.or(&b).is_certain(), a.is_certain() || b.is_certain());
        }

        #[test]
        fn an_earlier_stage_hides_no_other_hinge(a in any(), b in any()) {
            let (given_a, given_b) = (a.after_earlier_stages(), b.after_earlier_stages());
            prop_assert_eq!(a.and(&b).after_earlier_stages(), given_a.and(&given_b));
            prop_assert_eq!(a.or(&b).after_earlier_stages(), given_a.or(&given_b));
        }
    }
}
