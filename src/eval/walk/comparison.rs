//! What the difference between an argument and the state does to an object.

use smol_str::SmolStr;

use super::spelling;
use crate::{
    eval::go::text::parse_bool,
    provider::{AttributeSchema, Edit, Outcome, Presence, Schema},
    value::{List, ListKind, Map, MapKind, Type, Value, convert::convert},
};

/// Says whether a value that is unknown or opaque counts as a change.
pub(super) type Guess<'a> = &'a dyn Fn(&Value) -> bool;

type Spec<'a> = Option<&'a AttributeSchema>;

pub(super) struct Comparison<'a> {
    pub(super) guess: Guess<'a>,
    pub(super) is_verbatim: bool,
    pub(super) synonyms: &'static [[String; 2]],
}

impl Comparison<'_> {
    /// The arguments that the state has and the configuration leaves out, with what they go back to.
    pub(super) fn implied<'s>(
        schema: &'s Schema,
        given: &'s Map,
        before: &'s Map,
    ) -> impl Iterator<Item = (&'s SmolStr, &'s Value)> {
        let recorded = schema.fields.iter().filter(|(_, spec)| {
            schema.fully_recorded && spec.presence == Presence::Optional && spec.unset.planned.is_none()
        });
        recorded.filter_map(|(name, spec)| {
            // A refresh fills in what a later version of the provider has added.
            before
                .get(name)
                .filter(|it| **it != Value::NULL && given.get(name).is_none_or(|it| *it == Value::NULL))?;
            let is_plain = !spec.unset.varies_with.keys().any(|it| given.contains_key(it));
            is_plain.then(|| (name, spec.unset.default.as_ref().unwrap_or(&Value::NULL)))
        })
    }

    /// `Varies` also stands for a change that no record covers.
    pub(super) fn outcome(&self, now: &Value, before: &Value, spec: Spec) -> Outcome {
        let by_record = |edit| spec.and_then(|it| it.changed.outcome(edit)).unwrap_or(Outcome::Varies);
        let nested = spec.and_then(|it| it.nested.as_ref()).map(|it| &it.schema);
        match (now.unmarked().0, before, spec.zip(nested)) {
            _ if spec.is_some_and(|it| it.write_only) => Outcome::Nothing,
            (Value::Unknown(_) | Value::Opaque(_), ..) if !(self.guess)(now.unmarked().0) => Outcome::Nothing,
            (Value::Unknown(_) | Value::Opaque(_), _, Some((spec, _))) => whatever_changes(spec),
            (Value::List(now), Value::List(before), Some((spec, schema))) => {
                self.blocks(now, before, spec, schema)
            }
            (Value::Map(now), Value::Map(before), Some((spec, schema)))
                if matches!(spec.ty, Type::Object(_)) =>
            {
                self.fields(now, before, schema)
            }
            (now, before, _) if !self.differs(now, before, spec) => Outcome::Nothing,
            (now, before, Some((spec, schema))) if is_empty(before) || is_empty(now) => {
                let (edit, blocks) = if is_empty(before) { (Edit::Add, now) } else { (Edit::Remove, before) };
                let blocks =
                    if let Value::List(list) = blocks { &**list } else { std::slice::from_ref(blocks) };
                blocks
                    .iter()
                    .map(|it| self.whole_block(it, edit, spec, schema))
                    .max()
                    .unwrap_or(Outcome::Nothing)
            }
            (.., Some((spec, _))) => whatever_changes(spec),
            (now, ..) if !now.is_wholly_known() => by_record(Edit::ToUnknown),
            (Value::Opaque(_), ..) if by_record(Edit::Raise) != by_record(Edit::Lower) => Outcome::Varies,
            (now, before, _) => by_record(edit(now, before)),
        }
    }

    fn blocks(&self, now: &List, before: &List, spec: &AttributeSchema, schema: &Schema) -> Outcome {
        let one = |now: &Value, before: &Value| match (now.unmarked().0, before) {
            (Value::Map(now), Value::Map(before)) => self.fields(now, before, schema),
            (now @ (Value::Unknown(_) | Value::Opaque(_)), _) if (self.guess)(now) => whatever_changes(spec),
            _ => Outcome::Nothing,
        };
        let (mut new, mut old): (Vec<_>, Vec<_>) = (now.iter().collect(), before.iter().collect());
        if matches!(spec.ty, Type::Set(_)) {
            // Equal blocks are one element.
            new.retain(|now| before.iter().all(|it| one(now, it) != Outcome::Nothing));
            old.retain(|before| now.iter().all(|it| one(it, before) != Outcome::Nothing));
        }
        // With no record, the provider may have added some.
        if new.len() != old.len() && !spec.changed.is_recorded() {
            return Outcome::Nothing;
        }
        let edited = new.iter().zip(&old).map(|(now, before)| match spec.ty {
            Type::Set(_) => old.iter().map(|it| one(now, it)).min().unwrap_or(Outcome::Nothing),
            _ => one(now, before),
        });
        let added = new.iter().skip(old.len()).map(|it| self.whole_block(it, Edit::Add, spec, schema));
        let removed = old.iter().skip(new.len()).map(|it| self.whole_block(it, Edit::Remove, spec, schema));
        edited.chain(added).chain(removed).max().unwrap_or(Outcome::Nothing)
    }

    /// The record of adding or removing a block is of one that has only its required arguments.
    fn whole_block(&self, block: &Value, edit: Edit, spec: &AttributeSchema, schema: &Schema) -> Outcome {
        let bare = spec.changed.outcome(edit);
        let Value::Map(fields) = block.unmarked().0 else { return bare.unwrap_or(Outcome::Varies) };
        let optional = fields.iter().filter_map(|(name, value)| {
            let field =
                schema.field(name).filter(|it| it.presence == Presence::Optional || edit == Edit::Add)?;
            let unset = field.unset.default.as_ref().unwrap_or(&Value::NULL);
            let (now, before) = if edit == Edit::Add { (value, unset) } else { (unset, value) };
            (field.presence != Presence::Required || bare == Some(Outcome::Nothing))
                .then(|| self.outcome(now, before, Some(field)))
        });
        match bare {
            // What a provider fills in and passes over is no edit.
            Some(Outcome::Nothing) if edit == Edit::Remove => Outcome::Nothing,
            _ => optional.chain([bare.unwrap_or(Outcome::Varies)]).max().unwrap_or(Outcome::Nothing),
        }
    }

    fn fields(&self, now: &Map, before: &Map, schema: &Schema) -> Outcome {
        let given =
            now.iter().filter(|(_, it)| **it != Value::NULL).chain(Self::implied(schema, now, before));
        let each = given.map(|(name, now)| {
            self.outcome(now, before.get(name).unwrap_or(&Value::NULL), schema.field(name))
        });
        each.max().unwrap_or(Outcome::Nothing)
    }

    /// Whether the provider sees a difference, whatever it makes of it.
    pub(super) fn differs(&self, now: &Value, before: &Value, spec: Spec) -> bool {
        let nested = spec.and_then(|spec| spec.nested.as_ref());
        let is_recorded = spec.is_some_and(|spec| spec.changed.is_recorded());
        let is_untyped = is_recorded && spec.is_some_and(|spec| spec.ty == Type::Any);
        match (now.unmarked().0, before) {
            (now, _) if !now.is_wholly_known() || matches!(now, Value::Opaque(_)) => (self.guess)(now),
            (Value::Resource(_), _) => false,
            // An attribute of no fixed type keeps its value exactly.
            (now, before) if is_untyped && (now.ty().is_primitive() || before.ty().is_primitive()) => {
                now != before && !is_same_fraction(now, before)
            }
            (Value::Null(_), before) | (before, Value::Null(_)) if is_untyped => {
                !matches!(before, Value::Null(_))
            }
            // Providers leave some arguments out of the state, secrets above all.
            (now, Value::Null(_)) => {
                !is_empty(now) && is_recorded && (self.is_verbatim || !is_zero(now) || edit_of_zero(spec))
            }
            (Value::Null(_), before) => !is_empty(before) && !is_zero(before),
            (Value::List(now), Value::List(before)) if nested.is_some() && now.len() != before.len() => false,
            (Value::List(list), Value::List(before)) => {
                let same = |now, before| !self.differs(now, before, spec);
                let is_set =
                    list.kind == ListKind::Set || spec.is_none_or(|spec| matches!(spec.ty, Type::Set(_)));
                let is_in_order =
                    list.len() == before.len() && list.iter().zip(before.iter()).all(|(a, b)| same(a, b));
                let is_same_set = || {
                    list.iter().all(|now| before.iter().any(|it| same(now, it)))
                        && before.iter().all(|before| list.iter().any(|it| same(it, before)))
                };
                !(is_in_order || (is_set && is_same_set()))
            }
            (Value::Map(now), Value::Map(before)) => {
                let is_plain_map = spec.is_some_and(|spec| spec.nested.is_none());
                let field = |name: &str| nested.map_or(spec, |nested| nested.schema.field(name));
                let kept = |(_, it): &(&SmolStr, &Value)| self.is_verbatim || **it != Value::NULL;
                (is_plain_map
                    && !now.iter().filter(kept).map(|it| it.0).eq(before.iter().filter(kept).map(|it| it.0)))
                    || now.iter().any(|(name, now)| {
                        self.differs(now, before.get(name).unwrap_or(&Value::NULL), field(name))
                    })
            }
            (now, before) => scalar_text(now).zip(scalar_text(before)).is_some_and(|(one, other)| {
                !self.same_text(&one, &other, spec) && !is_same_fraction(now, before)
            }),
        }
    }

    fn same_text(&self, now: &str, before: &str, spec: Spec) -> bool {
        // Only a boolean argument takes "T" for true.
        let is_boolean = spec.is_some_and(|spec| spec.ty == Type::Bool);
        let flag =
            |text| parse_bool(text).filter(|_| is_boolean || matches!(text, "1" | "true" | "0" | "false"));
        // Users' own keys and values are stored as they are.
        let is_map = spec.is_some_and(|it| matches!(it.ty, Type::Map(_)) && it.changed.is_recorded());
        now == before
            || (flag(now).is_some() && flag(now) == flag(before) && !is_map)
            || if self.is_verbatim || is_map {
                now.contains("-----BEGIN") && spelling::is_digest(before)
            } else {
                self.synonyms.iter().any(|[given, stored]| given == now && stored == before)
                    || spelling::is_stored_as(now, before)
            }
    }
}

