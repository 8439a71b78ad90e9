use smol_str::SmolStr;

use crate::{
    eval::legacy::{
        kind::Kind,
        operators::opaque_from,
        stop::{OpResult, Stop, allow_size, require},
    },
    load::Files,
    value::{ListKind, Map, MapKind, Number, Opaque, Value},
};

/// The arguments of a function. Each way to read one stops with [`Stop::Opaque`] where it is opaque.
pub(super) struct Call<'a> {
    pub(super) name: &'static str,
    pub(super) arguments: &'a [Value],
    pub(super) files: &'a Files,
}

impl<'a> Call<'a> {
    pub(super) fn value(&self, at: usize) -> OpResult<&'a Value> {
        self.arguments.get(at).ok_or(Stop::Invalid("this call has too few arguments"))
    }

    /// The arguments from `at` on.
    pub(super) fn rest(&self, at: usize) -> &'a [Value] {
        self.arguments.get(at..).unwrap_or_default()
    }

    pub(super) fn text(&self, at: usize) -> OpResult<&'a str> {
        text_of(self.value(at)?).map(SmolStr::as_str)
    }

    pub(super) fn integer(&self, at: usize) -> OpResult<i64> {
        match self.value(at)? {
            Value::Number(Number::Integer(integer)) => Ok(*integer),
            _ => Err(Stop::Opaque),
        }
    }

    pub(super) fn float(&self, at: usize) -> OpResult<f64> {
        match self.value(at)? {
            Value::Number(number) => Ok(number.as_float()),
            _ => Err(Stop::Opaque),
        }
    }

    pub(super) fn list(&self, at: usize) -> OpResult<&'a [Value]> {
        match self.value(at)? {
            Value::List(list) => Ok(list),
            _ => Err(Stop::Opaque),
        }
    }

    /// A list that must hold only strings, of which some may be opaque.
    pub(super) fn strings(&self, at: usize) -> OpResult<&'a [Value]> {
        let list = self.list(at)?;
        require_strings(list)?;
        Ok(list)
    }

    pub(super) fn map(&self, at: usize) -> OpResult<&'a Map> {
        match self.value(at)? {
            Value::Map(map) => Ok(map),
            _ => Err(Stop::Opaque),
        }
    }

    /// To be asked before a result is built that holds all of the arguments.
    pub(super) fn allow_total_size(&self) -> OpResult<()> {
        allow_size(self.arguments.iter().map(|argument| argument.contents().size).sum())
    }

    pub(super) fn opaque(&self, kind: Kind) -> Opaque {
        opaque_from(kind.ty(), self.arguments, self.name)
    }
}

pub(super) fn text_of(value: &Value) -> OpResult<&SmolStr> {
    value.as_str().ok_or(Stop::Opaque)
}

pub(super) fn require_strings<'a>(elements: impl IntoIterator<Item = &'a Value>) -> OpResult<()> {
    let is_flat = elements.into_iter().all(|element| Kind::of(element).may_be(Kind::String));
    require(is_flat, "this function takes only elements that are strings, not lists or maps")
}

pub(super) fn new_list(elements: impl IntoIterator<Item = Value>) -> Value {
    Value::list(ListKind::Tuple, elements)
}

pub(super) fn new_map(entries: impl IntoIterator<Item = (SmolStr, Value)>) -> Value {
    Value::map(MapKind::Object, entries)
}

/// Go's strings hold any bytes and ours only UTF-8, so other text is opaque.
pub(super) fn new_text(bytes: &[u8]) -> OpResult {
    str::from_utf8(bytes).map(Value::from).map_err(|_| Stop::Opaque)
}
