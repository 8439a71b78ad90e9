//! What an expression may be on 0.12, whoever calls its module, and how that differs from 0.11.

use std::collections::{BTreeMap, BTreeSet};

use smol_str::SmolStr;

use crate::value::Type;

/// Deeper elements count as unknown, which keeps shapes small and lets inference settle.
const MAX_DEPTH: usize = 4;

bitflags::bitflags! {
    /// Each says that the value *may* be so.
    #[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
    pub(super) struct Traits: u32 {
        const STRING = 1;
        const NUMBER = 1 << 1;
        /// A boolean that 0.11 spelled "true" or "false".
        const BOOL = 1 << 2;
        /// A boolean that 0.11 spelled "1" or "0".
        const FLAG = 1 << 3;
        /// Such a flag, which 0.12 has turned into "true" or "false" on the way.
        const SPELLED = 1 << 4;
        /// It passed a variable with no type, which others may give any scalar.
        const LOOSE = 1 << 5;
        /// Of any type at all.
        const UNKNOWN = 1 << 6;
        const EMPTY = 1 << 7;
        /// An empty string that we were shown.
        const BLANK = 1 << 8;
        /// "True" or "FALSE", which only 0.11 takes for booleans.
        const CASED = 1 << 9;
        /// "010" or "0x10", which only 0.11 reads in another base.
        const RADIX = 1 << 10;
        const NEGATIVE = 1 << 11;
        const FRACTION = 1 << 12;
        const SET = 1 << 13;
        /// It has the order of a set.
        const UNORDERED = 1 << 14;
        const NON_ASCII = 1 << 15;
        /// It holds text that we were not shown.
        const NOT_SHOWN = 1 << 16;
        /// It holds the `path.module` of a called module.
        const MOVED_PATH = 1 << 17;
        /// It comes from `timestamp()` or `uuid()`.
        const VOLATILE = 1 << 18;
        /// It passed a root variable, to which `-var` and `TF_VAR_` give a string whatever its default is.
        const SETTABLE = 1 << 19;
        /// It is an output of another root, which that root's upgrade may turn into a number or a boolean.
        const REMOTE = 1 << 20;

        /// Any scalar but a flag.
        const PLAIN = Self::STRING.bits() | Self::NUMBER.bits() | Self::BOOL.bits();
        const SCALAR = Self::PLAIN.bits() | Self::FLAG.bits();
        /// What a string keeps of the values that it is made from.
        const INHERITED =
            Self::NON_ASCII.bits() | Self::NOT_SHOWN.bits() | Self::MOVED_PATH.bits() | Self::VOLATILE.bits();
    }
}

/// A place in a file, which is the same for every root that reads the file.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(super) struct Site {
    pub(super) file: usize,
    pub(super) offset: u32,
}

/// The default is no value at all, as the elements of `[]` are.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Shape {
    pub(super) traits: Traits,
    /// Where scalars that are not strings were last stored, and so can be turned into strings.
    pub(super) origins: BTreeSet<Site>,
    /// The list and map variables that it is an element of, where nothing shows what they hold.
    pub(super) inputs: BTreeSet<Site>,
    pub(super) elements: Option<Box<Shape>>,
    pub(super) entries: Option<Box<Entries>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Entries {
    pub(super) named: BTreeMap<SmolStr, Shape>,
    /// Under keys that we cannot name.
    pub(super) others: Shape,
}

impl Entries {
    pub(super) fn add(&mut self, key: Option<&SmolStr>, value: &Shape) {
        key.map_or(&mut self.others, |key| self.named.entry(key.clone()).or_default()).absorb(value);
    }
}

impl From<Traits> for Shape {
    fn from(traits: Traits) -> Self {
        Self { traits, ..Self::default() }
    }
}

impl Shape {
    pub(super) fn unknown() -> Self {
        (Traits::UNKNOWN | Traits::EMPTY | Traits::NOT_SHOWN).into()
    }

    pub(super) fn unseen_string() -> Self {
        (Traits::STRING | Traits::EMPTY | Traits::NOT_SHOWN).into()
    }

    pub(super) fn list(elements: Self) -> Self {
        Self { elements: Some(Box::new(elements)), ..Self::default() }
    }

    pub(super) fn map(entries: Entries) -> Self {
        Self { entries: Some(Box::new(entries)), ..Self::default() }
    }

    pub(super) fn map_of(others: Self) -> Self {
        Self::map(Entries { others, ..Entries::default() })
    }

    pub(super) fn of_text(text: &str) -> Self {
        let mut traits = Traits::STRING;
        let digits = text.strip_prefix('0').map(|rest| rest.trim_start_matches(['x', 'X']));
        traits.set(Traits::EMPTY | Traits::BLANK, text.is_empty());
        traits.set(Traits::CASED, matches!(text, "True" | "TRUE" | "False" | "FALSE"));
        traits.set(Traits::RADIX, digits.is_some_and(|it| u64::from_str_radix(it, 16).is_ok_and(|n| n > 7)));
        traits.set(Traits::NEGATIVE, text.parse::<i64>().is_ok_and(i64::is_negative));
        traits.set(Traits::NON_ASCII, !text.is_ascii());
        traits.into()
    }

    /// Of a provider's attribute.
    pub(super) fn of_type(ty: &Type) -> Self {
        match ty {
            Type::String => Self::unseen_string(),
            Type::Number => (Traits::NUMBER | Traits::NEGATIVE).into(),
            Type::Bool => Traits::BOOL.into(),
            Type::List(element) => Self::list(Self::of_type(element)).with(Traits::EMPTY),
            Type::Set(element) => {
                Self::list(Self::of_type(element)).with(Traits::EMPTY | Traits::SET | Traits::UNORDERED)
            }
            Type::Map(element) => Self::map_of(Self::of_type(element)),
            Type::Object(fields) => Self::map(Entries {
                named: fields.iter().map(|(name, field)| (name.clone(), Self::of_type(&field.ty))).collect(),
                others: Self::default(),
            }),
            Type::Any | Type::Tuple(_) => Self::unknown(),
        }
    }