/// Terraform works out 1/3 to more digits than we do, or than we read from a state.
fn is_same_fraction(now: &Value, before: &Value) -> bool {
    let rounded =
        |it: &Value| scalar_text(it).filter(|it| it.len() > 15 && it.contains('.'))?.parse::<f64>().ok();
    now.ty() == before.ty()
        && rounded(now)
            .zip(rounded(before))
            .is_some_and(|(a, b)| (a - b).abs() <= a.abs() * 4.0 * f64::EPSILON)
}

/// Whether a collection in `value` is of another kind than the type that a state has written beside it.
pub(super) fn has_other_type(value: &Value, ty: &Value) -> bool {
    let Value::List(parts) = ty else { return false };
    let [Value::String(kind), inner] = &**parts else { return false };
    match (value.unmarked().0, kind.as_str(), inner) {
        (Value::List(list), "tuple", Value::List(types)) if list.kind == ListKind::Tuple => {
            list.iter().zip(types.iter()).any(|(it, ty)| has_other_type(it, ty))
        }
        (Value::Map(map), "object", Value::Map(types)) if map.kind == MapKind::Object => {
            map.iter().any(|(key, it)| types.get(key).is_some_and(|ty| has_other_type(it, ty)))
        }
        (Value::List(list), "list", _) => list.kind != ListKind::List,
        (Value::List(list), "set", _) => list.kind != ListKind::Set,
        (Value::Map(map), "map", _) => map.kind != MapKind::Map,
        (value, ..) => matches!(value, Value::List(_) | Value::Map(_)),
    }
}

