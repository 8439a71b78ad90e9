//! Reads the output of `terraform providers schema -json`. The shipped facts have the same form,
//! with a few more keys for what Terraform does not print.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value as Json;
use smol_str::SmolStr;

use super::{
    ProviderAddr,
    schema::{
        AttributeSchema, Beside, Changed, Nested, NestedSyntax, Outcome, Planned, Presence, Schema, Section,
        Unset,
    },
};
use crate::{
    state,
    value::{Type, Value, convert::convert},
};

/// The types in the files that the user gave, by the name of their provider. 0.12 prints no more of an address.
#[derive(Debug, Default)]
pub(crate) struct Exports(FxHashMap<(SmolStr, Section, SmolStr), Block>);

#[derive(Deserialize)]
#[serde(expecting = "an object with `provider_schemas`")]
struct Export {
    provider_schemas: BTreeMap<String, Provider>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "the schemas of a provider")]
struct Provider {
    #[serde(rename = "provider")]
    settings: Option<Versioned>,
    resource_schemas: BTreeMap<String, Versioned>,
    data_source_schemas: BTreeMap<String, Versioned>,
    ephemeral_resource_schemas: BTreeMap<String, Versioned>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `block`")]
struct Versioned {
    block: Block,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "a block")]
#[expect(clippy::struct_excessive_bools, clippy::struct_field_names, reason = "each is a key of the format")]
pub(super) struct Block {
    attributes: BTreeMap<SmolStr, Field>,
    block_types: BTreeMap<SmolStr, Field>,
    /// Of a nested attribute.
    nesting_mode: NestingMode,
    // Ours.
    framework: Option<bool>,
    fully_recorded: bool,
    verbatim: bool,
    needs_server: bool,
    open: bool,
}

/// An attribute, or a kind of nested block.
#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "an attribute or a kind of nested block")]
#[expect(clippy::struct_excessive_bools, reason = "the format is Terraform's")]
struct Field {
    #[serde(rename = "type")]
    ty: ExportedType,
    nested_type: Option<Block>,
    block: Option<Block>,
    nesting_mode: NestingMode,
    min_items: u64,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    write_only: bool,
    // Ours, as docs/providers.md explains them.
    attribute: bool,
    accepts_scalar: bool,
    default: Option<state::Json>,
    planned: Option<Planned>,
    derived: bool,
    varies_with: BTreeMap<SmolStr, bool>,
    replaces: Option<bool>,
    effects: [Option<Outcome>; 5],
    makes_unknown: Vec<SmolStr>,
    beside: Vec<Beside>,
    unknown_on_update: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum NestingMode {
    #[default]
    #[serde(alias = "group")]
    Single,
    List,
    Set,
    Map,
}

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Json")]
struct ExportedType(Type);

impl Exports {
    /// Its types beat those added so far.
    pub(crate) fn add(&mut self, text: &str) -> Result<(), String> {
        let export: Export = serde_json::from_str(text)
            .map_err(|error| format!("not the output of `terraform providers schema -json`: {error}"))?;
        for (source, provider) in export.provider_schemas {
            let owner = ProviderAddr::parse(&source).name;
            for (section, schemas) in [
                (Section::Provider, provider.settings.map(|it| (String::new(), it)).into_iter().collect()),
                (Section::Resource, provider.resource_schemas),
                (Section::Data, provider.data_source_schemas),
                (Section::Ephemeral, provider.ephemeral_resource_schemas),
            ] {
                self.0.extend(
                    schemas.into_iter().map(|(name, it)| ((owner.clone(), section, name.into()), it.block)),
                );
            }
        }
        Ok(())
    }

    pub(super) fn schema(&self, provider: &ProviderAddr, section: Section, name: &str) -> Option<Schema> {
        Some(self.0.get(&(provider.name.clone(), section, name.into()))?.to_schema(section))
    }

    pub(super) fn has(&self, provider: &ProviderAddr) -> bool {
        self.0.contains_key(&(provider.name.clone(), Section::Provider, SmolStr::default()))
    }
}

impl Block {
    pub(super) fn to_schema(&self, section: Section) -> Schema {
        let framework = self.framework.unwrap_or_else(|| self.shows_framework(section));
        let mut schema = self.schema(Origin { framework, verbatim: self.verbatim });
        // The SDK prints an `id` that can be set, and then refuses it. A data source may have a real one.
        if section == Section::Resource
            && !framework
            && let Some((_, id)) = schema.fields.iter_mut().find(|(name, _)| name == "id")
        {
            id.presence = Presence::Computed;
        }
        schema
    }

    /// The SDK has neither nested attributes nor ephemeral resources, and adds a settable `id` to everything.
    fn shows_framework(&self, section: Section) -> bool {
        let id = self.attributes.get("id");
        self.has_nested_attributes()
            || match section {
                Section::Resource => !id.is_some_and(|id| id.optional && id.computed),
                Section::Data => id.is_none_or(|id| id.computed && !id.optional),
                Section::Ephemeral => true,
                Section::Provider | Section::Provisioner => false,
            }
    }

