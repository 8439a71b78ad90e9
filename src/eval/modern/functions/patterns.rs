//! Functions on regular expressions.

use regex::{Captures, Regex};

use super::{
    call::Call,
    members::new_list,
    signature::{Function, Returns, STRING, function},
};
use crate::{
    eval::{
        go::pattern::compiled,
        stop::{OpResult, Stop, allow_size, require},
    },
    value::{ListKind, MapKind, Type, Value},
};

pub(super) const FUNCTIONS: &[Function] = &[
    function("regex", &[STRING, STRING], Returns::Of(match_type), regex),
    function("regexall", &[STRING, STRING], Returns::Of(|call| Type::list(match_type(call))), regexall),
];

fn match_type(call: &Call) -> Type {
    pattern(call).map_or(Type::Any, |regex| shaped(&regex, |_| "".into()).ty())
}

fn regex(call: &Call) -> OpResult {
    let regex = pattern(call)?;
    let captures = regex.captures(call.text(1)?).ok_or(Stop::Invalid("the pattern does not match"))?;
    allow_size(size(&captures))?;
    Ok(found(&regex, &captures))
}

fn regexall(call: &Call) -> OpResult {
    let regex = pattern(call)?;
    let mut total = 0;
    let all = regex.captures_iter(call.text(1)?).map(|captures| {
        total += size(&captures);
        allow_size(total).map(|()| found(&regex, &captures))
    });
    Ok(new_list(all.collect::<OpResult<Vec<_>>>()?))
}

fn pattern(call: &Call) -> OpResult<std::rc::Rc<Regex>> {
    let regex = compiled(call.text(0)?)?;
    let named = regex.capture_names().flatten().count();
    require(
        named == 0 || named == regex.captures_len() - 1,
        "the pattern has groups with and without names",
    )?;
    Ok(regex)
}

fn size(captures: &Captures) -> usize {
    captures.iter().map(|group| 8 + group.map_or(0, |group| group.len())).sum()
}

fn found(regex: &Regex, captures: &Captures) -> Value {
    shaped(regex, |at| captures.get(at).map_or(Value::NULL, |group| group.as_str().into()))
}

/// The whole match where there are no groups, and otherwise the groups by name or in order.
fn shaped(regex: &Regex, group: impl Fn(usize) -> Value) -> Value {
    let mut named =
        regex.capture_names().enumerate().filter_map(|(at, name)| Some((name?.into(), group(at)))).peekable();
    match regex.captures_len() {
        1 => group(0),
        _ if named.peek().is_some() => Value::map(MapKind::Object, named),
        count => Value::list(ListKind::Tuple, (1..count).map(&group)),
    }
}
