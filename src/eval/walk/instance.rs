//! The attributes of one instance of a resource, worked out when they are read.

use std::sync::Arc;

use smol_str::SmolStr;

use super::{InstanceScope, collapsed, secret};
use crate::{
    address::{Key, Mode, ModuleInstance, ObjectId},
    eval::{Symbols, Texts, go::text::parse_bool, legacy},
    provider::{AttributeSchema, Schema},
    release::Release,
    source::Span,
    value::{
        Attributes, Cause, Certainty, Contents, Hop, Map, MapKind, Marks, MissingInput, Opaque, Reason,
        Refinements, Trace, Type, Unknown, Value,
        convert::{convert, without_marks},
    },
};

#[derive(Clone, Debug)]
pub(super) struct Instance {
    pub(super) object: ObjectId,
    mode: Mode,
    span: Span,
    module: ModuleInstance,
    key: Key,
    pub(super) release: Release,
    pub(super) schema: Option<Arc<Schema>>,
    /// For a nested block, the fields that lead to it from the resource.
    pub(super) path: Vec<SmolStr>,
    /// The arguments that are set and not null.
    pub(super) arguments: Map,
    pub(super) status: Status,
    /// Computed attributes that we can work out ourselves.
    pub(super) worked_out: Vec<(&'static str, Value)>,
    /// Those of its provider's block.
    pub(super) settings: Option<Map>,
    /// An earlier stage has made its update.
    pub(super) is_applied: bool,
    /// Present where values are to be shown.
    texts: Option<Arc<Texts>>,
    symbols: Option<Arc<Symbols>>,
    /// The computed attributes that stand as a text of their own, since no other object has had their value.
    pub(super) symbolic: Vec<SmolStr>,
}

#[derive(Clone, Debug)]
pub(super) enum Status {
    /// It is yet to be created, so what the provider computes is unknown.
    Pending { reason: Reason, certainty: Certainty },
    /// A data source that is read only once these unknowns are known.
    Deferred(Trace),
    /// It exists by then, but we were not shown it.
    Settled(MissingInput),
    /// It is in the state, and stays there with these arguments updated in place.
    Stored { attributes: Map, updated: Vec<SmolStr> },
}

impl InstanceScope<'_> {
    pub(super) fn instance(&self, key: Key, arguments: Map, status: Status) -> Instance {
        let context = self.walk.context;
        Instance {
            object: self.object,
            mode: context.graph[self.object].resource().map_or(Mode::Managed, |resource| resource.name.mode),
            span: context.graph[self.object].span(),
            module: self.expanded_module().address.clone(),
            key,
            release: context.release,
            schema: context.schema(self.object).cloned(),
            path: Vec::new(),
            arguments,
            status,
            worked_out: Vec::new(),
            settings: self.served_by().map(|(.., settings)| settings.clone()),
            is_applied: self.walk.simulated.applied.contains(self.object),
            texts: context.texts.clone(),
            symbols: context.symbols.clone(),
            symbolic: Vec::new(),
        }
    }
}

impl Instance {
    pub(super) fn schema(&self) -> Option<&Schema> {
        let root = self.schema.as_deref()?;
        self.path.iter().try_fold(root, |schema, name| Some(&schema.field(name)?.nested.as_ref()?.schema))
    }

    pub(super) fn cause(&self, name: &str, reason: Reason) -> Trace {
        let name =
            if self.path.is_empty() { name.into() } else { format!("{}.{name}", self.path.join(".")).into() };
        let (object, module, key) = (self.object, self.module.clone(), self.key.clone());
        Trace::new(Cause::Attribute { object, module, key, name, reason })
    }

    /// Why a computed attribute is unknown, unless it is known.
    pub(super) fn awaited(&self, name: &str) -> Option<Trace> {
        match &self.status {
            Status::Pending { reason, certainty } => Some(self.cause(name, reason.clone()).and(certainty)),
            Status::Deferred(trace) => Some(trace.through(self.hop())),
            Status::Settled(_) | Status::Stored { .. } => None,
        }
    }

    /// What a state would hold of it, as far as we know that.
    pub(super) fn as_stored(&self) -> crate::state::Stored {
        let names = self
            .schema()
            .into_iter()
            .flat_map(|it| &it.fields)
            .map(|(name, _)| name)
            .chain(self.arguments.keys());
        let known = names.filter_map(|name| {
            Some((name.clone(), self.get(name).filter(Value::is_concrete)?.unmarked().0.clone()))
        });
        let attributes = Map::new(MapKind::Object, known.collect::<std::collections::BTreeMap<_, _>>());
        crate::state::Stored {
            tainted: false,
            attributes,
            dependencies: [].into(),
            create_before_destroy: false,
        }
    }