    pub(super) fn has(&self, any: Traits) -> bool {
        self.traits.intersects(any)
    }

    pub(super) fn with(mut self, traits: Traits) -> Self {
        self.traits |= traits;
        self
    }

    pub(super) fn without(mut self, traits: Traits) -> Self {
        self.traits -= traits;
        self
    }

    pub(super) fn is_collection(&self) -> bool {
        self.elements.is_some() || self.entries.is_some()
    }

    pub(super) fn is_nothing(&self) -> bool {
        !self.has(Traits::SCALAR | Traits::UNKNOWN) && !self.is_collection()
    }

    /// Whether it is a list, if we can tell.
    pub(super) fn is_list(&self) -> Option<bool> {
        let may_be_other = self.has(Traits::SCALAR) || self.entries.is_some();
        match (self.has(Traits::UNKNOWN) || self.is_nothing(), self.elements.is_some()) {
            (false, false) => Some(false),
            (false, true) if !may_be_other => Some(true),
            _ => None,
        }
    }

    /// Whether its type on 0.12 is sure to be this scalar one.
    pub(super) fn is_only(&self, ty: Traits) -> bool {
        self.has(ty) && !self.has((Traits::SCALAR | Traits::LOOSE | Traits::UNKNOWN | Traits::SPELLED) - ty)
    }

    pub(super) fn is_pure_flag(&self) -> bool {
        self.has(Traits::FLAG) && !self.has(Traits::PLAIN | Traits::UNKNOWN)
    }

    /// Any element of a list, or any value of a map.
    pub(super) fn member(&self) -> Self {
        let mut member = if self.has(Traits::UNKNOWN) {
            Self::unknown().with(self.traits & Traits::REMOTE)
        } else {
            Self::default()
        };
        self.members().for_each(|inner| member.absorb(inner));
        member
    }

    pub(super) fn members(&self) -> impl Iterator<Item = &Self> {
        let entries = self.entries.iter().flat_map(|entries| entries.named.values().chain([&entries.others]));
        self.elements.as_deref().into_iter().chain(entries)
    }

    /// What `flatten` finds in it. How those are used says nothing of how deep they lay.
    pub(super) fn leaves(&self) -> Self {
        let own = Self { elements: None, inputs: BTreeSet::new(), ..self.clone() };
        let own = own.without(Traits::SET | Traits::UNORDERED);
        self.elements.iter().fold(own, |all, elements| all.or(&elements.leaves()))
    }

    /// The value of a map under a key, or under any.
    pub(super) fn entry(&self, key: Option<&str>) -> Self {
        match (&self.entries, key) {
            (Some(entries), Some(key)) if !self.has(Traits::UNKNOWN) => {
                entries.named.get(key).cloned().unwrap_or_default().or(&entries.others)
            }
            _ => self.member(),
        }
    }

    /// Its own traits and those of everything in it.
    pub(super) fn all_traits(&self) -> Traits {
        self.members().fold(self.traits, |all, member| all | member.all_traits())
    }

    pub(super) fn or(mut self, other: &Self) -> Self {
        self.absorb(other);
        self
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.traits |= other.traits;
        self.origins.extend(&other.origins);
        self.inputs.extend(&other.inputs);
        if let Some(elements) = &other.elements {
            self.elements.get_or_insert_default().absorb(elements);
        }
        if let Some(entries) = &other.entries {
            let own = self.entries.get_or_insert_default();
            own.others.absorb(&entries.others);
            for (key, value) in &entries.named {
                own.named.entry(key.clone()).or_default().absorb(value);
            }
        }
    }

    /// After 0.12 has converted a scalar to a string.
    pub(super) fn stringified(mut self) -> Self {
        self.traits.set(Traits::SPELLED, self.has(Traits::FLAG));
        if self.has(Traits::PLAIN | Traits::UNKNOWN) || !self.has(Traits::FLAG) {
            self.traits |= Traits::STRING;
        }
        if !self.has(Traits::FLAG) {
            self.origins.clear();
        }
        self.without(Traits::NUMBER | Traits::BOOL | Traits::LOOSE | Traits::UNKNOWN | Traits::REMOTE)
            .scalar()
    }

    /// Where 0.11 takes only a string, so that it cannot be a collection.
    pub(super) fn scalar(self) -> Self {
        let missing = if self.has(Traits::UNKNOWN) || !self.has(Traits::SCALAR) {
            Self::unseen_string().traits | Traits::LOOSE
        } else {
            Traits::empty()
        };
        Self { traits: (self.traits - Traits::UNKNOWN) | missing, origins: self.origins, ..Self::default() }
    }

    pub(super) fn change_members(&mut self, change: &impl Fn(Self) -> Self) {
        let entries = self.entries.iter_mut().flat_map(|it| it.named.values_mut().chain([&mut it.others]));
        for member in self.elements.as_deref_mut().into_iter().chain(entries) {
            *member = change(std::mem::take(member));
        }
    }

    pub(super) fn trimmed(self) -> Self {
        self.trimmed_to(MAX_DEPTH)
    }

    fn trimmed_to(mut self, depth: usize) -> Self {
        match depth.checked_sub(1) {
            Some(less) => self.change_members(&|member| member.trimmed_to(less)),
            None if self.is_collection() => return Self::unknown(),
            None => {}
        }
        self
    }
}
