//! Unknown and opaque arguments beside known ones. A `?` marks a cause that is in doubt, or that may follow.

use crate::{
    eval::modern::{functions, tests::check},
    release::Release,
};

#[test]
fn an_unknown_result_names_its_causes() {
    check(&[
        (r#"join(",", [var.s, "a", var.any])"#, "<s any>"),
        ("concat(var.l, [var.s])", "<l s?>"),
        ("merge(var.m, { a = var.s })", "<m s?>"),
        ("flatten([[var.s], var.l])", "<l s?>"),
        ("coalesce(var.s, var.any)", "<s any?>"),
        ("length(toset([var.s, var.any]))", "<s any>"),
        (r#"formatlist("%s", [var.s, 1, var.n])"#, r#"[<s>,"1",<n>]"#),
        (r#"sort([var.s, "a"])"#, "[<s>,<s>]"),
        ("timestamp()", "<timestamp>"),
        ("md5(uuid())", "<uuid>"),
        ("bcrypt(var.s)", "<bcrypt s?>"),
        ("plantimestamp()", "opaque"),
    ]);
}

#[test]
fn a_resource_is_an_object() {
    check(&[
        (r#"lookup(pending.x, "name", "")"#, r#""web""#),
        (r#"lookup(pending.x, "id")"#, "<id>"),
        (r#"lookup(pending.x, "other", 1)"#, "1"),
        ("keys(pending.x)", r#"["id","name"]"#),
        ("length(pending.x)", "2"),
        ("merge(pending.x, { id = 1 })", r#"{"id":1,"name":"web"}"#),
        ("jsonencode(pending.x)", "<id>"),
        ("one([pending.x]).name", r#""web""#),
        ("flatten([[pending.x], [pending.y]])[*].name", r#"["web","web"]"#),
        ("length(pending.many)", "opaque"),
        ("element(pending.many, 0).id", "<id>"),
    ]);
}

#[test]
fn an_opaque_result_keeps_what_is_certain() {
    check(&[
        (r#"length(concat(unset.l, ["a"])) > 0"#, "true"),
        (r#"length(split(",", unset.s)) > 0"#, "true"),
        ("length(merge(unset.m, { a = 1 })) > 0", "true"),
        (r#"length(compact([unset.s, "a"])) > 0"#, "true"),
        ("length(compact([unset.s])) > 0", "opaque"),
        ("length(flatten([unset.l, unset.s])) > 0", "true"),
        ("flatten([[unset.s], 1])", "[opaque,1]"),
        ("slice(unset.l, 0, 2)", "[opaque,opaque]"),
        ("cidrsubnets(unset.s, 1, 1)", "[opaque,opaque]"),
        (r#"zipmap(["a"], unset.l)"#, r#"{"a":opaque}"#),
        ("keys(unset.o)", r#"["a"]"#),
        (r#"startswith(format("a-%s", unset.s), "a")"#, "true"),
        (r#"lower("A${unset.s}") == """#, "false"),
        (r#"coalesce(unset.s, "a") == """#, "false"),
        (r#"md5(unset.s) == """#, "false"),
        (r#"contains([unset.s, "a"], "a")"#, "true"),
        ("alltrue([unset.b, false])", "false"),
        ("max(1, unset.n) > 0", "true"),
        ("min(0, length(unset.l))", "0"),
        ("element([1, 1], unset.n)", "1"),
    ]);
}

#[test]
fn an_opaque_argument_hides_no_unknown() {
    check(&[
        ("concat(unset.l, [var.s])", "each <s>"),
        ("concat(unset.l, [var.s])[0]", "<s?>"),
        ("length(concat(unset.l, [var.s]))", "opaque"),
        ("compact(concat(unset.l, [var.s]))", "<s>"),
        ("compact(pending.many[*].id)", "<id?>"),
        ("length(toset(pending.many[*].id))", "<id?>"),
        (r#"element(concat(pending.many[*].id, [""]), 0)"#, "<id?>"),
        ("one(pending.many[*].id)", "<id?>"),
        ("merge(unset.m, { a = var.s }).a", "<s>"),
        ("merge({ a = var.s }, unset.m).a", "<s?>"),
        ("merge(unset.m, { a = var.s }).b", "opaque"),
        ("keys(merge(unset.m, { a = var.s }))", "opaque"),
        (r#"lookup(unset.m, "a", var.s)"#, "<s?>"),
        ("lookup({ a = var.s, b = var.n }, unset.s)", "<s n>"),
        ("coalesce(unset.s, var.s)", "<s?>"),
        ("coalescelist(unset.l, [var.s])", "each <s?>"),
        ("anytrue([unset.b, var.b])", "<b?>"),
        (r#"formatlist("%s%s", unset.l, var.s)"#, "each <s?>"),
        ("zipmap(unset.l, [var.s])", "each <s>"),
        ("flatten([for x in unset.l : var.l])", "<l?>"),
        ("setproduct(unset.l, [var.s])", "each [opaque,<s?>]"),
    ]);
}

#[test]
fn a_function_of_a_provider_is_never_an_error() {
    check(&[
        ("provider::aws::arn_parse(null, 1)", "opaque"),
        ("provider::aws::arn_parse([var.s])", "<s>"),
        (r#"provider::aws::arn_parse(sensitive("a"))"#, "sensitive opaque"),
    ]);
}

#[test]
fn functions_come_and_go() {
    for (name, release, exists) in [
        ("list", "0.14", true),
        ("list", "0.15", false),
        ("try", "0.12.19", false),
        ("one", "0.15", true),
        ("defaults", "1.2", true),
        ("defaults", "1.3", false),
        ("urldecode", "1", false),
        ("urldecode", "tofu", true),
        ("provider::a::b", "1.7", false),
    ] {
        assert_eq!(
            functions::exists(name, release.parse::<Release>().unwrap()),
            exists,
            "{name} on {release}"
        );
    }
}