    pub(super) fn hop(&self) -> Hop {
        Hop { object: self.object, span: self.span }
    }

    pub(super) fn unrecorded(&self, ty: Type) -> Value {
        Value::opaque(ty, MissingInput::Provider(self.object))
    }

    pub(super) fn computed(&self, name: &str, ty: Type) -> Value {
        match (&self.status, self.awaited(name)) {
            (_, Some(trace)) => {
                let typed_by = (ty == Type::Any).then_some(self.object);
                Unknown { ty, trace, refinements: Refinements { typed_by, ..Refinements::default() } }.into()
            }
            (Status::Settled(_), None)
                if let Some(symbols) = &self.symbols
                    && self.path.is_empty()
                    && ty == Type::String =>
            {
                symbols.attribute(self.object, &self.module, &self.key, name)
            }
            (Status::Settled(_), None)
                if ty == Type::String
                    && self.path.is_empty()
                    && self.symbolic.iter().any(|it| it == name) =>
            {
                format!("({}{}{}.{name})", self.module, self.object.0, self.key).into()
            }
            (Status::Settled(missing), None) => {
                let mut opaque = Opaque::new(ty, missing.clone());
                if name == "id" && self.path.is_empty() && !matches!(missing, MissingInput::Module(_)) {
                    opaque.ty = Type::String;
                    opaque.refinements = Refinements {
                        not_null: true,
                        range: Some((1.0, f64::INFINITY)),
                        ..Refinements::default()
                    };
                }
                opaque.into()
            }
            _ => self.unrecorded(ty),
        }
    }

    fn configured(&self, name: &SmolStr, value: &Value, spec: Option<&AttributeSchema>) -> Value {
        // From 0.12 on, Terraform plans a deferred data source without asking its provider.
        let keeps_shape = self.schema.as_ref().is_some_and(|schema| schema.framework)
            || (self.mode != Mode::Managed && !self.release.has_flat_attributes());
        let is_nested = spec.map_or(matches!(value, Value::List(_)), |spec| spec.nested.is_some());
        let value = match value {
            _ if is_nested => self.nested(name, value, spec),
            // The SDK stores a collection flat, with no room for an unknown element.
            _ if !keeps_shape && spec.is_some_and(|spec| spec.ty != Type::Any) => collapsed(value),
            _ => value.clone(),
        };
        value.map_unknowns(&|unknown| match &self.status {
            Status::Settled(missing) => Value::opaque(unknown.ty.clone(), missing.clone()),
            _ => Unknown {
                trace: unknown.trace.through(self.hop()),
                refinements: Refinements::default(),
                ..unknown.clone()
            }
            .into(),
        })
    }

    /// Gives each block the fields that it leaves unset.
    fn nested(&self, name: &SmolStr, value: &Value, spec: Option<&AttributeSchema>) -> Value {
        match value {
            Value::Map(blocks)
                if spec.is_some_and(|it| matches!(it.ty, Type::Map(_)))
                    && !self.release.has_flat_attributes() =>
            {
                Value::map(
                    MapKind::Map,
                    blocks.iter().map(|(key, it)| (key.clone(), self.nested(name, it, None))),
                )
            }
            Value::Map(fields) if fields.kind == MapKind::Object => {
                let path = self.path.iter().chain([name]).cloned().collect();
                let arguments = fields.iter().filter(|(_, field)| **field != Value::NULL);
                let arguments = Map::new(MapKind::Object, arguments.map(|(k, v)| (k.clone(), v.clone())));
                Value::Resource(Arc::new(Self { path, arguments, worked_out: Vec::new(), ..self.clone() }))
            }
            Value::List(list) => {
                Value::list(list.kind, list.iter().map(|block| self.nested(name, block, None)))
            }
            Value::Opaque(blocks) => {
                let element = blocks.element.as_ref().map(|block| self.nested(name, block, None));
                Opaque { element, ..Opaque::clone(blocks) }.into()
            }
            _ => value.clone(),
        }
    }

    /// The unknowns among the fields that are not set.
    fn own_unknowns(&self) -> Option<Trace> {
        let is_updated = matches!(&self.status, Status::Stored { updated, .. } if !updated.is_empty());
        match self.awaited("id") {
            Some(trace) if self.path.is_empty() => Some(trace),
            None if !is_updated => None,
            _ => {
                let unset =
                    self.schema()?.fields.iter().filter(|(name, _)| !self.arguments.contains_key(name));
                Trace::join(unset.filter_map(|(name, _)| self.get(name)?.trace()))
            }
        }
    }

