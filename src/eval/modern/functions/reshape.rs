//! Functions that put all the elements of lists into another arrangement.

use super::{
    call::Call,
    members::{
        as_unknown_list, extent, harmonized, members, new_list, opaque_of, open_length, spelled_out,
        total_extent,
    },
    signature::{ANY, Function, LIST, NUMBER, ORDERED, Parameter, Returns, SEQUENCE, function},
};
use crate::{
    eval::stop::{OpResult, Stop, allow_size},
    release::Release,
    value::{Contents, ListKind, Marks, Trace, Type, Value, convert::unify},
};

const PART: Parameter = ORDERED.or_partial().with_inner_marks();
const ELEMENT: Parameter = ANY.or_unknown().or_null();

pub(super) const FUNCTIONS: &[Function] = &[
    function("concat", &[PART], Returns::Of(concatenated), concat).then_any(PART),
    function("flatten", &[SEQUENCE.or_partial().with_inner_marks()], Returns::Any, flatten),
    function("reverse", &[SEQUENCE.or_partial().with_inner_marks()], Returns::Of(reversed), reverse),
    function("chunklist", &[LIST.or_partial().with_inner_marks(), NUMBER], Returns::Of(chunked), chunklist),
    function("list", &[ELEMENT], Returns::Any, |call| Ok(new_list(harmonized(call.arguments.clone())?)))
        .then_any(ELEMENT),
];

fn concatenated(call: &Call) -> Type {
    let types: Vec<Type> = call.arguments.iter().map(Value::ty).collect();
    if types.iter().all(|ty| matches!(ty, Type::List(_))) {
        return unify(&types).unwrap_or_default();
    }
    let mut all = Vec::new();
    for (value, ty) in call.arguments.iter().zip(&types) {
        match (value, ty) {
            (Value::List(list), _) => all.extend(list.iter().map(Value::ty)),
            (_, Type::Tuple(types)) => all.extend(types.iter().cloned()),
            _ => return Type::Any,
        }
    }
    Type::Tuple(all.into())
}

fn concat(call: &Call) -> OpResult {
    allow_size(Contents::of(&call.arguments).size)?;
    let all: Vec<Value> = call.arguments.iter().flat_map(members).collect();
    let is = |kind| move |value: &Value| matches!(value, Value::List(list) if list.kind == kind);
    if call.arguments.iter().any(|value| matches!(value, Value::Opaque(_))) {
        // Between lists, Terraform may convert the elements, so that those at hand are no longer certain.
        let all = if call.arguments.iter().any(is(ListKind::Tuple)) {
            all
        } else {
            harmonized(all.clone()).unwrap_or(all)
        };
        return Ok(opaque_of(call, Type::list(Type::Any), &all, total_extent(&call.arguments)).into());
    }
    let shared =
        call.arguments.iter().all(is(ListKind::List)).then(|| harmonized(all.clone()).ok()).flatten();
    Ok(shared.map_or_else(|| Value::list(ListKind::Tuple, all), new_list))
}

fn flatten(call: &Call) -> OpResult {
    let mut flat = Flat::default();
    flat.add(call.value(0), call.release);
    let result = match Trace::join(flat.awaited) {
        Some(trace) => call.unknown(&trace),
        None if flat.is_open => {
            opaque_of(call, Type::list(Type::Any), &flat.elements, (flat.certain as f64, f64::INFINITY))
                .into()
        }
        None => Value::list(ListKind::Tuple, flat.elements),
    };
    Ok(result.marked(flat.marks))
}

#[derive(Default)]
struct Flat {
    elements: Vec<Value>,
    /// How many of them are certainly there.
    certain: usize,
    /// Whether an opaque list has put in an unsure number of them.
    is_open: bool,
    awaited: Vec<Trace>,
    marks: Marks,
}

impl Flat {
    fn add(&mut self, value: &Value, release: Release) {
        let (plain, marked) = value.unmarked();
        let plain = spelled_out(plain.clone());
        self.awaited.extend(open_length(&plain, release));
        match &plain {
            Value::List(list) => list.iter().for_each(|element| self.add(element, release)),
            Value::Unknown(unknown)
                if let Some(trace) = as_unknown_list(unknown, release.expects_untyped_lists())
                    && !(marked.any() && unknown.ty == Type::Any) =>
            {
                self.awaited.push(trace);
            }
            // It may be a list or not, and whatever it holds may end up at any depth.
            Value::Opaque(opaque) if opaque.ty == Type::Any => {
                self.is_open = true;
                self.elements.push(opaque.like(Type::Any).into());
                if let Some(element) = opaque.element() {
                    self.add_unsure(&element.only_if(opaque), false, release);
                }
            }
            Value::Opaque(opaque) if opaque.ty.is_sequence() => {
                self.add_unsure(&opaque.representative(), extent(&plain).0 >= 1.0, release);
            }
            _ => {
                self.certain += 1;
                return self.elements.push(value.clone());
            }
        }
        self.marks |= marked;
    }

    fn add_unsure(&mut self, element: &Value, is_there: bool, release: Release) {
        let certain = self.certain;
        self.is_open = true;
        self.add(element, release);
        if !is_there {
            self.certain = certain;
        }
    }
}

fn reversed(call: &Call) -> Type {
    match call.value(0).ty() {
        Type::Tuple(types) => Type::Tuple(types.iter().rev().cloned().collect()),
        Type::Any => Type::Any,
        ty => Type::list(ty.element()),
    }
}

fn reverse(call: &Call) -> OpResult {
    match call.value(0) {
        Value::List(list) => {
            let kind = if list.kind == ListKind::Tuple { ListKind::Tuple } else { ListKind::List };
            Ok(Value::list(kind, list.iter().rev().cloned()))
        }
        list => Ok(opaque_of(call, Type::list(list.ty().element()), &members(list), extent(list)).into()),
    }
}

fn chunked(call: &Call) -> Type {
    Type::list(call.value(0).ty())
}

fn chunklist(call: &Call) -> OpResult {
    let whole = call.value(0);
    match (whole, call.integer(1)) {
        (_, Ok(..0)) => Err(Stop::Invalid("the size of a chunk cannot be negative")),
        (_, Err(Stop::Invalid(why))) => Err(Stop::Invalid(why)),
        (Value::List(list), Ok(size)) => {
            let size = if size == 0 { usize::MAX } else { size as usize };
            Ok(new_list(list.chunks(size).map(|chunk| new_list(chunk.iter().cloned()))))
        }
        _ => {
            let (least, most) = extent(whole);
            let chunk = opaque_of(call, whole.ty(), &members(whole), (1.0, most.max(1.0)));
            Ok(opaque_of(call, call.result_type(), &[chunk.into()], (least.min(1.0), most)).into())
        }
    }
}
