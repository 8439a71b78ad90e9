//! The scope and the printed form that all tests of expressions and functions share.

mod console;
mod templates;
mod undetermined;

use std::{path::Path, sync::Arc};

use itertools::Itertools;

pub(super) use self::console::check_recorded;
use super::*;
use crate::{
    load::Files,
    syntax::modern::parse_expression,
    value::{Attributes, Cause, Contents, MapKind, MissingInput, Trace},
};

/// `var.s`, `n`, `b`, `l`, `z`, `t`, `m`, `o` and `any` are unknown, and the same under `unset` are opaque.
/// `pending.x` is a resource, and `pending.many` an opaque number of them.
pub(super) struct Names {
    release: Release,
    files: Files,
}

fn fixtures() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/console")
}

pub(super) fn unknown(name: &str, ty: Type) -> Value {
    Value::unknown(ty, Trace::new(Cause::Function { name: name.into(), span: Span::default() }))
}

impl Names {
    fn new(release: Release) -> Self {
        Self::in_folder("expressions", release)
    }

    pub(super) fn in_folder(name: &str, release: Release) -> Self {
        Self { release, files: Files { root: fixtures().join(name), ..Files::default() } }
    }
}

impl Scope for Names {
    fn release(&self) -> Release {
        self.release
    }

    fn files(&self) -> &Files {
        &self.files
    }

    fn resolve<'a>(&self, reference: &'a Reference, span: Span) -> EvalResult<(Value, &'a [Step])> {
        let name = reference.steps.first().and_then(Step::attribute).map_or("", SmolStr::as_str);
        let ty = match name {
            "s" => Type::String,
            "n" => Type::Number,
            "b" => Type::Bool,
            "l" => Type::list(Type::String),
            "z" => Type::set(Type::String),
            "t" => Type::Tuple([Type::String, Type::Number].into()),
            "m" => Type::map(Type::String),
            "o" => Type::object([("a".into(), Type::String)]),
            _ => Type::Any,
        };
        let unset = |ty| Opaque::new(ty, MissingInput::Variable(name.into()));
        let resource = || Value::Resource(Arc::new(Pending));
        let value = match (reference.root.as_str(), name) {
            ("var", _) => unknown(name, ty),
            ("unset", _) => unset(ty).into(),
            ("applied", _) => Value::opaque(ty, MissingInput::Applied),
            ("pending", "many") => {
                Opaque { element: Some(resource()), ..unset(Type::list(Type::Any)) }.into()
            }
            ("pending", _) => resource(),
            ("failed", _) => return Err(EvalError::new(span, EvalErrorKind::Upstream)),
            _ => return Err(EvalError::invalid(span, "undeclared")),
        };
        Ok((value, &reference.steps[1..]))
    }
}

#[derive(Debug)]
struct Pending;

impl Attributes for Pending {
    fn get(&self, name: &str) -> Option<Value> {
        match name {
            "id" => Some(unknown("id", Type::String)),
            "name" => Some("web".into()),
            _ => None,
        }
    }

    fn expand(&self) -> Value {
        Value::map(MapKind::Object, ["id", "name"].map(|name| (name.into(), self.get(name).unwrap())))
    }

    fn trace(&self) -> Option<Trace> {
        self.expand().trace()
    }

    fn contents(&self) -> Contents {
        self.expand().contents()
    }
}

pub(super) fn parse(text: &str) -> Option<Expr> {
    parse_expression(text, &|range| Span::new(crate::source::FileId::default(), range)).ok()
}

pub(super) fn run(text: &str) -> EvalResult {
    evaluate(&parse(text).expect(text), &Names::new(Release::V1))
}

/// JSON, with the causes of an unknown in angle brackets: `?` marks one that is in doubt.
pub(super) fn show(value: &Value) -> String {
    match value {
        Value::Null(_) => "null".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => serde_json::to_string(text.as_str()).unwrap(),
        Value::List(list) => format!("[{}]", list.iter().map(show).join(",")),
        Value::Map(map) => {
            format!("{{{}}}", map.iter().map(|(key, value)| format!("{key:?}:{}", show(value))).join(","))
        }
        Value::Resource(resource) => show(&resource.expand()),
        Value::Opaque(opaque) => {
            opaque.element().map_or("opaque".into(), |element| format!("each {}", show(&element)))
        }
        Value::Unknown(unknown) => {
            let causes = unknown.trace.routes().into_iter().map(|route| match route.cause {
                Cause::Function { name, .. } => {
                    format!("{name}{}", if route.certainty.is_certain() { "" } else { "?" })
                }
                Cause::Attribute { .. } => unreachable!(),
            });
            format!("<{}>", causes.unique().join(" "))
        }
        Value::Marked(_, inner) => format!("sensitive {}", show(inner)),
    }
}

pub(super) fn check(rows: &[(&str, &str)]) {
    let wrong = rows.iter().filter_map(|(text, expected)| {
        let found = run(text).map_or("error".into(), |value| show(&value));
        (found != *expected).then(|| format!("{text}: {found}, not {expected}"))
    });
    assert_none(wrong);
}

pub(super) fn assert_none(mut complaints: impl Iterator<Item = String>) {
    let complaints = complaints.join("\n");
    assert!(complaints.is_empty(), "\n{complaints}");
}

#[test]
fn growth_is_limited_even_in_an_attempt() {
    let doubled = (0..40).fold("[1]".to_owned(), |inner, _| format!("[for x in {inner} : [x, x]]"));
    let check = move || {
        assert!(matches!(*run(&format!("try({doubled}, 1)")).unwrap_err().kind, EvalErrorKind::Limit(_)));
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn type_constraints() {
    let read = |text| type_constraint(&parse(text).unwrap(), &Names::new(Release::V1));
    for (text, expected) in [
        ("map(set(number))", Type::map(Type::set(Type::Number))),
        ("\"list\"", Type::list(Type::Any)),
        ("\"tuple([bool, any])\"", Type::Tuple([Type::Bool, Type::Any].into())),
    ] {
        assert_eq!(read(text).unwrap(), expected);
    }
    for text in [
        "set",
        "list(map)",
        "strin",
        "list(\"string\")",
        "optional(string)",
        "object({ a = optional(number, []) })",
    ] {
        assert!(read(text).is_err(), "{text}");
    }
    let ty = read("object({ a = optional(string), b = optional(object({ c = optional(string, 1) }), {}) })")
        .unwrap();
    assert_eq!(show(&convert::convert(&run("{}").unwrap(), &ty).unwrap()), r#"{"a":null,"b":{"c":"1"}}"#);
}
