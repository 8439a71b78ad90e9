use super::{BOTH, valid};
use crate::{
    release::Release,
    syntax::{ExprKind, Item},
};

#[test]
fn objects_give_labels_and_any_level_may_be_an_array() {
    let text = r#"{"resource": [{"a_b": {"c": {}, "d": [{"provisioner": [{"file": {}}, {"file": {}}]}]}}]}"#;
    for release in BOTH {
        let resources = valid(release, &[text]).module.resources;
        let found: Vec<_> = resources.iter().map(|it| (it.name.to_string(), it.provisioners.len())).collect();
        assert_eq!(found, [("a_b.c".into(), 0), ("a_b.d".into(), 2)]);
    }
}

#[test]
fn the_place_of_a_string_says_how_to_read_it() {
    let text = r#"{
        "//": "a comment",
        "variable": {"v": {"type": "list(string)", "default": ["${kept}"]}},
        "locals": {"//": "another", "l": "${var.v}"}
    }"#;
    let module = valid(Release::V1, &[text]).module;
    let variable = &module.variables[0];
    assert!(matches!(variable.ty.as_ref().unwrap().kind, ExprKind::Call(_)));
    let ExprKind::List(default) = &variable.default.as_ref().unwrap().kind else { panic!() };
    assert_eq!(default[0].as_str().unwrap(), "${kept}");
    assert!(matches!(&module.locals[..], [local] if local.value.lone_interpolation().is_some()));
}

#[test]
fn dynamic_is_a_block_only_where_it_looks_like_one() {
    for (value, is_block) in [(r#"{"rule": {"for_each": [], "content": {}}}"#, true), (r#"{"a": 1}"#, false)]
    {
        let text = format!(r#"{{"resource": {{"a_b": {{"c": {{"dynamic": {value}}}}}}}}}"#);
        let module = valid(Release::V1, &[&text]).module;
        assert_eq!(matches!(module.resources[0].body.items[0], Item::Block(_)), is_block);
    }
}
