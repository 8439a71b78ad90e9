//! The JSON of a state file.

use std::{collections::BTreeMap, str::FromStr};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, de::IgnoredAny};
use smol_str::{SmolStr, format_smolstr};

use super::{State, Stored, flat, json::Json};
use crate::{
    address::{Address, Key, Mode, ModuleInstance, ResourceName},
    config,
    value::{Type, Value, convert::convert},
};

/// Never quotes a value, since a state holds secrets.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StateError {
    #[error("it is empty")]
    Empty,
    #[error("it is cut off at line {0}, column {1}")]
    CutOff(usize, usize),
    #[error("it is not valid JSON at line {0}, column {1}")]
    NotJson(usize, usize),
    #[error("it is nested more than 128 levels deep at line {0}, column {1}")]
    TooDeep(usize, usize),
    #[error("line {0}, column {1} is not what a state holds there")]
    Misshapen(usize, usize),
    #[error("it is encrypted; use `tofu state pull | tfstage plan --state -`")]
    Encrypted,
    #[error("it has no `version`, so it is not a state; `terraform state pull` prints one")]
    NoVersion,
    #[error("it has version {0}, and tfstage reads versions up to 4")]
    Version(u64),
    #[error("it only records the backend; use `terraform state pull | tfstage plan --state -`")]
    BackendRecord,
    #[error("the address of its resource number {0} is malformed")]
    Address(usize),
}

impl FromStr for State {
    type Err = StateError;

    fn from_str(text: &str) -> Result<Self, StateError> {
        if text.trim().is_empty() {
            return Err(StateError::Empty);
        }
        let file: StateFile = serde_json::from_str(text).map_err(|error| {
            let variant = match error.classify() {
                serde_json::error::Category::Eof => StateError::CutOff,
                serde_json::error::Category::Data => StateError::Misshapen,
                _ if error.to_string().starts_with("recursion limit") => StateError::TooDeep,
                _ => StateError::NotJson,
            };
            variant(error.line(), error.column())
        })?;
        let mut state = Self {
            written_by: file.terraform_version,
            lineage: file.lineage.filter(|lineage| !lineage.is_empty()),
            serial: file.serial.unwrap_or_default(),
            ..Self::default()
        };
        for (name, output) in file.outputs.into_iter().flatten() {
            state.format.plain_outputs.extend((!output.sensitive).then(|| name.clone()));
            let typed =
                |it: Value| Type::from_json(&output.ty).and_then(|ty| convert(&it, &ty).ok()).unwrap_or(it);
            state.root_outputs.extend(output.value.map(|it| (name, typed(it.0))));
        }
        match file.version {
            _ if file.encrypted_data.is_some() => return Err(StateError::Encrypted),
            None => return Err(StateError::NoVersion),
            Some(1..=3) => state.add_modules(file.modules.unwrap_or_default())?,
            Some(4) => state.add_resources(file.resources.unwrap_or_default())?,
            Some(version) => return Err(StateError::Version(version)),
        }
        if file.backend.is_some() && !state.has_resources() {
            return Err(StateError::BackendRecord);
        }
        Ok(state)
    }
}

impl State {
    fn add_modules(&mut self, modules: Vec<FlatModule>) -> Result<(), StateError> {
        let mut number = 0;
        self.format.is_flat = true;
        for module in modules {
            let path: ModuleInstance =
                module.path.iter().skip(1).map(|call| (call.into(), Key::None)).collect();
            let outputs = module.outputs.unwrap_or_default().into_keys();
            self.outputs.extend(outputs.map(|name| (path.clone(), name.into())));
            for (address, resource) in module.resources.unwrap_or_default() {
                number += 1;
                let (name, key) = flat_address(&address).ok_or(StateError::Address(number))?;
                let implied = format!("provider.{}", name.kind.split('_').next().unwrap_or_default());
                self.add_provider(resource.provider.as_ref().filter(|it| !it.is_empty()).unwrap_or(&implied));
                if resource.deposed.is_some_and(|objects| !objects.is_empty()) {
                    self.deposed.insert(Address::instance(&path, &name, &key));
                }
                let Some(primary) = resource.primary else { continue };
                let mut attributes = primary.attributes.unwrap_or_default();
                attributes.entry("id".to_owned()).or_insert(primary.id);
                let stored = Stored {
                    tainted: primary.tainted,
                    attributes: flat::nest(&attributes),
                    dependencies: from_root(&path, resource.depends_on).collect(),
                    create_before_destroy: false,
                };
                self.resources.entry((path.clone(), name)).or_default().insert(key, stored);
            }
        }
        Ok(())
    }

    /// `module.m.provider.aws.west`, `aws.west` or `provider["registry.terraform.io/-/aws"]` has no source.
    fn add_provider(&mut self, address: &str) {
        let name = match address.split_once("provider[\"") {
            Some((_, source)) => source.split_once("/-/").and_then(|(_, rest)| rest.split('"').next()),
            None => address.rsplit("provider.").next().and_then(|it| it.split('.').next()),
        };
        self.format
            .legacy_providers
            .extend(name.filter(|it| !matches!(*it, "" | "terraform")).map(SmolStr::from));
    }

