//! Unknown and opaque operands.

use super::check;

#[test]
fn an_unknown_also_names_what_would_follow_it() {
    check(&[
        ("var.n + var.any", "<n any>"),
        ("var.b ? var.s : var.n", "<b s n>"),
        ("var.b ? var.s : 0", "<b s?>"),
        ("var.b ? [var.s] : []", "<b s?>"),
        ("[for x in var.l : x if x != var.s]", "<l s>"),
        ("{ for x in var.l : var.s => var.n }", "<l s n?>"),
        ("[for x in [1] : var.s if var.b]", "<b s?>"),
        ("[var.s, 1][var.n]", "<n s?>"),
        (r#""%{ for x in var.l }${var.s}%{ endfor }""#, "<l s?>"),
    ]);
}

#[test]
fn opaque_operands() {
    check(&[
        ("unset.n + 1", "opaque"),
        ("1 / unset.n", "opaque"),
        ("unset.n + var.n", "<n>"),
        ("(unset.b ? 1 : 2) * 2 >= 2", "true"),
        ("(unset.b ? 1 : 2) > 1", "opaque"),
        ("unset.b && false", "false"),
        ("unset.b && var.b", "<b?>"),
        ("unset.b && [][0]", "false"),
        ("(unset.b ? var.b : false) && var.any", "<b? any?>"),
        (r#""a${unset.s}" == """#, "false"),
        (r#""${unset.s}-${var.s}" == """#, "false"),
        ("unset.any.a[0][*].b", "each opaque"),
        ("[1, 1][unset.n]", "1"),
        ("[var.s, 1][unset.n]", "<s?>"),
        ("[var.s, var.n][unset.n]", "<s n>"),
        ("[][unset.n]", "error"),
        ("9223372036854775807 * 3", "opaque"),
    ]);
}

#[test]
fn an_opaque_condition_joins_both_ways() {
    check(&[
        ("unset.b ? [1, 2] : [1, 3]", "[1,opaque]"),
        ("unset.b ? var.s : \"a\"", "<s?>"),
        ("applied.b ? var.s : \"a\"", "<s?>"),
        ("unset.b ? [var.s] : []", "each <s?>"),
        ("unset.b ? 1 : [][0]", "1"),
        ("unset.b ? {}.a : [][0]", "error"),
        ("(unset.b ? pending.x : pending.y).name", "\"web\""),
        ("(unset.b ? pending.x : pending.y).id", "<id>"),
        ("(unset.b ? [pending.x] : [])[*].id", "each <id?>"),
        ("[for x in [1, 1] : x if unset.b]", "each 1"),
        ("{ for x in [var.s] : x => 1 if unset.b }", "<s?>"),
        ("[for x in [1] : x.a if unset.b]", "opaque"),
        (r#""%{ if unset.b }${var.s}%{ endif }""#, "<s?>"),
    ]);
}

#[test]
fn an_opaque_collection_stands_for_its_elements() {
    check(&[
        ("pending.many[*].name", "each \"web\""),
        ("pending.many[*].id", "each <id?>"),
        ("pending.many[0].id", "<id>"),
        ("[for x in applied.l : var.s]", "each <s>"),
        ("{ for x in pending.many : x.id => 1 }", "<id?>"),
        ("{ for x in applied.l : x => var.s }", "each <s>"),
        ("[for x in pending.many : x if x.name == \"db\"]", "[]"),
        ("[for x in pending.many : x.missing]", "opaque"),
        ("{ (unset.s) = var.s }", "each <s>"),
        ("merge([for x in applied.l : { a = var.s }]...)", "each <s>"),
        (r#""%{ for x in applied.l }${var.s}%{ endfor }""#, "<s>"),
    ]);
}

#[test]
fn an_attempt_falls_through_where_an_opaque_value_may_fail_it() {
    check(&[
        ("try(unset.any, var.s)", "opaque"),
        ("try(unset.any.a, var.s)", "<s?>"),
        ("try(pending.many[0].name, \"\")", "opaque"),
        ("try(pending.many[0].id, null)", "<id?>"),
        ("try(unset.b ? 1 : [][0], 2)", "opaque"),
        ("try(true ? 1 : unset.any.a, 2)", "1"),
        ("can(unset.any)", "true"),
        ("can(unset.m.a)", "opaque"),
        ("can(try(unset.m.a, 1))", "true"),
        ("try(failed.x, 1)", "error"),
    ]);
}
