use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::State;
use crate::{address::Address, value::Value};

fn read(file: &Json) -> State {
    file.to_string().parse().unwrap()
}

/// Every instance with its attributes. A tainted one ends with `!`.
fn instances(state: &State) -> Json {
    let instances = state.resources.iter().flat_map(|((module, name), instances)| {
        instances.iter().map(|(key, stored)| {
            let address = Address { module: module.clone(), resource: Some((name.clone(), key.clone())) };
            let mark = if stored.tainted { "!" } else { "" };
            (format!("{address}{mark}"), to_json(&Value::Map(stored.attributes.clone())))
        })
    });
    instances.collect()
}

fn to_json(value: &Value) -> Json {
    match value {
        Value::Null(_) => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.to_string().parse().unwrap(),
        Value::String(text) => text.as_str().into(),
        Value::List(list) => list.iter().map(to_json).collect(),
        Value::Map(map) => map.iter().map(|(key, value)| (key.as_str(), to_json(value))).collect(),
        _ => panic!("no state holds {value:?}"),
    }
}

fn nested(flat: &Json) -> Json {
    let resource =
        json!({"mode": "managed", "type": "a", "name": "b", "instances": [{"attributes_flat": flat}]});
    instances(&read(&json!({"version": 4, "resources": [resource]})))["a.b"].take()
}

#[test]
fn version_3() {
    let state = read(&json!({"version": 3, "terraform_version": "0.11.14", "modules": [
        {"path": ["root"], "outputs": {"o": {"value": "x"}}, "resources": {
            "a.one": {"primary": {"id": "1", "attributes": {"l.#": "1", "l.0": "x"}}, "deposed": [{"id": "0"}]},
            "a.many.10": {"primary": {"id": "2", "tainted": true}},
            "a.gone": {"primary": null, "deposed": [{"id": "3"}]},
        }},
        {"path": ["root", "m", "n"], "resources": {"data.a.b.0": {"primary": {"id": "4"}}}},
    ]}));
    assert_eq!(state.outputs.iter().map(|(module, name)| format!("{module}{name}")).collect_vec(), ["o"]);
    let expected = json!({
        "a.one": {"id": "1", "l": ["x"]},
        "a.many[10]!": {"id": "2"},
        "module.m.module.n.data.a.b[0]": {"id": "4"},
    });
    assert_eq!(instances(&state), expected);
    assert_eq!(state.written_by.unwrap(), "0.11.14");
}

#[test]
fn version_4() {
    let attributes = json!({"id": "1", "n": 1.5, "on": true, "none": null, "l": [{"k": -2}]});
    let state = read(&json!({"version": 4, "outputs": {"o": {"value": 1}}, "resources": [
        {"mode": "managed", "type": "a", "name": "b", "instances": [
            {"index_key": 0, "attributes": attributes},
            {"index_key": 0, "deposed": "00000001", "attributes": {"id": "old"}},
            {"index_key": 1, "status": "tainted", "attributes": {}},
        ]},
        {"module": r#"module.m["k.\"x"].module.n[2]"#, "mode": "data", "type": "a", "name": "b",
         "provider": r#"provider["registry.opentofu.org/hashicorp/a"]"#,
         "instances": [{"index_key": "0", "attributes": {}}]},
        {"mode": "managed", "type": "a", "name": "none", "instances": []},
    ]}));
    let expected =
        json!({"a.b[0]": attributes, "a.b[1]!": {}, r#"module.m["k.\"x"].module.n[2].data.a.b["0"]"#: {}});
    assert_eq!(instances(&state), expected);
    assert!(state.by_opentofu);
    assert_eq!(state.resources.len(), 3);
}

#[test]
fn flat_attributes_nest_again() {
    for (flat, expected) in [
        (json!({"l.#": "3", "l.10": "c", "l.2": "b", "l.0": "a"}), json!(["a", "b", "c"])),
        (json!({"l.#": "0", "l.0": "stale"}), json!([])),
        (json!({"l.%": "2", "l.k8s.io/role": "a", "l.0": "b"}), json!({"k8s.io/role": "a", "0": "b"})),
        (json!({"l.#": "1", "l.Name": "before 0.7"}), json!({"Name": "before 0.7"})),
        (json!({"l.%": "1", "l.k.#": "1", "l.k.0": "a"}), json!({"k": ["a"]})),
        (
            json!({"l.#": "1", "l.2541437006.port": "80", "l.2541437006.ids.#": "1", "l.2541437006.ids.~7": "a"}),
            json!([{"port": "80", "ids": ["a"]}]),
        ),
    ] {
        assert_eq!(nested(&flat)["l"], expected, "{flat}");
    }
}

#[test]
fn a_name_with_endless_dots_fits_the_stack() {
    let name = std::iter::repeat_n("a", 10_000).join(".");
    assert!(nested(&json!({name: "x"}))["a"]["a"].is_object());
}

#[test]
fn what_is_no_state_says_why_without_quoting_it() {
    let deep = format!(r#"{{"resources": [{{"instances": [{{"attributes": {}"#, "[".repeat(100_000));
    for (text, expected) in [
        (" \n", "it is empty"),
        ("{\n  \"version\": 4,", "it is cut off at line 2, column 15"),
        ("Error: secret", "it is not valid JSON at line 1, column 1"),
        (r#"{"version": "secret"}"#, "line 1, column 20 is not what a state holds there"),
        (&deep, "it is nested more than 128 levels deep"),
        (r#"{"format_version": "1.0", "values": {}}"#, "it has no `version`"),
        (r#"{"version": 5}"#, "it has version 5"),
        (r#"{"encrypted_data": "secret", "encryption_version": "v0"}"#, "it is encrypted"),
        (r#"{"version": 3, "backend": {"type": "s3"}, "modules": []}"#, "it only records the backend"),
        (
            r#"{"version": 3, "modules": [{"path": ["root"], "resources": {"secret": {}}}]}"#,
            "the address of its resource number 1 is malformed",
        ),
    ] {
        let message = text.parse::<State>().unwrap_err().to_string();
        assert!(message.starts_with(expected) && !message.contains("secret"), "{message}");
    }
}
