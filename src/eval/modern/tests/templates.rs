use super::*;

#[test]
fn template_files() {
    check(&[
        ("templatefile(\"generated.tpl\", { a = 1 })", "opaque"),
        ("templatefile(\"generated.tpl\", { a = var.s })", "<s?>"),
        ("templatefile(\"hosts.tpl\", unset.any)", "opaque"),
    ]);
    let scope = Names::new(Release::V1);
    let fault = evaluate(&parse("templatefile(\"unbound.tpl\", { ips = [] })").unwrap(), &scope).unwrap_err();
    let FaultKind::UnboundTemplateName { name, bound, lone_symbol } = *fault.kind else { panic!() };
    let sources = &scope.files.sources;
    assert_eq!(sources.locate(fault.span).to_string(), "unbound.tpl:1:21");
    assert_eq!((name.as_str(), bound.join(" ").as_str()), ("index", "ips ip"));
    assert_eq!(sources.text(lone_symbol.unwrap()), "ip");
}

#[test]
#[ignore = "needs the built-in functions"]
fn a_template_prints_with_its_holes() {
    for (text, expected) in [
        (r#""a ${var.s} ${unset.n} ${1}""#, "a (<s>) (opaque) 1"),
        (r#""a ${sensitive("b")}""#, r#"a (sensitive "b")"#),
        (r#""%{ for x in sensitive([1]) }${x}%{ endfor }""#, r#"(sensitive "1")"#),
        (
            r#"templatefile("hosts.tpl", { ips = [var.s, "b"] })"#,
            "  node-1 ansible_host=(<s>)\n  node-2 ansible_host=b\n",
        ),
        (r#"templatefile("hosts.tpl", sensitive({ ips = ["a"] }))"#, ""),
        ("[1]", ""),
    ] {
        let pieces = holes(&parse(text).unwrap(), &Names::new(Release::V1)).unwrap();
        let mut printed = pieces.into_iter().flatten().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Hole(value) => format!("({})", show(&value)),
        });
        assert_eq!(printed.join(""), expected);
    }
}