    fn has_nested_attributes(&self) -> bool {
        self.attributes.values().any(|attribute| attribute.nested_type.is_some())
            || self.block_types.values().flat_map(|it| &it.block).any(Self::has_nested_attributes)
    }

    fn schema(&self, origin: Origin) -> Schema {
        let fields = self.attributes.iter().chain(&self.block_types);
        let Self { fully_recorded, needs_server, open, .. } = *self;
        Schema {
            fully_recorded,
            needs_server,
            open,
            ..origin.schema(fields.map(|(name, it)| (name.clone(), it.spec(origin))))
        }
    }
}

/// What nested schemas share with the one around them.
#[derive(Clone, Copy)]
struct Origin {
    framework: bool,
    verbatim: bool,
}

impl Origin {
    fn schema(self, fields: impl Iterator<Item = (SmolStr, AttributeSchema)>) -> Schema {
        let mut fields: Vec<_> = fields.collect();
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        Schema { fields, framework: self.framework, verbatim: self.verbatim, ..Schema::default() }
    }

    /// The fields of a list or set of objects, of which an export gives only the types.
    fn implied(self, ty: &Type, presence: Presence) -> Option<Nested> {
        let (Type::List(element) | Type::Set(element)) = ty else { return None };
        let Type::Object(fields) = &**element else { return None };
        let (presence, syntax) = match presence {
            Presence::Computed => (Presence::Computed, NestedSyntax::Attribute),
            _ => (Presence::Optional, NestedSyntax::AttributeOrBlock),
        };
        let specs = fields.iter().map(|(name, field)| {
            let nested = self.implied(&field.ty, presence);
            (name.clone(), AttributeSchema { nested, ..AttributeSchema::new(field.ty.clone(), presence) })
        });
        Some(Nested { schema: self.schema(specs), syntax })
    }
}

impl Field {
    fn spec(&self, origin: Origin) -> AttributeSchema {
        let is_optional = self.optional || self.block.is_some();
        let presence = match (self.required || self.min_items > 0, is_optional, self.computed) {
            (true, ..) => Presence::Required,
            (_, true, true) => Presence::OptionalComputed,
            (_, false, true) => Presence::Computed,
            (.., false) => Presence::Optional,
        };
        let inner = match (&self.block, &self.nested_type) {
            (Some(block), _) if self.attribute => {
                Some((block, self.nesting_mode, NestedSyntax::AttributeOrBlock))
            }
            (Some(block), _) => Some((block, self.nesting_mode, NestedSyntax::Block)),
            (_, block) => block.as_ref().map(|it| (it, it.nesting_mode, NestedSyntax::Attribute)),
        };
        let (ty, nested) = match inner {
            Some((block, mode, syntax)) => {
                let schema = block.schema(origin);
                (mode.ty(&schema), Some(Nested { schema, syntax }))
            }
            None => (self.ty.0.clone(), origin.implied(&self.ty.0, presence)),
        };
        let typed = |it: &state::Json| convert(&it.0, &ty).ok().filter(|it| *it != Value::NULL);
        let unset = Unset {
            default: self.default.as_ref().and_then(typed),
            planned: self.planned.clone(),
            derived: self.derived,
            varies_with: self.varies_with.clone(),
        };
        let always = |replaces| [Some(if replaces { Outcome::Replace } else { Outcome::Update }); 5];
        let changed = Changed {
            effects: self.replaces.map_or(self.effects, always),
            makes_unknown: self.makes_unknown.clone(),
            beside: self.beside.clone(),
            unknown_on_update: self.unknown_on_update,
            ..Changed::default()
        };
        let Self { sensitive, accepts_scalar, write_only, .. } = *self;
        AttributeSchema { ty, presence, sensitive, accepts_scalar, nested, write_only, unset, changed }
    }
}

impl NestingMode {
    fn ty(self, schema: &Schema) -> Type {
        let fields = schema.fields.iter().map(|(name, spec)| (name.clone(), spec.ty.clone()));
        let object = if schema.open { Type::Any } else { Type::object(fields) };
        match self {
            Self::Single => object,
            Self::List => Type::list(object),
            Self::Set => Type::set(object),
            Self::Map => Type::map(object),
        }
    }
}

impl AttributeSchema {
    fn new(ty: Type, presence: Presence) -> Self {
        Self {
            ty,
            presence,
            sensitive: false,
            accepts_scalar: false,
            nested: None,
            write_only: false,
            unset: Unset::default(),
            changed: Changed::default(),
        }
    }
}

impl TryFrom<Json> for ExportedType {
    type Error = String;

    fn try_from(json: Json) -> Result<Self, String> {
        Type::from_json(&json).map(Self).ok_or_else(|| format!("{json} is no type"))
    }
}
