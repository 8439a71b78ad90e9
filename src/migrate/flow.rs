//! Follows shapes through variables, locals and outputs, and demands back to where values are stored.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::shape::{Shape, Site};

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(super) enum Holder {
    Variable,
    Local,
    Output,
}

/// A named value of a folder.
pub(super) type NamedValue = (usize, Holder, SmolStr);

#[derive(Default)]
pub(super) struct Flow {
    pub(super) shapes: FxHashMap<NamedValue, Shape>,
    /// Those of the round before, which hold what later callers pass.
    pub(super) earlier: FxHashMap<NamedValue, Shape>,
    pub(super) demands: Demands,
    /// For a folder that shares its shapes with an earlier one, that one.
    pooled: FxHashMap<usize, usize>,
}

/// What the users of values need of the places that they come from.
#[derive(Default)]
pub(super) struct Demands {
    /// Flags that have to be "1" or "0".
    pub(super) digits: FxHashSet<Site>,
    /// Scalars that have to be strings.
    pub(super) strings: FxHashSet<Site>,
    /// List and map variables whose members are used as scalars.
    pub(super) flat: FxHashSet<Site>,
    /// Root outputs have to stay strings, for what reads them from a state.
    pub(super) outputs: bool,
}

impl Demands {
    /// Whether any is new.
    pub(super) fn absorb(&mut self, more: Self) -> bool {
        let count = |it: &Self| it.digits.len() + it.strings.len() + it.flat.len() + usize::from(it.outputs);
        let before = count(self);
        self.digits.extend(more.digits);
        self.strings.extend(more.strings);
        self.flat.extend(more.flat);
        self.outputs |= more.outputs;
        count(self) > before
    }
}

impl Flow {
    /// For a variable, all that it is given, before its type has a say.
    pub(super) fn shape(&self, named: &NamedValue) -> Shape {
        let named = &self.pooled_name(named.clone());
        match (self.shapes.get(named), self.earlier.get(named)) {
            (Some(now), Some(earlier)) if named.1 == Holder::Variable => now.clone().or(earlier),
            (now, earlier) => now.or(earlier).cloned().unwrap_or_default(),
        }
    }

    /// Lets each pair of folders share the shapes of their names, so that code which both link to suits both.
    /// Whether any pair is new.
    pub(super) fn pool(&mut self, pairs: Vec<[usize; 2]>) -> bool {
        let before = self.pooled.len();
        for pair in pairs {
            let [first, second] = pair.map(|home| self.pool_of(home));
            if first != second {
                self.pooled.insert(first.max(second), first.min(second));
            }
        }
        self.pooled.len() > before
    }

    fn pool_of(&self, home: usize) -> usize {
        std::iter::successors(Some(home), |it| self.pooled.get(it).copied()).last().unwrap_or(home)
    }

    pub(super) fn pooled_name(&self, (home, holder, name): NamedValue) -> NamedValue {
        (self.pool_of(home), holder, name)
    }
}
