//! `csvdecode`.

use itertools::Itertools;

use super::{
    call::Call,
    members::new_list,
    signature::{Function, Returns, STRING, function},
};
use crate::{
    eval::stop::{OpResult, Stop, allow_size, require},
    value::{MapKind, Value},
};

pub(super) const FUNCTIONS: &[Function] = &[function("csvdecode", &[STRING], Returns::Any, csvdecode)];

fn csvdecode(call: &Call) -> OpResult {
    // The crate drops a byte order mark at the very start, which Go keeps.
    let text = format!("\n{}", call.text(0)?.replace("\r\n", "\n"));
    let text = text.strip_suffix('\r').unwrap_or(&text);
    require(has_proper_quotes(text), "a quote in the CSV text does not enclose a whole field")?;
    let mut reader =
        csv::ReaderBuilder::new().terminator(csv::Terminator::Any(b'\n')).from_reader(text.as_bytes());
    let names = reader.headers().map_err(|_| Stop::Opaque)?.clone();
    require(!names.is_empty(), "the CSV text has no header")?;
    require(names.iter().all_unique(), "two columns have the same name")?;
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record.map_err(|_| Stop::Invalid("a row does not have as many fields as the header"))?;
        allow_size(rows.len().saturating_mul(8 * names.len() + names.as_slice().len()))?;
        rows.push(Value::map(
            MapKind::Object,
            names.iter().map(Into::into).zip(record.iter().map(Value::from)),
        ));
    }
    Ok(new_list(rows))
}

/// The crate makes the best of a stray quote, where Go refuses it.
fn has_proper_quotes(text: &str) -> bool {
    let pieces = text.split('"').collect_vec();
    let is_proper = |(at, outside): (usize, &&str)| {
        let (is_first, is_last) = (at == 0, at + 1 == pieces.len());
        let follows_field = is_first || outside.starts_with([',', '\n']);
        outside.is_empty() || (follows_field && (is_last || outside.ends_with([',', '\n'])))
    };
    !pieces.len().is_multiple_of(2) && pieces.iter().enumerate().step_by(2).all(is_proper)
}
