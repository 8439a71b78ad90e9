//! The shape of what a function gives on 0.12.

use crate::{
    eval::legacy::{Kind, signature},
    migrate::{
        code::Code,
        shape::{Shape, Traits},
    },
};

pub(super) fn shape(function: &str, arguments: &[Code]) -> Shape {
    let all = || arguments.iter().fold(Shape::default(), |all, argument| all.or(&argument.shape));
    let traits = arguments.iter().fold(Traits::empty(), |all, argument| all | argument.shape.all_traits());
    let inherited = traits & Traits::INHERITED;
    let text = || Shape::from(Traits::STRING | Traits::EMPTY | inherited);
    let list = |elements| Shape::list(elements).with(Traits::EMPTY | (all().traits & Traits::UNORDERED));
    let only_if_all = |shape: Shape| {
        let may_be_empty = arguments.iter().all(|argument| argument.shape.has(Traits::EMPTY));
        if may_be_empty { shape } else { shape.without(Traits::EMPTY | Traits::BLANK) }
    };
    match (function, arguments) {
        ("element", [list, ..]) => list.shape.member().scalar(),
        ("lookup", [map, key, default @ ..]) => {
            let found = map.shape.entry(key.literal.as_deref());
            default.iter().fold(found, |found, default| found.or(&default.shape)).scalar()
        }
        ("coalesce", _) => only_if_all(all().scalar().with(Traits::EMPTY)),
        ("concat" | "coalescelist", _) => only_if_all(list(all().member())),
        ("slice" | "matchkeys", [first, ..]) => list(first.shape.member()),
        ("chunklist", [first, ..]) => Shape::list(Shape::list(first.shape.member())),
        ("flatten", _) => list(all().leaves()),
        ("values", _) => list(all().member().scalar()),
        ("merge", _) => {
            let others = if all().has(Traits::UNKNOWN) { Shape::unknown() } else { Shape::default() };
            Shape { entries: all().entries, ..Shape::default() }.or(&Shape::map_of(others))
        }
        ("zipmap", [_, values]) => Shape::map_of(values.shape.member()),
        ("transpose", _) => Shape::map_of(Shape::list(text())),
        ("sort" | "keys", _) => Shape::list(text()).with(Traits::EMPTY),
        ("split", _) => Shape::list(text()),
        ("compact" | "distinct" | "formatlist", _) => list(text()),
        ("timestamp" | "uuid", _) => (Traits::STRING | Traits::VOLATILE).into(),
        ("file", _) => Shape::unseen_string(),
        (
            "md5" | "sha1" | "sha256" | "sha512" | "base64sha256" | "base64sha512" | "cidrhost"
            | "cidrsubnet",
            _,
        ) => (Traits::STRING | (inherited & (Traits::VOLATILE | Traits::MOVED_PATH))).into(),
        ("format", [format, ..]) if format.literal.as_ref().is_some_and(|it| has_own_text(it)) => {
            text().without(Traits::EMPTY)
        }
        ("length" | "index", _) => (Traits::NUMBER | (inherited & Traits::VOLATILE)).into(),
        ("log", _) => (Traits::NUMBER | Traits::FRACTION).into(),
        _ => {
            let number = Traits::NUMBER | (traits & (Traits::VOLATILE | Traits::NEGATIVE));
            match signature(function).map(|signature| signature.result) {
                Some(Kind::String) => text(),
                Some(Kind::Integer) => number.into(),
                Some(Kind::Float) => (number | (traits & Traits::FRACTION)).into(),
                Some(Kind::Bool) => Traits::BOOL.into(),
                _ => later(function, &text()),
            }
        }
    }
}

/// Whether a format prints anything besides its values.
fn has_own_text(format: &str) -> bool {
    let mut pieces = format.split('%');
    let is_more_than_verb = |piece: &str| piece.trim_start_matches(|it: char| !it.is_alphabetic()).len() > 1;
    pieces.next().is_some_and(|first| !first.is_empty()) || pieces.any(is_more_than_verb)
}

/// Of the functions that an earlier run may have written into a module.
fn later(function: &str, text: &Shape) -> Shape {
    match function {
        "abspath" | "filebase64" | "tostring" => text.clone(),
        "tobool" => Traits::BOOL.into(),
        "tonumber" => Traits::NUMBER.into(),
        "tolist" => Shape::list(Shape::unknown()).with(Traits::EMPTY),
        _ => Shape::unknown(),
    }
}