    fn add_resources(&mut self, resources: Vec<Resource>) -> Result<(), StateError> {
        let mut paths = FxHashMap::default();
        for (number, resource) in (1..).zip(resources) {
            self.by_opentofu |= resource.provider.contains("registry.opentofu.org/");
            self.add_provider(&resource.provider);
            let path = paths.entry(resource.module).or_insert_with_key(|text| module_instance(text));
            let path = path.clone().ok_or(StateError::Address(number))?;
            let mode = if resource.mode == "data" { Mode::Data } else { Mode::Managed };
            let name = ResourceName { mode, kind: resource.kind.into(), name: resource.name.into() };
            let instances = self.resources.entry((path.clone(), name.clone())).or_default();
            for instance in resource.instances.into_iter().flatten() {
                let key = match instance.index_key {
                    None => Key::None,
                    Some(IndexKey::Index(index)) => Key::Index(index),
                    Some(IndexKey::Name(name)) => Key::Name(name.into()),
                };
                if instance.deposed.is_some_and(|key| !key.is_empty()) {
                    self.deposed.insert(Address::instance(&path, &name, &key));
                    continue;
                }
                self.format.is_flat |= instance.attributes_flat.is_some();
                let marked =
                    instance.sensitive_attributes.iter().flatten().filter_map(|it| it[0]["value"].as_str());
                self.format
                    .marked
                    .extend(marked.map(|it| (Address::instance(&path, &name, &Key::None), it.into())));
                let attributes = match instance.attributes {
                    Some(Json(Value::Map(attributes))) => attributes,
                    _ => flat::nest(&instance.attributes_flat.unwrap_or_default()),
                };
                let dependencies = instance.dependencies.into_iter().flatten().map(SmolStr::from);
                let stored = Stored {
                    tainted: instance.status.as_deref() == Some("tainted"),
                    attributes,
                    dependencies: dependencies.chain(from_root(&path, instance.depends_on)).collect(),
                    create_before_destroy: instance.create_before_destroy,
                };
                instances.insert(key, stored);
            }
        }
        Ok(())
    }
}

/// `[data.]type.name[.index]`
fn flat_address(text: &str) -> Option<(ResourceName, Key)> {
    let (mode, rest) = text.strip_prefix("data.").map_or((Mode::Managed, text), |rest| (Mode::Data, rest));
    let mut parts = rest.splitn(3, '.');
    let name = ResourceName { mode, kind: parts.next()?.into(), name: parts.next()?.into() };
    Some((name, parts.next().map_or(Some(Key::None), |index| index.parse().ok().map(Key::Index))?))
}

/// The older `depends_on` is relative to its module, and may end in a key or an output.
fn from_root(module: &ModuleInstance, names: Option<Vec<String>>) -> impl Iterator<Item = SmolStr> {
    names.into_iter().flatten().map(|name| {
        let words = name.split(['.', '[']).take(if name.starts_with("data.") { 3 } else { 2 });
        format_smolstr!("{}{}", module.without_keys(), words.format("."))
    })
}

fn module_instance(text: &str) -> Option<ModuleInstance> {
    if text.is_empty() {
        return Some(ModuleInstance::default());
    }
    let address = config::parse_address(text)?;
    address.resource.is_none().then_some(address.module)
}

#[derive(Deserialize)]
struct StateFile {
    version: Option<u64>,
    terraform_version: Option<String>,
    lineage: Option<String>,
    serial: Option<u64>,
    modules: Option<Vec<FlatModule>>,
    resources: Option<Vec<Resource>>,
    outputs: Option<BTreeMap<SmolStr, Output>>,
    backend: Option<IgnoredAny>,
    encrypted_data: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Output {
    #[serde(default)]
    sensitive: bool,
    value: Option<super::Json>,
    #[serde(default, rename = "type")]
    ty: serde_json::Value,
}

#[derive(Deserialize)]
struct FlatModule {
    path: Vec<String>,
    #[expect(clippy::zero_sized_map_values, reason = "the file has an object, and we want only its keys")]
    outputs: Option<BTreeMap<String, IgnoredAny>>,
    resources: Option<BTreeMap<String, FlatResource>>,
}

#[derive(Deserialize)]
struct FlatResource {
    provider: Option<String>,
    primary: Option<FlatInstance>,
    deposed: Option<Vec<IgnoredAny>>,
    depends_on: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct FlatInstance {
    #[serde(default)]
    id: String,
    attributes: Option<BTreeMap<String, String>>,
    #[serde(default)]
    tainted: bool,
}

#[derive(Deserialize)]
struct Resource {
    #[serde(default)]
    module: String,
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    name: String,
    #[serde(default)]
    provider: String,
    instances: Option<Vec<Instance>>,
}

#[derive(Deserialize)]
struct Instance {
    index_key: Option<IndexKey>,
    status: Option<String>,
    deposed: Option<String>,
    attributes: Option<Json>,
    attributes_flat: Option<BTreeMap<String, String>>,
    sensitive_attributes: Option<Vec<serde_json::Value>>,
    dependencies: Option<Vec<String>>,
    depends_on: Option<Vec<String>>,
    #[serde(default)]
    create_before_destroy: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum IndexKey {
    Index(usize),
    Name(String),
}
