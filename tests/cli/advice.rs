//! Each kind of help, followed as a user would follow it.

use serde_json::Value;

use crate::sandbox::Sandbox;

const NEW: &str = r#"
resource "random_pet" "a" {}
resource "random_pet" "many" { count = 2 }
resource "random_shuffle" "zones" { input = ["a", "b"] }
variable "on" { default = true }
"#;

fn plan(code: &str) -> Value {
    Sandbox::new().file("main.tf", format!("{NEW}{code}\n")).run("plan --terraform 1 --format json").json()
}

fn help(code: &str) -> String {
    let plan = plan(code);
    assert_ne!(plan["findings"][0], Value::Null, "{code}");
    plan["findings"][0]["help"][0].as_str().unwrap_or_default().to_owned()
}

/// The help has `words`, and the edit that it asks for leaves no finding.
#[track_caller]
fn follow(code: &str, words: &str, edits: &[(&str, &str)]) {
    assert!(help(code).contains(words), "{}", help(code));
    let edited = edits.iter().fold(code.to_owned(), |code, (old, new)| code.replace(old, new));
    assert_eq!(plan(&edited)["findings"], serde_json::json!([]), "{edited}");
}

fn repeated(argument: &str) -> String {
    format!("resource \"null_resource\" \"x\" {{\n  {argument}\n}}\n")
}

#[test]
fn the_printed_keys_clear_it() {
    for collection in [
        "toset([random_pet.a.id, \"b\"])",
        "toset(random_pet.many[*].id)",
        "{ for it in random_pet.many : it.id => it }",
    ] {
        let code = repeated(&format!("for_each = {collection}"));
        let printed = help(&code).split_once("for_each = ").unwrap().1.to_owned();
        follow(&code, "use constant keys", &[(collection, &printed)]);
    }
}

#[test]
fn no_keys_are_offered_for_a_collection_that_is_wholly_unknown() {
    for collection in
        ["{ for it in random_shuffle.zones.result : it => it }", "toset(random_shuffle.zones.result)"]
    {
        assert_eq!(help(&repeated(&format!("for_each = {collection}"))), "");
    }
    let over_set = repeated("for_each = { for it in toset(random_pet.many[*].id) : it => it }");
    assert!(!help(&over_set).contains("index"));
}

#[test]
fn a_filter_or_a_condition_is_named_as_the_cause() {
    let test = "random_pet.a.id != \"x\"";
    let filtered = format!(
        "locals {{ kept = {{ for k in [\"a\"] : k => k if {test} }} }}\n{}",
        repeated("for_each = local.kept")
    );
    follow(&filtered, "make the `if` at main.tf:6", &[(test, "var.on")]);
    follow(
        &repeated(&format!("for_each = {test} ? {{ a = 1 }} : {{}}")),
        "make the condition at",
        &[(test, "var.on")],
    );
}

#[test]
fn a_function_that_hides_what_is_known_is_named() {
    let tried = "locals { all = { ids = { a = random_pet.a.id } } }\n".to_owned()
        + &repeated("for_each = try(local.all.ids, {})");
    follow(&tried, "leave out the try()", &[("try(local.all.ids, {})", "local.all.ids")]);
    follow(
        &repeated("count = length(compact([random_pet.a.id]))"),
        "leave out the compact()",
        &[("compact", "")],
    );
}

#[test]
fn a_key_further_up_is_named() {
    let code = "locals { all = { (random_pet.a.id) = 1 } }\n".to_owned() + &repeated("for_each = local.all");
    follow(&code, "use a constant key at main.tf:6", &[("(random_pet.a.id) = 1", "a = random_pet.a.id")]);
}

#[test]
fn a_boolean_input_takes_the_place_of_a_test() {
    let code = "locals { id = random_pet.a.id }\n".to_owned() + &repeated("count = local.id != \"\" ? 1 : 0");
    let edits = [
        ("local.id != \"\"", "var.has_id"),
        ("locals {", "variable \"has_id\" { default = true }\nlocals {"),
    ];
    follow(&code, "write var.has_id ? 1 : 0", &edits);
}

#[test]
fn depends_on_is_blamed_only_where_it_alone_defers_the_read() {
    let read = |name: &str| {
        let source = format!(
            "data \"local_file\" \"f\" {{\n  filename = {name}\n  depends_on = [random_pet.a, random_pet.many]\n}}\n"
        );
        source + &repeated("count = length(data.local_file.f.content)")
    };
    let waits = "depends_on = [random_pet.a, random_pet.many]";
    follow(&read("\"f\""), "take random_pet.a and random_pet.many out of `depends_on`", &[(waits, "")]);
    for name in ["random_pet.a.id", "random_pet.a.separator"] {
        assert!(!help(&read(name)).contains("depends_on"), "{name}");
    }
}

#[test]
fn a_read_is_put_off_only_where_nothing_counts_on_it() {
    let code =
        "provider \"kubernetes\" { host = random_pet.a.id }\ndata \"kubernetes_all_namespaces\" \"all\" {}\n";
    follow(
        code,
        "defer the read with `depends_on` on random_pet.a",
        &[("\"all\" {}", "\"all\" { depends_on = [random_pet.a] }")],
    );
    assert_eq!(
        help(&(code.to_owned() + &repeated("count = length(data.kubernetes_all_namespaces.all.namespaces)"))),
        ""
    );
}

#[test]
fn marks_go_by_their_own_names() {
    let with = |mark: &str| {
        format!(
            "variable \"keys\" {{\n  default = {{ a = 1 }}\n  {mark} = true\n}}\n{}",
            repeated("for_each = var.keys")
        )
    };
    follow(&with("sensitive"), "nonsensitive()", &[("= var.keys", "= nonsensitive(var.keys)")]);
    follow(&with("ephemeral"), "not ephemeral", &[("ephemeral = true", "")]);
    let secret = "resource \"random_password\" \"p\" { length = 9 }\n".to_owned()
        + &repeated("for_each = toset([random_password.p.result])");
    follow(&secret, "use keys that are constant", &[("toset([random_password.p.result])", "{ p = 1 }")]);
}

#[test]
fn an_inconsistent_plan_has_a_way_round() {
    let aws = |version: &str, tags: &str, rest: &str| {
        format!(
            "terraform {{\n required_providers {{ aws = {{ version = \"{version}\" }} }}\n}}\nprovider \"aws\" {{\n default_tags {{ tags = {tags} }}\n}}\n{rest}"
        )
    };
    let topic = |tags: &str| format!("resource \"aws_sns_topic\" \"t\" {{ tags = {tags} }}");
    let (known, unknown) = ("{ A = \"a\" }", "{ B = random_pet.a.id }");
    follow(&aws("5.100.0", unknown, &topic(known)), "move that tag", &[(unknown, "{}"), (known, unknown)]);
    follow(&aws("4.67.0", known, &topic(unknown)), "use version 5", &[("4.67.0", "5.100.0")]);
    let names = "resource \"aws_acm_certificate\" \"c\" {\n domain_name = \"a\"\n validation_method = \"DNS\"\n subject_alternative_names = [random_pet.a.id]\n}";
    follow(names, "from a variable", &[("random_pet.a.id", "var.on")]);
    let rules = "dynamic \"ingress\" {\n for_each = random_shuffle.zones.result\n content {}\n}";
    let group = format!("resource \"aws_security_group\" \"g\" {{\n{rules}\n}}");
    follow(&group, "as an argument", &[(rules, "ingress = [for it in random_shuffle.zones.result : {}]")]);
}