    fn stored(&self, value: &Value, spec: Option<&AttributeSchema>) -> Value {
        match (spec, value) {
            _ if self.release.has_flat_attributes() => value.clone(),
            // An attribute of no fixed type is stored beside its type.
            (Some(spec), Value::Map(typed)) if spec.ty == Type::Any && typed.contains_key("type") => {
                typed.get("value").unwrap_or(value).clone()
            }
            (Some(spec), _) => convert(value, &spec.ty).unwrap_or_else(|_| self.unrecorded(spec.ty.clone())),
            (None, _) => value.clone(),
        }
    }

    /// An attribute as it may be shown: with the text of its argument, and no secret.
    fn presentable(&self, name: &str, value: Value, spec: Option<&AttributeSchema>) -> Value {
        let Some(texts) = &self.texts else { return value };
        let argument = self.arguments.get(name);
        if matches!(self.status, Status::Stored { .. }) && secret::may_be_stored_secret(name, spec, argument)
        {
            return secret::concealed(&value);
        }
        argument.inspect(|argument| texts.carry(argument, &value));
        secret::by_schema(&value, spec)
    }

    /// 0.11 holds every scalar as text, and the provider spells a boolean as a word.
    fn as_legacy(value: &Value, spec: Option<&AttributeSchema>) -> Value {
        if let Value::Opaque(opaque) = value
            && opaque.ty.is_primitive()
        {
            return Opaque { ty: Type::String, ..Opaque::clone(opaque) }.into();
        }
        let value = legacy::as_variable(value);
        let is_boolean = spec.is_some_and(|spec| spec.ty == Type::Bool);
        let flag = value.as_str().filter(|_| is_boolean).and_then(|text| parse_bool(text));
        flag.map_or(value, |flag| flag.to_string().into())
    }
}

impl Attributes for Instance {
    fn get(&self, name: &str) -> Option<Value> {
        let spec = self.schema().and_then(|schema| schema.field(name));
        let worked_out = self.worked_out.iter().find(|(known, _)| *known == name);
        let value = match (worked_out, &self.status, self.arguments.get_key_value(name)) {
            // What a provider computes has no mark, but `eval` must still not show it.
            (Some((_, value)), ..) if self.texts.is_none() => without_marks(value),
            (Some((_, value)), ..) => value.clone(),
            _ if spec.is_some_and(|it| it.write_only) => Value::NULL,
            (.., None) if let Some(value) = spec.and_then(|spec| self.recomputed(name, spec)) => value,
            (_, Status::Stored { attributes, updated }, argument)
                if self.path.is_empty()
                    && let Some(value) = attributes.get(name)
                    && !updated.iter().any(|argument| argument == name) =>
            {
                let stored = self.stored(value, spec);
                argument.map_or_else(|| stored.clone(), |(_, it)| stored.marked_like(it))
            }
            (_, _, Some((name, value))) => self.configured(name, value, spec),
            _ => self.unset(name, spec)?,
        };
        let value = self.presentable(name, value, spec);
        Some(match value {
            _ if self.release.has_flat_attributes() => Self::as_legacy(&value, spec),
            // With no schema we cannot tell a list from a set, which `for_each` would take.
            Value::List(list) if spec.is_none() && !list.is_empty() => {
                let mut either = Opaque::new(Type::Any, MissingInput::Provider(self.object));
                either.refinements.range = Some((list.len() as f64, list.len() as f64));
                Opaque { element: Value::any_of(&either, list.iter()), ..either }.into()
            }
            _ => value.marked(Marks {
                sensitive: spec.is_some_and(|spec| spec.sensitive)
                    && self.release.marks_sensitive_attributes(),
                ephemeral: self.mode == Mode::Ephemeral,
            }),
        })
    }

    fn expand(&self) -> Value {
        let Some(schema) = self.schema() else {
            let element = self.trace().map(|trace| Value::unknown(Type::Any, trace));
            let missing = match &self.status {
                Status::Settled(missing) => missing.clone(),
                _ => MissingInput::Provider(self.object),
            };
            return Opaque { element, ..Opaque::new(Type::Any, missing) }.into();
        };
        let attributes = schema.fields.iter().filter_map(|(name, _)| Some((name.clone(), self.get(name)?)));
        Value::map(MapKind::Object, attributes)
    }

    fn trace(&self) -> Option<Trace> {
        if matches!(self.status, Status::Settled(_)) {
            return None;
        }
        let own = self.own_unknowns();
        let given = Trace::join(self.arguments.values().filter_map(Value::trace));
        Trace::join(own.into_iter().chain(given.map(|trace| trace.through(self.hop()))))
    }

    fn contents(&self) -> Contents {
        let unknown = match self.status {
            Status::Settled(_) => false,
            Status::Pending { .. } | Status::Deferred(_) if self.path.is_empty() => true,
            _ => self.arguments.contents().unknown || self.own_unknowns().is_some(),
        };
        Contents { unknown, opaque: true, ..Contents::SCALAR }
    }
}
