use super::{
    bounds::Bounds,
    stop::{OpResult, allow_size},
};
use crate::value::{Opaque, Value};

/// A string being put together from pieces, of which some may be opaque.
#[derive(Default)]
pub(super) struct Text {
    seen: String,
    /// The least length of the opaque pieces, once there is one.
    missing: Option<f64>,
}

impl Text {
    pub(super) fn push_str(&mut self, piece: &str) -> OpResult<()> {
        allow_size(self.seen.len() + piece.len())?;
        self.seen.push_str(piece);
        Ok(())
    }

    pub(super) fn push(&mut self, piece: &Value) -> OpResult<()> {
        if let Value::String(piece) = piece {
            return self.push_str(piece);
        }
        self.push_unseen(Bounds::of_length(piece).least);
        Ok(())
    }

    pub(super) fn push_unseen(&mut self, least_length: f64) {
        *self.missing.get_or_insert(0.0) += least_length;
    }

    pub(super) fn finish(self, opaque: impl FnOnce() -> Opaque) -> Value {
        match self.missing {
            Some(missing) => Bounds::at_least(missing + self.seen.len() as f64).refine(opaque()),
            None => self.seen.into(),
        }
    }
}
