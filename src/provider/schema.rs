//! What a provider says of its types, with what we have recorded beside it.

use std::collections::BTreeMap;

use serde::Deserialize;
use smol_str::SmolStr;

use crate::value::{Certainty, Map, MissingInput, Type, Value, convert::convert};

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
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Schema {
    /// Sorted by name.
    pub(crate) fields: Vec<(SmolStr, AttributeSchema)>,
    /// What the plan has for a field that is not set is recorded, for each field of this block.
    pub(crate) fully_recorded: bool,
    /// Built on the plugin framework, which keeps a collection with an unknown element partly known.
    pub(crate) framework: bool,
    /// The state has each argument as it was given. Most providers store what their server makes of it.
    pub(crate) verbatim: bool,
    /// The provider calls its server to plan it or, for its own block, as it starts.
    pub(crate) needs_server: bool,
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
    /// No plan and no state has it.
    pub(crate) write_only: bool,
    pub(crate) unset: Unset,
    pub(crate) changed: Changed,
}

/// What the plan to create an object has for a field that is not set, beyond what its presence says.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Unset {
    pub(crate) default: Option<Value>,
    pub(crate) planned: Option<Planned>,
    /// It is unknown where the required arguments are.
    pub(crate) derived: bool,
    /// The arguments beside which it is planned otherwise, and whether as unknown.
    pub(crate) varies_with: BTreeMap<SmolStr, bool>,
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Planned {
    /// To Terraform, but not to us.
    Known,
    /// Known for some arguments, or by some versions.
    Either,
    /// A collection with an unknown inside.
    Partly,
    /// The value of this setting of the provider.
    Setting(SmolStr),
}

/// What a change to an object that exists does.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Changed {
    /// Of a change to this argument, by [`Edit`]. `None` where it is not recorded.
    pub(crate) effects: [Option<Outcome>; 5],
    /// The attributes that an update of this argument makes unknown.
    pub(crate) makes_unknown: Vec<SmolStr>,
    pub(crate) beside: Vec<Beside>,
    /// Any update makes this attribute unknown, unless it is set.
    pub(crate) unknown_on_update: bool,
    /// The same two, where only one of the records around the version says so.
    pub(crate) may_make_unknown: Vec<SmolStr>,
    pub(crate) may_be_unknown_on_update: bool,
}

/// What a change does as well where a boolean argument has this value.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq)]
#[serde(default)]
pub(crate) struct Beside {
    pub(crate) argument: SmolStr,
    pub(crate) value: bool,
    pub(crate) replaces: bool,
    pub(crate) makes_unknown: Vec<SmolStr>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Edit {
    Add,
    /// Also any other value, where values have no order.
    Raise,
    Lower,
    Remove,
    ToUnknown,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Nothing,
    Update,
    /// It replaces for some values, or on some versions.
    Varies,
    Replace,
}

impl Changed {
    pub(crate) fn is_recorded(&self) -> bool {
        self.effects.iter().any(Option::is_some)
    }

    /// An edit with no record of its own goes by the others, where they agree.
    pub(crate) fn outcome(&self, edit: Edit) -> Option<Outcome> {
        // Where setting it counts, the provider has only taken the two placeholders for the same.
        let is_settable = self.effects[Edit::Add as usize].is_some_and(|it| it != Outcome::Nothing);
        let is_void = |it: &Outcome| {
            *it == Outcome::Nothing && is_settable && matches!(edit, Edit::Raise | Edit::Lower)
        };
        self.effects[edit as usize].filter(|it| !is_void(it)).or_else(|| {
            let mut others = self.effects.iter().flatten().filter(|it| **it != Outcome::Nothing);
            let first = *others.next()?;
            Some(if others.all(|it| *it == first) { first } else { Outcome::Varies })
        })
    }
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

impl Beside {
    /// `None` where the argument has the other value.
    pub(crate) fn applies(&self, schema: &Schema, arguments: &Map) -> Option<Certainty> {
        let default = || schema.field(&self.argument)?.unset.default.as_ref();
        match arguments.get(&self.argument).or_else(default)?.unmarked().0 {
            Value::Opaque(opaque) => Some(opaque.certainty()),
            Value::Unknown(_) => Some(Certainty::HingesOn(MissingInput::Applied)),
            value => {
                (convert(value, &Type::Bool).ok()? == Value::Bool(self.value)).then_some(Certainty::Certain)
            }
        }
    }
}
