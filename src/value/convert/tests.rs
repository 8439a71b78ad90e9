use super::*;
use crate::{release::Release, value::MissingInput};

fn tuple(values: impl IntoIterator<Item = Value>) -> Value {
    Value::list(ListKind::Tuple, values)
}

fn opaque() -> Value {
    Value::opaque(Type::String, MissingInput::Applied)
}

#[test]
fn any_elements_take_one_type() {
    let mixed = tuple([1_i64.into(), "a".into(), Value::NULL]);
    assert_eq!(convert(&mixed, &Type::list(Type::Any)), Ok(tuple(["1".into(), "a".into(), Value::NULL])));
    assert!(convert(&tuple([1_i64.into(), true.into()]), &Type::list(Type::Any)).is_err());
}

#[test]
fn optional_attributes_are_filled_and_others_dropped() {
    let field = Field { ty: Type::String, default: Some(80_i64.into()) };
    let ty = Type::Object(std::sync::Arc::new([("port".into(), field)].into()));
    let object = |name: &str, value| Value::map(MapKind::Object, [(name.into(), value)]);
    assert_eq!(convert(&object("other", true.into()), &ty), Ok(object("port", "80".into())));
    assert_eq!(convert(&object("port", Value::NULL), &ty), Ok(object("port", "80".into())));
}

#[test]
fn sets_are_sorted_and_distinct() {
    assert_eq!(set(["b", "a", "b"].map(Value::from)), tuple(["a", "b"].map(Value::from)));
    let Value::Opaque(blurred) = set(["a".into(), "b".into(), opaque()]) else { panic!("not opaque") };
    assert_eq!(blurred.refinements.range, Some((2.0, 3.0)));
    let pairs = set([tuple(["b".into(), opaque()]), tuple(["a".into(), opaque()])]);
    assert!(matches!(pairs, Value::List(list) if list.len() == 2));
}

#[test]
fn equality_uses_types() {
    let empty = Value::list(ListKind::List, []);
    assert_eq!(equals(&empty, &tuple([]), Release::V1), false.into());
    assert_eq!(equals(&opaque(), &1_i64.into(), Release::V1), false.into());
    assert!(matches!(equals(&opaque(), &"a".into(), Release::V1), Value::Opaque(_)));
}

#[test]
fn numbers_that_lose_digits_are_opaque() {
    assert_eq!(parse_number("1.50e2"), Some(150_i64.into()));
    assert_eq!(parse_number("0.1"), Some(0.1.into()));
    assert_eq!(parse_number("nan"), None);
    assert!(matches!(parse_number("123456789012345678901234567890"), Some(Value::Opaque(_))));
}
