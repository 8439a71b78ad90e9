use crate::eval::{EvalErrorKind, modern::tests::run};

#[test]
fn one_call_cannot_build_too_much() {
    let laughs = (1..12).fold("a0: &a0 [x]".to_owned(), |yaml, level| {
        format!("{yaml}\\na{level}: &a{level} [{}]", format!("*a{}, ", level - 1).repeat(9))
    });
    for call in [
        "setproduct(range(1024), range(1024), range(1024))",
        r#"format("%9999999999999999999999d", 1)"#,
        r#"format("%.99999999999f", 1)"#,
        r#"formatlist("%9999999s", range(1024))"#,
        r#"indent(99999999999, "a\nb")"#,
        r#"replace(format("%99999s", ""), " ", format("%99999s", ""))"#,
        r#"join(format("%999999s", ""), range(1024))"#,
        &format!(r#"yamldecode("{laughs}")"#),
        &format!(r#"yamldecode("{}x")"#, "- ".repeat(1000)),
    ] {
        assert!(run(call).is_err_and(|fault| matches!(*fault.kind, EvalErrorKind::Limit(_))), "{call}");
    }
}

#[test]
fn extreme_numbers_are_no_trouble() {
    const NUMBERS: [&str; 6] =
        ["9223372036854775807", "-9223372036854775807", "1e300", "1/0", "-1/0", "70000"];
    let calls = [
        r#"substr("abc", N, N)"#,
        "slice(unset.l, 0, N)",
        "slice([1], N, N)",
        "chunklist([1], N)",
        "element([1], N)",
        "range(N, 0, N)",
        "pow(N, N)",
        "log(N, N)",
        "sum([N, N])",
        "ceil(N)",
        "max(N, unset.n)",
        r#"parseint("1", N)"#,
        r#"format("%v %f %g", N, N, N)"#,
        r#"format("%070000d", N)"#,
        r#"format("%.70000d", N)"#,
        r#"format("%070000.70000f", N)"#,
        r#"format("%070000f", N)"#,
        r#"cidrhost("::/0", N)"#,
        r#"cidrsubnet("::/0", N, N)"#,
        r#"cidrsubnets("1::/16", N)"#,
    ];
    for (call, number) in itertools::iproduct!(calls, NUMBERS) {
        let call = call.replace('N', number);
        assert!(run(&call).map_or(true, |value| value.contents().size < 1 << 20), "{call}");
    }
}
