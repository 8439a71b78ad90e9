//! Reads the output of `terraform providers schema -json`. The shipped facts have the same form,
//! with a few more keys for what Terraform does not print.

use std::{collections::BTreeMap, sync::Arc};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value as Json;
use smol_str::SmolStr;

use super::{
    ProviderAddr,
    schema::{AttributeSchema, Nested, NestedSyntax, Presence, Schema, Section},
};
use crate::value::{Type, Value};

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
pub(super) struct Block {
    attributes: BTreeMap<String, Attribute>,
    #[serde(rename = "block_types")]
    nestings: BTreeMap<String, Nesting>,
    // Ours.
    framework: Option<bool>,
    fully_recorded: bool,
    open: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "an attribute")]
#[expect(clippy::struct_excessive_bools, reason = "the format is Terraform's")]
struct Attribute {
    #[serde(rename = "type")]
    ty: ExportedType,
    nested_type: Option<NestedType>,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    // Ours.
    accepts_scalar: bool,
    default: Option<Json>,
    replaces: Option<bool>,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "an object with `attributes` and `nesting_mode`")]
struct NestedType {
    #[serde(default)]
    attributes: BTreeMap<String, Attribute>,
    nesting_mode: NestingMode,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "a kind of nested block")]
struct Nesting {
    #[serde(rename = "nesting_mode")]
    mode: NestingMode,
    block: Block,
    min_items: u64,
    // Ours.
    computed: bool,
    attribute: bool,
    sensitive: bool,
    replaces: Option<bool>,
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
}

impl Block {
    pub(super) fn to_schema(&self, section: Section) -> Schema {
        let framework = self.framework.unwrap_or_else(|| self.shows_framework(section));
        let mut schema = self.schema(Origin { framework, fully_recorded: self.fully_recorded });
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
            || self.nestings.values().any(|nesting| nesting.block.has_nested_attributes())
    }

    fn schema(&self, origin: Origin) -> Schema {
        let blocks = self.nestings.iter().map(|(name, nesting)| (name.into(), nesting.spec(origin)));
        Schema { open: self.open, ..origin.schema(origin.specs(&self.attributes).chain(blocks)) }
    }
}

/// What nested schemas share with the one around them.
#[derive(Clone, Copy)]
struct Origin {
    framework: bool,
    fully_recorded: bool,
}

impl Origin {
    fn schema(self, fields: impl Iterator<Item = (SmolStr, AttributeSchema)>) -> Schema {
        let mut fields: Vec<_> = fields.collect();
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        Schema { fields, fully_recorded: self.fully_recorded, framework: self.framework, open: false }
    }

    fn specs(
        self,
        attributes: &BTreeMap<String, Attribute>,
    ) -> impl Iterator<Item = (SmolStr, AttributeSchema)> {
        attributes.iter().map(move |(name, attribute)| (name.into(), attribute.spec(self)))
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

impl Attribute {
    fn spec(&self, origin: Origin) -> AttributeSchema {
        let presence = match (self.required, self.optional, self.computed) {
            (true, ..) => Presence::Required,
            (_, true, true) => Presence::OptionalComputed,
            (_, false, true) => Presence::Computed,
            (.., false) => Presence::Optional,
        };
        let (ty, nested) = match &self.nested_type {
            Some(nested) => {
                let schema = origin.schema(origin.specs(&nested.attributes));
                (nested.nesting_mode.ty(&schema), Some(Nested { schema, syntax: NestedSyntax::Attribute }))
            }
            None => (self.ty.0.clone(), origin.implied(&self.ty.0, presence)),
        };
        AttributeSchema {
            ty,
            presence,
            sensitive: self.sensitive,
            accepts_scalar: self.accepts_scalar,
            nested,
            default: self.default.as_ref().and_then(scalar),
            replaces: self.replaces,
        }
    }
}

impl Nesting {
    fn spec(&self, origin: Origin) -> AttributeSchema {
        let presence = match (self.min_items, self.computed) {
            (1.., _) => Presence::Required,
            (0, true) => Presence::OptionalComputed,
            (0, false) => Presence::Optional,
        };
        let schema = self.block.schema(origin);
        let syntax = if self.attribute { NestedSyntax::AttributeOrBlock } else { NestedSyntax::Block };
        let spec = AttributeSchema::new(self.mode.ty(&schema), presence);
        AttributeSchema {
            nested: Some(Nested { schema, syntax }),
            sensitive: self.sensitive,
            replaces: self.replaces,
            ..spec
        }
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
            default: None,
            replaces: None,
        }
    }
}

impl TryFrom<Json> for ExportedType {
    type Error = String;

    fn try_from(json: Json) -> Result<Self, String> {
        parse_type(&json).map(Self).ok_or_else(|| format!("{json} is no type"))
    }
}

fn parse_type(json: &Json) -> Option<Type> {
    let (kind, detail) = match json {
        Json::Array(parts) => (parts.first()?.as_str()?, parts.get(1)),
        _ => (json.as_str()?, None),
    };
    Some(match (kind, detail) {
        ("string", None) => Type::String,
        ("number", None) => Type::Number,
        ("bool", None) => Type::Bool,
        ("dynamic", None) => Type::Any,
        ("list", Some(element)) => Type::list(parse_type(element)?),
        ("set", Some(element)) => Type::set(parse_type(element)?),
        ("map", Some(element)) => Type::map(parse_type(element)?),
        ("tuple", Some(Json::Array(elements))) => {
            Type::Tuple(elements.iter().map(parse_type).collect::<Option<Arc<_>>>()?)
        }
        ("object", Some(Json::Object(fields))) => {
            let fields = fields.iter().map(|(name, ty)| Some((name.into(), parse_type(ty)?)));
            Type::object(fields.collect::<Option<Vec<_>>>()?)
        }
        _ => return None,
    })
}

fn scalar(json: &Json) -> Option<Value> {
    match json {
        Json::Bool(flag) => Some((*flag).into()),
        Json::Number(number) => number.as_i64().map(Value::from).or(number.as_f64().map(Value::from)),
        Json::String(text) => Some(text.as_str().into()),
        _ => None,
    }
}
