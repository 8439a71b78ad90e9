//! Terraform's planning modes and options.

use crate::address::Address;

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) destroy: bool,
    /// Empty for all.
    pub(crate) targets: Vec<Address>,
    pub(crate) replace: Vec<Address>,
    /// What `terraform import` is to take in, with its id.
    pub(crate) import: Option<(Address, String)>,
    /// Where a real plan was blocked.
    pub(crate) refused: Vec<Refused>,
}

/// A block as Terraform's diagnostics name it.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Refused {
    /// From 0.12 on: a file, relative to the root, and a line.
    At(String, usize),
    Named(Address),
}
