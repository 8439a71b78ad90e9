//! `format` and `formatlist`.

mod directive;

use itertools::Itertools;

use self::directive::Directive;
use super::{
    call::{Call, FILLED},
    members::{as_unknown_list, extent, is_filled, new_list, opaque_of, open_length, spelled_out},
    signature::{ANY, Function, Parameter, Returns, STRING, function},
};
use crate::{
    eval::{
        modern::{
            refine::{not_null, refined},
            template::safe_prefix,
        },
        stop::{OpResult, Stop, allow_size, require},
    },
    syntax::text::normalized,
    value::{Opaque, Refinements, Trace, Type, Value},
};

const OPERAND: Parameter = ANY.or_unknown().or_null();

pub(super) const FUNCTIONS: &[Function] = &[
    function("format", &[STRING], Returns::String, format).then_any(OPERAND),
    function("formatlist", &[STRING], Returns::Strings, formatlist).then_any(OPERAND),
];

fn format(call: &Call) -> OpResult {
    let operands = call.arguments.get(1..).unwrap_or_default();
    let Some(trace) = Trace::join(operands.iter().filter_map(Value::trace)) else {
        return print(call, operands);
    };
    let has_no_type = |operand: &Value| matches!(operand, Value::Unknown(unknown) if unknown.ty == Type::Any);
    if call.release.format_needs_types() && operands.iter().any(has_no_type) {
        return Ok(Value::unknown(Type::Any, trace));
    }
    let before = call.text(0).ok().and_then(|text| text.split_once('%')).map_or("", |(before, _)| before);
    Ok(call.unknown_with(trace, Refinements { prefix: safe_prefix(before).into(), ..not_null(None) }))
}

fn formatlist(call: &Call) -> OpResult {
    let operands = call.arguments.iter().skip(1).cloned().map(spelled_out).collect_vec();
    let awaited = operands.iter().filter_map(|operand| match operand {
        Value::Unknown(unknown) => as_unknown_list(unknown, call.release.formatlist_expects_untyped_lists()),
        _ => open_length(operand, call.release),
    });
    if let Some(trace) = Trace::join(awaited) {
        return Ok(call.unknown(&trace));
    }
    let may_be_list = |opaque: &Opaque| opaque.ty.is_sequence() || opaque.ty == Type::Any;
    let row = |at: usize| {
        let part = |operand: &Value| match operand {
            Value::List(list) => list.get(at).cloned().unwrap_or(Value::NULL),
            Value::Opaque(list) if may_be_list(list) => list.picked(),
            _ => operand.clone(),
        };
        let row = operands.iter().map(part).collect_vec();
        match Trace::join(row.iter().filter_map(Value::trace)) {
            Some(trace) => Ok(refined(call.release, Type::String, trace, not_null(None))),
            None => print(call, &row),
        }
    };
    let mut lengths =
        operands.iter().filter_map(|each| if let Value::List(list) = each { Some(list.len()) } else { None });
    let length = lengths.next();
    require(lengths.all(|other| Some(other) == length), "the lists differ in length")?;
    let hidden = operands.iter().find(|each| matches!(each, Value::Opaque(opaque) if may_be_list(opaque)));
    if let (None, Some(list)) = (length, hidden) {
        let range = if list.ty() == Type::Any { (0.0, f64::INFINITY) } else { extent(list) };
        // There may be no element, and then nothing can fail.
        let each = row(0).map_err(|stop| if matches!(stop, Stop::Limit) { stop } else { Stop::Opaque })?;
        return Ok(opaque_of(call, call.result_type(), &[each], range).into());
    }
    let mut size = 0;
    let rows = (0..length.unwrap_or(1)).map(|at| {
        let text = row(at)?;
        size += text.contents().size;
        allow_size(size).map(|()| text)
    });
    Ok(new_list(rows.collect::<OpResult<Vec<_>>>()?))
}

/// No operand holds an unknown.
fn print(call: &Call, operands: &[Value]) -> OpResult {
    let opaque = |refinements| {
        let reason = Opaque::derived(Type::String, operands.iter().chain([call.value(0)]));
        Value::from(Opaque { ty: Type::String, refinements, ..reason.unwrap_or_else(|| call.reason()) })
    };
    let Ok(mut rest) = call.text(0) else { return Ok(opaque(not_null(None))) };
    let mut text = String::with_capacity(rest.len() + 32);
    let (mut next, mut used) = (0, 0);
    let (mut first_hole, mut has_filled_hole) = (None, false);
    while let Some((before, after)) = rest.split_once('%') {
        text.push_str(before);
        if let Some(after) = after.strip_prefix('%') {
            text.push('%');
            rest = after;
            continue;
        }
        let directive;
        (directive, rest) = Directive::parse(after)?;
        let at = directive.operand.unwrap_or(next);
        let operand =
            operands.get(at).ok_or(Stop::Invalid("the format needs more arguments than there are"))?;
        (next, used) = (at + 1, used.max(at + 1));
        match directive.print(operand, call.release) {
            Err(Stop::Opaque) => {
                first_hole.get_or_insert(text.len());
                has_filled_hole |= is_filled(operand) && operand.ty() == Type::String;
            }
            printed => text.push_str(&printed?),
        }
        allow_size(text.len())?;
    }
    text.push_str(rest);
    require(used == operands.len(), "there are more arguments than the format uses")?;
    let Some(hole) = first_hole else { return Ok(normalized(&text).into()) };
    let range = (has_filled_hole || !text.is_empty()).then_some(FILLED);
    text.truncate(hole);
    Ok(opaque(Refinements { prefix: safe_prefix(&text).into(), ..not_null(range) }))
}