/// Whether an unset argument has a value that `false` or `0` differs from.
fn edit_of_zero(spec: Spec) -> bool {
    spec.is_some_and(|it| it.unset.default.as_ref().is_some_and(|it| !is_zero(it)))
}

/// Of blocks that we cannot see into.
fn whatever_changes(spec: &AttributeSchema) -> Outcome {
    let own = [Edit::Add, Edit::Raise, Edit::Remove].map(|edit| spec.changed.outcome(edit));
    let fields = spec
        .nested
        .iter()
        .flat_map(|it| &it.schema.fields)
        .filter(|(_, it)| it.presence != Presence::Computed);
    let all = own.into_iter().flatten().chain(fields.map(|(_, it)| whatever_changes(it)));
    let either = |a: Outcome, b: Outcome| if a == b { a } else { Outcome::Varies };
    all.map(|it| it.max(Outcome::Update)).reduce(either).unwrap_or(Outcome::Varies)
}

fn edit(now: &Value, before: &Value) -> Edit {
    let rank = |value: &Value| match value {
        Value::Bool(flag) => Some(f64::from(*flag)),
        Value::Number(number) => Some(number.as_float()),
        _ => None,
    };
    match rank(now).zip(rank(before)) {
        _ if is_empty(before) => Edit::Add,
        _ if is_empty(now) => Edit::Remove,
        Some((now, before)) if now < before => Edit::Lower,
        _ => Edit::Raise,
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null(_) => true,
        Value::List(list) => list.is_empty(),
        Value::Map(map) => map.is_empty(),
        Value::String(text) => text.is_empty(),
        _ => false,
    }
}

fn is_zero(value: &Value) -> bool {
    matches!(scalar_text(value).as_deref(), Some("0" | "false"))
}

pub(super) fn scalar_text(value: &Value) -> Option<SmolStr> {
    convert(value, &Type::String).ok()?.as_str().cloned()
}
