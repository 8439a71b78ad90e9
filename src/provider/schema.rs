//! What a provider says of its types, with what we have recorded beside it.

use smol_str::SmolStr;

use crate::value::{Type, Value};

/// What a name is the name of.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(super) enum Section {
    Resource,
    Data,
    Ephemeral,
    Provider,
    Provisioner,
}

/// A resource, data source, provider, provisioner or nested block.
#[derive(Debug, Default)]
pub(crate) struct Schema {
    /// Sorted by name.
    pub(crate) fields: Vec<(SmolStr, AttributeSchema)>,
    /// Defaults and replacing arguments are recorded for every field, not only for some.
    pub(crate) fully_recorded: bool,
    /// Built on the plugin framework, which keeps a collection with an unknown element partly known.
    pub(crate) framework: bool,
    /// It has more fields than are listed: the outputs of `terraform_remote_state` on 0.11, or a
    /// block that lies too deep to ship.
    pub(crate) open: bool,
}

impl Schema {
    pub(crate) fn field(&self, name: &str) -> Option<&AttributeSchema> {
        let at = self.fields.binary_search_by(|(field, _)| field.as_str().cmp(name)).ok()?;
        Some(&self.fields[at].1)
    }
}

/// An attribute or a kind of nested block.
#[derive(Debug)]
pub(crate) struct AttributeSchema {
    /// For blocks, the type of their value as a whole.
    pub(crate) ty: Type,
    pub(crate) presence: Presence,
    pub(crate) sensitive: bool,
    /// A list that takes a scalar as a list of one, like `inline` of `remote-exec` on 0.11.
    pub(crate) accepts_scalar: bool,
    /// Present where the value is made of objects with fields of their own.
    pub(crate) nested: Option<Nested>,
    /// The value of an unset argument, where it is recorded.
    pub(crate) default: Option<Value>,
    /// Whether a change replaces the resource, where it is recorded.
    pub(crate) replaces: Option<bool>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Presence {
    Required,
    Optional,
    /// The provider decides it unless it is set.
    OptionalComputed,
    Computed,
}

#[derive(Debug)]
pub(crate) struct Nested {
    pub(crate) schema: Schema,
    pub(crate) syntax: NestedSyntax,
}

/// How a nested object is written from 0.12 on.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum NestedSyntax {
    Block,
    /// An attribute that may also be written as blocks, like `ingress` of `aws_security_group`.
    AttributeOrBlock,
    Attribute,
}
